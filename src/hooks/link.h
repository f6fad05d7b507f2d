// How the two libraries of the hooks meet in a process.
//
// libjudder_hooks.so is in every process, and is small. libjudder_marks.so has a client, and all
// that records frames and zones. It is loaded at the first graphics call, by the first library or
// as a layer of Vulkan. With `record --memory` it is preloaded too. It also works alone, since a
// launcher may replace LD_PRELOAD.
#ifndef JUDDER_HOOKS_LINK_H
#define JUDDER_HOOKS_LINK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "event/word.h"
#include "hooks/imports/functions.h"

typedef struct {
    struct judder_site_ *site;
    uint64_t began; // in ticks
    const char *path;
    int64_t bytes;      // negative if there is no such count
    const void *caller; // the marks library's own calls get no zones
} slow_call;

typedef struct hooks_link hooks_link;

// What the marks library does for the wrappers of the other.
typedef struct {
    bool (*start)(void); // marks_start()
    uint64_t (*call_opengl)(hooked_call *call);
    // A signal handler may call these, once the library has started.
    uint64_t (*ticks)(void);
    bool (*is_long_ago)(uint64_t ticks);
    void (*add_slow_call)(const slow_call *call); // as a zone that ends now
    void (*mark_thread_frame)(const char *function, frame_mark kind);

    // For `record --memory`. The first is called before the C library has started.
    void (*start_memory)(hooks_link *link, char **arguments, char **variables);
    // What an import of that name should lead to in place of `*target`, or 0.
    uintptr_t (*stand_in_for_allocator)(const char *name, uintptr_t *target);
    void (*open_thread)(void);
    void (*stop_memory)(void); // the process is about to set a seccomp filter
    void (*forget_code)(void); // a library has been unloaded
} marks_services;

// The marks library exports one under this name.
#define MARKS_SERVICES_SYMBOL "judder_marks_services"

struct hooks_link {
    bool marks_all; // as in event/stack_copies.h
    // The process has set a seccomp filter, which may kill for a call that a client makes.
    atomic_bool forbids_client;
    // Of the first module with a client among those that the process began with, or NULL.
    const struct runtime *linked;
    const char *frame_function; // of `record --frames-at`, or NULL
    void (*count_own_client)(void);
    // The marks library sets it once the process is being marked.
    _Atomic(const marks_services *) started;
    bool records_memory; // likewise
};

// The hook library exports one under this name.
#define HOOKS_LINK_SYMBOL "judder_hooks_link"

#endif
