// The runtime: the one place in a process that writes events.
//
// The public functions reach it through this table, so that a copy of the library inside a plugin
// can serve its callers from the host's runtime.
#ifndef JUDDER_CLIENT_RUNTIME_H
#define JUDDER_CLIENT_RUNTIME_H

#include <stdbool.h>

#include "event/attach_area.h"

// Copies that differ in this number each run a runtime of their own. It stays while the table only
// grows at its end, and the layouts that the inline path knows stay as they are.
enum { RUNTIME_VERSION = 1 };

typedef struct runtime {
    uint32_t version, size; // the latter of this table
    bool never_unloaded;

    // Starts the runtime on first use. Returns the byte that is 1 while something records, or
    // NULL to a caller that has interrupted the start. The functions down to `thread` may be called
    // only once that byte has been seen as 1, and the rest once it has been returned.
    const char *(*start)(void);

    // These give dictionary ids. A site is 0 if the dictionary is full, and the event that needed
    // it is then counted as lost. `name`, unless NULL, replaces the site's.
    uint32_t (*site)(judder_site_ *site, const char *name, bool is_zone);
    uint32_t (*string)(const char *text);

    // These return false if the event was lost.
    bool (*edge)(uint32_t tag);
    bool (*record)(record_type type, const uint64_t *payload, uint32_t length, const char *text);

    void (*frame)(uint32_t site, bool is_lap);

    uint64_t (*ticks)(void);
    uint64_t (*new_span)(void);
    uint32_t (*thread)(void); // the caller's serial number

    // As `string`, but also while nothing records: for a handle that has to outlast the start of a
    // recording. The id holds for the life of the process.
    uint32_t (*name)(const char *text);
    void (*name_thread)(const char *name, const char *group);
    // Registers a system. Returns the byte that says whether its sites record.
    const char *(*system_gate)(const char *system);
    // Returns whether the system had been registered.
    bool (*change_system)(const char *system, system_event change);
    bool (*system_is_on)(const char *system);
    void (*set_systems)(const char *list);

    void (*set_printer)(judder_printer *print, void *context);
    judder_printer *print_line; // to that printer; it takes no context
    // Runs a console line. The rows go to `visit` if that is not NULL.
    bool (*console)(const char *line, judder_printer *print, judder_stats_visitor *visit,
                    void *context);
    void (*print_at_exit)(const char *options);

    // `place` is a path or an address. It prints what went wrong.
    bool (*start_capture)(reader_kind kind, const char *place, const char *token,
                          uint64_t ring_bytes);
    void (*stop_capture)(void);
    bool (*snapshot)(const char *path);
    void (*set_snapshot_policy)(int64_t budget_ns, int64_t interval_ns, uint64_t quota_bytes);

    // It may be called at any time. Returns the fiber that the thread has run so far.
    judder_fiber (*switch_fiber)(judder_fiber next, bool is_recording);

    // Whether the capture has room for a picture. It reduces the size to the one to write. As
    // `record`, it may be called only while something records.
    bool (*admit_image)(uint32_t *width, uint32_t *height);
    // Keeps a tag, also while nothing records. See tags/tags.h.
    uint32_t (*keep_tag)(const char *key, const char *value);
} runtime;

extern const runtime jd_own_runtime;

// Whether another copy's runtime has all that this copy calls.
static inline bool jd_can_serve(const runtime *other) {
    return other->version == RUNTIME_VERSION && other->size >= sizeof *other;
}

#endif
