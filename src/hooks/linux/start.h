// libjudder_hooks.so, which `judder record` preloads into a program and all that it starts. It
// tells the recorder what only the program itself can see, and never changes what the program does.
//
// It keeps no descriptor, starts no thread, allocates nothing from the program's heap, leaves errno
// as it was, and prints nothing. Each subject has a file with its own wrappers: see next.h. One
// that has state also has a line in each of the three functions of start.c.
#ifndef JUDDER_HOOKS_LINUX_START_H
#define JUDDER_HOOKS_LINUX_START_H

// From now on this process only passes calls on.
void stop_hooks(void);

#endif
