// Shares out the time of stacks among the lines of some functions.
#ifndef JUDDER_FEATURES_SAMPLING_LINE_TIMES_H
#define JUDDER_FEATURES_SAMPLING_LINE_TIMES_H

#include "features/sampling/functions.h"
#include "features/sampling/stack_times.h"

typedef struct {
    // With callees, inlined or not. A stack counts once, however often it has the place.
    time_spent total;
    // Work in the innermost frame. A wait is always in the system's code, so it counts for the
    // innermost frame of the program's own code too.
    time_spent self;
    size_t counted; // 1 + the last stack_time that is in `total`
} place_time;

typedef struct {
    uint32_t number; // 0 for code whose line is not known
    place_time time;
} timed_line;

// The lines that a function has in one file. Only an #include in its body gives it a second.
typedef struct {
    uint32_t site, file;
    bool is_function;   // some stack has it; if not, the site is that of a zone
    bool is_foreign;    // it is the system's code
    uint32_t last_line; // of any stack, also outside the range
    place_time time;
    ARRAY(timed_line) lines; // those that have time, in order
} timed_function;

typedef ARRAY(timed_function) timed_functions;

// The one with the most time comes first.
timed_functions time_lines(query *asking, const site_list *sites, const stack_times *stacks);
void timed_functions_free(timed_functions *functions);

#endif
