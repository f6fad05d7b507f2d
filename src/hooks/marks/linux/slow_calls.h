// The services of hooks/link.h for calls that turn out to have been slow.
#ifndef JUDDER_HOOKS_MARKS_LINUX_SLOW_CALLS_H
#define JUDDER_HOOKS_MARKS_LINUX_SLOW_CALLS_H

#include "hooks/link.h"

// Once the client has started, and before any of the others.
void slow_calls_start(void);
uint64_t read_client_ticks(void);
bool is_long_ago(uint64_t ticks);
void add_slow_call(const slow_call *call);

#endif
