// Names the stacks that programs have taken of themselves, from the files of this machine that have
// the modules' build ids. Reading those can take seconds, so it goes on beside the recording.
#ifndef JUDDER_RECORD_OWN_STACKS_STACK_NAMES_H
#define JUDDER_RECORD_OWN_STACKS_STACK_NAMES_H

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

enum { WAITING_ROW_BYTES = 24 };
// Writes a row once its stack has been named, with that in its first COLUMN_STACK. The row has no
// texts, and at most WAITING_ROW_BYTES. Returns whether it has been written already.
bool write_when_named(stack_names *names, uint32_t frame, const event_kind *kind, const void *row);
// It takes a millisecond or two.
void continue_naming(stack_names *names);

#endif
