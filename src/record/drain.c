#include "record/drain.h"

#include <limits.h>
#include <string.h>

#include "base/futex.h"
#include "record/thread_probe.h"

// Waking a sleeping thread for every block would have it preempt the reader for a few zones each.
enum { WAKE_BYTES = 4 << 20 };
enum { STREAMS_PER_BEAT = 256 };
enum { PROBE_INTERVAL_NS = 20000000, PROBE_BUDGET_NS = 2000000 };

typedef struct {
    uint32_t id;
    uint32_t block; // the one in hand, or 0 before the first
    uint32_t read;  // words of it
    source_stream *into;
    uint32_t rounds; // of probing that it has lived through
} stream_reader;

struct drain {
    segment *shared;
    source_facts facts;
    timebase *time;
    source *into;
    int64_t probed_at; // on the monotonic clock

    ARRAY(stream_reader) streams; // in the order opened, so a thread's later stream is read later
    bool is_adopted[SEGMENT_STREAMS + 1];
    size_t freed_bytes;
    uint64_t words[LARGE_BLOCK_BYTES / sizeof(uint64_t)];
};

static bool copy_site(void *context, uint32_t id, site_key *out) {
    segment *shared = context;
    if (!id || id >= SEGMENT_SITES || id >= shared->header.site_count) return false;
    *out = shared->sites[id].key;
    return true;
}

static bool copy_string(void *context, uint32_t id, char out[TEXT_LIMIT], uint32_t *size) {
    const segment *shared = context;
    segment_string entry;
    if (id > SEGMENT_STRING_BYTES - sizeof entry) return false;
    memcpy(&entry, &shared->strings[id], sizeof entry);
    if (entry.size > TEXT_LIMIT || entry.size > SEGMENT_STRING_BYTES - sizeof entry - id)
        return false;
    memcpy(out, &shared->strings[id + sizeof entry], entry.size);
    *size = entry.size;
    return true;
}

drain *drain_create(segment *shared, uint32_t pid, trace_writer *writer, timebase *time,
                    system_roll *systems) {
    const segment_header *header = &shared->header;
    source_facts facts = {
        pid, "", header->first_thread, header->inner_cost, header->outer_cost, header->first_span};
    memcpy(facts.program, header->program, sizeof facts.program - 1);

    drain *reader = jd_alloc(1, sizeof *reader);
    reader->shared = shared;
    reader->time = time;
    reader->facts = facts;
    reader->into = source_create(writer, time, systems, &facts,
                                 (source_dictionary){copy_site, copy_string, shared});
    return reader;
}

bool drain_is_broken(const drain *reader) { return source_is_broken(reader->into); }

static void beat(drain *reader, int sleepers) {
    segment_header *header = &reader->shared->header;
    header->heartbeat++;
    if (sleepers && header->sleepers) jd_futex_wake(&header->heartbeat, sleepers);
}

void drain_heartbeat(drain *reader) { beat(reader, 0); }

// One sleeper for each large block's worth that has come free, and a few more, in case those woken
// before have left some blocks over.
static void wake_sleepers(drain *reader) {
    beat(reader, 2 + (int)(reader->freed_bytes / LARGE_BLOCK_BYTES));
    reader->freed_bytes = 0;
}

static source_loss copy_loss(const loss *lost) { return (source_loss){lost->zones, lost->events}; }

// ---- Streams

static void adopt_streams(drain *reader) {
    segment *shared = reader->shared;
    size_t known = reader->streams.count;
    for (uint32_t id = atomic_exchange(&shared->header.opened, 0); id;
         id = shared->streams[id - 1].opened_before) {
        if (id > SEGMENT_STREAMS || reader->is_adopted[id]) {
            source_break(reader->into);
            break;
        }
        reader->is_adopted[id] = true;
        ARRAY_PUSH(reader->streams, (stream_reader){.id = id});
    }
    // The list has the newest first.
    for (size_t low = known, high = reader->streams.count; low + 1 < high; low++, high--) {
        stream_reader newer = reader->streams.items[low];
        reader->streams.items[low] = reader->streams.items[high - 1];
        reader->streams.items[high - 1] = newer;
    }
}

static void free_block(drain *reader, uint32_t id) {
    // Clearing the seal also ends a chain that has been scribbled into a loop.
    atomic_store_explicit(&jd_segment_block(reader->shared, id)->seal, 0, memory_order_relaxed);
    jd_pool_give(reader->shared, id <= SMALL_BLOCKS ? POOL_SMALL_BLOCKS : POOL_LARGE_BLOCKS, id);
    reader->freed_bytes += jd_block_words(id) * sizeof(uint64_t);
    if (reader->freed_bytes >= WAKE_BYTES) wake_sleepers(reader);
}

// Follows the chain as far as the blocks that were begun by `until`, so that a thread which writes
// faster than this reads cannot keep the others waiting. Returns the count of words.
static size_t read_blocks(drain *reader, stream_reader *stream, uint64_t until) {
    segment_stream *shared = &reader->shared->streams[stream->id - 1];
    size_t total = 0;
    if (!stream->block)
        stream->block = atomic_load_explicit(&shared->first_block, memory_order_acquire);
    for (int steps = 0; stream->block && steps <= SEGMENT_BLOCKS && !drain_is_broken(reader);
         steps++) {
        if (stream->block > SEGMENT_BLOCKS) {
            source_break(reader->into);
            break;
        }
        segment_block *in_hand = jd_segment_block(reader->shared, stream->block);
        uint64_t seal = atomic_load_explicit(&in_hand->seal, memory_order_acquire);
        uint64_t cursor = __atomic_load_n(&shared->writer.cursor, __ATOMIC_ACQUIRE);
        uint64_t end =
            seal ? (uint32_t)seal : (cursor - jd_block_start(shared, in_hand)) / sizeof(uint64_t);
        uint64_t began = in_hand->began;
        if (end > jd_block_words(stream->block) || end < stream->read) {
            if (seal) source_break(reader->into);
            break;
        }
        if (began > until && steps > 0) break;

        size_t count = end - stream->read;
        memcpy(reader->words, in_hand->words + stream->read, count * sizeof(uint64_t));
        total += count;
        stream->read = seal ? 0 : (uint32_t)end;
        if (seal) {
            free_block(reader, stream->block);
            stream->block = (uint32_t)(seal >> 32);
            if (!stream->block) source_break(reader->into);
        }
        source_read_words(stream->into, reader->words, count, jd_block_base(began));
        if (!seal) break;
    }
    return total;
}

static source_stream *open_stream(drain *reader, const segment_stream *shared) {
    segment_stream copy = {.thread = shared->thread,
                           .tid = shared->tid,
                           .flags = shared->flags,
                           .opened_at = shared->opened_at,
                           .stack_kib = shared->stack_kib,
                           .cpu = shared->cpu,
                           .nice = shared->nice,
                           .realtime_priority = shared->realtime_priority};
    return source_open_stream(reader->into, &copy);
}

static void close_stream(drain *reader, stream_reader *stream, bool has_exited, uint64_t ticks) {
    segment_stream *shared = &reader->shared->streams[stream->id - 1];
    source_close_stream(stream->into, has_exited, ticks, shared->dropping_since,
                        copy_loss(&shared->lost));
}

static void retire_stream(drain *reader, stream_reader *stream) {
    close_stream(reader, stream, true, reader->shared->streams[stream->id - 1].closed_at);
    if (stream->block && !drain_is_broken(reader)) free_block(reader, stream->block);
    reader->is_adopted[stream->id] = false;
    jd_pool_give(reader->shared, POOL_STREAMS, stream->id);
}

static size_t read_streams(drain *reader, uint64_t until) {
    adopt_streams(reader);
    size_t total = 0, kept = 0;
    for (size_t i = 0; i < reader->streams.count; i++) {
        stream_reader stream = reader->streams.items[i];
        segment_stream *shared = &reader->shared->streams[stream.id - 1];
        if (!stream.into) stream.into = open_stream(reader, shared);
        bool closed = shared->closed;
        total += read_blocks(reader, &stream, closed ? UINT64_MAX : until);
        if (i % STREAMS_PER_BEAT == STREAMS_PER_BEAT - 1) drain_heartbeat(reader);
        if (!drain_is_broken(reader))
            source_describe_thread(
                stream.into,
                (thread_details){shared->name, shared->group, shared->os_name, shared->stack_kib});
        if (closed) retire_stream(reader, &stream);
        else reader->streams.items[kept++] = stream;
    }
    reader->streams.count = kept;
    segment_header *header = &reader->shared->header;
    if (!drain_is_broken(reader))
        source_note_trouble(reader->into, header->trouble, copy_loss(&header->lost));
    return total;
}

// A thread reports its name and stack when it starts and exits. One that is named by another, or
// is still running when the process ends, never does, so ask the system, ever more rarely.
static void probe_threads(drain *reader) {
    int64_t now = jd_monotonic_ns();
    if (now - reader->probed_at < PROBE_INTERVAL_NS) return;
    reader->probed_at = now;
    thread_probe probe = {.pid = reader->facts.pid, .program = reader->facts.program};
    for (size_t i = 0; i < reader->streams.count && jd_monotonic_ns() - now < PROBE_BUDGET_NS;
         i++) {
        stream_reader *stream = &reader->streams.items[i];
        const segment_stream *shared = &reader->shared->streams[stream->id - 1];
        uint32_t rounds = ++stream->rounds;
        if (rounds & (rounds - 1)) continue;
        char name[PROBED_NAME_SIZE] = "";
        if (!shared->name) probe_thread_name(&probe, shared->tid, name);
        source_guess_thread(
            stream->into, name,
            shared->stack_kib || rounds > 1 ? 0 : probe_stack_kib(&probe, shared->stack_address));
    }
    probe_end(&probe);
}

size_t drain_pass(drain *reader) {
    int64_t began = jd_monotonic_ns() - reader->time->origin;
    size_t total = read_streams(reader, jd_ticks(reader->time->clock));
    wake_sleepers(reader);
    source_settle(reader->into, began);
    probe_threads(reader);
    return total;
}

void drain_finish(drain *reader, bool has_exited) {
    uint64_t now = jd_ticks(reader->time->clock);
    read_streams(reader, now);
    for (size_t i = 0; i < reader->streams.count; i++)
        close_stream(reader, &reader->streams.items[i], has_exited, now);
    reader->shared->header.recording = 0;
    beat(reader, INT_MAX);
    source_finish(reader->into, timebase_ns(reader->time, now));
    ARRAY_FREE(reader->streams);
    free(reader);
}
