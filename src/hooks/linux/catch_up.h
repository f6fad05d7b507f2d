// Asks the recorder to look at the process while its code can still be found.
#ifndef JUDDER_HOOKS_LINUX_CATCH_UP_H
#define JUDDER_HOOKS_LINUX_CATCH_UP_H

void catch_up_start(void);
void catch_up_follow_fork(void);
// Before an exit or an exec.
void catch_up_before_leaving(void);

#endif
