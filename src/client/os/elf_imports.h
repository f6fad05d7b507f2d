// Points the loaded modules' imports of some functions at stand-ins. To define the names instead
// would take them from the C library at link time, and from any other tool that wraps them.
#ifndef JUDDER_CLIENT_OS_ELF_IMPORTS_H
#define JUDDER_CLIENT_OS_ELF_IMPORTS_H

typedef void any_function(void);

typedef struct {
    const char *name;
    any_function *stand_in;
    any_function *callee; // what the stand-in calls in the end; NULL leaves the import alone
} watched_import;

// The list ends with a zeroed entry. It does nothing if this copy of the library can be unloaded.
// The process must have one thread: another could be in dlopen(), writing to a page that this
// protects.
void jd_redirect_imports(watched_import *imports);

#endif
