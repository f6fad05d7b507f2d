// Points the modules' imports of the hooked functions at stand-ins.
//
// To define those names instead would make a function seem to be there that the driver lacks, and
// would take the place of a library's variable of the same name.
#ifndef JUDDER_HOOKS_IMPORTS_LINUX_IMPORTS_H
#define JUDDER_HOOKS_IMPORTS_LINUX_IMPORTS_H

// For the modules that the process begins with.
void imports_start(void);
// For those that have come since the last call. It is called at each dlsym() and each swap,
// since not every dlopen() can be followed: see files/linux/libraries.c.
void hook_new_modules(void);

#endif
