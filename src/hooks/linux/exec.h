// The programs that this one starts.
#ifndef JUDDER_HOOKS_LINUX_EXEC_H
#define JUDDER_HOOKS_LINUX_EXEC_H

// Takes the value of LD_PRELOAD that the process began with, which it may overwrite later.
void exec_start(const char *preloads);

#endif
