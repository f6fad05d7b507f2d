// The input of `compare` and `check`: the runs of two builds.
#ifndef JUDDER_CLI_BUILDS_H
#define JUDDER_CLI_BUILDS_H

#include "cli/command.h"
#include "compare/comparison.h"
#include "compare/document.h"

typedef struct {
    text_list traces[SIDES];
    const char *warm_up;
    comparison_options reading;
    bool markdown, junit;
} build_options;

extern const flag build_flags[];

// Refuses options that make no sense, and completes `reading`.
bool check_build_options(build_options *options, bool needs_base, jd_error *error);
// Warns and returns false if a trace is unusable. The caller frees the comparison either way.
bool read_builds(const build_options *options, bool verify, comparison *all);
document chosen_document(const build_options *options);

#endif
