// What the marks library does with a call of OpenGL, GLX or EGL.
#ifndef JUDDER_HOOKS_OPENGL_CALLS_H
#define JUDDER_HOOKS_OPENGL_CALLS_H

#include <string.h>

#include "hooks/imports/functions.h"

// Passes it on, and returns its result.
uint64_t call_opengl(hooked_call *call);

static inline bool has_argument(const hooked_call *call, char letter) {
    return strchr(call->function->parameters, letter) != NULL;
}

// 0 if the function has no such parameter.
static inline uint64_t argument_of(const hooked_call *call, char letter) {
    const char *letters = call->function->parameters;
    for (size_t i = 0; letters[i]; i++)
        if (letters[i] == letter) return call->arguments[i];
    return 0;
}

static inline void *pointer_in(uint64_t word) {
    return (void *)(uintptr_t)word; // NOLINT(performance-no-int-to-ptr)
}

static inline bool is_of_egl(const hooked_call *call) { return call->function->name[0] == 'e'; }

// For a swap. That of GLX has no result.
static inline bool has_presented(const hooked_call *call, uint64_t result) {
    return !is_of_egl(call) || (uint32_t)result;
}

#endif
