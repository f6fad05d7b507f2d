// How often `explain` is right about hitches that were planted in a real run, and how fast it is.
#include <stdio.h>

#include "analysis/explain/explain.h"
#include "analysis/frames.h"
#include "harness.h"

enum { PLANTED = 108 }; // twelve of each kind

typedef struct {
    unsigned long frame;
    char excess[32], evidence[32], zone[32];
} planted_hitch;

static bool read_truth(FILE *truth, planted_hitch *hitch) {
    char line[128], *rest;
    if (!fgets(line, sizeof line, truth)) return false;
    hitch->frame = strtoul(line, &rest, 10);
    return sscanf(rest, "%31s %31s %31s", hitch->excess, hitch->evidence, hitch->zone) == 3;
}

// NULL unless the frame was found to be a hitch, without being pointed out.
static const cause *first_cause(const explanations *found, uint64_t frame) {
    for (size_t i = 0; i < found->answers.count; i++)
        if (found->answers.items[i].frame.number == frame && found->answers.items[i].causes.count)
            return found->answers.items[i].causes.items;
    return NULL;
}

static bool is_told_right(const cause *first, const planted_hitch *hitch) {
    bool has_evidence = strcmp(hitch->evidence, "-") == 0;
    for (size_t i = 0; i < first->clues.count; i++)
        has_evidence |= strcmp(first->clues.items[i].kind->key, hitch->evidence) == 0;
    return has_evidence && strcmp(excess_key(first->kind), hitch->excess) == 0;
}

static void measure_accuracy(void) {
    const char *path = scratch_file("planted.judder"), *truth_path = scratch_file("planted.txt");
    char count[16];
    snprintf(count, sizeof count, "%d", PLANTED);
    run_program(
        WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("planted"), count, "3", truth_path));
    jd_error error;
    trace *file = trace_open(path, (trace_options){0}, &error);
    FILE *truth = fopen(truth_path, "re");
    if (!file || !truth) give_up("%s", file ? "the planted hitches are not listed" : error.message);

    query asking = query_start(file, NULL);
    explanations found = explain_hitches(&asking, find_frame_set(file, NULL), ALL_TIME, SIZE_MAX);
    int ranked_first = 0, told_right = 0;
    for (planted_hitch hitch; read_truth(truth, &hitch);) {
        const cause *first = first_cause(&found, hitch.frame);
        const char *zone = first && first->path.count
                               ? catalog_site_name(trace_catalog(file), ARRAY_LAST(first->path))
                               : "-";
        bool is_first = first && strcmp(zone, hitch.zone) == 0;
        ranked_first += is_first;
        told_right += is_first && is_told_right(first, &hitch);
    }
    figure(100.0 * (PLANTED - ranked_first) / PLANTED, "%", 5,
           "of %d planted hitches of nine kinds, those whose true cause is not first", PLANTED);
    figure(100.0 * (PLANTED - told_right) / PLANTED, "%", 0,
           "the same, or with a wrong kind of excess or missing evidence");
    fclose(truth);
    explanations_free(&found);
    query_end(&asking);
    trace_close(file);
}

void bench_explaining(void) {
    measure_accuracy();
    for (large_trace which = DENSE_1E9; which < LARGE_TRACES; which++) {
        const char *const *words = WORDS(JUDDER, "explain", large_trace_path(which));
        figure(median_ms(words, 3), "ms", which == DENSE_1E9 ? 1000 : 0, "%s: explain",
               large_trace_name(which));
    }
}
