#include "event/pump.h"

#include <limits.h>
#include <string.h>

#include "base/compiler.h"

// Waking a sleeping thread for every block would have it preempt the reader for a few zones each.
enum { WAKE_BYTES = 4 << 20 };
enum { STREAMS_PER_BEAT = 256 };

static segment_stream *shared_stream(const pump *reader, uint32_t id) {
    return &reader->shared->streams[id - 1];
}

static bool is_ready(const pump *reader) { return reader->hooks->is_ready(reader->context); }

// Closing hands a stream to the reader. One that died or left did not free it.
static void free_orphans(pump *reader) {
    for (uint32_t id = 1; id <= jd_streams_used(reader->shared); id++) {
        segment_stream *stream = shared_stream(reader, id);
        uint32_t closed_in = stream->closed_in;
        if (!closed_in || closed_in == reader->session) continue;
        stream->closed_in = 0;
        jd_free_chain(reader->shared, stream);
        jd_pool_give(reader->shared, POOL_STREAMS, id);
    }
}

void jd_pump_start(pump *reader, segment *shared, const pump_hooks *hooks, void *context) {
    reader->shared = shared;
    reader->session = jd_session_of(shared);
    reader->hooks = hooks;
    reader->context = context;
    if (reader->session) free_orphans(reader);
}

// One sleeper for each large block's worth that has come free, and a few more, in case those woken
// before have left some blocks over.
static void wake_sleepers(pump *reader) {
    jd_beat(reader->shared, 2 + (int)(reader->freed_bytes / LARGE_BLOCK_BYTES));
    reader->freed_bytes = 0;
}

static void adopt_streams(pump *reader) {
    _Atomic uint64_t *opened = &reader->shared->header.opened;
    uint32_t known = reader->count;
    for (uint32_t id = (uint32_t)atomic_fetch_and(opened, ~(uint64_t)UINT32_MAX); id;
         id = shared_stream(reader, id)->opened_before) {
        if (id > SEGMENT_STREAMS || reader->is_adopted[id]) {
            reader->is_broken = true;
            break;
        }
        reader->is_adopted[id] = true;
        reader->streams[reader->count++] = (pumped_stream){.id = id};
    }
    // The list has the newest first.
    for (uint32_t low = known, high = reader->count; low + 1 < high; low++, high--) {
        pumped_stream newer = reader->streams[low];
        reader->streams[low] = reader->streams[high - 1];
        reader->streams[high - 1] = newer;
    }
}

// The stream lets go of the block first, so a reader that is killed here leaks it at worst.
static void free_block(pump *reader, pumped_stream *stream, uint32_t next) {
    uint32_t id = stream->block;
    shared_stream(reader, stream->id)->first_block = stream->block = next;
    stream->read = 0;
    jd_free_block(reader->shared, id);
    reader->freed_bytes += jd_block_words(id) * sizeof(uint64_t);
    if (reader->freed_bytes >= WAKE_BYTES) wake_sleepers(reader);
}

// Follows the chain as far as the blocks that were begun by `until`, so that a thread which writes
// faster than this reads cannot keep the others waiting. Returns false if the hooks hold it up.
static bool read_blocks(pump *reader, pumped_stream *stream, uint64_t until) {
    segment_stream *shared = shared_stream(reader, stream->id);
    if (!stream->block)
        stream->block = atomic_load_explicit(&shared->first_block, memory_order_acquire);
    for (int steps = 0; stream->block && steps <= SEGMENT_BLOCKS && !reader->is_broken; steps++) {
        if (stream->block > SEGMENT_BLOCKS) {
            reader->is_broken = true;
            break;
        }
        segment_block *in_hand = jd_segment_block(reader->shared, stream->block);
        uint64_t seal = atomic_load_explicit(&in_hand->seal, memory_order_acquire);
        uint64_t end = seal ? (uint32_t)seal : jd_committed_words(&shared->writer, in_hand);
        if (end > jd_block_words(stream->block) || end < stream->read) {
            // The writer may have gone on to another block between the two readings. To stop here
            // would leave events from before `until` for the next pass.
            ACQUIRE_FENCE();
            if (!seal && in_hand->seal) continue;
            reader->is_broken = seal != 0;
            break;
        }
        uint64_t began = in_hand->began;
        if (began > until && steps > 0) break;
        size_t count = end - stream->read;
        if (count && !is_ready(reader)) return false;

        memcpy(reader->words, in_hand->words + stream->read, count * sizeof(uint64_t));
        reader->words_read += count;
        stream->read = (uint32_t)end;
        if (seal) free_block(reader, stream, (uint32_t)(seal >> 32));
        if (count)
            reader->hooks->words(reader->context, stream->id, reader->words, count,
                                 jd_block_base(began));
        reader->is_broken |= !stream->block;
        if (!seal) break;
    }
    return true;
}

static bool open_stream(pump *reader, pumped_stream *stream) {
    if (stream->is_open) return true;
    stream_facts facts = jd_stream_facts(shared_stream(reader, stream->id));
    if (!is_ready(reader)) return false;
    reader->hooks->open(reader->context, stream->id, &facts);
    return stream->is_open = true;
}

static bool describe_stream(pump *reader, pumped_stream *stream) {
    thread_details details = jd_thread_details(shared_stream(reader, stream->id));
    if (reader->is_broken || memcmp(&details, &stream->details, sizeof details) == 0) return true;
    if (!is_ready(reader)) return false;
    reader->hooks->describe(reader->context, stream->id, stream->details = details);
    return true;
}

static bool close_stream(pump *reader, pumped_stream *stream, bool has_exited, uint64_t ticks) {
    if (!stream->is_open) return true;
    if (!is_ready(reader)) return false;
    const segment_stream *shared = shared_stream(reader, stream->id);
    reader->hooks->close(
        reader->context, stream->id,
        &(stream_ending){has_exited, ticks, shared->dropping_since, jd_loss_so_far(&shared->lost)});
    stream->is_open = false;
    return true;
}

// Returns false if the hooks hold it up.
static bool read_stream(pump *reader, pumped_stream *stream) {
    segment_stream *shared = shared_stream(reader, stream->id);
    bool is_closed = shared->closed_in;
    if (!open_stream(reader, stream) ||
        !read_blocks(reader, stream, is_closed ? UINT64_MAX : reader->until) ||
        !describe_stream(reader, stream))
        return false;
    if (!is_closed || reader->is_broken) return true;
    if (!close_stream(reader, stream, true, shared->closed_at)) return false;
    shared->closed_in = 0;
    if (stream->block) free_block(reader, stream, 0);
    reader->is_adopted[stream->id] = false;
    jd_pool_give(reader->shared, POOL_STREAMS, stream->id);
    return true;
}

static void close_ranks(pump *reader) {
    size_t rest = reader->count - reader->next;
    memmove(&reader->streams[reader->kept], &reader->streams[reader->next],
            rest * sizeof *reader->streams);
    reader->count -= reader->next - reader->kept;
    reader->next = reader->kept;
}

bool jd_pump_pass(pump *reader, uint64_t now) {
    if (!reader->is_in_pass) {
        reader->until = now;
        reader->next = reader->kept = 0;
        adopt_streams(reader);
    }
    for (; reader->next < reader->count && !reader->is_broken; reader->next++) {
        pumped_stream *stream = &reader->streams[reader->next];
        if (!read_stream(reader, stream)) break;
        if (stream->is_open) reader->streams[reader->kept++] = *stream;
        if (reader->next % STREAMS_PER_BEAT == STREAMS_PER_BEAT - 1) jd_beat(reader->shared, 0);
    }
    close_ranks(reader);
    wake_sleepers(reader);
    reader->is_in_pass = reader->next < reader->count && !reader->is_broken;
    return !reader->is_in_pass;
}

bool jd_pump_close_all(pump *reader, bool has_exited, uint64_t now) {
    for (uint32_t i = 0; i < reader->count; i++)
        if (!close_stream(reader, &reader->streams[i], has_exited, now)) return false;
    return true;
}

void jd_pump_stop(pump *reader) {
    jd_end_session(reader->shared, reader->session);
    jd_beat(reader->shared, INT_MAX);
}
