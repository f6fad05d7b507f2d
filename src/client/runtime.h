// The runtime: the one place in a process that writes events.
//
// The public functions reach it through this table, so that a copy of the library inside a plugin
// can serve its callers from the host's runtime.
#ifndef JUDDER_CLIENT_RUNTIME_H
#define JUDDER_CLIENT_RUNTIME_H

#include <stdbool.h>

#include "event/word.h"

// Copies that differ in this number each run a runtime of their own.
enum { RUNTIME_VERSION = 1 };

typedef struct runtime {
    uint32_t version;
    bool never_unloaded;

    // Starts the runtime on first use. Returns the byte that says whether something records, or
    // NULL to a caller that has interrupted the start. The other functions may be called only once
    // that byte has been seen nonzero.
    const char *(*gate)(void);

    // These give dictionary ids. A site is 0 if the dictionary is full, and the event that needed
    // it is then counted as lost. `name`, unless NULL, replaces the site's.
    uint32_t (*site)(judder_site_ *site, const char *name, bool is_zone);
    uint32_t (*string)(const char *text);

    // These return false if the event was lost.
    bool (*edge)(uint32_t tag);
    bool (*record)(record_type type, const uint64_t *payload, uint32_t length, const char *text);

    uint64_t (*ticks)(void);
    uint64_t (*new_span)(void);
    uint32_t (*thread)(void); // the caller's serial number
    void (*name_thread)(uint32_t name, uint32_t group);
} runtime;

extern const runtime jd_own_runtime;

#endif
