// This library's side of hooks/link.h.
#ifndef JUDDER_HOOKS_LINUX_MARKING_H
#define JUDDER_HOOKS_LINUX_MARKING_H

#include "event/stack_copies.h"
#include "hooks/link.h"
#include "hooks/linux/next.h"

extern WRAPPER hooks_link marking __asm__(HOOKS_LINK_SYMBOL);

// For every process, whether or not it uses the area. Call it before any timer starts.
void marking_start(const char *area_path, bool is_all_in_environment);
// For `record --memory`. Otherwise it does nothing.
void start_preloaded_marks(char **arguments, char **variables);
// False for a process that began with a client and is to be left to it, and without a recorder.
bool may_be_marked(void);
// Loads the marks library and starts it, on first use. NULL if this process is not marked. Where
// that may not be done, as in a signal handler, `marking.started` says whether it has been.
const marks_services *start_marks(void);
void tell_of_frame_function(frame_function_flag flag);
void tell_of_sanitizer(void);

#endif
