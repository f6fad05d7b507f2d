// Runs empty zones through the code that the macros expand to, into a block that nobody reads.
// A round that is preempted, or cut short by a change of era, does not move the median.
#include "client/calibrate.h"

#include "client/process.h"
#include "client/thread.h"

enum { ZONES = 128, ROUNDS = 31 };

typedef struct {
    segment_stream stream;
    uint64_t words[2 * ZONES + 1];
    uint32_t inner[ROUNDS], outer[ROUNDS]; // in 1/256 ticks
} calibration_run;

// The fast path of judder_open_() and judder_close_(), or what their slow path comes down to. The
// macros themselves would fall back on a runtime that is still starting.
static void run_zones(void) {
    static judder_site_ site = {.gate = "\1", .tag = 1};
    for (int i = 0; i < ZONES; i++) {
        uint32_t tag = judder_is_on_(&site) ? atomic_load_explicit(AS_ATOMIC(uint32_t, &site.tag),
                                                                   memory_order_acquire)
                                            : 0;
        if (tag && !judder_write_(tag | JUDDER_TAG_BEGIN_, 1, 0, NULL, 0))
            jd_thread_edge(tag | JUDDER_TAG_BEGIN_);
        if (tag && !judder_write_(tag, 0, 0, NULL, 0)) jd_thread_edge(tag);
    }
}

static uint32_t median(uint32_t *values, int count) {
    for (int i = 1; i < count; i++)
        for (int k = i; k > 0 && values[k - 1] > values[k]; k--) {
            uint32_t larger = values[k - 1];
            values[k - 1] = values[k];
            values[k] = larger;
        }
    return values[count / 2];
}

static void run_rounds(void *context) {
    calibration_run *test = context;
    judder_writer_ *writer = &test->stream.writer;
    for (int round = 0; round < ROUNDS; round++) {
        writer->cursor = offsetof(calibration_run, words);
        writer->era = (uint32_t)(jd_now() >> 32);
        run_zones();
        uint32_t inside = 0;
        for (int i = 0; i < 2 * ZONES; i += 2)
            inside += jd_word_ticks(test->words[i + 1]) - jd_word_ticks(test->words[i]);
        uint32_t around = jd_word_ticks(test->words[2 * ZONES - 2]) - jd_word_ticks(test->words[0]);
        test->inner[round] = (uint32_t)((uint64_t)inside * 256 / ZONES);
        test->outer[round] = (uint32_t)((uint64_t)around * 256 / (ZONES - 1));
    }
}

void jd_calibrate(void) {
    calibration_run test = {0};
    stream scratch = {.shared = &test.stream,
                      .writer = &test.stream.writer,
                      .limit = offsetof(calibration_run, words) + sizeof test.words};

    test.stream.writer.limit = jd_process.clock != JD_CLOCK_MONOTONIC ? scratch.limit : 0;
    jd_thread_borrow(&scratch, run_rounds, &test);
    jd_process.inner_cost = median(test.inner, ROUNDS);
    jd_process.outer_cost = median(test.outer, ROUNDS);
}
