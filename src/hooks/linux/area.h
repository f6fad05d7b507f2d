// This process's side of the memory that event/stack_copies.h specifies.
#ifndef JUDDER_HOOKS_LINUX_AREA_H
#define JUDDER_HOOKS_LINUX_AREA_H

#include <stdbool.h>

#include "event/stack_copies.h"

// NULL while the library only passes calls on.
extern stack_copies *_Atomic active_area;
// The same, but also NULL with a period of 0.
extern stack_copies *_Atomic sampling_area;

// A new mapping, or NULL.
stack_copies *map_area(const char *path);
// Returns false if this process cannot use the area at that path.
bool area_open(const char *path);
// For the child of a fork. Returns false if that is in another namespace.
bool area_follow_fork(void);
// It stays mapped, since other threads may be writing to it.
void area_leave(void);

// True in the child of a vfork, which shares its parent's memory but not its signal handlers, and
// in that of a raw clone. Such a child changes no state of the library's.
bool is_unknown_child(void);
uint32_t own_pid(void);
uint32_t own_tid(void);
int64_t monotonic_now(void);

// Returns a slot with its reason, ids and time filled in, or NULL. Signals must be blocked until it
// is posted: a handler that jumped away would keep it for ever.
stack_copy *claim_slot(copy_reason reason);
// With `waits`, it returns when the recorder has read the slot, or has taken too long.
void post_slot(stack_copy *slot, bool waits);
// For the reasons that have no stack.
void post_notice(copy_reason reason, int signal, bool waits);
// Whether a stack of this process is still to be read.
bool has_unread_stack(void);

#endif
