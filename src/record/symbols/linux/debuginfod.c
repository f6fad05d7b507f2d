#include "record/symbols/linux/debuginfod.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct {
    void *(*begin)(void);
    // An id of size 0 is text. Returns a descriptor, or a negated errno.
    int (*find_debuginfo)(void *client, const unsigned char *id, int id_size, char **path);
    void (*end)(void *client);
} debuginfod_calls;

// ISO C has no cast from the pointer that dlsym() gives to a function's.
static bool find_call(void *library, const char *name, void *call) {
    void *address = dlsym(library, name);
    memcpy(call, &address, sizeof address);
    return address != NULL;
}

bool download_debug_file(const char *build_id, char **path, int *failure, jd_error *error) {
    debuginfod_calls calls;
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (!library || !find_call(library, "debuginfod_begin", &calls.begin) ||
        !find_call(library, "debuginfod_find_debuginfo", &calls.find_debuginfo) ||
        !find_call(library, "debuginfod_end", &calls.end))
        return jd_fail(error,
                       "cannot ask debuginfod: %s; install libdebuginfod1, or leave "
                       "DEBUGINFOD_URLS empty",
                       dlerror()); // NOLINT(concurrency-mt-unsafe)
    void *client = calls.begin();
    if (!client) jd_out_of_memory();
    *path = NULL;
    int file = calls.find_debuginfo(client, (const unsigned char *)build_id, 0, path);
    calls.end(client);
    *failure = file < 0 ? -file : 0;
    if (file >= 0) close(file);
    return true;
}
