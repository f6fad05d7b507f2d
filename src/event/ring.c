#include "event/ring.h"

#include <stdlib.h>

#include "base/macros.h"

typedef struct {
    uint64_t number, sealed_at; // UINT64_MAX while open
    uint32_t index;
} listed_slot;

typedef struct {
    const ring_copier *copier;

    bool has_failed;
    union {
        ring_slot slot;
        uint64_t words[RING_SLOT_BYTES / sizeof(uint64_t)];
    } in_hand;
    listed_slot list[];
} copying;

static void read_bytes(copying *job, uint64_t offset, void *into, size_t size) {
    job->has_failed |= !job->copier->read(job->copier->context, offset, into, size);
}

static void write_bytes(copying *job, uint64_t offset, const void *bytes, size_t size) {
    job->has_failed |= !job->copier->write(job->copier->context, offset, bytes, size);
}

static int newest_first(const void *a, const void *b) {
    return ORDER(((const listed_slot *)b)->sealed_at, ((const listed_slot *)a)->sealed_at);
}

// Slots that are taken from now on are left out, since those between them may be missed.
static uint32_t list_slots(copying *job, const ring_header *header) {
    uint32_t count = 0;
    const ring_slot *slot = &job->in_hand.slot;
    for (uint32_t index = 0; index < header->slot_count && !job->has_failed; index++) {
        read_bytes(job, jd_slot_offset(index), &job->in_hand, sizeof *slot);
        if (slot->number && slot->number <= header->taken)
            job->list[count++] =
                (listed_slot){slot->number, slot->sealed_at ? slot->sealed_at : UINT64_MAX, index};
    }
    qsort(job->list, count, sizeof *job->list, newest_first);
    return count;
}

static uint64_t overwritten_by_now(copying *job) {
    uint64_t ticks = 0;
    read_bytes(job, offsetof(ring_header, overwritten_until), &ticks, sizeof ticks);
    return ticks;
}

// The cursor is read before the words, and the number after them. Returns false if the slot has
// been taken again meanwhile.
static bool read_slot(copying *job, const listed_slot *listed) {
    uint64_t offset = jd_slot_offset(listed->index), number = 0;
    ring_slot *slot = &job->in_hand.slot;
    read_bytes(job, offset, slot, sizeof *slot);
    read_bytes(job, offset + sizeof *slot, slot + 1, RING_SLOT_BYTES - sizeof *slot);
    read_bytes(job, offset + offsetof(ring_slot, number), &number, sizeof number);
    return number == listed->number;
}

// Leaves out the zeros at the end, and returns the size of the rest.
static uint32_t copy_part(copying *job, uint64_t from, uint64_t to, uint32_t size) {
    uint32_t used = 0;
    uint64_t *words = job->in_hand.words;
    for (uint32_t done = 0; done < size && !job->has_failed; done += RING_SLOT_BYTES) {
        uint32_t piece = LESSER(size - done, RING_SLOT_BYTES), count = piece / sizeof *words;
        read_bytes(job, from + done, words, piece);
        while (count && !words[count - 1]) count--;
        if (!count) continue;
        write_bytes(job, to + done, words, piece);
        used = done + piece;
    }
    return used;
}

bool jd_ring_copy(const ring_copier *copier, ring_header *header) {
    copying *job = calloc(1, sizeof *job + header->slot_count * sizeof *job->list);
    if (!job) return false;
    job->copier = copier;
    uint32_t count = list_slots(job, header), kept = 0;
    header->overwritten_until = overwritten_by_now(job);
    for (; kept < count && !job->has_failed && read_slot(job, &job->list[kept]); kept++)
        write_bytes(job, jd_slot_offset(kept), &job->in_hand, RING_SLOT_BYTES);
    if (kept < count)
        header->overwritten_until = job->list[kept].sealed_at != UINT64_MAX
                                        ? job->list[kept].sealed_at
                                        : overwritten_by_now(job);

    // The dictionary comes last, so that it has all that the slots name.
    uint64_t sites = jd_ring_sites_offset(header), strings = jd_ring_strings_offset(header);
    header->slot_count = kept;
    header->site_bytes = copy_part(job, sites, jd_ring_sites_offset(header), header->site_bytes);
    header->string_bytes =
        copy_part(job, strings, jd_ring_strings_offset(header), header->string_bytes);
    write_bytes(job, 0, header, sizeof *header);
    bool copied = !job->has_failed;
    free(job);
    return copied;
}
