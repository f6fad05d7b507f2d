// Reads the stacks that one process has taken of itself, out of its dictionary. See
// event/stack_strings.h.
#ifndef JUDDER_RECORD_OWN_STACKS_STACK_READER_H
#define JUDDER_RECORD_OWN_STACKS_STACK_READER_H

#include "ingest/records.h"
#include "record/own_stacks/stack_names.h"

// A zeroed one is empty.
typedef struct {
    stack_names *names;     // NULL before the first stack
    jd_map frames, modules; // from the segment's strings to 1 + the ids of `names`
} stack_reader;

// Gives the innermost frame of the stack with that string, as `names` has it. Gives 0 for a string
// that is no frame.
uint32_t read_own_stack(stack_reader *stacks, const ingest *from, uint32_t string);
void stack_reader_free(stack_reader *stacks);

#endif
