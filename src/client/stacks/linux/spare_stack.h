// To decode a rule or name a module takes up to 8 kB of stack, which a fiber may not have.
#ifndef JUDDER_CLIENT_STACKS_LINUX_SPARE_STACK_H
#define JUDDER_CLIENT_STACKS_LINUX_SPARE_STACK_H

// Signals are blocked meanwhile, since a garbage collector's handler would take the spare stack for
// a part of the thread's own. If every spare stack is in use, it runs on the caller's.
void jd_call_on_spare_stack(void (*function)(void *), void *argument);

#endif
