// The recorder's side of the hook library: finds it, makes the memory that it shares with programs,
// and has the started program load it. A process has one such area at a time.
#ifndef JUDDER_RECORD_HOOKS_H
#define JUDDER_RECORD_HOOKS_H

#include <stdbool.h>

#include "event/stack_copies.h"

// Programs wait for their slots to be read only while the caller keeps `looked_at` up to date.
// Returns NULL if programs have to go without the library.
stack_copies *hooks_open(int64_t period);
// After that failure, a sentence that says why and what is lost. Otherwise NULL.
const char *hooks_problem(void);
// A sentence on what the programs so far have gone without, or NULL.
const char *hooks_remark(void);
// This process's environment, with what preloads the library if the area is open. It lasts until
// the next call, or until the environment changes.
char *const *hooks_environment(void);
// The frame_function_flags of the programs so far. Where the recorder `has_clients` and none of
// those could reach the area, as from another PID namespace, it gives them all.
uint32_t hooks_frame_function(bool has_clients);
// It does nothing if no area is open.
void hooks_close(void);

#endif
