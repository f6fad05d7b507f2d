// The frames of a stack, as rows.
#ifndef JUDDER_FEATURES_SAMPLING_STACK_FRAMES_H
#define JUDDER_FEATURES_SAMPLING_STACK_FRAMES_H

#include "table/answer.h"

extern const trace_table frame_table;

// Adds `stack` to the object that is open, innermost frame first, and `own_level`, which is the
// place in it of the innermost frame of the program's own code.
void put_stack(const question *asked, uint32_t stack);

#endif
