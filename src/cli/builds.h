// The input of `compare` and `check`: the runs of two builds.
#ifndef JUDDER_CLI_BUILDS_H
#define JUDDER_CLI_BUILDS_H

#include "cli/command.h"
#include "compare/comparison.h"
#include "compare/tags.h"

typedef struct {
    text_list traces[SIDES];
    const char *warm_up;
    comparison_options reading;
    bool markdown, junit;
} build_options;

typedef struct {
    build_runs runs;
    build_tags tags;
    comparison_list compared;
} build_pair;

extern const flag build_flags[];

// Refuses options that make no sense, and completes `reading`.
bool check_build_options(build_options *options, bool needs_base, jd_error *error);
// Warns and returns false if a trace is unusable. The caller frees the builds either way.
bool read_builds(const build_options *options, bool verify, build_pair *pair);
void build_pair_free(build_pair *pair);
// A report lists them too, but it may be going to a file.
void warn_of_problems(const build_pair *pair);
document chosen_document(const build_options *options, jd_sink *sink);

#endif
