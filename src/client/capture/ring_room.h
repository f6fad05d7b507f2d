// Room on the disk for a ring, which a sparse file gets only as it fills.
#ifndef JUDDER_CLIENT_CAPTURE_RING_ROOM_H
#define JUDDER_CLIENT_CAPTURE_RING_ROOM_H

#include "client/os_io.h"
#include "event/ring.h"

// With `may_be_sparse` it reserves nothing yet, if the system allows. Returns NULL if it fails.
ring_header *jd_ring_map(const os_handle *file, size_t size, bool may_be_sparse);

typedef enum { RING_PART_SLOTS, RING_PART_SITES, RING_PART_STRINGS, RING_PARTS } ring_part;
// Has to precede a store to the first `bytes` of a part.
void jd_ring_reserve(ring_part part, uint64_t bytes);
bool jd_ring_has_room_at(const ring_header *ring, uint64_t offset);

#endif
