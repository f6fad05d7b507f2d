// What the benchmarks share: running programs, summing up samples, and printing results.
#ifndef JUDDER_BENCH_HARNESS_H
#define JUDDER_BENCH_HARNESS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"

#define JUDDER BUILD_DIRECTORY "/judder"
#define PROGRAM(name) BUILD_DIRECTORY "/bench/" name
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The floor of the machine on which the targets in milliseconds were set.
#define REFERENCE_FLOOR_NS 25.0

typedef struct {
    int rounds;
    const char *directory; // for traces
    bool keeps_traces;     // and uses those that it finds
    int missed;
} bench_state;

extern bench_state bench;

typedef struct {
    double wall_ns;
    char output[1024]; // the start of its stdout
} outcome;

// These end the benchmark if the program fails.
outcome run_program(const char *const *words);
// Runs it under `bench --measure`, which prints its "peak_mb" and "cpu_ms" in place of its output.
// If it runs that in turn, the inner one prints "peak_mb" and the outer "outer_peak_mb", which
// covers both.
outcome run_measured(const char *const *words);
_Noreturn void measure_and_exit(char *const *words);
_Noreturn void give_up(const char *format, ...) JUDDER_PRINTF_(1, 2);

// The number after a key in JSON output.
double number_in(const outcome *result, const char *key);

typedef ARRAY(double) samples;
// The least sample that so large a share of them do not exceed. This sorts them.
double quantile(samples *values, double share);
// The median; this frees them.
double settle(samples *values);

// The median, over the rounds, of a command's CPU time per zone over that of the floor just before.
double cpu_over_floor(const char *mode, const char *zones, const char *const *words);
// The median wall time of a command.
double median_ms(const char *const *words, int tries);
// From 0 up to but not including 1. The same seed gives the same numbers everywhere.
double random_share(uint64_t *seed);

// The path of a scratch file. It lasts as long as the process.
const char *scratch_file(const char *name);
// The large traces, recorded on first use.
typedef enum { DENSE_1E8, DENSE_1E9, DENSE_1E8_1000, LARGE_TRACES } large_trace;
const char *large_trace_name(large_trace which);
const char *large_trace_path(large_trace which);
// What a target in milliseconds comes to on this machine, by its floor.
double scaled(double milliseconds);
void remove_scratch_files(void);

// Prints a figure, beside its target if `most` is not 0. The format describes it.
void figure(double value, const char *unit, double most, const char *format, ...)
    JUDDER_PRINTF_(4, 5);

void bench_recording(void);
void bench_capture(void);
void bench_inside(void);
void bench_scripts(void);
void bench_locks(void);
void bench_fibers(void);
void bench_sampling(void);
void bench_hooks(void);
void bench_memory(void);
void bench_unwinding(void);
void bench_fences(void);
void bench_scale(void);
void bench_queries(void);
void bench_explaining(void);
void bench_import(void);
void bench_gate(void);
void bench_tiles(void);
void bench_page(void);
void bench_live(void);
void bench_frequency(void);
void bench_tracy(void);

#endif
