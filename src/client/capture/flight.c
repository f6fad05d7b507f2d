#include "client/capture/flight.h"

#include <string.h>

#include "base/assert.h"
#include "base/macros.h"
#include "client/capture/ring_room.h"
#include "client/dictionary.h"
#include "client/process.h"

// The slots that no thread holds stand in a circle, in the order in which they were sealed. A
// thread swaps the one that it has filled for the one under the hand. That takes no lock, so a
// signal handler may do it too. A thread that had none to give leaves a hole. One that exits wants
// none back, and puts what it gets among the spares, which are thus older than all in the circle.
// Slots go by ids that count from 1.
static struct {
    free_list spares;
    _Atomic uint32_t *circle, *spare_links; // one mapping
    _Atomic uint64_t hand;
    _Atomic uint32_t holders;
    uint32_t slot_count;
    size_t file_bytes;

    _Atomic uint64_t reading_due; // ticks
    uint64_t reading_interval;
} flight;

// ---- Clocks

static void add_reading(ring_header *ring, clock_pair reading) {
    ring->clocks[ring->clock_count % RING_CLOCKS] = reading;
    ring->clock_count++;
}

// Readings come ever more rarely at first, so that a short run has enough of them too.
static void read_clocks_if_due(ring_header *ring, uint64_t now) {
    uint64_t due = flight.reading_due;
    if (now < due) return;
    signal_guard guard;
    jd_os_block_signals(&guard);
    if (atomic_compare_exchange_strong(&flight.reading_due, &due, UINT64_MAX)) {
        add_reading(ring, jd_read_clocks(jd_process.clock));
        flight.reading_due =
            now + LESSER(now - jd_process.first_reading.ticks, flight.reading_interval);
    }
    jd_os_restore_signals(&guard);
}

// ---- The ring

static size_t circle_bytes(uint32_t slot_count) {
    return (2 * (size_t)slot_count + 1) * sizeof *flight.circle;
}

bool jd_flight_start(const os_handle *file, const char *path, size_t size, bool may_be_sparse,
                     jd_error *error) {
    JD_ASSERT(jd_process_is_locked_by_caller());
    JD_ASSERT(size % RING_SLOT_BYTES == 0);
    enum { READING_INTERVAL_NS = 500000000 };

    uint32_t names = (uint32_t)(size / 16 / RING_SLOT_BYTES * RING_SLOT_BYTES);
    uint32_t slot_count =
        (uint32_t)((size - RING_HEADER_BYTES) / RING_SLOT_BYTES) - 2 * (names / RING_SLOT_BYTES);
    // The magic comes first. A program killed while it reserves the room would otherwise leave a
    // file that its next run takes for someone else's.
    bool is_marked = jd_os_write_file(file, 0, RING_MAGIC, RING_MAGIC_BYTES);
    ring_header *ring = is_marked ? jd_ring_map(file, size, may_be_sparse) : NULL;
    if (!ring) return jd_fail(error, "cannot write %s: %s", path, jd_os_last_error());
    flight.circle = jd_os_map(circle_bytes(slot_count));
    if (!flight.circle) {
        jd_os_unmap_file(ring, size);
        return jd_fail(error, "out of memory");
    }
    for (uint32_t i = 0; i < slot_count; i++) flight.circle[i] = 1 + i;
    flight.spare_links = flight.circle + slot_count;
    flight.spares.top = 0;
    flight.hand = 0;
    flight.holders = 0;
    flight.slot_count = slot_count;
    flight.file_bytes = size;

    flight.reading_due = 0;

    ring->slot_count = slot_count;
    ring->site_bytes = ring->string_bytes = names;
    ring->process = jd_process.shared->header.process;
    ring->process.first_span = jd_process.spans + 1;
    ring->has_past = jd_process.threads >= ring->process.first_thread;
    add_reading(ring, jd_process.first_reading);
    ring->version = RING_VERSION;
    flight.reading_interval = (uint64_t)(READING_INTERVAL_NS / jd_process_tick_ns());
    ring->started_at = jd_now();
    read_clocks_if_due(ring, ring->started_at);

    jd_process.ring = ring;
    jd_dictionary_copy_to_ring();
    return true;
}

void jd_flight_close(uint32_t least_report) {
    ring_header *ring = jd_process.ring;
    ring->ended_at = jd_now();
    read_clocks_if_due(ring, ring->ended_at);
    uint32_t report = jd_process.shared->header.exit_report;
    ring->exit_report = GREATER(report, least_report);
    ring->state = RING_CLOSED;
}

void jd_flight_reopen(void) {
    ring_header *ring = jd_process.ring;
    ring->state = RING_IN_USE;
    ring->ended_at = 0;
}

bool jd_flight_read(void *unused, uint64_t offset, void *into, size_t size) {
    (void)unused;
    const ring_header *ring = jd_process.ring;
    if (jd_ring_has_room_at(ring, offset)) jd_copy_racing(into, (const char *)ring + offset, size);
    else memset(into, 0, size);
    return true;
}

void jd_flight_forget(void) {
    ring_header *ring = atomic_exchange(&jd_process.ring, NULL);
    if (!ring) return;
    jd_os_unmap_file(ring, flight.file_bytes);
    jd_os_unmap((void *)flight.circle, circle_bytes(flight.slot_count));
}

// ---- Slots

static uint32_t id_of(const ring_slot *slot) {
    ptrdiff_t offset = (const char *)slot - (const char *)jd_process.ring;
    return 1 + (uint32_t)((offset - RING_HEADER_BYTES) / RING_SLOT_BYTES);
}

static uint32_t swap_under_hand(uint32_t id) {
    return atomic_exchange(&flight.circle[flight.hand++ % flight.slot_count], id);
}

static ring_slot *swap_for_oldest(const ring_slot *sealed) {
    uint32_t id = sealed ? swap_under_hand(id_of(sealed)) : 0;
    while (!id && !(id = jd_list_pop(&flight.spares, flight.spare_links, 1, flight.slot_count)))
        id = swap_under_hand(0);
    jd_ring_reserve(RING_PART_SLOTS, (uint64_t)id * RING_SLOT_BYTES);
    return (void *)((char *)jd_process.ring + jd_slot_offset(id - 1));
}

// Half of the slots are kept for the past, and so there is always one to take.
bool jd_flight_add_thread(flight_thread *own) {
    if (own->open) return true;
    signal_guard guard;
    jd_os_block_signals(&guard);
    if (flight.holders++ < flight.slot_count / 2) own->open = jd_os_map(sizeof *own->open);
    if (!own->open) {
        flight.holders--;
        jd_report_trouble(TROUBLE_RING_CROWDED);
    }
    jd_os_restore_signals(&guard);
    return own->open != NULL;
}

static void note_overwriting(ring_header *ring, uint64_t sealed_at) {
    uint64_t known = ring->overwritten_until;
    while (known < sealed_at &&
           !atomic_compare_exchange_weak(&ring->overwritten_until, &known, sealed_at))
        continue;
}

void jd_flight_describe(flight_thread *own, const segment_stream *stream) {
    ring_slot *slot = own->slot;
    if (!slot) return;
    atomic_store_explicit(&slot->name, stream->name, memory_order_relaxed);
    atomic_store_explicit(&slot->group, stream->group, memory_order_relaxed);
    atomic_store_explicit(&slot->os_name, stream->os_name, memory_order_relaxed);
    atomic_store_explicit(&slot->stack_kib, stream->stack_kib, memory_order_relaxed);
}

void jd_flight_advance(flight_thread *own, const segment_stream *stream, uint64_t now) {
    JD_ASSERT(own->open != NULL);
    ring_header *ring = jd_process.ring;
    ring_slot *full = own->slot;
    if (full) {
        const segment_block *block = jd_slot_block(full);
        jd_follow_zones(own->open, block->words, jd_committed_words(&full->writer, block),
                        jd_block_base(block->began));
        atomic_store_explicit(&full->sealed_at, now, memory_order_release);
        own->previous = full->number;
    }

    atomic_signal_fence(memory_order_seq_cst);
    own->slot = NULL;
    ring_slot *slot = swap_for_oldest(full);
    note_overwriting(ring, slot->sealed_at);
    slot->number = 0;
    atomic_store_explicit(&slot->sealed_at, 0, memory_order_relaxed);
    atomic_store_explicit(&slot->has_exited, false, memory_order_relaxed);
    slot->writer.cursor = jd_block_start(&slot->writer, jd_slot_block(slot));
    slot->previous = own->previous;
    slot->facts = jd_stream_facts(stream);
    slot->open_count = own->open->count;
    slot->deeper = own->open->deeper;
    memcpy(jd_slot_zones(slot), own->open->zones, slot->open_count * sizeof(begun_zone));
    jd_slot_block(slot)->began = now;
    atomic_signal_fence(memory_order_seq_cst);
    own->slot = slot;
    jd_flight_describe(own, stream);
    atomic_store_explicit(&slot->number, ++ring->taken, memory_order_release);
    read_clocks_if_due(ring, now);
}

// The open zones may have been followed through a part of the slot, which has them as they were.
void jd_flight_recover(flight_thread *own) {
    ring_slot *slot = own->slot;
    if (!slot) return;
    jd_restore_zones(own->open, jd_slot_zones(slot), LESSER(slot->open_count, OPEN_ZONE_LIMIT),
                     slot->deeper);
    if (!slot->number) slot->number = ++jd_process.ring->taken;
}

void jd_flight_leave(flight_thread *own, const segment_stream *stream) {
    if (own->slot) {
        own->slot->has_exited = true;
        own->slot->sealed_at = stream->closed_at;
        uint32_t oldest = swap_under_hand(id_of(own->slot));
        if (oldest) jd_list_push(&flight.spares, flight.spare_links, oldest);
    }
    if (own->open) flight.holders--;
}

void jd_flight_free_thread(flight_thread *own) {
    if (own->open) jd_os_unmap(own->open, sizeof *own->open);
    *own = (flight_thread){0};
}
