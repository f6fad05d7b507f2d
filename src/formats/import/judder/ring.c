// A flight recorder's ring, or a snapshot of one. Its program may be writing to it meanwhile, so
// what is read is a copy.
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "event/ring.h"
#include "formats/import/import.h"
#include "ingest/ingest.h"
#include "os/files.h"
#include "store/file/write_lock.h"
#include "store/process_end.h"

typedef struct {
    uint64_t number, previous, sealed_at;
    uint64_t owner; // its thread, and which of that thread's streams
    uint32_t index;
    bool has_exited;
    uint32_t stream; // 1 + an index, or 0 if it is left out
} listed_slot;

typedef struct {
    import_job *job;
    int original, copy;
    ring_header header;
    bool has_died; // its process, without closing it
    ARRAY(listed_slot) slots;
    ARRAY(ingest_stream *) streams;

    jd_buffer sites, strings;
    dictionary_view names;
    uint64_t nameless;
    ingest *into;
} ring_reading;

static bool recognises(jd_reader head) {
    return jd_left(&head) >= RING_MAGIC_BYTES && memcmp(head.at, RING_MAGIC, RING_MAGIC_BYTES) == 0;
}

// ---- The copy

// What lies past the end reads as zeros.
static bool read_padded(int file, uint64_t offset, void *into, size_t size) {
    size_t got = read_at(file, into, size, offset);
    memset((char *)into + got, 0, size - got);
    return got == size || !errno;
}

static bool read_original(void *context, uint64_t offset, void *into, size_t size) {
    return read_padded(((ring_reading *)context)->original, offset, into, size);
}

static bool write_copy(void *context, uint64_t offset, const void *bytes, size_t size) {
    return write_at(((ring_reading *)context)->copy, bytes, size, offset) == 0;
}

static bool check_header(ring_reading *ring, jd_error *error) {
    ring_header *header = &ring->header;
    const char *name = bytes_name(ring->job->input);
    file_facts facts = facts_of_file(ring->original);
    if (!facts.exists || !read_original(ring, 0, header, sizeof *header))
        return jd_fail(error, "cannot read %s: %s", name, strerror(errno));
    uint64_t size = facts.size;
    if (size < sizeof *header)
        return jd_fail(error, "%s ends inside its header, at byte %" PRIu64, name, size);
    if (!header->version)
        return jd_fail(error, "%s holds no events: its program got no further than creating it",
                       name);
    if (header->version != RING_VERSION)
        return jd_fail(error,
                       "%s is a ring of version %" PRIu32 ", and this judder reads version %d; "
                       "upgrade judder",
                       name, header->version, RING_VERSION);
    if (jd_ring_bytes(header) > RING_MOST_BYTES || header->site_bytes % RING_SLOT_BYTES ||
        header->string_bytes % RING_SLOT_BYTES ||
        GREATER(header->site_bytes, header->string_bytes) > RING_MOST_BYTES / 16)
        return jd_fail(error, "%s is damaged: its sizes, at byte %zu, are impossible", name,
                       offsetof(ring_header, slot_count));
    header->process.program[sizeof header->process.program - 1] = 0;

    ring->has_died = header->state == RING_IN_USE && !is_locked_by_program(ring->original);
    if (size < jd_ring_bytes(header) && jd_ring_bytes(header) > RING_HEADER_BYTES)
        import_warn(ring->job, DIAGNOSTIC_CUT_SHORT, 1,
                    "%s ends at byte %" PRIu64 " of %" PRIu64 "; showing what is left of it", name,
                    size, jd_ring_bytes(header));
    else if (header->trouble & TROUBLE_DISK_FULL)
        import_warn(ring->job, DIAGNOSTIC_CUT_SHORT, 1,
                    "the disk was full while %s was written; it lacks the latest events", name);
    else if (ring->has_died)
        import_warn(ring->job, DIAGNOSTIC_CUT_SHORT, 1,
                    "%s (process %" PRIu32 ") did not exit in good order; %s has its events up to "
                    "the last",
                    header->process.program, header->process.pid, name);
    return true;
}

// ---- Names. Those for which the ring had no room get a stand-in.

enum { NAMELESS = 1 }; // no string has this id

static bool find_site(void *context, uint32_t id, site_key *out) {
    ring_reading *ring = context;
    static const site_key missing;
    if (!dictionary_of(&ring->names).site(&ring->names, id, out) ||
        memcmp(out, &missing, sizeof missing) == 0)
        *out = (site_key){.name = NAMELESS};
    return id && id < SEGMENT_SITES;
}

static bool find_string(void *context, uint32_t id, char out[TEXT_LIMIT], uint32_t *size) {
    static const char stand_in[] = "(name not kept)";
    ring_reading *ring = context;
    if (id != NAMELESS && dictionary_of(&ring->names).string(&ring->names, id, out, size) && *size)
        return true;
    memcpy(out, stand_in, *size = sizeof stand_in - 1);
    ring->nameless++;
    return true;
}

static uint32_t count_sites(void *context) {
    return (uint32_t)((ring_reading *)context)->names.site_count;
}

static void read_part(ring_reading *ring, jd_buffer *copy, uint64_t offset, size_t size) {
    ARRAY_RESERVE(*copy, size + 1);
    read_padded(ring->copy, offset, copy->items, size);
}

static void read_names(ring_reading *ring) {
    const ring_header *header = &ring->header;
    read_part(ring, &ring->sites, jd_ring_sites_offset(header), header->site_bytes);
    read_part(ring, &ring->strings, jd_ring_strings_offset(header), header->string_bytes);
    ring->names = (dictionary_view){(const void *)ring->sites.items,
                                    header->site_bytes / sizeof(segment_site),
                                    (const char *)ring->strings.items, header->string_bytes};
}

// ---- Slots

static int by_number(const void *a, const void *b) {
    return ORDER(((const listed_slot *)a)->number, ((const listed_slot *)b)->number);
}

static void list_slots(ring_reading *ring) {
    for (uint32_t index = 0; index < ring->header.slot_count; index++) {
        ring_slot slot;
        read_padded(ring->copy, jd_slot_offset(index), &slot, sizeof slot);
        uint64_t owner = jd_pair(slot.facts.thread, slot.facts.flags & STREAM_INTERRUPTS);
        ARRAY_PUSH(ring->slots, (listed_slot){slot.number, slot.previous, slot.sealed_at, owner,
                                              index, slot.has_exited, 0});
    }
    ARRAY_SORT(ring->slots, by_number);
}

// Goes back from the last slot of each stream, as far as none is missing.
static void find_streams(ring_reading *ring, uint64_t start) {
    jd_map awaited = {0}, has_later = {0};
    for (size_t i = ring->slots.count; i-- > 0;) {
        listed_slot *slot = &ring->slots.items[i];
        slot->stream = (uint32_t)jd_map_take(&awaited, slot->number);
        // An old slot may outlast those that followed it, and the one in which its thread exited.
        bool is_last = (!slot->sealed_at || slot->sealed_at > start) &&
                       (slot->has_exited || !jd_map_get(&has_later, slot->owner));
        if (!slot->stream && is_last) {
            ARRAY_PUSH(ring->streams, NULL);
            slot->stream = (uint32_t)ring->streams.count;
        }
        jd_map_put(&has_later, slot->owner, 1);
        if (slot->stream && slot->previous) jd_map_put(&awaited, slot->previous, slot->stream);
    }
    jd_map_free(&awaited);
    jd_map_free(&has_later);
}

static ingest_stream *open_stream(ring_reading *ring, ring_slot *slot) {
    ingest_stream *stream = ingest_open_stream(ring->into, &slot->facts);
    open_zones open;
    jd_restore_zones(&open, jd_slot_zones(slot), slot->open_count, slot->deeper);
    if (slot->previous) ingest_inherit_zones(stream, &open);
    return stream;
}

static void read_slot(ring_reading *ring, const listed_slot *listed, ring_slot *slot) {
    read_padded(ring->copy, jd_slot_offset(listed->index), slot, RING_SLOT_BYTES);
    const segment_block *words = jd_slot_block(slot);
    uint64_t count = jd_committed_words(&slot->writer, words);
    if (slot->open_count > OPEN_ZONE_LIMIT || count > jd_slot_words(slot)) {
        ingest_break(ring->into);
        return;
    }
    ingest_stream **stream = &ring->streams.items[listed->stream - 1];
    if (!*stream) *stream = open_stream(ring, slot);
    ingest_read_words(*stream, words->words, count, jd_block_base(words->began));
    ingest_describe_thread(
        *stream, (thread_details){slot->name, slot->group, slot->os_name, slot->stack_kib});
    if (!slot->has_exited) return;
    ingest_close_stream(*stream, &(stream_ending){.has_exited = true, .ticks = slot->sealed_at});
    ring->header.ended_at = GREATER(ring->header.ended_at, slot->sealed_at);
    *stream = NULL;
}

// The trace starts at the time from which no thread has lost anything.
static void start_time(const ring_header *header, uint64_t start, timebase *time) {
    timebase_start_given(time, (jd_clock)header->process.clock, 0);
    uint64_t count = header->clock_count, kept = LESSER(count, RING_CLOCKS - 2);
    for (uint64_t i = count - kept; i < count; i++)
        timebase_give(time, header->clocks[i % RING_CLOCKS]);
    timebase_start_at(time, start);
}

static void read_copy(ring_reading *ring) {
    ring_header *header = &ring->header;
    uint64_t start = GREATER(header->started_at, header->overwritten_until);
    read_names(ring);
    list_slots(ring);
    find_streams(ring, start);

    timebase time;
    system_usage systems = {0};
    start_time(header, start, &time);
    ingest_facts facts = {.process = header->process,
                          .has_past = header->has_past || header->overwritten_until,
                          .may_start_early = true,
                          .why_dropped = "while the ring had no room for their thread"};
    ring->into = ingest_create(ring->job->writer, &time, &systems, &facts,
                               (ingest_dictionary){find_site, find_string, count_sites, ring});
    ring_slot *in_hand = jd_alloc(1, RING_SLOT_BYTES);
    for (size_t i = 0; i < ring->slots.count && !ingest_is_broken(ring->into); i++)
        if (ring->slots.items[i].stream) read_slot(ring, &ring->slots.items[i], in_hand);
    free(in_hand);

    uint64_t latest = ingest_last_ticks(ring->into);
    stream_ending ending = {
        header->state == RING_CLOSED, GREATER(header->ended_at, latest), 0, {0}};
    for (size_t i = 0; i < ring->streams.count; i++)
        if (ring->streams.items[i]) ingest_close_stream(ring->streams.items[i], &ending);
    ingest_note_trouble(ring->into, header->trouble, jd_loss_so_far(&header->lost));
    ring->job->duration = timebase_ns(&time, ending.ticks);
    uint32_t report = header->state == RING_CLOSED ? header->exit_report : EXIT_REPORT_RUNNING;
    process_end end = process_end_of_report(report, ring->has_died, ring->job->duration);
    if (process_failed(end)) ingest_process(ring->into);
    catalog_set_process_end(writer_catalog(ring->job->writer),
                            ingest_finish(ring->into, ring->job->duration), end);
    if (ring->nameless)
        import_warn(
            ring->job, DIAGNOSTIC_RING_DICTIONARY_FULL, ring->nameless,
            "the ring has not kept some names; a larger JUDDER_RING_SIZE has room for more");
    system_usage_finish(&systems, writer_catalog(ring->job->writer), &(jd_error){0});
    timebase_free(&time);
}

static bool import(import_job *job, jd_error *error) {
    ring_reading ring = {.job = job, .original = bytes_seekable(job->input, error)};
    if (ring.original < 0 || !check_header(&ring, error)) return false;
    ring.copy = temporary_file();
    bool copied = ring.copy >= 0 &&
                  jd_ring_copy(&(ring_copier){read_original, write_copy, &ring}, &ring.header);
    if (copied) read_copy(&ring);
    else temporary_failure(error, bytes_name(job->input), errno);
    file_close(ring.copy);
    ARRAY_FREE(ring.slots);
    ARRAY_FREE(ring.streams);
    ARRAY_FREE(ring.sites);
    ARRAY_FREE(ring.strings);
    return copied;
}

const input_format ring_format = {"a ring", recognises, import};
