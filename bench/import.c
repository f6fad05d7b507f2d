// How fast Chrome JSON is imported, and in how much memory, in order of time and in none.
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "harness.h"

// A task is a zone with children, on one of the threads. Together its events have about 1,000
// bytes.
enum { THREADS = 8, SITES = 300, TASK_EVENTS = 10, TASK_ZONES = 7, TASK_NS = 100000, TRIES = 5 };

typedef struct {
    const char *path;
    double megabytes;
    uint64_t zones;
} json_file;

static void print_head(FILE *out, const char *phase, uint64_t task, uint64_t ns) {
    ns += UINT64_C(86400000000000) + task * TASK_NS / THREADS;
    fprintf(out, "{\"ph\":\"%s\",\"pid\":4242,\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03" PRIu64,
            phase, 4242 + task % THREADS, ns / 1000, ns % 1000);
}

// Any event can be made from its number alone, so the file can have them in any order.
static void print_event(FILE *out, uint64_t number) {
    uint64_t task = number / TASK_EVENTS, place = number % TASK_EVENTS, luck = jd_hash_word(number);
    if (place == 0) {
        print_head(out, "B", task, 0);
        fprintf(out, ",\"cat\":\"jobs\",\"name\":\"task\",\"args\":{\"id\":%" PRIu64 "}},\n", task);
    } else if (place < TASK_ZONES) {
        print_head(out, "X", task, place * 10000 + luck % 1000);
        fprintf(out, ",\"dur\":%d.%03d,\"cat\":\"engine\",\"name\":\"System%d::update\"%s},\n",
                (int)(luck >> 10 & 7), (int)((luck >> 16) % 1000), (int)((luck >> 32) % SITES),
                place % 3 ? "" : ",\"args\":{\"asset\":\"cave.mesh\",\"bytes\":4096}");
    } else if (place == TASK_ZONES) {
        print_head(out, "C", task, 80000);
        fprintf(out, ",\"name\":\"memory\",\"args\":{\"bytes\":%d}},\n", (int)(luck >> 40));
    } else if (place == TASK_ZONES + 1) {
        print_head(out, task % 2 ? "f" : "s", task, 85000);
        fprintf(out, ",\"cat\":\"jobs\",\"name\":\"next\",\"bp\":\"e\",\"id\":%" PRIu64 "},\n",
                task / 2);
    } else {
        print_head(out, "E", task, 90000);
        fputs("},\n", out);
    }
}

// A Feistel network on the next power of 4, applied until the result is in range.
static uint64_t shuffled(uint64_t number, uint64_t count) {
    int half = 1;
    while (UINT64_C(1) << 2 * half < count) half++;
    uint64_t mask = (UINT64_C(1) << half) - 1;
    do {
        for (uint64_t round = 1; round <= 4; round++) {
            uint64_t low = number & mask;
            number = low << half | ((number >> half) ^ (jd_hash_word(low + (round << 32)) & mask));
        }
    } while (number >= count);
    return number;
}

static json_file make_json(const char *name, uint64_t tasks, bool is_shuffled) {
    json_file made = {.path = scratch_file(name), .zones = tasks * TASK_ZONES};
    bool exists = bench.keeps_traces && access(made.path, R_OK) == 0;
    FILE *out = fopen(made.path, exists ? "ae" : "we");
    if (!out) give_up("cannot write %s", made.path);
    if (!exists) {
        fputs("{\"traceEvents\":[\n", out);
        for (uint64_t i = 0, count = tasks * TASK_EVENTS; i < count; i++)
            print_event(out, is_shuffled ? shuffled(i, count) : i);
        fputs("{}]}\n", out);
    }
    made.megabytes = (double)ftell(out) / 1e6;
    // Writing it back to the disk would disturb what is measured next.
    if (fflush(out) != 0 || fdatasync(fileno(out)) != 0) give_up("cannot write %s", made.path);
    fclose(out);
    return made;
}

// Returns the median time in milliseconds.
static double convert(const json_file *input, int tries, double *peak_mb) {
    const char *output = scratch_file("imported.judder");
    samples times = {0};
    for (int i = 0; i < tries; i++) {
        outcome result = run_measured(WORDS(JUDDER, "convert", input->path, output));
        ARRAY_PUSH(times, result.wall_ns / 1e6);
        *peak_mb = number_in(&result, "peak_mb");
    }
    outcome facts = run_program(WORDS(JUDDER, "info", output, "--json"));
    if (number_in(&facts, "zones") != (double)input->zones ||
        number_in(&facts, "unfinished_zones") != 0)
        give_up("the import of %s has the wrong zones", input->path);
    if (!bench.keeps_traces) unlink(input->path);
    return settle(&times);
}

void bench_import(void) {
    enum { TASKS = 204000 };
    double peak_mb = 0;
    json_file small = make_json("200mb.json", TASKS, false);
    double most = scaled(small.megabytes * 10), base = convert(&small, TRIES, &peak_mb);
    figure(base, "ms", most, "%.0f MB of JSON to .judder", small.megabytes);
    figure(small.megabytes / base * 1000, "MB/s", 0, "which is");
    figure(peak_mb, "MB", 512, "peak memory");
    for (int is_shuffled = 0; is_shuffled < 2; is_shuffled++) {
        const char *order = is_shuffled ? "shuffled" : "sorted";
        json_file large = make_json(is_shuffled ? "2gb-shuffled.json" : "2gb.json",
                                    UINT64_C(10) * TASKS, is_shuffled);
        figure(convert(&large, 1, &peak_mb) / base, "x", 15, "%.0f MB, %s: time over that",
               large.megabytes, order);
        figure(peak_mb, "MB", 512, "%.0f MB, %s: peak memory", large.megabytes, order);
    }
}
