// The ring: a file in which a process keeps its latest events, and which outlives any death of it.
//
// It has a header, slots, and copies of the start of the segment's `sites` and `strings`. Threads
// write their events straight into slots, each of which makes sense by itself:
//
//     | ring_slot | segment_block | words ...            | begun_zone ... |
//
// The zones at its end are those that were open before its first word. A slot is open while a
// thread writes to it, and then sealed. The one sealed longest ago is overwritten first, so all
// events after `overwritten_until` are there. A snapshot is a ring that has been copied without the
// room that was not in use.
#ifndef JUDDER_EVENT_RING_H
#define JUDDER_EVENT_RING_H

#include "base/clock.h"
#include "event/open_zones.h"
#include "event/segment.h"

#define RING_MAGIC "\x89JDR\r\n\x1a\n"

enum {
    RING_VERSION = 1, // fixes every size and offset in this file
    RING_MAGIC_BYTES = 8,
    RING_HEADER_BYTES = 4096,
    RING_SLOT_BYTES = 8192,
    RING_CLOCKS = 128,
    RING_LEAST_BYTES = 256 << 10,
    RING_MOST_BYTES = 1 << 30
};

typedef enum {
    RING_IN_USE, // or its process has died
    RING_CLOSED,
    RING_SNAPSHOT
} ring_state;

typedef struct {
    char magic[RING_MAGIC_BYTES];
    uint32_t version;                              // 0 until the header is filled in
    uint32_t slot_count, site_bytes, string_bytes; // the sizes of the parts that follow
    process_facts process;
    uint64_t started_at; // ticks
    uint32_t has_past;   // the program made events before that

    _Atomic uint32_t state;             // a ring_state
    _Atomic uint64_t ended_at;          // ticks, unless it is in use
    _Atomic uint64_t overwritten_until; // ticks
    _Atomic uint64_t taken;             // slots so far
    _Atomic uint32_t trouble;
    loss lost; // events that no stream could take

    // Reading k is at k % RING_CLOCKS. The place of the next may be half written.
    _Atomic uint64_t clock_count;
    clock_pair clocks[RING_CLOCKS];

    _Atomic uint32_t exit_report; // as in the segment, once it is closed
} ring_header;

typedef struct {
    judder_writer_ writer;
    // The count of slots taken, with this one. It is 0 while the rest is being filled in.
    _Atomic uint64_t number;
    _Atomic uint64_t sealed_at; // ticks, or 0 while it is open
    uint64_t previous;          // the number of the stream's slot before, or 0
    stream_facts facts;
    _Atomic uint32_t name, group, os_name, stack_kib; // as in thread_details

    uint32_t open_count, deeper; // as in open_zones
    _Atomic uint32_t has_exited;
} ring_slot;

_Static_assert(sizeof(ring_header) <= RING_HEADER_BYTES && sizeof(ring_slot) == 112,
               "the layout is fixed");

static inline uint64_t jd_slot_offset(uint32_t index) {
    return RING_HEADER_BYTES + (uint64_t)index * RING_SLOT_BYTES;
}

static inline uint64_t jd_ring_sites_offset(const ring_header *header) {
    return jd_slot_offset(header->slot_count);
}

static inline uint64_t jd_ring_strings_offset(const ring_header *header) {
    return jd_ring_sites_offset(header) + header->site_bytes;
}

static inline uint64_t jd_ring_bytes(const ring_header *header) {
    return jd_ring_strings_offset(header) + header->string_bytes;
}

static inline segment_block *jd_slot_block(ring_slot *slot) { return (void *)(slot + 1); }

static inline begun_zone *jd_slot_zones(ring_slot *slot) {
    return (begun_zone *)(void *)((char *)slot + RING_SLOT_BYTES) - slot->open_count;
}

// `open_count` must be within its limit.
static inline uint32_t jd_slot_words(const ring_slot *slot) {
    size_t others = sizeof *slot + sizeof(segment_block) + slot->open_count * sizeof(begun_zone);
    return (uint32_t)((RING_SLOT_BYTES - others) / sizeof(uint64_t));
}

// Where a ring is copied from and to. Each returns false if it fails.
typedef struct {
    bool (*read)(void *context, uint64_t offset, void *into, size_t size);
    bool (*write)(void *context, uint64_t offset, const void *bytes, size_t size);
    void *context;
} ring_copier;

// Copies what is in use of a ring whose process may be writing to it, the newest slots first.
// `header` is a copy of the ring's, with sizes that have been checked, and becomes that of the
// result. Returns false if reading or writing fails, or memory is short.
bool jd_ring_copy(const ring_copier *copier, ring_header *header);

#endif
