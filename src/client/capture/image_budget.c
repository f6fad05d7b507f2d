#include "client/capture/image_budget.h"

#include "base/macros.h"
#include "client/process.h"
#include "event/frame_image.h"

enum {
    RAW_IMAGE_SIDE_LIMIT = IMAGE_SIDE_LIMIT / 2,
    // Pictures get one part in so many of what is written to a ring, and as much again in a burst.
    PARTS_OF_RING = 8,
    FORWARDED_NS_PER_IMAGE_BYTE = 2000,
    FORWARDED_IMAGE_BURST_BYTES = 2 << 20
};

// Pictures are paid for by the progress of some count, and may be `credit` ahead of it.
static bool spend_on_image(uint64_t progress, uint64_t cost, uint64_t credit) {
    static _Atomic uint64_t paid_until;
    uint64_t known = paid_until, next;
    do {
        // A debt beyond the credit is of another count: an earlier capture's, or a fork's parent's.
        bool is_in_debt = known > progress && known - progress <= 2 * credit;
        next = (is_in_debt ? known : progress) + cost;
        if (next - progress > credit) return false;
    } while (!atomic_compare_exchange_weak(&paid_until, &known, next));
    return true;
}

static bool has_room_for_raw_image(image_size size) {
    uint64_t pieces = (size.width * size.height + IMAGE_PIECE - 1) / IMAGE_PIECE;
    uint64_t bytes = pieces * (1 + jd_image_piece_words(IMAGE_PIECE)) * sizeof(uint64_t);
    const ring_header *ring = jd_process.ring;
    if (ring)
        return spend_on_image(ring->taken * RING_SLOT_BYTES, bytes * PARTS_OF_RING,
                              (uint64_t)ring->slot_count * RING_SLOT_BYTES);
    return !jd_process.reader_is_held_up &&
           spend_on_image((uint64_t)jd_monotonic_ns(), bytes * FORWARDED_NS_PER_IMAGE_BYTE,
                          (uint64_t)FORWARDED_IMAGE_BURST_BYTES * FORWARDED_NS_PER_IMAGE_BYTE);
}

bool jd_admit_image(uint32_t *width, uint32_t *height) {
    if (!jd_session()) return false;
    uint32_t reader = jd_process.area->reader;
    bool stays_raw = reader != READER_LAUNCHER && reader != READER_ATTACHED;
    image_size size = jd_fit_image((image_size){*width, *height},
                                   stays_raw ? RAW_IMAGE_SIDE_LIMIT : IMAGE_SIDE_LIMIT);
    *width = size.width;
    *height = size.height;
    return !stays_raw || has_room_for_raw_image(size);
}
