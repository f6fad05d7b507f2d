// How a diagnostic names the zone that it is about, for those who write one and those who read it.
#ifndef JUDDER_STORE_ZONE_MISTAKES_H
#define JUDDER_STORE_ZONE_MISTAKES_H

#include <inttypes.h>
#include <stdio.h>

#include "store/catalog.h"

#define MISSING_END_PROBLEM                                                                        \
    "was not ended, so its time is not known; look for a longjmp or an exception out of it, a "    \
    "path that skips its JUDDER_END, or an outer zone that ends within it"
// A scoped zone cannot be ended twice, so an end of one that is out of place shows a fiber.
#define FIBER_PROBLEM                                                                              \
    "ends on another thread or out of order, so its time is not known; if it is in a fiber or a "  \
    "coroutine, call judder_fiber_switch() at each switch"
#define STILL_OPEN_PROBLEM "was still open when its thread or the recording ended"

enum { ZONE_SUBJECT_SIZE = 640 };

// The start of the message, up to the problem.
static inline const char *zone_subject(const catalog *all, uint32_t site,
                                       char room[ZONE_SUBJECT_SIZE]) {
    const catalog_site *place = catalog_get_site(all, site);
    snprintf(room, ZONE_SUBJECT_SIZE, "zone \"%.200s\" (%.400s:%" PRIu32 ") ",
             catalog_site_name(all, site), catalog_string(all, place->file), place->line);
    return room;
}

#endif
