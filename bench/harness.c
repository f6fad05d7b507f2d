#include "harness.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "os/files.h"

bench_state bench;

// The stderr of the program that ran last. It is shown only if something goes wrong, since some
// are meant to make no zones, and since the recorder would draw its status line on a terminal.
static int remarks = -1;

static void show_remarks(void) {
    char text[4096];
    fwrite(text, 1, read_at(remarks, text, sizeof text, 0), stderr);
}

void give_up(const char *format, ...) {
    show_remarks();
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    exit(2);
}

// ---- Programs

static pid_t spawn(const char *const *words, const posix_spawn_file_actions_t *files) {
    pid_t child;
    int failure = posix_spawnp(&child, words[0], files, NULL, (char *const *)words, environ);
    if (failure) give_up("cannot run %s: %s", words[0], strerror(failure));
    return child;
}

static struct rusage await(pid_t child, const char *name) {
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0) give_up("%s failed", name);
    return usage;
}

outcome run_program(const char *const *words) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) give_up("cannot make a pipe");
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    if (remarks >= 0) close(remarks);
    if ((remarks = temporary_file()) < 0) give_up("cannot make a temporary file");
    posix_spawn_file_actions_adddup2(&files, remarks, STDERR_FILENO);

    outcome result = {0};
    int64_t start = jd_monotonic_ns();
    pid_t child = spawn(words, &files);
    close(ends[1]);
    char bytes[1 << 16];
    size_t kept = 0;
    for (ssize_t size; (size = read(ends[0], bytes, sizeof bytes)) > 0;) {
        size_t taken = LESSER((size_t)size, sizeof result.output - 1 - kept);
        memcpy(result.output + kept, bytes, taken);
        kept += taken;
    }
    await(child, words[0]);
    result.wall_ns = (double)(jd_monotonic_ns() - start);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&files);
    return result;
}

// A child's peak starts at its parent's size, so a fresh, small process has to be the parent.
outcome run_measured(const char *const *words) {
    const char *all[32] = {PROGRAM("bench"), "--measure"};
    for (size_t i = 0; words[i] && i + 3 < COUNT_OF(all); i++) all[i + 2] = words[i];
    return run_program(all);
}

void measure_and_exit(char *const *words) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    bool nests = false;
    for (size_t i = 0; words[i]; i++) nests |= strcmp(words[i], "--measure") == 0;
    if (!nests) posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    struct rusage usage = await(spawn((const char *const *)words, &files), words[0]);
    struct timeval cpu;
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    printf("{\"%s\": %.3f, \"cpu_ms\": %.3f}\n", nests ? "outer_peak_mb" : "peak_mb",
           (double)usage.ru_maxrss * 1024 / 1e6,
           (double)cpu.tv_sec * 1e3 + (double)cpu.tv_usec / 1e3);
    exit(0);
}

double number_in(const outcome *result, const char *key) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(result->output, quoted);
    if (!found) give_up("no %s in: %s", quoted, result->output);
    return strtod(found + strlen(quoted), NULL);
}

// ---- Samples

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

double quantile(samples *values, double share) {
    if (!values->count) give_up("a benchmark took no samples");
    ARRAY_SORT(*values, by_value);
    return values->items[(size_t)GREATER(ceil(share * (double)values->count), 1) - 1];
}

double settle(samples *values) {
    double median = quantile(values, 0.5);
    ARRAY_FREE(*values);
    return median;
}

double cpu_over_floor(const char *mode, const char *zones, const char *const *words) {
    samples ratios = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome bare = run_program(WORDS(PROGRAM("floor"), mode, zones)),
                measured = run_program(words);
        ARRAY_PUSH(ratios,
                   number_in(&measured, "cpu_ns_per_zone") / number_in(&bare, "cpu_ns_per_zone"));
    }
    return settle(&ratios);
}

double median_ms(const char *const *words, int tries) {
    samples times = {0};
    for (int i = 0; i < tries; i++) ARRAY_PUSH(times, run_program(words).wall_ns / 1e6);
    return settle(&times);
}

double random_share(uint64_t *seed) {
    return (double)(jd_hash_word(++*seed) >> 11) / (double)(UINT64_C(1) << 53);
}

// ---- Traces

static ARRAY(char *) scratch_files;

const char *scratch_file(const char *name) {
    ARRAY_PUSH(scratch_files, jd_make_text("%s/%s", bench.directory, name));
    return ARRAY_LAST(scratch_files);
}

void remove_scratch_files(void) {
    for (size_t i = 0; i < scratch_files.count && !bench.keeps_traces; i++)
        unlink(scratch_files.items[i]);
}

static const struct {
    const char *name, *file, *zones, *threads;
} large_traces[LARGE_TRACES] = {
    [DENSE_1E8] = {"dense 1e8", "dense-1e8.judder", "1e8", "1"},
    [DENSE_1E9] = {"dense 1e9", "dense-1e9.judder", "1e9", "1"},
    [DENSE_1E8_1000] = {"dense 1e8 1000", "dense-1e8-1000.judder", "1e8", "1000"},
};

const char *large_trace_name(large_trace which) { return large_traces[which].name; }

// Recording these is also the test of memory in a long run.
const char *large_trace_path(large_trace which) {
    static const char *paths[LARGE_TRACES];
    if (paths[which]) return paths[which];
    const char *path = paths[which] = scratch_file(large_traces[which].file),
               *name = large_traces[which].name;
    if (bench.keeps_traces && access(path, R_OK) == 0) return path;

    const char *threads = large_traces[which].threads;
    outcome bare = run_measured(WORDS(PROGRAM("floor"), "dense", "1e7", threads));
    outcome recorded =
        run_measured(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("bench"), "--measure",
                           PROGRAM("workload"), "dense", large_traces[which].zones, threads));
    figure(number_in(&recorded, "peak_mb") - number_in(&bare, "peak_mb"), "MB", 24,
           "%s: memory added to the program", name);
    figure(number_in(&recorded, "outer_peak_mb"), "MB", 128, "%s: memory of the recorder", name);
    // Writing it back to the disk would disturb what is measured next.
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fdatasync(file) != 0) give_up("cannot write %s to the disk", path);
    close(file);
    return path;
}

double scaled(double milliseconds) {
    static double floor_ns;
    if (floor_ns == 0) {
        samples floors = {0};
        for (int round = 0; round < 5; round++) {
            outcome result = run_program(WORDS(PROGRAM("floor"), "tight", "1e7"));
            ARRAY_PUSH(floors, number_in(&result, "cpu_ns_per_zone"));
        }
        figure(floor_ns = settle(&floors), "ns", 0, "the floor, by which targets in ms are scaled");
    }
    return milliseconds * floor_ns / REFERENCE_FLOOR_NS;
}

// ---- Results

void figure(double value, const char *unit, double most, const char *format, ...) {
    char what[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    printf("  %-62s %9.*f %-8s", what,
           fabs(value) < 0.2  ? 3
           : fabs(value) < 10 ? 2
                              : fabs(value) < 1000,
           value, unit);
    if (most != 0)
        printf(" at most %-6.*g %s", most < 1000 ? 3 : 6, most, value <= most ? "ok" : "MISSED");
    printf("\n");
    fflush(stdout);
    bench.missed += most != 0 && !(value <= most);
}
