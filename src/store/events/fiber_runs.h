// Fibers and coroutines. The zones of a fiber lie on a track of the kind TRACK_FIBER, which it has
// for as long as it runs or has something open. event/fiber_switch.h names the zones that tell of
// switches.
#ifndef JUDDER_STORE_EVENTS_FIBER_RUNS_H
#define JUDDER_STORE_EVENTS_FIBER_RUNS_H

#include <string.h>

#include "event/fiber_switch.h"
#include "store/catalog.h"
#include "store/events/kind.h"

// From a switch to a fiber up to its thread's next switch.
typedef struct {
    int64_t start, end;
    uint32_t thread, fiber; // tracks
    uint32_t name;          // a string
    bool marks_frame;
} fiber_run;

extern const event_kind fiber_runs;

// Whether the recorder has made the site's zones of switches. See event/fiber_switch.h.
static inline bool is_site_of_switches(const catalog *all, uint32_t site) {
    return strcmp(catalog_site_system(all, site), FIBER_SYSTEM) == 0;
}

#endif
