// The gate: holds the runs of two builds against rules.
//
// A rule is broken if its lower bound is past the limit, at a risk of 5% divided among the rules
// (Bonferroni). It is kept if its upper bound is within the limit, at a risk of 10%. A rule counts
// once for each set of frames that it applies to. Where the runs are too few for so many shares, a
// change that gets none can pass, but is inconclusive where it would fail.
//
// The default rules on the mean and on hitches are kept as soon as the estimate is within the
// limit, or for hitches one above it. A hitch counts only if it is a fifth longer than the base's
// p85.
//
// The causes of a broken rule on hitches, or on p95 and above, come from the slowest hundredth of
// each run's frames, 16 at most. For a lower percentile they come from whole runs, or else from the
// fifth of the frames around the median. If a budget is broken and the base is no better, they are
// the costliest paths.
//
// The rule on added hitch time is kept if the estimate is above the limit by no more than the
// base's own runs add, without their worst fifth. It shares one part of the risk with the rule on
// the number of hitches. That one has all of it while no run adds over 50 ms. Otherwise each has
// half, or with four runs a side the rule on time has all.
//
// A budget on allocations needs no statistics if all runs agree on it. One of 0 is broken by any
// run.
//
// A fifth of the head's runs may be wild, and always one. If more are far beyond a limit, the rule
// is inconclusive. Far beyond is twice the allowed change from the base's worst run that is not
// wild, or a tenth past a budget or a floor.
#ifndef JUDDER_COMPARE_GATE_H
#define JUDDER_COMPARE_GATE_H

#include "compare/changes.h"
#include "compare/rules.h"

// The greatest of the rules' is the gate's.
typedef enum { RULING_PASS, RULING_INCONCLUSIVE, RULING_REGRESSION, RULING_UNUSABLE } ruling;

typedef struct {
    ruling result;
    // Of what the rule limits: the change on the rule's scale, or the head's own value.
    estimate found;
    size_t runs_needed; // on each side, if more runs are what an inconclusive rule lacks; or 0
    size_t wild_runs;   // of the head, if it is for those that the rule is inconclusive; or 0
} rule_test;

// The statistics alone. `rule_count` is of all the rules that are checked together.
rule_test test_rule(const rule *which, const run_values values[SIDES], size_t rule_count);

typedef enum {
    CAUSES_NONE,
    CAUSES_RISES,            // the paths whose self time rose most
    CAUSES_RISES_IN_TAIL,    // the same in the slowest frames
    CAUSES_RISES_IN_TYPICAL, // the same in frames around the median
    CAUSES_COSTS,            // the paths with the most self time, since the base is no better
    CAUSES_COSTS_IN_TAIL
} cause_kind;

typedef struct {
    rule asked; // a shallow copy, with the limit that it has here
    const comparison *about;
    rule_test test;
    size_t sharers;      // it has this fraction of the risk of failing: 3 for a third
    double sides[SIDES]; // the trimmed means of the runs, or NaN
    double percent;      // the change, or NaN
    char *reason;        // why it is inconclusive, or unusable by a fault of its own; or NULL
    cause_kind blame;    // for a regression in time
    zone_changes causes;
} judgement;

typedef struct {
    const comparison_list *list;
    ruling result;
    ARRAY(judgement) judgements; // for each comparison, one for each rule that bears on it
} gate_report;

// The report points into both. The base may have no runs if no rule limits a change.
gate_report check_rules(const comparison_list *list, const rule_array *rules);
void gate_report_free(gate_report *report);

// For the options of a comparison, with the rules as the context.
bool rules_want_counter(const void *rules, const char *name);

#endif
