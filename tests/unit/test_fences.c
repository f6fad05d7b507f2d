// Fences against a search of every signal, and the verdicts of staged frames.
#include "analysis/explain/explain.h"
#include "base/hash.h"
#include "features/fences/views.h"
#include "features/frames/verdicts.h"
#include "formats/cut/excerpt.h"
#include "support/gpu_stage.h"
#include "support/property.h"

// ---- Resolving

typedef ARRAY(fence_event) fence_events;
typedef ARRAY(fence_wait) fence_waits;

static fence_waits waits_in(query *asking, time_range range) {
    fence_waits found = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fence_wait_events, range, WALK_FORWARD);
    for (const fence_wait *wait; (wait = event_cursor_next(&cursor));) ARRAY_PUSH(found, *wait);
    event_cursor_end(&cursor);
    return found;
}

static fence_wait nth_wait(query *asking, size_t place) {
    fence_waits all = waits_in(asking, ALL_TIME);
    assert_true(place < all.count);
    fence_wait found = place < all.count ? all.items[place] : (fence_wait){0};
    ARRAY_FREE(all);
    return found;
}

// Values go down as well as up, and the ids of fences double as their names.
static fence_events random_events(dice *luck, gpu_stage *stage, fence_action action) {
    const uint32_t tracks[] = {stage->thread, stage->graphics, stage->compute};
    fence_events events = {0};
    for (uint32_t i = roll(luck, 150); i > 0; i--) {
        fence_event event = {roll_magnitude(luck, 60),
                             one_in(luck, 20) ? roll_bits(luck) : roll(luck, 60),
                             tracks[roll(luck, 3)], .name = roll(luck, 12)};
        writer_event(stage->made.writer, &fence_actions,
                     &(fence_record){event.time, event.track, action, event.name,
                                     .fence = event.name, .value = event.value});
        ARRAY_PUSH(events, event);
    }
    return events;
}

static void check_waits(query *asking, size_t count, const fence_events *signals) {
    fence_waits found = waits_in(asking, ALL_TIME);
    assert_int_equal(found.count, count);
    for (size_t i = 0; i < found.count; i++) {
        const fence_event *wait = &found.items[i].event, *signal = &found.items[i].signal;
        int64_t first = INT64_MAX;
        for (size_t k = 0; k < signals->count; k++)
            if (signals->items[k].name == wait->name && signals->items[k].value >= wait->value)
                first = LESSER(first, signals->items[k].time);
        assert_int_equal(signal->track ? signal->time : INT64_MAX, first);
        assert_true(!signal->track || signal->value >= wait->value);
        assert_int_equal(stall_of(&found.items[i]),
                         signal->track ? GREATER(first - wait->time, 0) : 0);
        assert_true(!i || found.items[i - 1].event.time <= wait->time);
    }
    ARRAY_FREE(found);
}

// A file that was never closed has them resolved in memory, and one that was has them stored.
static void a_wait_gets_the_first_signal_that_reaches_its_value(dice *luck) {
    gpu_stage stage = stage_begin();
    fence_events waits = random_events(luck, &stage, FENCE_WAIT),
                 signals = random_events(luck, &stage, FENCE_SIGNAL);
    writer_flush(stage.made.writer, 0);
    trace *unclosed = open_so_far(&stage.made);
    query early = query_start(unclosed, NULL);
    check_waits(&early, waits.count, &signals);
    query_end(&early);
    trace_close(unclosed);

    stage_read(&stage);
    check_waits(&stage.asking, waits.count, &signals);
    assert_int_equal(trace_event_count(stage.asking.file, &fence_wait_events), waits.count);
    assert_null(stage.asking.of_derived);
    ARRAY_FREE(waits);
    ARRAY_FREE(signals);
    stage_end(&stage);
}

// A hash of the stalls in a range, clipped to it and counted from its start, in any order.
static uint64_t digest_stalls(query *asking, time_range range) {
    fence_waits found = waits_in(asking, range);
    uint64_t digest = 0;
    for (size_t i = 0; i < found.count; i++) {
        const fence_wait *wait = &found.items[i];
        int64_t start = GREATER(wait->event.time, range.from) - range.from;
        int64_t end = LESSER(wait->end, range.to) - range.from;
        const int64_t parts[] = {start, end, wait->event.track, wait->signal.track,
                                 (int64_t)wait->signal.value};
        if (start < end) digest += jd_hash_bytes(parts, sizeof parts);
    }
    ARRAY_FREE(found);
    return digest;
}

static void a_cut_has_the_stalls_of_its_range(dice *luck) {
    gpu_stage stage = stage_begin();
    fence_events waits = random_events(luck, &stage, FENCE_WAIT),
                 signals = random_events(luck, &stage, FENCE_SIGNAL);
    writer_last_until(stage.made.writer, (INT64_C(1) << 60) + 1);
    stage_read(&stage);
    int64_t one = roll_magnitude(luck, 60), other = roll_magnitude(luck, 60);
    time_range range = {LESSER(one, other), GREATER(one, other) + 1};
    jd_error error;
    trace *cut = make_excerpt(stage.asking.file, (excerpt_options){.range = range}, &error);
    assert_non_null(cut);
    query of_cut = query_start(cut, NULL);
    assert_int_equal(digest_stalls(&of_cut, (time_range){0, TIME_LIMIT}),
                     digest_stalls(&stage.asking, range));
    assert_int_equal(trace_get_facts(cut).duration, range.to - range.from);
    query_end(&of_cut);
    trace_close(cut);
    ARRAY_FREE(waits);
    ARRAY_FREE(signals);
    stage_end(&stage);
}

// Enough of them to be resolved in several windows, around a stall that lasts throughout.
TEST(a_range_reads_only_its_own_waits) {
    enum { COUNT = 70000 };
    gpu_stage stage = stage_begin();
    stage_fence(&stage, FENCE_WAIT, stage.thread, 2, 1, 0);
    for (int64_t i = 0; i < COUNT; i++) {
        stage_fence(&stage, FENCE_WAIT, stage.graphics, 1, (uint64_t)i, 100 * i);
        stage_fence(&stage, FENCE_SIGNAL, stage.compute, 1, (uint64_t)i, 100 * i + 10);
    }
    stage_fence(&stage, FENCE_SIGNAL, stage.compute, 2, 1, INT64_C(100) * COUNT);
    stage_read(&stage);
    assert_int_equal(trace_event_count(stage.asking.file, &fence_wait_events), COUNT + 1);
    assert_int_equal(trace_event_count(stage.asking.file, &fence_signal_events), COUNT + 1);
    fence_waits found = waits_in(&stage.asking, (time_range){5000000, 5000050});
    assert_int_equal(found.count, 2);
    assert_int_equal(stage.asking.blocks_read, 2);
    ARRAY_FREE(found);
    stage_end(&stage);
}

static bool gives_up(void *context) { return (*(int *)context)-- <= 0; }

TEST(resolving_can_be_cancelled_and_leaves_nothing_behind) {
    enum { COUNT = 500 };
    gpu_stage stage = stage_begin();
    for (int64_t i = 0; i < COUNT; i++) stage_fence(&stage, FENCE_WAIT, stage.graphics, 1, 1, i);
    stage_fence(&stage, FENCE_SIGNAL, stage.compute, 1, 1, COUNT);
    writer_flush(stage.made.writer, 0);
    trace *unclosed = open_so_far(&stage.made);
    int patience = 10;
    query hasty = query_start(unclosed, &(cancellation){gives_up, &patience});
    assert_null(waits_in(&hasty, ALL_TIME).items);
    assert_true(hasty.blocks_read <= 10);
    query_end(&hasty);

    query patient = query_start(unclosed, NULL);
    assert_int_equal(nth_wait(&patient, COUNT - 1).end, COUNT);
    query_end(&patient);
    trace_close(unclosed);
    stage_read(&stage);
    stage_end(&stage);
}

TEST(processes_do_not_share_fences) {
    gpu_stage stage = stage_begin();
    uint32_t other = catalog_add_process(stage.all, (catalog_process){.pid = 2});
    uint32_t queue =
        catalog_add_track(stage.all, (catalog_track){.kind = TRACK_GPU, .process = other});
    stage_fence(&stage, FENCE_WAIT, stage.graphics, 1, 1, 10);
    stage_fence(&stage, FENCE_SIGNAL, queue, 1, 1, 20);
    stage_read(&stage);
    assert_int_equal(nth_wait(&stage.asking, 0).signal.track, 0);
    stage_end(&stage);
}

// ---- Marks and arrows

TEST(marks_follow_the_width_and_hide_no_stall) {
    enum { COUNT = 5000 };
    gpu_stage stage = stage_begin();
    for (int64_t i = 0; i < COUNT; i++) {
        stage_fence(&stage, FENCE_WAIT, stage.graphics, 1, (uint64_t)i, 100 * i);
        stage_fence(&stage, FENCE_SIGNAL, stage.compute, 1, (uint64_t)i,
                    100 * i + (i == 1234 ? 90 : 10));
    }
    stage_read(&stage);
    fence_marks marks = {0};
    list_fence_marks(&stage.asking, (time_range){0, INT64_C(100) * COUNT}, &marks);
    assert_in_range(marks.count, MARK_BUCKETS, 2 * MARK_BUCKETS);
    int64_t count = 0, stalled = 0, worst = 0;
    for (size_t i = 0; i < marks.count; i++) {
        count += (int64_t)marks.items[i].count;
        stalled += marks.items[i].stalled;
        worst = GREATER(worst, stall_of(&marks.items[i].shown));
    }
    assert_int_equal(count, 2 * COUNT);
    assert_int_equal(stalled, 10 * COUNT + 80);
    assert_int_equal(worst, 90);

    // A view from inside a stall.
    marks.count = 0;
    list_fence_marks(&stage.asking, (time_range){123450, 123460}, &marks);
    assert_int_equal(marks.count, 1);
    assert_int_equal(marks.items[0].shown.event.value, 1234);
    ARRAY_FREE(marks);
    stage_end(&stage);
}

static uint64_t arrows_of(gpu_stage *stage, uint32_t track, uint32_t depth, int64_t start,
                          int64_t end, fence_arrows *arrows) {
    arrows->count = 0;
    return list_fence_arrows(&stage->asking,
                             &(trace_zone){start, end, .track = track, .depth = depth}, arrows);
}

TEST(arrows_belong_to_the_zones_next_to_their_ends) {
    gpu_stage stage = stage_begin();
    uint32_t site = stage.site, work = stage_track_under(&stage, stage.graphics, TRACK_GPU_WORK);
    writer_edges(stage.made.writer, stage.compute,
                 (edge[]){{10, site, EDGE_BEGIN},
                          {20, site, EDGE_BEGIN},
                          {50, site, EDGE_END},
                          {50, site, EDGE_BEGIN},
                          {55, site, EDGE_END},
                          {60, site, EDGE_END}},
                 6);
    writer_zone(stage.made.writer, work, site, 0, 20);
    writer_zone(stage.made.writer, work, site, 52, 100);
    writer_zone(stage.made.writer, stage.graphics, site, 1, 19);
    writer_zone(stage.made.writer, stage.graphics, site, 54, 70);
    writer_zone(stage.made.writer, stage.graphics, site, 70, 98);
    stage_fence(&stage, FENCE_WAIT, stage.graphics, 1, 1, 20);
    stage_fence(&stage, FENCE_SIGNAL, stage.compute, 1, 1, 50);
    stage_fence(&stage, FENCE_SIGNAL, stage.graphics, 2, 1, 100);
    stage_fence(&stage, FENCE_WAIT, stage.thread, 2, 1, 30);
    stage_fence(&stage, FENCE_WAIT, stage.compute, 2, 1, 58);
    stage_read(&stage);

    fence_arrows arrows = {0};
    assert_int_equal(arrows_of(&stage, stage.graphics, 0, 1, 19, &arrows), 0);
    assert_int_equal(arrows_of(&stage, stage.compute, 1, 50, 55, &arrows), 0);
    assert_int_equal(arrows_of(&stage, stage.compute, 1, 20, 50, &arrows), 1);
    assert_int_equal(arrows_of(&stage, work, 0, 52, 100, &arrows), 3);
    assert_int_equal(arrows_of(&stage, stage.graphics, 0, 70, 98, &arrows), 2);
    assert_int_equal(arrows.items[1].to.start, 10);
    assert_int_equal(arrows_of(&stage, stage.graphics, 0, 54, 70, &arrows), 1);
    assert_int_equal(arrows.items[0].from.start, 20);
    assert_int_equal(arrows.items[0].to.track, 0);
    ARRAY_FREE(arrows);
    stage_end(&stage);
}

TEST(a_signal_has_an_arrow_to_a_wait_long_after_it) {
    gpu_stage stage = stage_begin();
    stage_fence(&stage, FENCE_SIGNAL, stage.thread, 1, 1, 15);
    for (int64_t i = 1; i <= 100; i++)
        stage_fence(&stage, FENCE_WAIT, stage.graphics, 1, 1, 1000 * i);
    stage_read(&stage);
    fence_arrows arrows = {0};
    assert_int_equal(arrows_of(&stage, stage.thread, 0, 10, 20, &arrows), 100);
    ARRAY_FREE(arrows);
    stage_end(&stage);
}

// ---- Verdicts

enum { UNIT = 100000, LENGTH = 100 * UNIT, FRAMES = 1100 };

// In hundredths of a frame. An empty range is left out.
typedef struct {
    const char *name;
    verdict expected;
    time_range graphics, compute, stall, block; // the last is of the thread
    int64_t error;
} staged_frame;

static void stage_stall(gpu_stage *stage, uint32_t waiter, uint32_t signaller, int64_t frame,
                        time_range during) {
    if (during.to == during.from) return;
    uint64_t value = (uint64_t)frame;
    stage_fence(stage, FENCE_WAIT, waiter, waiter, value, frame * LENGTH + during.from * UNIT);
    stage_fence(stage, FENCE_SIGNAL, signaller, waiter, value, frame * LENGTH + during.to * UNIT);
}

static void stage_busy(gpu_stage *stage, uint32_t track, int64_t frame, time_range during) {
    if (during.to > during.from)
        writer_zone(stage->made.writer, track, stage->site, frame * LENGTH + during.from * UNIT,
                    frame * LENGTH + during.to * UNIT);
}

// Graphics has a track of work. Compute has only zones, as in an imported trace.
static void check_steady_frames(const staged_frame *each) {
    gpu_stage stage = stage_begin();
    uint32_t work = stage_track_under(&stage, stage.graphics, TRACK_GPU_WORK);
    if (each->error)
        writer_sample(stage.made.writer, stage_track_under(&stage, stage.graphics, TRACK_GPU_CLOCK),
                      (trace_sample){LENGTH / 2, .integer = each->error * UNIT});
    for (int64_t frame = 0; frame < FRAMES; frame++) {
        stage_busy(&stage, work, frame, each->graphics);
        stage_busy(&stage, stage.compute, frame, each->compute);
        stage_stall(&stage, stage.graphics, stage.compute, frame, each->stall);
        stage_stall(&stage, stage.thread, stage.graphics, frame, each->block);
    }
    stage_read(&stage);
    frame_judge *judge = judge_create(&stage.asking, stage.frames);
    for (int64_t frame = 1; frame < FRAMES - 1; frame++) {
        frame_verdict found =
            judge_frame(judge, (time_range){frame * LENGTH, (frame + 1) * LENGTH});
        if (found.is != each->expected) fail_msg("%s is %s", each->name, verdict_words(found.is));
        assert_int_equal(found.blocked, (each->block.to - each->block.from) * UNIT);
        assert_int_equal(found.clock_error, each->error * UNIT);
    }
    judge_free(judge);
    stage_end(&stage);
}

TEST(each_kind_of_frame_gets_its_verdict) {
    static const staged_frame frames[] = {
        {"an idle GPU", VERDICT_CPU, .error = 0},
        {"a light load", VERDICT_CPU, .graphics = {10, 30}},
        {"a GPU with time to spare", VERDICT_CPU, .graphics = {10, 85}, .block = {84, 85}},
        {"the same, with no word of waits", VERDICT_UNKNOWN, .graphics = {10, 85}},
        {"a short wait", VERDICT_CPU, .graphics = {70, 100}, .block = {70, 100}},
        {"a full GPU", VERDICT_GPU, .graphics = {2, 97}},
        {"a full GPU that lags", VERDICT_GPU, .graphics = {60, 155}, .block = {45, 55}},
        {"zones alone", VERDICT_GPU, .compute = {5, 95}},
        {"taking turns", VERDICT_GPU, .graphics = {40, 100}, .block = {40, 100}},
        {"a stalled queue", VERDICT_FENCE, {70, 90}, {10, 70}, .stall = {10, 70}},
        {"a stall that blocks", VERDICT_FENCE, {75, 100}, {20, 75}, {20, 75}, .block = {20, 100}},
        {"a stall on a full queue", VERDICT_GPU, {95, 100}, {0, 95}, .stall = {0, 95}},
        {"a stall in spare time", VERDICT_CPU, {60, 70}, {0, 60}, {0, 60}, .block = {69, 70}},
        {"a wait for an idle GPU", VERDICT_FENCE, .graphics = {90, 100}, .block = {10, 100}},
        {"a clear case, roughly timed", VERDICT_CPU, .graphics = {10, 30}, .error = 20},
        {"a close case, well timed", VERDICT_GPU, .graphics = {10, 96}, .error = 2},
        {"a close case, roughly timed", VERDICT_UNKNOWN, .graphics = {10, 90}, .error = 10},
        {"a full GPU, roughly timed", VERDICT_GPU, .graphics = {1, 99}, .error = 90},
        {"a useless clock", VERDICT_UNKNOWN, .graphics = {10, 30}, .error = 100},
    };
    for (size_t i = 0; i < COUNT_OF(frames); i++) check_steady_frames(&frames[i]);
}

TEST(a_stall_of_the_whole_run_is_explained_by_the_frames_nearby) {
    gpu_stage stage = stage_begin();
    stage_stall(&stage, stage.thread, stage.graphics, 0, (time_range){0, 100L * FRAMES});
    for (int64_t frame = 0; frame < FRAMES; frame++) {
        // Only a frame that is longer than those around it has a cause.
        time_range during = {frame == FRAMES / 2 + 1 ? 1 : 0, frame == FRAMES / 2 ? 101 : 100};
        stage_busy(&stage, stage.frames, frame, during);
        stage_busy(&stage, stage.graphics, frame, (time_range){10, 20});
    }
    stage_read(&stage);
    explanations found = explain_frame(&stage.asking, stage.frames, FRAMES / 2);
    assert_int_equal(found.answers.items[0].causes.count, 1);
    const clue_array *clues = &found.answers.items[0].causes.items[0].clues;
    assert_int_equal(clues->count, 1);
    assert_contains((const char *)clues->items[0].text.items,
                    "signalled. Around this frame it spent 17.0 ms in ");
    explanations_free(&found);
    stage_end(&stage);
}

TEST(a_wait_whose_signal_is_missing_leaves_its_frame_unknown) {
    gpu_stage stage = stage_begin();
    stage_fence(&stage, FENCE_WAIT, stage.thread, 1, 1, LENGTH + UNIT);
    stage_read(&stage);
    frame_judge *judge = judge_create(&stage.asking, stage.frames);
    assert_int_equal(judge_frame(judge, (time_range){LENGTH, 2L * LENGTH}).is, VERDICT_UNKNOWN);
    assert_int_equal(judge_frame(judge, (time_range){0, LENGTH}).is, VERDICT_CPU);
    judge_free(judge);
    stage_end(&stage);
}

TEST(a_wait_from_before_the_trace_takes_no_signal_that_goes_past_it) {
    gpu_stage stage = stage_begin();
    stage_fence(&stage, FENCE_WAIT_WITH_PAST, stage.graphics, 1, 7, 10);
    stage_fence(&stage, FENCE_WAIT_WITH_PAST, stage.graphics, 1, 8, 11);
    stage_fence(&stage, FENCE_WAIT_WITH_PAST, stage.graphics, 1, 9, 12);
    stage_fence(&stage, FENCE_SIGNAL, stage.compute, 1, 8, 20);
    stage_fence(&stage, FENCE_SIGNAL, stage.compute, 1, 10, 30);
    stage_read(&stage);
    assert_int_equal(nth_wait(&stage.asking, 0).signal.track, 0);
    assert_int_equal(nth_wait(&stage.asking, 1).signal.time, 20);
    assert_int_equal(nth_wait(&stage.asking, 2).signal.time, 30);
    stage_end(&stage);
}

TEST(the_first_bound_holds_for_a_frame_long_before_it) {
    gpu_stage stage = stage_begin();
    writer_sample(stage.made.writer, stage_track_under(&stage, stage.graphics, TRACK_GPU_CLOCK),
                  (trace_sample){LENGTH, .integer = 2L * LENGTH});
    stage_read(&stage);
    frame_judge *judge = judge_create(&stage.asking, stage.frames);
    assert_int_equal(judge_frame(judge, (time_range){1000, 2000}).is, VERDICT_UNKNOWN);
    judge_free(judge);
    stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_wait_gets_the_first_signal_that_reaches_its_value, 100),
        PROPERTY(a_cut_has_the_stalls_of_its_range, 100),
        cmocka_unit_test(a_range_reads_only_its_own_waits),
        cmocka_unit_test(resolving_can_be_cancelled_and_leaves_nothing_behind),
        cmocka_unit_test(a_signal_has_an_arrow_to_a_wait_long_after_it),
        cmocka_unit_test(processes_do_not_share_fences),
        cmocka_unit_test(marks_follow_the_width_and_hide_no_stall),
        cmocka_unit_test(arrows_belong_to_the_zones_next_to_their_ends),
        cmocka_unit_test(each_kind_of_frame_gets_its_verdict),
        cmocka_unit_test(a_stall_of_the_whole_run_is_explained_by_the_frames_nearby),
        cmocka_unit_test(a_wait_from_before_the_trace_takes_no_signal_that_goes_past_it),
        cmocka_unit_test(the_first_bound_holds_for_a_frame_long_before_it),
        cmocka_unit_test(a_wait_whose_signal_is_missing_leaves_its_frame_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
