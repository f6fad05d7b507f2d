// Makes a zone of a call that took long, in a process that is being marked.
//
// A call costs two readings of the clock. All else is done afterwards and only for a slow one, with
// nothing but system calls and the client, so that it is safe in a signal handler.
#ifndef JUDDER_HOOKS_FILES_LINUX_TIMED_CALLS_H
#define JUDDER_HOOKS_FILES_LINUX_TIMED_CALLS_H

#include "hooks/linux/marking.h"
#include "hooks/marks/marks.h"

enum { PATH_BYTES = 1024 }; // the rest is cut off; a handler's stack may be small

typedef enum {
    OF_PATH,
    OF_DESCRIPTOR,
    OF_STREAM,
    OF_CLOSING_STREAM // which has no path afterwards
} subject_kind;

// The functions take up to five words in registers, and give one.
typedef long word_function(long a, long b, long c, long d, long e);

typedef struct {
    judder_site_ site;
    next_function *next;
    subject_kind kind;
    unsigned subject; // which argument that is, from 0
    // The result counts bytes, or items whose size is an argument other than the first.
    bool gives_bytes;
    unsigned item_size;
} timed_function;

// It takes the code that it returns to for the caller, so a wrapper has to end with it.
long time_call(long a, long b, long c, long d, long e, timed_function *function);

// Declares `timed_FUNCTION`, after DECLARE_NEXT(). The rest are the fields from `kind` on.
#define DECLARE_TIMED(function, zone, ...)                                                         \
    static timed_function timed_##function = {MARKS_SITE("files", zone), &next_##function,         \
                                              .kind = __VA_ARGS__}

static inline ALWAYS_INLINE long pass_on_timed(timed_function *function, next_function *next,
                                               long a, long b, long c, long d, long e) {
    if (atomic_load_explicit(&marking.started, memory_order_relaxed))
        return time_call(a, b, c, d, e, function);
    return ((word_function *)next_in_line(next))(a, b, c, d, e);
}

// For a wrapper that has other work too, and a function of up to three arguments.
#define TIMED(function, a, b, c)                                                                   \
    pass_on_timed(&timed_##function, &next_##function, (long)(a), (long)(b), (long)(c), 0, 0)

// ---- For a call that has others inside it, which get no zones

typedef struct {
    const marks_services *marks; // NULL if it is not timed
    uint64_t began;
} outer_call;

outer_call begin_outer_call(void);
void end_outer_call(outer_call call, judder_site_ *site, const char *path);

#endif
