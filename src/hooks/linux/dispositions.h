// Puts our handler in front of what the program does about crashes and about the timer's signal,
// and shows the program only its own dispositions. A signal that it ignores is left to the kernel.
#ifndef JUDDER_HOOKS_LINUX_DISPOSITIONS_H
#define JUDDER_HOOKS_LINUX_DISPOSITIONS_H

#include "hooks/linux/machine.h"
#include "hooks/linux/masks.h"

typedef struct {
    signal_handler *handler; // NULL for the default
    int flags;
    signal_bits mask;
    any_function *restorer;
} disposition;

// False if another library wraps sigaction behind this one, as Java's libjsig does. It would take
// our handler for the program's.
bool can_own_dispositions(void);
void dispositions_start(bool has_timers);
void dispositions_follow_fork(void);
// Gives the kernel the program's own.
void dispositions_stop(void);

// For a signal that our handler has got. Neither takes a lock that it could be holding.
disposition programs_disposition(int number);
void reset_disposition(int number);
// An alternate stack may have room for one signal only, so no tick comes while a handler is there.
signal_bits mask_for_handler(int flags, signal_bits wanted);

#endif
