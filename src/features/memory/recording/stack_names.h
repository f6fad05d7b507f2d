// Names the stacks of allocations, from the files of this machine that have the modules' build ids.
// Reading those can take seconds, so it goes on beside the recording, and writes each origin again
// once its stack is known.
#ifndef JUDDER_FEATURES_MEMORY_RECORDING_STACK_NAMES_H
#define JUDDER_FEATURES_MEMORY_RECORDING_STACK_NAMES_H

#include "features/memory/rows.h"
#include "store/writer.h"

typedef struct stack_names stack_names;

// The writer has one for all its processes, and frees it.
stack_names *stack_names_of(trace_writer *writer);

// Takes a module's string of event/stack_strings.h; any other text stands for generated code.
// `pid` is that of a process which may still have it. Returns an id.
uint32_t add_named_module(stack_names *names, const char *text, uint32_t pid);

enum { THREAD_START, UNKNOWN_CALLERS }; // in place of a caller
// Returns an id, which is neither of those.
uint32_t add_unnamed_frame(stack_names *names, uint32_t caller, uint32_t module_id,
                           uint64_t address);
void name_origin(stack_names *names, allocation_origin origin, uint32_t frame);
// It takes a millisecond or two.
void continue_naming(stack_names *names);

#endif
