#include "features/frames/verdicts.h"

#include "analysis/counters.h"
#include "analysis/frames.h"
#include "analysis/tracks.h"
#include "base/clock.h"
#include "store/events/derived.h"
#include "store/events/stacks.h"

enum {
    // Even a queue that is the bottleneck has gaps between its batches, and time that no query
    // covers. From this share of a frame on, it counts as full.
    FULL_PERCENT = 85,
    // A smaller error, as a share of the frame, could tip only a verdict that is close anyway.
    HARMLESS_PERCENT = 5,
    // Up to an error of so many frames, a queue may be found full wherever its work really lay.
    FURTHEST_SHIFT = 16,
    FRAMES_AHEAD = 512 // at most so many are read along with the one that is asked for
};

// A trace that was not closed may lack the work of this much of its end.
#define UNSETTLED_END (3 * SECONDS)

// Sorted and disjoint, once merged.
typedef ARRAY(time_range) span_list;

// Of one track, without those that lie within an earlier one. So their starts and ends both rise.
typedef ARRAY(fence_wait) stall_list;

typedef struct {
    uint32_t track, clock;
    track_list work; // the tracks that say when it was busy
    track_list gaps; // and those that say when that is not known
    // For the stretch that has been read.
    span_list busy, occupied; // the second is busy or stalled
    stall_list stalls;
    ARRAY(trace_sample) errors; // in order of time
    int64_t margin;             // by which its work has been read beyond that stretch
} judged_queue;

struct frame_judge {
    query *asking;
    ARRAY(judged_queue) queues;
    uint32_t thread;
    bool thread_ever_waits;
    int64_t work_known_until;

    time_range read;
    int64_t frames_ahead;
    stall_list stalls;            // of the thread
    span_list blocked, abandoned; // the second has a nanosecond for each wait without a signal
    span_list stopped;            // by a signal or a debugger
    span_list untimed;            // the gaps of all queues
};

const char *verdict_key(verdict which) {
    static const char *const keys[VERDICTS] = {"cpu_bound", "gpu_bound", "fence", "unknown"};
    return keys[which];
}

const char *verdict_words(verdict which) {
    static const char *const words[VERDICTS] = {"CPU-bound", "GPU-bound", "waiting on a fence",
                                                "unknown"};
    return words[which];
}

// ---- Spans

static int by_start(const void *a, const void *b) {
    return ORDER(((const time_range *)a)->from, ((const time_range *)b)->from);
}

static void merge_spans(span_list *spans) {
    ARRAY_SORT(*spans, by_start);
    size_t kept = 0;
    for (size_t i = 0; i < spans->count; i++) {
        time_range next = spans->items[i];
        if (!kept || next.from > spans->items[kept - 1].to) spans->items[kept++] = next;
        else spans->items[kept - 1].to = GREATER(spans->items[kept - 1].to, next.to);
    }
    spans->count = kept;
}

static int64_t time_covered(const span_list *spans, time_range range) {
    size_t at;
    BISECT(at, spans->count, spans->items[at].to <= range.from);
    int64_t total = 0;
    for (; at < spans->count && spans->items[at].from < range.to; at++)
        total += LESSER(spans->items[at].to, range.to) - GREATER(spans->items[at].from, range.from);
    return total;
}

// ---- Reading

static void add_outermost(query *asking, const track_list *tracks, time_range range,
                          span_list *spans) {
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, zones_overlapping(range), WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (!zone->depth) ARRAY_PUSH(*spans, (time_range){zone->start, zone->end});
    zone_cursor_end(&cursor);
    merge_spans(spans);
}

static void read_work(query *asking, judged_queue *queue, time_range range) {
    queue->busy.count = queue->occupied.count = queue->stalls.count = 0;
    add_outermost(asking, &queue->work, range, &queue->busy);
    for (size_t i = 0; i < queue->busy.count; i++)
        ARRAY_PUSH(queue->occupied, queue->busy.items[i]);
}

static int by_time(const void *a, const void *b) {
    return ORDER(((const trace_sample *)a)->time, ((const trace_sample *)b)->time);
}

static void read_errors(query *asking, judged_queue *queue, time_range range) {
    queue->errors.count = 0;
    trace_sample before;
    if (find_sample_before(asking, queue->clock, range.from, &before))
        ARRAY_PUSH(queue->errors, before);
    // Otherwise the first bound holds, however much later it comes.
    const extent *holds = queue->errors.count ? NULL : trace_extent(asking->file, queue->clock);
    if (holds) range.to = GREATER(range.to, holds->first + 1);
    block *content = &asking->content;
    track_walk walk;
    walk_start(&walk, asking, queue->clock, range, WALK_FORWARD);
    while (walk_read_block(&walk, content))
        for (size_t i = 0; i < content->samples.count; i++)
            if (content->samples.items[i].time >= range.from)
                ARRAY_PUSH(queue->errors, content->samples.items[i]);
    walk_end(&walk);
    ARRAY_SORT(queue->errors, by_time);
}

// A bound holds until the next one, and the first also before it.
static int64_t error_during(const judged_queue *queue, time_range frame) {
    const trace_sample *errors = queue->errors.items;
    size_t first;
    BISECT(first, GREATER(queue->errors.count, 1) - 1, errors[first + 1].time <= frame.from);
    int64_t most = 0;
    for (size_t i = first; i < queue->errors.count && (i == first || errors[i].time < frame.to);
         i++)
        most = GREATER(most, LESSER(errors[i].integer, TIME_LIMIT));
    return most;
}

static void add_stall(stall_list *stalls, span_list *spans, const fence_wait *wait) {
    if (!stall_of(wait) || (stalls->count && wait->end <= ARRAY_LAST(*stalls).end)) return;
    ARRAY_PUSH(*stalls, *wait);
    ARRAY_PUSH(*spans, (time_range){wait->event.time, wait->end});
}

static fence_wait worst_stall_in(const stall_list *stalls, time_range frame) {
    fence_wait worst = {0};
    int64_t most = 0;
    size_t at;
    BISECT(at, stalls->count, stalls->items[at].end <= frame.from);
    for (; at < stalls->count && stalls->items[at].event.time < frame.to; at++) {
        const fence_wait *wait = &stalls->items[at];
        int64_t inside = LESSER(wait->end, frame.to) - GREATER(wait->event.time, frame.from);
        if (inside <= most) continue;
        most = inside;
        worst = *wait;
    }
    return worst;
}

static void read_stalls(frame_judge *judge, time_range range) {
    judge->blocked.count = judge->abandoned.count = judge->stalls.count = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, judge->asking, &fence_wait_events, range, WALK_FORWARD);
    for (const fence_wait *wait; (wait = event_cursor_next(&cursor));) {
        bool is_of_thread = wait->event.track == judge->thread;
        if (is_of_thread && !wait->signal.track)
            ARRAY_PUSH(judge->abandoned, (time_range){wait->event.time, wait->event.time + 1});
        if (is_of_thread) add_stall(&judge->stalls, &judge->blocked, wait);
        for (size_t k = 0; k < judge->queues.count; k++) {
            judged_queue *queue = &judge->queues.items[k];
            if (wait->event.track == queue->track)
                add_stall(&queue->stalls, &queue->occupied, wait);
        }
    }
    event_cursor_end(&cursor);
    merge_spans(&judge->blocked);
    merge_spans(&judge->abandoned);
    for (size_t k = 0; k < judge->queues.count; k++) merge_spans(&judge->queues.items[k].occupied);
}

static void read_stops(frame_judge *judge, time_range range) {
    judge->stopped.count = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, judge->asking, &wait_events, range, WALK_FORWARD);
    for (const thread_wait *wait; (wait = event_cursor_next(&cursor));)
        if (wait->kind == WAIT_STOPPED && wait->thread == judge->thread)
            ARRAY_PUSH(judge->stopped, (time_range){wait->start, wait->end});
    event_cursor_end(&cursor);
    merge_spans(&judge->stopped);
}

static void read_from(frame_judge *judge, time_range frame) {
    const int64_t longest_frame = 20000000; // for this purpose, so that a hitch reads no more
    // It reads further ahead the longer frames are asked for in order.
    bool goes_on = frame.from >= judge->read.from && frame.from <= judge->read.to && judge->read.to;
    judge->frames_ahead = goes_on ? LESSER(2 * judge->frames_ahead + 1, FRAMES_AHEAD) : 0;
    int64_t ahead = judge->frames_ahead * LESSER(frame.to - frame.from, longest_frame);
    judge->read = (time_range){frame.from, frame.to + ahead};
    judge->untimed.count = 0;
    for (size_t i = 0; i < judge->queues.count; i++) {
        judged_queue *queue = &judge->queues.items[i];
        add_outermost(judge->asking, &queue->gaps, judge->read, &judge->untimed);
        read_errors(judge->asking, queue, judge->read);
        queue->margin = LESSER(error_during(queue, judge->read), SECONDS);
        read_work(judge->asking, queue,
                  (time_range){GREATER(judge->read.from - queue->margin, 0),
                               judge->read.to + queue->margin});
    }
    read_stalls(judge, judge->read);
    read_stops(judge, judge->read);
}

// ---- Setting up

static void add_queue(frame_judge *judge, uint32_t track) {
    const catalog *all = trace_catalog(judge->asking->file);
    judged_queue queue = {.track = track};
    list_tracks_under(all, track, TRACK_GPU_CLOCK, &queue.work);
    if (queue.work.count) queue.clock = queue.work.items[--queue.work.count];
    list_tracks_under(all, track, TRACK_GPU_WORK, &queue.work);
    if (!queue.work.count) list_tracks_under(all, track, TRACK_GPU, &queue.work);
    list_tracks_under(all, track, TRACK_GAPS, &queue.gaps);
    ARRAY_PUSH(judge->queues, queue);
}

// The queues of the frames' own process. Failing that, those of processes without frames: other
// profilers put each device into a process of its own, and some programs their renderer.
static void find_queues(frame_judge *judge, uint32_t process) {
    const catalog *all = trace_catalog(judge->asking->file);
    jd_map has_frames = {0};
    track_list queues = {0};
    bool has_own = false;
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_FRAMES, id));)
        jd_map_put(&has_frames, catalog_get_track(all, id)->process, 1);
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_GPU, id));) {
        if (catalog_lane_owner(all, id) != id) continue;
        ARRAY_PUSH(queues, id);
        has_own |= catalog_get_track(all, id)->process == process;
    }
    for (size_t i = 0; i < queues.count; i++) {
        uint32_t owner = catalog_get_track(all, queues.items[i])->process;
        if (has_own ? owner == process : !jd_map_get(&has_frames, owner))
            add_queue(judge, queues.items[i]);
    }
    ARRAY_FREE(queues);
    jd_map_free(&has_frames);
}

// Work reaches the file later than frames do, which shows in a live view or after a crash.
static int64_t find_end_of_known_work(const frame_judge *judge) {
    trace *file = judge->asking->file;
    trace_facts facts = trace_get_facts(file);
    if (facts.complete) return INT64_MAX;
    int64_t latest = facts.duration - UNSETTLED_END;
    for (size_t i = 0; i < judge->queues.count; i++) {
        const track_list *work = &judge->queues.items[i].work;
        for (size_t k = 0; k < work->count; k++) {
            const extent *holds = trace_extent(file, work->items[k]);
            if (holds) latest = GREATER(latest, holds->last);
        }
    }
    // The waits may be those of an earlier edition.
    trace *with_waits = query_for_events(judge->asking, &fence_wait_events)->file;
    return LESSER(latest, trace_get_facts(with_waits).duration);
}

frame_judge *judge_create(query *asking, uint32_t set) {
    const catalog *all = trace_catalog(asking->file);
    frame_judge *judge = jd_alloc(1, sizeof *judge);
    judge->asking = asking;
    find_queues(judge, catalog_get_track(all, set)->process);
    if (!judge->queues.count) {
        free(judge);
        return NULL;
    }
    judge->work_known_until = find_end_of_known_work(judge);
    judge->thread = find_marking_thread(all, set);
    judge->thread_ever_waits = ever_waits(asking, judge->thread);
    return judge;
}

void judge_free(frame_judge *judge) {
    if (!judge) return;
    for (size_t i = 0; i < judge->queues.count; i++) {
        judged_queue *queue = &judge->queues.items[i];
        ARRAY_FREE(queue->work);
        ARRAY_FREE(queue->gaps);
        ARRAY_FREE(queue->busy);
        ARRAY_FREE(queue->occupied);
        ARRAY_FREE(queue->stalls);
        ARRAY_FREE(queue->errors);
    }
    ARRAY_FREE(judge->queues);
    ARRAY_FREE(judge->stalls);
    ARRAY_FREE(judge->blocked);
    ARRAY_FREE(judge->abandoned);
    ARRAY_FREE(judge->stopped);
    ARRAY_FREE(judge->untimed);
    free(judge);
}

// ---- Judging

static int64_t full_time(int64_t length) { return length - length / 100 * (100 - FULL_PERCENT); }

static verdict decide(const frame_judge *judge, int64_t length, int64_t busy, int64_t stalled,
                      int64_t blocked) {
    if (busy >= full_time(length)) return VERDICT_GPU;
    // A program that reports no waits of its thread is taken to be held up while a queue is.
    if (!judge->thread_ever_waits) blocked = stalled;
    int64_t gpu_side = GREATER(busy + stalled, blocked);
    if (gpu_side <= LESSER(length - blocked, full_time(length))) {
        // It may also have sat through the work in a call that it does not report, such as a swap.
        bool may_have_waited = !judge->thread_ever_waits && busy > length - busy;
        return may_have_waited ? VERDICT_UNKNOWN : VERDICT_CPU;
    }
    return busy >= gpu_side - busy ? VERDICT_GPU : VERDICT_FENCE;
}

static int64_t moved(int64_t time, int64_t by, int64_t length) {
    return GREATER(0, LESSER(time + by, length));
}

// A clock that is off moves work across the frame's edges, and the signals that end its stalls.
// The verdict has to hold whichever way that goes.
static bool is_certain(const frame_judge *judge, const frame_verdict *found, int64_t length) {
    int64_t error = found->clock_error;
    if (error <= length / 100 * HARMLESS_PERCENT) return true;
    for (unsigned ways = 0; ways < 4; ways++) {
        int64_t busy = moved(found->busy, ways & 1 ? error : -error, length),
                held = ways & 2 ? error : -error;
        if (decide(judge, length, busy,
                   found->stalled ? moved(found->stalled, held, length - busy) : 0,
                   moved(found->blocked, held, length)) != found->is)
            return false;
    }
    return true;
}

// The least time for which a queue was busy in a frame, if its work lay up to `error` earlier or
// later. That is found where the frame begins or ends with a pause in the work, or else at the
// furthest shift.
static int64_t least_busy(const span_list *busy, time_range frame, int64_t error) {
    int64_t length = frame.to - frame.from;
    time_range starts = {frame.from - error, frame.from + error};
    int64_t least = LESSER(time_covered(busy, (time_range){starts.from, starts.from + length}),
                           time_covered(busy, (time_range){starts.to, starts.to + length}));
    size_t at;
    BISECT(at, busy->count, busy->items[at].to < starts.from);
    for (; at < busy->count && busy->items[at].from < starts.to + length; at++) {
        int64_t candidates[] = {busy->items[at].to, busy->items[at].from - length};
        for (size_t i = 0; i < COUNT_OF(candidates); i++) {
            time_range shifted = {candidates[i], candidates[i] + length};
            if (shifted.from > starts.from && shifted.from < starts.to)
                least = LESSER(least, time_covered(busy, shifted));
        }
    }
    return least;
}

// A queue that is never idle is the hardest to calibrate by its batches, and needs it least.
static bool is_surely_full(const judged_queue *queue, time_range frame) {
    int64_t error = error_during(queue, frame);
    int64_t length = frame.to - frame.from;
    if (error > queue->margin || error / FURTHEST_SHIFT > length) return false;
    return least_busy(&queue->busy, frame, error) >= full_time(length);
}

frame_verdict judge_frame(frame_judge *judge, time_range frame) {
    if (frame.from < judge->read.from || frame.to > judge->read.to) read_from(judge, frame);
    int64_t length = frame.to - frame.from, greatest = 0;
    frame_verdict found = {.thread = judge->thread,
                           .blocked = time_covered(&judge->blocked, frame)};
    const judged_queue *deciding = NULL;
    for (size_t i = 0; i < judge->queues.count; i++) {
        const judged_queue *queue = &judge->queues.items[i];
        found.clock_error = GREATER(found.clock_error, error_during(queue, frame));
        int64_t busy = time_covered(&queue->busy, frame),
                occupied = time_covered(&queue->occupied, frame);
        // A full queue comes before any that is merely occupied.
        int64_t weight = busy >= full_time(length) ? length + busy : occupied;
        if (weight <= greatest) continue;
        greatest = weight;
        deciding = queue;
        found.queue = queue->track;
        found.busy = busy;
        found.stalled = occupied - busy;
    }
    found.is =
        length ? decide(judge, length, found.busy, found.stalled, found.blocked) : VERDICT_CPU;
    // Nothing says for how long a wait without a signal kept the thread.
    bool may_have_waited = found.is == VERDICT_CPU && time_covered(&judge->abandoned, frame);
    bool is_full = deciding && found.busy >= full_time(length);
    bool is_partly_known =
        frame.to > judge->work_known_until || time_covered(&judge->untimed, frame);
    bool may_lack_work = !is_full && is_partly_known;
    bool holds = is_certain(judge, &found, length) || (is_full && is_surely_full(deciding, frame));
    bool was_stopped = time_covered(&judge->stopped, frame) > length - full_time(length);
    if (may_have_waited || may_lack_work || was_stopped || !holds) found.is = VERDICT_UNKNOWN;
    bool of_queue = deciding && found.is == VERDICT_FENCE && found.stalled;
    found.worst = worst_stall_in(of_queue ? &deciding->stalls : &judge->stalls, frame);
    return found;
}
