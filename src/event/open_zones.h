// Follows which zones of a stream are open, and no more, at a fraction of the cost of nesting.h.
// A reader that begins in the middle of a stream starts from such a list.
#ifndef JUDDER_EVENT_OPEN_ZONES_H
#define JUDDER_EVENT_OPEN_ZONES_H

#include <stdbool.h>
#include <stddef.h>

#include "event/word.h"

enum { OPEN_ZONE_LIMIT = 256 };

typedef struct {
    uint64_t ticks; // of its begin
    uint64_t site;
} begun_zone;

// In a site. The entry is then no zone: it has the id and the name of the fiber that is running,
// and those after it are the zones that the fiber has begun since it was switched to.
#define FIBER_ENTRY (UINT64_C(1) << 32)

// A zeroed one has none open.
typedef struct {
    uint32_t count;
    uint32_t deeper;                   // open past the limit, and only counted
    uint64_t deeper_sites[4];          // a bit for each of their sites, modulo 256, and maybe more
    begun_zone zones[OPEN_ZONE_LIMIT]; // the outermost first
} open_zones;

// Takes whole events of a block. They may be nonsense.
void jd_follow_zones(open_zones *open, const uint64_t *words, size_t count, uint64_t base);
// Starts from a list that was saved, of at most OPEN_ZONE_LIMIT zones.
void jd_restore_zones(open_zones *open, const begun_zone *zones, uint32_t count, uint32_t deeper);

#endif
