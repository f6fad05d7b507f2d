#include "client/capture/ring_room.h"

#include "base/assert.h"
#include "base/macros.h"
#include "client/process.h"

static _Atomic uint64_t reserved[RING_PARTS]; // the bytes of each that have room on the disk

static uint64_t start_of_part(const ring_header *ring, ring_part part) {
    if (part == RING_PART_SLOTS) return jd_slot_offset(0);
    if (part == RING_PART_SITES) return jd_ring_sites_offset(ring);
    return part == RING_PART_STRINGS ? jd_ring_strings_offset(ring) : jd_ring_bytes(ring);
}

// Two threads may reserve the same pages, and neither goes on before its own have room.
void jd_ring_reserve(ring_part part, uint64_t bytes) {
    JD_ASSERT(part < RING_PARTS);
    enum { STEP_BYTES = 4 * RING_SLOT_BYTES };
    uint64_t known = reserved[part];
    if (bytes <= known) return;
    ring_header *ring = jd_process.ring;
    uint64_t start = start_of_part(ring, part), size = start_of_part(ring, part + 1) - start;
    uint64_t wanted = LESSER((bytes / STEP_BYTES + 1) * STEP_BYTES, size);
    if (!jd_os_reserve_pages((char *)ring + start + known, (size_t)(wanted - known)))
        jd_report_trouble(TROUBLE_DISK_FULL);
    while (known < wanted && !atomic_compare_exchange_weak(&reserved[part], &known, wanted))
        continue;
}

bool jd_ring_has_room_at(const ring_header *ring, uint64_t offset) {
    for (ring_part part = RING_PARTS; part-- > 0;)
        if (offset >= start_of_part(ring, part))
            return offset - start_of_part(ring, part) < reserved[part];
    return true;
}

ring_header *jd_ring_map(const os_handle *file, size_t size, bool may_be_sparse) {
    ring_header *sparse = may_be_sparse ? jd_os_map_sparse_file(file, size) : NULL;
    for (ring_part part = 0; part < RING_PARTS; part++) reserved[part] = sparse ? 0 : size;
    return sparse ? sparse : jd_os_map_file(file, size);
}
