// Up to version 14, Clang for arm64 describes a prologue only at its end, and an epilogue not at
// all. That is enough for an exception, but a sample there would skip or repeat a caller.
#ifndef JUDDER_UNWIND_LATE_RULES_H
#define JUDDER_UNWIND_LATE_RULES_H

#include "unwind/calls.h"

// Where `pc` lies in either, replaces the rule by what the instructions show.
void jd_mend_late_rule(const unwind_target *target, code_extent function, uint64_t pc,
                       unwind_rule *rule);

#endif
