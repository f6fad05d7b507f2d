// How fast the commands answer from large traces, beside a scan that reads every zone.
#include <stdio.h>

#include "analysis/frames.h"
#include "analysis/tracks.h"
#include "base/clock.h"
#include "harness.h"

enum { RANGES = 12, FRAMES = 9, TRIES = 3 };

static double scan_ms(trace *file) {
    jd_error error;
    track_list threads = {0};
    path_tree paths = {0};
    query asking = query_start(file, NULL);
    asking.ignore_derived = true;
    if (!select_tracks(file, &(text_list){0}, &(text_list){0}, &threads, &error))
        give_up("%s", error.message);
    int64_t start = jd_monotonic_ns();
    range_paths(&asking, &threads, ALL_TIME, &paths);
    double taken = (double)(jd_monotonic_ns() - start) / 1e6;
    jd_paths_free(&paths);
    ARRAY_FREE(threads);
    query_end(&asking);
    return taken;
}

static double peak_mb(const char *const *words) {
    outcome result = run_measured(words);
    return number_in(&result, "peak_mb");
}

static void measure_reports(const char *name, const char *path, int64_t duration, double most_whole,
                            double most_range) {
    const char *const *whole = WORDS(JUDDER, "report", path);
    figure(median_ms(whole, bench.rounds), "ms", most_whole, "%s: report", name);
    double memory = peak_mb(whole), slowest = 0;
    uint64_t luck = 1;
    for (int i = 0; i < RANGES; i++) {
        long long a = (long long)(random_share(&luck) * (double)duration),
                  b = (long long)(random_share(&luck) * (double)duration);
        char from[32], to[32];
        snprintf(from, sizeof from, "%lldns", LESSER(a, b));
        snprintf(to, sizeof to, "%lldns", GREATER(a, b));
        const char *const *ranged = WORDS(JUDDER, "report", path, "--from", from, "--to", to);
        double taken = median_ms(ranged, TRIES), used = peak_mb(ranged);
        slowest = GREATER(slowest, taken);
        memory = GREATER(memory, used);
    }
    figure(slowest, "ms", most_range, "%s: report, the slowest of %d random ranges", name, RANGES);
    figure(memory, "MB", 128, "%s: peak memory of those", name);
}

// With a thousand threads, one frame can hold millions of zones and the next a few thousand.
static void measure_sql(const char *name, const char *path, uint64_t frames) {
    samples times = {0}, zones = {0};
    for (uint64_t i = 0; i < FRAMES; i++) {
        char statement[256];
        snprintf(statement, sizeof statement,
                 "SELECT count(*) AS zones, sum(z.self_ns) FROM frame f JOIN zone z ON z.start_ns "
                 ">= f.start_ns "
                 "AND z.start_ns < f.start_ns + f.dur_ns WHERE f.number = %llu",
                 (unsigned long long)(frames * i / FRAMES));
        const char *const *words = WORDS(JUDDER, "sql", path, statement, "--json");
        outcome answer = run_program(words);
        ARRAY_PUSH(zones, number_in(&answer, "zones"));
        ARRAY_PUSH(times, median_ms(words, TRIES));
    }
    figure(quantile(&times, 0.5), "ms", scaled(100), "%s: SQL, the median frame (%.0f zones)", name,
           quantile(&zones, 0.5));
    figure(quantile(&times, 1), "ms", 0, "%s: SQL, the largest frame (%.0f zones)", name,
           quantile(&zones, 1));
    ARRAY_FREE(times);
    ARRAY_FREE(zones);
}

void bench_queries(void) {
    for (large_trace which = 0; which < LARGE_TRACES; which++) {
        const char *name = large_trace_name(which), *path = large_trace_path(which);
        jd_error error;
        trace *file = trace_open(path, (trace_options){0}, &error);
        if (!file) give_up("%s", error.message);
        double size = which == DENSE_1E8 ? 1 : 2, most_whole = scaled(85 * size),
               most_range = scaled(150 * size);
        figure(scan_ms(file), "ms", 0, "%s: a full scan", name);
        measure_reports(name, path, trace_get_facts(file).duration, most_whole, most_range);
        uint64_t frames = frame_count(file, find_frame_set(file, NULL));
        measure_sql(name, path, frames);
        if (which == DENSE_1E9)
            figure(median_ms(WORDS(JUDDER, "registers", path, "--series", "site 150", "--points",
                                   "2000", "--json"),
                             bench.rounds),
                   "ms", scaled(200), "%s: one zone's series over %llu frames", name,
                   (unsigned long long)frames);
        trace_close(file);
    }
}
