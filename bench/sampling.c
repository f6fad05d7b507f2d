// What native sampling costs a program, how many of its stacks are whole, and whether it finds a
// known split of time and the functions of planted stalls. All of it runs without privileges.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/explain/explain.h"
#include "analysis/frames.h"
#include "harness.h"

#define MARKED_STALLS BUILD_DIRECTORY "/tests/stalls"
#define UNMARKED_STALLS BUILD_DIRECTORY "/tests/unmarked_stalls"

enum { STALLS = 100 };

// Root keeps its files, and gives up all that the kernel lets it do beyond other users.
static outcome run_as_user(const char *const *words) {
    const char *all[32] = {"setpriv", "--bounding-set=-all", "--inh-caps=-all"};
    size_t count = geteuid() ? 0 : 3;
    while (*words) all[count++] = *words++;
    all[count] = NULL;
    return run_program(all);
}

#define SAMPLED(path) JUDDER, "record", "--force", "--sample", "1000", "-o", path, "--"

static double ask(const char *path, const char *statement) {
    outcome found = run_program(WORDS(JUDDER, "sql", path, statement, "--json"));
    return number_in(&found, "answer");
}

static double size_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) give_up("%s was not written", path);
    return (double)status.st_size;
}

// ---- Cost

static double added(const outcome *slowed, const outcome *bare, const char *key) {
    return 100 * (number_in(slowed, key) / number_in(bare, key) - 1);
}

#define RELAY PROGRAM("busy"), "relay", "250"

static void measure_cost(void) {
    const char *path = scratch_file("sampled.judder"), *perf_path = scratch_file("perf.data");
    samples cpu = {0}, wall = {0}, coarse = {0}, perf_cpu = {0}, perf_wall = {0}, sizes = {0};
    for (int round = 0; round < bench.rounds; round++) {
        unlink(perf_path);
        outcome bare = run_as_user(WORDS(RELAY));
        outcome by_perf = run_as_user(WORDS(
            "perf", "record", "--no-buildid-cache", "-e", "cpu-clock", "--all-user",
            "--user-callchains", "-F", "1000", "--call-graph", "dwarf", "-o", perf_path, RELAY));
        outcome refused = run_as_user(WORDS(PROGRAM("no_perf"), SAMPLED(path), RELAY));
        outcome sampled = run_as_user(WORDS(SAMPLED(path), RELAY));
        ARRAY_PUSH(cpu, added(&sampled, &bare, "cpu_ns"));
        ARRAY_PUSH(wall, added(&sampled, &bare, "wall_ns"));
        ARRAY_PUSH(coarse, added(&refused, &bare, "wall_ns"));
        ARRAY_PUSH(perf_cpu, added(&by_perf, &bare, "cpu_ns"));
        ARRAY_PUSH(perf_wall, added(&by_perf, &bare, "wall_ns"));
        ARRAY_PUSH(sizes, 100 * size_of(path) / size_of(perf_path));
    }
    figure(settle(&cpu), "%", 3, "CPU time added by sampling at 1 kHz with waits");
    figure(settle(&perf_cpu), "%", 0, "the same for perf record --call-graph dwarf");
    figure(settle(&wall), "%", 3, "wall time added");
    figure(settle(&perf_wall), "%", 0, "the same for perf");
    figure(settle(&coarse), "%", 3, "the same where perf events are refused");
    figure(settle(&sizes), "%", 5, "the size of the file, of perf's");
    figure(ask(path, "SELECT 100.0 * avg(stack IS NULL) AS answer FROM wait "
                     "WHERE kind != 'processor' AND dur_ns >= 1e6"),
           "%", 1, "waits of a millisecond or more that have no stack");
}

static void measure_split(void) {
    const char *path = scratch_file("sampled.judder");
    samples misses = {0};
    for (int round = 0; round < bench.rounds; round++) {
        run_as_user(WORDS(SAMPLED(path), PROGRAM("busy"), "split", "150"));
        double share = ask(path, "SELECT 100.0 * sum(dur_ns * (name = 'larger')) / sum(dur_ns) "
                                 "AS answer FROM zone WHERE name IN ('larger', 'smaller')");
        ARRAY_PUSH(misses, fabs(share - 75));
    }
    figure(quantile(&misses, 1), "points", 5, "error in a 3:1 split, the worst of the rounds");
    ARRAY_FREE(misses);
}

// ---- Whole stacks

static void count_cut_stacks(const char *name, const char *const *words) {
    run_as_user(words);
    figure(ask(scratch_file("whole.judder"),
               "SELECT 100.0 * avg(stack IS NULL OR stack LIKE '[unknown callers]%') AS answer "
               "FROM stack_sample"),
           "%", 1, "samples of %s that do not reach the start of their thread", name);
}

// ---- Planted stalls

// NULL unless the frame was found to be a hitch, without being pointed out.
static const char *blamed_function(const explanations *found, const catalog *all, uint64_t frame) {
    for (size_t i = 0; i < found->answers.count; i++) {
        const explanation *answer = &found->answers.items[i];
        if (answer->frame.number == frame && answer->causes.count)
            return catalog_string(all, answer->causes.items[0].code.function);
    }
    return NULL;
}

static int count_wrong_functions(const char *path, const char *truth_path) {
    jd_error error;
    trace *file = trace_open(path, (trace_options){0}, &error);
    FILE *truth = fopen(truth_path, "re");
    if (!file || !truth) give_up("%s", file ? "the planted stalls are not listed" : error.message);
    query asking = query_start(file, NULL);
    explanations found = explain_hitches(&asking, find_frame_set(file, NULL), ALL_TIME, SIZE_MAX);
    int right = 0;
    for (char line[128], *function; fgets(line, sizeof line, truth);) {
        line[strcspn(line, "\n")] = 0;
        const char *blamed =
            blamed_function(&found, trace_catalog(file), strtoul(line, &function, 10));
        if (blamed && strcmp(blamed, function + 1) == 0) right++;
    }
    fclose(truth);
    explanations_free(&found);
    query_end(&asking);
    trace_close(file);
    return STALLS - right;
}

static void measure_stalls(void) {
    const char *path = scratch_file("stalls.judder"), *truth = scratch_file("stalls.txt");
    const char *save = scratch_file("stalls.sav");
    run_as_user(WORDS(SAMPLED(path), MARKED_STALLS, "100", "5", "60", save, truth));
    figure(count_wrong_functions(path, truth), "", 3,
           "of %d stalls of 5 to 60 ms, those whose function is not named", STALLS);
    run_as_user(
        WORDS(PROGRAM("no_perf"), SAMPLED(path), MARKED_STALLS, "100", "30", "60", save, truth));
    figure(count_wrong_functions(path, truth), "", 10,
           "the same from 30 ms on, where perf events are refused");
    run_as_user(WORDS(JUDDER, "record", "--force", "-o", path, "--", UNMARKED_STALLS, "100", "5",
                      "60", save, truth));
    figure(count_wrong_functions(path, truth), "", 5,
           "the same from 5 ms on in an OpenGL program with no marks, shaders among them");
}

void bench_sampling(void) {
    const char *path = scratch_file("whole.judder");
    measure_cost();
    measure_split();
    count_cut_stacks("the demo game", WORDS(SAMPLED(path), BUILD_DIRECTORY "/examples/game"));
    count_cut_stacks("C++ with Mesa", WORDS(SAMPLED(path), PROGRAM("painter")));
    measure_stalls();
}
