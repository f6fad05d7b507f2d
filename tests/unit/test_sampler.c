// The sampler's order of work. This file stands in for rings.c and symbolizer.c, so that events
// and answers come exactly when a test says.
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/zones.h"
#include "base/os.h"
#include "record/perf/linux/kernel_time.h"
#include "record/perf/linux/rings.h"
#include "record/perf/linux/symbolizer.h"
#include "record/perf/sampler.h"
#include "support/property.h"
#include "support/written.h"

enum { PID = 77, CODE_START = 4096, QUEUE_ROOM = 8, PEEK_LIMIT = 1000 };

static struct {
    kernel_event queue[QUEUE_ROOM]; // in order of time
    size_t count, peeks;
    bool is_crowded, is_dwarf_read, is_user_only;
} stage;

// ---- The rings

kernel_rings *rings_create(int64_t period) {
    (void)period;
    return (kernel_rings *)&stage;
}

int rings_watch(kernel_rings *rings, uint32_t tid) {
    (void)rings, (void)tid;
    return 0;
}

uint32_t rings_processors(const kernel_rings *rings) {
    (void)rings;
    return 2;
}

bool rings_are_user_only(const kernel_rings *rings) {
    (void)rings;
    return stage.is_user_only;
}

void rings_explain_refusal(int failure, jd_error *reason) { jd_fail(reason, "%d", failure); }

void rings_collect(kernel_rings *rings, kernel_event_taker *preview, void *context) {
    (void)rings, (void)preview, (void)context;
}

bool rings_are_crowded(const kernel_rings *rings) {
    (void)rings;
    return stage.is_crowded;
}

uint64_t rings_samples(const kernel_rings *rings) {
    (void)rings;
    return 0;
}

bool rings_peek(kernel_rings *rings, int64_t until, kernel_event *event) {
    (void)rings;
    if (++stage.peeks > PEEK_LIMIT) fail_msg("the sampler does not get past an event");
    *event = stage.queue[0];
    return stage.count && event->time < until;
}

void rings_advance(kernel_rings *rings) {
    (void)rings;
    stage.count--;
    memmove(stage.queue, stage.queue + 1, stage.count * sizeof *stage.queue);
}

void rings_free(kernel_rings *rings) { (void)rings; }

// ---- The symbolizer

symbolizer *symbolizer_start(int64_t patience_ns) {
    (void)patience_ns;
    return (symbolizer *)&stage;
}

bool symbolizer_is_busy(symbolizer *self, detail_level detail) {
    (void)self;
    return detail == DETAIL_DWARF && !stage.is_dwarf_read;
}

answer_state symbolizer_ask(symbolizer *self, const code_question *question,
                            code_description *answer) {
    if (symbolizer_is_busy(self, question->detail)) return ANSWER_PENDING;
    named_function function = {jd_copy_text("work"), jd_copy_text("work"),
                               jd_copy_text(question->detail == DETAIL_DWARF ? "work.c" : ""), 0};
    ARRAY_PUSH(answer->functions, function);
    return ANSWER_READY;
}

void symbolizer_stop(symbolizer *self) { (void)self; }

// ---- Tests

static void arrive(kernel_event event) {
    event.pid = event.tid = PID;
    size_t at = stage.count++;
    for (; at && stage.queue[at - 1].time > event.time; at--) stage.queue[at] = stage.queue[at - 1];
    stage.queue[at] = event;
}

static void arrive_sample(int64_t time) {
    static const uint64_t address = CODE_START;
    arrive((kernel_event){KERNEL_SAMPLE, time, .stack = {.chain = &address, .chain_length = 1}});
}

// It leaves the sampler waiting for DWARF, with a sample at 2 ms.
static sampler *start_waiting(trace_writer *writer) {
    memset(&stage, 0, sizeof stage);
    sampler *self = sampler_create((sampler_options){.rate = 1000});
    sampler_expect_child(self);
    sampler_start(self, writer, 0, PID);
    struct stat own;
    assert_int_equal(stat("/proc/self/exe", &own), 0);
    mapped_file code = {.pid = (uint32_t)getpid(),
                        .range = {CODE_START, CODE_START + 16, 0},
                        .path = "/proc/self/exe",
                        .identity = {.device = own.st_dev, .inode = own.st_ino}};
    arrive((kernel_event){KERNEL_MAP, 1, .mapped = code});
    arrive_sample(2000000);
    sampler_read(self, 3000000);
    assert_int_equal(stage.count, 1);
    return self;
}

static bool has_site_in(const catalog *all, const char *file) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES); id++)
        if (strcmp(catalog_site_name(all, id), "work") == 0 &&
            strcmp(catalog_string(all, catalog_get_site(all, id)->file), file) == 0)
            return true;
    return false;
}

// Each processor has a ring, so an event can be collected after a later one.
TEST(an_earlier_event_may_arrive_while_a_sample_waits) {
    written_trace made = start_writing((writer_options){0});
    sampler *self = start_waiting(made.writer);
    arrive((kernel_event){KERNEL_STATE, 1000000, .state = STATE_RUNNING});
    stage.is_dwarf_read = true;
    assert_int_equal(sampler_finish(self).samples, 1);
    trace_close(finish_writing(&made, jd_monotonic_ns()));
}

TEST(samples_take_the_names_of_symbols_before_any_would_be_lost) {
    written_trace made = start_writing((writer_options){0});
    const catalog *all = writer_catalog(made.writer);
    sampler *self = start_waiting(made.writer);
    stage.is_crowded = true;
    sampler_read(self, 3000000);
    assert_int_equal(stage.count, 0);
    assert_true(has_site_in(all, ""));

    // The address keeps that name for as long as DWARF is being read, and no longer.
    stage.is_crowded = false;
    arrive_sample(4000000);
    sampler_read(self, 5000000);
    assert_int_equal(stage.count, 0);
    stage.is_dwarf_read = true;
    arrive_sample(6000000);
    assert_int_equal(sampler_finish(self).samples, 3);
    assert_true(has_site_in(all, "work.c"));
    trace_close(finish_writing(&made, jd_monotonic_ns()));
}

static int64_t time_in_kernel(trace *file) {
    query asking = query_start(file, NULL);
    site_set sites = sites_named(trace_catalog(file), "[kernel]", NULL);
    uint32_t track = trace_find_track(file, TRACK_NATIVE);
    int64_t total = (int64_t)range_stats(&asking, ONE_TRACK(track), ALL_TIME, &sites).sum;
    ARRAY_FREE(sites);
    query_end(&asking);
    return total;
}

TEST(running_time_without_samples_is_the_kernels_where_that_is_not_sampled) {
    const int64_t ms = 1000000;
    for (int is_user_only = 0; is_user_only <= 1; is_user_only++) {
        written_trace made = start_writing((writer_options){0});
        sampler *self = start_waiting(made.writer);
        stage.is_dwarf_read = true;
        stage.is_user_only = is_user_only;
        arrive_sample(3 * ms + ms / 4); // merely late
        arrive_sample(9 * ms + ms / 4); // after five that are missing
        arrive((kernel_event){KERNEL_STATE, 10 * ms, .state = STATE_SLEEPING});
        arrive((kernel_event){KERNEL_STATE, 50 * ms, .state = STATE_RUNNING});
        arrive((kernel_event){KERNEL_STATE, 57 * ms, .state = STATE_PREEMPTED});
        arrive((kernel_event){KERNEL_EXIT, .time = 90 * ms});
        sampler_finish(self);
        trace *file = finish_writing(&made, jd_monotonic_ns());
        assert_int_equal(time_in_kernel(file), is_user_only ? (5 + 7) * ms : 0);
        trace_close(file);
    }
}

// A thread takes turns of any length on a few processors, each with its own timer.
static void samples_and_kernel_time_add_up_to_the_running_time(dice *luck) {
    enum { PERIOD = 1000, PROCESSORS = 4 };
    kernel_time account = {.period = PERIOD};
    uint32_t percent_in_kernel = one_in(luck, 3) ? 0 : roll(luck, 101);
    int64_t timers[PROCESSORS] = {0}, time = 0, found = 0, left_out = 0;
    int64_t longest_turn = INT64_C(200) << roll(luck, 7);
    for (int turn = 0; turn < 2000; turn++) {
        uint32_t processor = roll(luck, PROCESSORS);
        time += roll(luck, 5000);
        kernel_time_run(&account, time, processor);
        int64_t end = time + roll_between(luck, 1, longest_turn);
        while (time + PERIOD - timers[processor] <= end) {
            time += PERIOD - timers[processor];
            timers[processor] = 0;
            bool is_left_out = roll(luck, 100) < percent_in_kernel;
            time_range stretch = is_left_out ? (time_range){0} : kernel_time_sample(&account, time);
            found += stretch.to - stretch.from;
            if (is_left_out) left_out += PERIOD;
        }
        timers[processor] += end - time;
        time = end;
        time_range stretch = kernel_time_stop(&account, time);
        found += stretch.to - stretch.from;
    }
    if (!left_out) assert_int_equal(found, 0);
    assert_close(found, left_out, (double)left_out / 20 + 2 * PROCESSORS * PERIOD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_earlier_event_may_arrive_while_a_sample_waits),
        cmocka_unit_test(samples_take_the_names_of_symbols_before_any_would_be_lost),
        cmocka_unit_test(running_time_without_samples_is_the_kernels_where_that_is_not_sampled),
        PROPERTY(samples_and_kernel_time_add_up_to_the_running_time, 50),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
