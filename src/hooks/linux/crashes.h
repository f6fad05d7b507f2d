// Our signal handler. It posts the stack of a crash, and then does what the kernel would have done.
#ifndef JUDDER_HOOKS_LINUX_CRASHES_H
#define JUDDER_HOOKS_LINUX_CRASHES_H

// For a thread that ends the process. If it does so from a handler whose signal was taken for one
// more of many, that was a real crash, and is posted now.
void post_skipped_crash(void);

#endif
