// Names what another process has open.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_DESCRIPTORS_H
#define JUDDER_RECORD_OBSERVER_LINUX_DESCRIPTORS_H

#include "record/stacks/linux/proc.h"
#include "store/events/stacks.h"

// A path, the address of a socket's peer or else its own, or a name such as "pipe:[4711]" that both
// ends share. The caller frees it. NULL if the descriptor is not open. `kind`, which may be NULL,
// becomes that of a wait on it.
char *describe_descriptor(thread_id thread, int descriptor, wait_kind *kind);

#endif
