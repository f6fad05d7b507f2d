// The functions of OpenGL, GLX and EGL that are hooked, and a call of one. Both libraries have
// this table.
//
// None takes a real number, so a call is a row of words whatever its types. Draw calls are left
// alone, and cost nothing.
#ifndef JUDDER_HOOKS_IMPORTS_FUNCTIONS_H
#define JUDDER_HOOKS_IMPORTS_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    // These are zones.
    ROLE_COMPILE,
    ROLE_STATUS, // only for the questions that wait for the compiler
    ROLE_UPLOAD, // only if it is large
    ROLE_ALLOCATE,
    ROLE_MAP,  // if it reads, or may have to wait and is large
    ROLE_WAIT, // for the GPU or for its data, unless the call only polls
    ROLE_FINISH,
    ROLE_WAIT_FOR_DISPLAY,
    ROLE_SWAP,
    // These are only watched.
    ROLE_LOOK_UP,
    ROLE_GET_DISPLAY,
    ROLE_TERMINATE,
    ROLE_CREATE_WINDOW,
    ROLE_CREATE_PLATFORM_WINDOW,
    ROLE_DESTROY_WINDOW,
    ROLE_CREATE_CONTEXT,
    ROLE_DESTROY_CONTEXT,
    ROLE_MAKE_CURRENT,
    ROLE_PUSH_GROUP,
    ROLE_POP_GROUP,
    ROLE_BEGIN_LIST,
    ROLE_END_LIST,
    ROLE_GENERATE_QUERIES,
    ROLE_DELETE_QUERIES,
    ROLE_GET_STATE
} function_role;

enum { ARGUMENT_LIMIT = 12, FUNCTION_LIMIT = 128 };

typedef struct {
    char name[36]; // it also stands for the forms with ARB, EXT, KHR or OES at the end
    // A letter for each, or '_' for one that is of no interest:
    //
    //     s shader    p program   x texture   u buffer    t target    l level     m samples
    //     w width     h height    d depth     b bytes in 32 bits      B bytes in 64 bits
    //     a access    q question  T timeout   D display   W drawable or surface
    //     N native window         C context
    char parameters[ARGUMENT_LIMIT];
    function_role role;
    bool has_no_forms; // those names are other functions
} hooked_function;

extern const hooked_function hooked_functions[];
extern const size_t hooked_function_count;

// NULL for any other name.
const hooked_function *find_hooked_function(const char *name);

typedef struct hooked_call {
    const hooked_function *function;
    size_t row; // its place in the table
    // The upper half of an argument or a result of 32 bits may hold anything.
    uint64_t arguments[ARGUMENT_LIMIT];
    uint64_t (*pass_on)(struct hooked_call *call);
    uintptr_t callee; // once the call has been passed on
} hooked_call;

#endif
