// The rules of `judder check`, and the file that holds them. docs/reference/ci.md has its grammar.
#ifndef JUDDER_COMPARE_RULES_H
#define JUDDER_COMPARE_RULES_H

#include "compare/measure.h"

enum { RULES_SIZE_LIMIT = 1 << 20, RULE_LIMIT = 1000 };

// The default gate bounds the median. Three guards catch what that cannot see. They are far
// noisier, so a guard that is not shown to be broken is kept if its estimate is within the limit.
typedef enum { NO_GUARD, MEAN_GUARD, HITCH_GUARD, HITCH_TIME_GUARD } guard_kind;

// One limit on one measure. A line with several limits makes as many rules.
typedef struct {
    size_t line; // from 1, or 0 if it is from no file
    char *text;  // as it was written, without the line's other limits
    measure how; // with no `paths` or `usual_frames`. It owns `name` and `system`, which zones and
                 // systems use too.
    bool is_change; // it limits the change from the base, and not the head's own value
    shift_scale scale;
    bool is_floor; // what breaks it is less, and not more
    guard_kind guard;
    double limit; // that of HITCH_GUARD follows from the runs
} rule;

typedef ARRAY(rule) rule_array;

// Adds the rules in the bytes of a file: UTF-8 or UTF-16. Any bytes are safe. An error starts with
// "NAME:LINE: ", and leaves the rules before it in the array.
bool parse_rules(const void *bytes, size_t size, const char *name, rule_array *rules,
                 jd_error *error);
// Adds the default gate. `bound` is a percentage or a time, for the median and the mean frame.
bool add_slowdown_rules(const char *bound, rule_array *rules);
void rules_free(rule_array *rules);

#endif
