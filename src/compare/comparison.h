// What the runs of two builds have in common: a comparison for each set of frames of each process.
#ifndef JUDDER_COMPARE_COMPARISON_H
#define JUDDER_COMPARE_COMPARISON_H

#include "compare/problems/problems.h"

typedef struct {
    const char *path;
    uint32_t pid; // 0 for all processes together
} run_facts;

// Each array but the last has an entry for each run that has the frames. The portions are borrowed.
typedef struct {
    ARRAY(run_facts) facts;
    portion_array runs, slowest, typical, slices;
} compared_side;

typedef struct {
    const catalog *labels;
    const path_tree *paths;
    const char *process;   // its label; NULL for several together
    const char *frame_set; // NULL if frames play no part
    compared_side sides[SIDES];
    bool is_main; // of its process's sets: the one by which zones and counters are measured
    bool has_frames;
    bool has_slices; // of every run
} comparison;

typedef struct {
    const build_runs *runs;
    matching matched;
    // At least one. Without frames, the first is of all processes, unless the options choose some.
    ARRAY(comparison) each;
    bool has_choice;        // there are several, or would be if the options did not choose
    problem_array problems; // the flaws, and then the bad endings
    size_t flaw_count;
} comparison_list;

// The list points into the runs. The caller frees it, also after a failure.
bool compare_runs(const build_runs *runs, comparison_list *list, jd_error *error);
void comparison_list_free(comparison_list *list);

static inline bool has_both_sides(const comparison *all) {
    return all->sides[BASE].runs.count && all->sides[HEAD].runs.count;
}

const char *label_name(const comparison *all, uint32_t label);
const char *label_system(const comparison *all, uint32_t label);

#endif
