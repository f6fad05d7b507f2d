// The sampler's order of work, and the accounts of time in the kernel. This file stands in for
// observer.c and symbolizer.c, so that observations and answers come exactly when a test says.
#include "record/observer/linux/observer.h"
#include "record/observer/linux/work.h"
#include "record/sampling/sampler.h"
#include "record/symbols/linux/symbolizer.h"
#include "support/property.h"
#include "support/written.h"

#define MS INT64_C(1000000)

enum { PID = 77 };

static struct {
    observation_array ready;
    bool is_crowded, is_dwarf_read;
} stage;

// ---- The observer

observer *observer_create(observer_options options) {
    (void)options;
    return (observer *)&stage;
}

void observer_expect_child(observer *self, stack_copies *hooks) { (void)self, (void)hooks; }

observer_start_result observer_start(observer *self, uint32_t pid) {
    (void)self, (void)pid;
    return (observer_start_result){.processors = 2};
}

int64_t observer_take(observer *self, observation_array *empty) {
    (void)self;
    ARRAY_FREE(*empty);
    *empty = stage.ready;
    stage.ready = (observation_array){0};
    return 0;
}

bool observer_is_crowded(observer *self) {
    (void)self;
    return stage.is_crowded;
}

int64_t observer_sampled_time(observer *self) {
    (void)self;
    return 0;
}

void observer_stop_sampling(observer *self) { (void)self; }

bool observer_stop(observer *self) {
    (void)self;
    ARRAY_PUSH(stage.ready, (observation){SEEN_EXIT, {PID, PID}, .time = 100 * MS});
    return false;
}

void observer_free(observer *self) { (void)self; }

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
                            function_list *answer) {
    if (symbolizer_is_busy(self, question->detail)) return ANSWER_PENDING;
    const char *file = question->detail == DETAIL_DWARF ? "work.c" : "";
    ARRAY_PUSH(*answer, (named_function){jd_copy_text("work"),
                                         jd_copy_text("work"),
                                         {jd_copy_text(file), 0},
                                         {jd_copy_text(file), 0}});
    return ANSWER_READY;
}

void symbolizer_start_ahead(int64_t patience_ns) { (void)patience_ns; }

void symbolizer_stop(symbolizer *self) { (void)self; }

// ---- Names

static char nothing[] = "";
static const module code = {.path = nothing, .name = "game", .build_id = nothing};

// Each digit is a function, outermost first, and the letter after it a place in that.
static call_stack stack_of(const char *text) {
    call_stack stack = {.is_whole = true};
    for (size_t at = strlen(text); at; at -= 2) {
        uint64_t function = (uint64_t)text[at - 2] << 8;
        ARRAY_PUSH(stack.frames,
                   (code_address){&code, function + (uint64_t)text[at - 1], function, 0});
    }
    return stack;
}

static void arrive_sample(int64_t time) {
    ARRAY_PUSH(
        stage.ready,
        (observation){SEEN_SAMPLE, {PID, PID}, time, .sample.weight = MS, .stack = stack_of("1a")});
}

static bool has_site_in(const catalog *all, const char *file) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES); id++)
        if (strcmp(catalog_site_name(all, id), "work") == 0 &&
            strcmp(catalog_string(all, catalog_get_site(all, id)->file), file) == 0)
            return true;
    return false;
}

TEST(samples_take_the_names_of_symbols_before_any_would_be_lost) {
    written_trace made = start_writing((writer_options){0});
    const catalog *all = writer_catalog(made.writer);
    sampler *self = sampler_create((sampler_options){.rate = 1000});
    sampler_start(self, made.writer, 0, PID);
    arrive_sample(2 * MS);
    sampler_read(self, 3 * MS);
    assert_false(has_site_in(all, ""));
    stage.is_crowded = true;
    // Each call works for a slice of time, which a busy machine may use up.
    while (!has_site_in(all, "")) sampler_read(self, 3 * MS);

    // The address keeps that name for as long as DWARF is being read, and no longer.
    stage.is_crowded = false;
    arrive_sample(4 * MS);
    sampler_read(self, 5 * MS);
    assert_false(has_site_in(all, "work.c"));
    stage.is_dwarf_read = true;
    arrive_sample(6 * MS);
    sampler_stop(self);
    assert_int_equal(sampler_finish(self).samples, 3);
    assert_true(has_site_in(all, "work.c"));
    trace_close(finish_writing(&made, 100 * MS));
}

// ---- Time in the kernel

// Such as "1a2_ 5, 1a3b 7": each stack that has time in the kernel, with its milliseconds.
static void assert_kernel_time(thread_work *work, int64_t end, const char *expected) {
    work_finish(work, end);
    jd_buffer text = {0};
    jd_put_format(&text, "%s", "");
    for (size_t i = 0; i < work->seen->count; i++) {
        observation *seen = &work->seen->items[i];
        if (seen->sample.mode == MODE_KERNEL && text.count) jd_put_format(&text, ", ");
        for (size_t k = seen->stack.frames.count; seen->sample.mode == MODE_KERNEL && k-- > 0;) {
            const code_address *at = &seen->stack.frames.items[k];
            jd_put_format(&text, "%c%c", (int)(at->address >> 8),
                          at->until ? '_' : (int)(at->address % 256));
        }
        if (seen->sample.mode == MODE_KERNEL)
            jd_put_format(&text, " %d", (int)(seen->sample.weight / MS));
        observation_free(seen);
    }
    assert_string_equal((const char *)text.items, expected);
    ARRAY_FREE(*work->seen);
    ARRAY_FREE(text);
}

static thread_work start_work(observation_array *seen, const char *stack) {
    thread_work work = {.seen = seen, .in_kernel.period = MS};
    work_run(&work, 0, 0);
    work_sample(&work, MS, MS, MODE_USER, stack_of(stack));
    return work;
}

TEST(time_without_samples_goes_to_the_calls_that_last_through_it) {
    thread_work work = start_work(&(observation_array){0}, "1a2a3a");
    work_sample(&work, 2 * MS + MS / 4, MS, MODE_USER, stack_of("1a2a3a")); // merely late
    work_sample(&work, 8 * MS + MS / 4, MS, MODE_USER, stack_of("1a2b4a"));
    work_stop(&work, 15 * MS + MS / 4, STATE_SLEEPING);
    call_stack asleep = stack_of("1a2b5a");
    work_wait(&work, &asleep);
    ARRAY_FREE(asleep.frames);
    assert_kernel_time(&work, 90 * MS, "1a2_ 5, 1a2b 7");
}

TEST(a_long_call_has_all_of_its_turns_and_none_from_before_a_sleep) {
    thread_work work = start_work(&(observation_array){0}, "1a2a");
    work_stop(&work, 4 * MS, STATE_SLEEPING);
    work_run(&work, 10 * MS, 0);
    work_stop(&work, 16 * MS, STATE_PREEMPTED);
    work_run(&work, 20 * MS, 1);
    work_enter_kernel(&work, 40 * MS + MS / 2, stack_of("1b3a4a"));
    work_sample(&work, 41 * MS, MS, MODE_USER, stack_of("1c"));
    assert_kernel_time(&work, 41 * MS, "1_ 3, 1b3a4a 6, 1b3a4a 20");
}

TEST(what_follows_the_return_from_a_call_is_not_that_calls) {
    thread_work work = start_work(&(observation_array){0}, "1a2a");
    work_enter_kernel(&work, 4 * MS + MS / 2, stack_of("1a2b3a"));
    work_sample(&work, 8 * MS, MS, MODE_USER, stack_of("1b5a"));
    assert_kernel_time(&work, 8 * MS, "1a2b3a 3, 1_ 3");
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
        cmocka_unit_test(samples_take_the_names_of_symbols_before_any_would_be_lost),
        cmocka_unit_test(time_without_samples_goes_to_the_calls_that_last_through_it),
        cmocka_unit_test(a_long_call_has_all_of_its_turns_and_none_from_before_a_sleep),
        cmocka_unit_test(what_follows_the_return_from_a_call_is_not_that_calls),
        PROPERTY(samples_and_kernel_time_add_up_to_the_running_time, 50),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
