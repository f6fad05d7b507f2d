// Finds the programs that the hook library cannot enter, so that `record` can say why they have no
// frames. They may lie behind a launcher, so it looks at the processes and not at the command line.
#ifndef JUDDER_RECORD_UNHOOKED_H
#define JUDDER_RECORD_UNHOOKED_H

#include <stdint.h>

#include "base/error.h"

// It starts as zeros. Times are since the program was started.
typedef struct {
    int64_t looked_at, next_look;
    int64_t lead; // of the time with such a program over the time without
    jd_error remark;
} unhooked_watch;

// Looks among the processes that the calling thread has started and their descendants, if that is
// due. Looks become rarer as time goes on.
void look_for_unhooked(unhooked_watch *watch, int64_t time);
// A sentence, or NULL. A helper that a launcher has run for a moment is not worth one.
const char *unhooked_remark(const unhooked_watch *watch);

#endif
