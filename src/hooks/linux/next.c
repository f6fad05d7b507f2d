#include "hooks/linux/next.h"

#include <dlfcn.h>
#include <errno.h>

#include "base/macros.h"
#include "hooks/linux/machine.h"

#define FROM_LINKER(symbol) __asm__(symbol) __attribute__((visibility("hidden")))
extern next_function first_next[] FROM_LINKER("__start_next_functions");
extern next_function end_of_next[] FROM_LINKER("__stop_next_functions");

static any_function *as_function(void *address) { return __extension__(any_function *) address; }

any_function *find_in_c_library(const char *name, const char *version) {
    return as_function(dlvsym(RTLD_NEXT, name, version));
}

// This library wraps dlsym() too.
static any_function *find_after_this_library(const char *name) {
    static _Atomic(any_function *) look_up;
    if (!look_up) look_up = find_in_c_library("dlsym", FIRST_GLIBC_VERSION);
    return as_function(((__typeof__(&dlsym))look_up)(RTLD_NEXT, name));
}

// Before glibc 2.36, dlsym() gives the oldest form of a function. x86_64.map lists the same ones.
static any_function *current_form(const char *name, any_function *found) {
#ifdef __x86_64__
    static const struct {
        const char *name, *version;
    } changed[] = {{"pthread_cond_signal", "GLIBC_2.3.2"},
                   {"pthread_cond_broadcast", "GLIBC_2.3.2"},
                   {"posix_spawn", "GLIBC_2.15"},
                   {"posix_spawnp", "GLIBC_2.15"}};
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        if (is_same_text(name, changed[i].name) &&
            found == find_in_c_library(name, FIRST_GLIBC_VERSION))
            return find_in_c_library(name, changed[i].version);
#else
    (void)name;
#endif
    return found;
}

any_function *find_next_function(next_function *wanted) {
    int saved = errno;
    any_function *found = current_form(wanted->name, find_after_this_library(wanted->name));
    atomic_store_explicit(&wanted->found, found, memory_order_relaxed);
    errno = saved;
    return found;
}

void find_next_functions(void) {
    for (next_function *one = first_next; one != end_of_next; one++) next_in_line(one);
    dlerror(); // an older C library lacks some, which is no error of the program's
}
