// How a wrapper takes the place of a function of the C library, and passes the call on:
//
//     DECLARE_NEXT(unlink);
//     WRAPPER int unlink(const char *path) {
//         ...
//         return NEXT(unlink)(path);
//     }
//
// A wrapper may be called before the library has started, after a fork, and in a signal handler.
// Where its last step is the call, it leaves no frame on the stack.
#ifndef JUDDER_HOOKS_LINUX_NEXT_H
#define JUDDER_HOOKS_LINUX_NEXT_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/compiler.h"

#define WRAPPER __attribute__((visibility("default")))

typedef void any_function(void);

typedef struct {
    _Atomic(any_function *) found;
    const char *name;
} next_function;

// The linker gathers these, so that find_next_functions() needs no list.
#define DECLARE_NEXT(function) DECLARE_NEXT_AS(function, #function)
#define DECLARE_NEXT_AS(function, symbol)                                                          \
    static next_function next_##function                                                           \
        __attribute__((section("next_functions"), used)) = {.name = (symbol)}
#define NEXT(function) ((__typeof__(&(function)))next_in_line(&next_##function))

// Looks them all up at once, because the loader may not be asked in a signal handler.
void find_next_functions(void);
__attribute__((cold)) any_function *find_next_function(next_function *wanted);
// The C library's own, whatever other libraries wrap it.
any_function *find_in_c_library(const char *name, const char *version);

static inline any_function *next_in_line(next_function *wanted) {
    any_function *found = atomic_load_explicit(&wanted->found, memory_order_relaxed);
    return LIKELY(found) ? found : find_next_function(wanted);
}

// A sanitizer wraps strcmp(), and may be calling one of our wrappers as it starts.
static inline bool is_same_text(const char *a, const char *b) {
    for (; *a && *a == *b; a++) b++;
    return *a == *b;
}

#endif
