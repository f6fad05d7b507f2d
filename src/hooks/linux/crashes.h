// Our signal handler. It posts the stack of a crash, and then does what the kernel would have done.
#ifndef JUDDER_HOOKS_LINUX_CRASHES_H
#define JUDDER_HOOKS_LINUX_CRASHES_H

// For a thread that ends the process. If it does so from a handler, the signal was a crash, even if
// it was taken for one more of many. If it has left the handler unseen, the signal was none.
void settle_last_signal(void);

#endif
