#include "client/stream.h"

#include <string.h>

#include "base/assert.h"
#include "base/macros.h"
#include "client/dictionary.h"
#include "client/gates.h"
#include "client/jumps.h"
#include "client/os.h"
#include "client/process.h"
#include "client/statistics/collectors.h"

enum {
    SMALL_BLOCKS_FIRST = 8, // a thread proves itself busy before it may pin a large block
    NAP_NS = 50000000,
    PATIENCE_NS = 2000000000, // with a reader that makes no progress
    BACKLOG_EDGES = 8192
};

#define LONGEST_PATIENCE_NS INT64_C(20000000000) // with one that is waiting for a processor

// While a stream drops, a zone that begins and ends is only counted. What is left over are the ends
// of zones from before the gap and the begins of zones still open. They are kept here and written
// when the gap is over, so that nesting is right on both sides of it.
struct backlog {
    uint32_t written, count;
    struct {
        uint64_t ticks;
        uint32_t tag;
    } edges[BACKLOG_EDGES];
};

// ---- Waiting for the reader

// A longer nap than was asked for means that this process was stopped too, which is not the
// reader's fault.
static void end_nap(reader_wait *wait, int64_t nap) {
    int64_t slept = jd_monotonic_ns() - wait->asleep_since;
    wait->asleep_since = 0;
    jd_process.shared->header.sleepers--;
    wait->silence_ns += LESSER(slept, nap + NAP_NS);
}

// Sleeps until the reader has made a pass, and lets go of the guard meanwhile. Returns false if the
// reader is gone, held up or stalled.
static bool await_reader(uint32_t session, reader_wait *wait, jump_guard *guard) {
    segment_header *header = &jd_process.shared->header;
    uint32_t heartbeat = header->heartbeat;
    if (!session || session != jd_session() || jd_process.ring || jd_process.reader_is_held_up ||
        jd_process.stalled_at == (uint64_t)heartbeat + 1)
        return false;
    if (heartbeat != wait->heartbeat) {
        *wait = (reader_wait){.heartbeat = heartbeat};
        return true;
    }
    if (wait->silence_ns >= NAP_NS && jd_os_reader_is_dead()) {
        jd_end_session(jd_process.shared, session);
        return false;
    }
    // A reader that only lacks a processor would get even less of one from threads that never
    // sleep.
    if (wait->silence_ns >= PATIENCE_NS &&
        (wait->silence_ns >= LONGEST_PATIENCE_NS || !jd_os_reader_is_runnable())) {
        jd_process.stalled_at = (uint64_t)heartbeat + 1;
        return false;
    }

    // The reader wakes sleepers, so naps end only to look for a stall. A crowd looks less often.
    uint32_t crowd = header->sleepers++;
    wait->asleep_since = jd_monotonic_ns();
    long nap = (long)LESSER(1 + crowd / 16, 19) * NAP_NS;
    jd_allow_jumps(guard);
    jd_futex_wait(&header->heartbeat, heartbeat, nap);
    jd_hold_jumps(guard);
    end_nap(wait, nap);
    return true;
}

// Blocks and streams reach their next owner by way of the reader, in another process. This orders
// the two owners in a way that ThreadSanitizer can see.
static void pass_ownership(void) {
    static _Atomic uint32_t handovers;
    atomic_fetch_add_explicit(&handovers, 1, memory_order_acq_rel);
}

// ---- Blocks

static bool is_dropping(const stream *out) {
    return atomic_load_explicit(&out->shared->dropping_since, memory_order_relaxed) != 0;
}

// The inline path reads the processor's counter and knows nothing of gaps or sessions. Where that
// would be wrong, a limit of 0 sends every event here. A new session sets it to 0 too, and this
// must not undo that.
static void set_inline_limit(stream *out) {
    _Atomic uint64_t *limit = AS_ATOMIC(uint64_t, &out->writer->limit);
    *limit = jd_process.clock != JD_CLOCK_MONOTONIC && !is_dropping(out) ? out->limit : 0;
    if (out->session != jd_session()) *limit = 0;
}

static void set_cursor(stream *out, uint64_t cursor) {
    atomic_store_explicit(AS_ATOMIC(uint64_t, &out->writer->cursor), cursor, memory_order_release);
}

static void commit(stream *out, uint32_t tag, uint64_t ticks, const uint64_t *payload,
                   uint32_t length) {
    judder_writer_ *writer = out->writer;
    uint64_t *words = (void *)((char *)writer + writer->cursor);
    out->latest = ticks;
    words[0] = (uint64_t)tag << 32 | (uint32_t)ticks;
    for (uint32_t i = 0; i < length; i++) words[1 + i] = payload[i];
    set_cursor(out, writer->cursor + (1 + length) * sizeof *words);
}

// For a busy thread small blocks are dear. It waits for a large one, unless there are so many
// streams that they might pin them all.
static uint32_t take_block(const stream *out) {
    bool busy = out->blocks_taken >= SMALL_BLOCKS_FIRST;
    uint32_t id = busy ? jd_pool_take(jd_process.shared, POOL_LARGE_BLOCKS) : 0;
    if (id || (busy && jd_process.open_streams < LARGE_BLOCKS / 2 && out->session)) return id;
    return jd_pool_take(jd_process.shared, POOL_SMALL_BLOCKS);
}

static void start_writing(stream *out, segment_block *block, uint32_t words, uint64_t began) {
    uint64_t start = jd_block_start(out->writer, block);
    set_cursor(out, start);
    out->writer->era = (uint32_t)(began >> 32);
    out->block = block;
    out->limit = start + (words - 1) * sizeof(uint64_t);
    set_inline_limit(out);
    jd_collector_enter_block(out->id, out->writer, block);
}

static void enter_block(stream *out, uint32_t id, uint64_t began) {
    pass_ownership();
    segment_block *block = jd_segment_block(jd_process.shared, id);
    if (id > SMALL_BLOCKS && id > jd_process.last_populated) {
        jd_process.last_populated = id;
        jd_os_populate(block, LARGE_BLOCK_BYTES);
    }
    atomic_store_explicit(&block->seal, 0, memory_order_relaxed);
    block->began = began;
    atomic_signal_fence(memory_order_seq_cst);
    out->entering = id;
    if (out->block)
        atomic_store_explicit(&out->block->seal,
                              (uint64_t)id << 32 | jd_committed_words(out->writer, out->block),
                              memory_order_release);
    else atomic_store_explicit(&out->shared->first_block, id, memory_order_release);
    if (out->blocks_taken < SMALL_BLOCKS_FIRST) out->blocks_taken++;
    start_writing(out, block, jd_block_words(id), began);
    atomic_signal_fence(memory_order_seq_cst);
    out->entering = 0;
}

static void enter_slot(stream *out, uint64_t began) {
    jd_flight_advance(&out->flight_state, out->shared, began);
    ring_slot *slot = out->flight_state.slot;
    out->writer = &slot->writer;
    start_writing(out, jd_slot_block(slot), jd_slot_words(slot), began);
}

static bool has_room(const stream *out, uint64_t ticks, uint32_t length) {
    const judder_writer_ *writer = out->writer;
    return writer->cursor + (1 + length) * sizeof(uint64_t) <= out->limit &&
           ticks >> 32 == writer->era;
}

// With no reader, nothing is waiting to be read, and the stream's blocks can go straight back.
static void give_blocks_back(stream *out) {
    pass_ownership();
    out->block = NULL;
    out->limit = 0;
    atomic_signal_fence(memory_order_seq_cst);
    jd_free_chain(jd_process.shared, out->shared);
}

// Returns 0 if there is none to be had. Sets `has_paused` if it waited.
static uint32_t await_block(stream *out, jump_guard *guard, bool *has_paused) {
    // A thread that has not filled half of its block when the era ends is no longer busy.
    if (out->writer->cursor + LARGE_BLOCK_BYTES / 2 < out->limit) out->blocks_taken = 0;
    uint32_t id = out->session ? take_block(out) : 0;
    for (; !id && await_reader(out->session, &out->wait, guard); *has_paused = true)
        id = take_block(out);
    if (id || (out->session && out->session == jd_session())) return id;
    out->session = 0;
    jd_gates_refresh(); // the reader may have only just left
    give_blocks_back(out);
    return take_block(out);
}

static bool change_blocks(stream *out, uint64_t began, jump_guard *guard) {
    uint64_t pause[2] = {jd_now()};
    bool has_paused = jd_collector_leave_block(out->id);
    uint32_t id = out->is_in_ring ? 0 : await_block(out, guard, &has_paused);
    pause[1] = out->is_in_ring && !has_paused ? pause[0] : jd_now();
    if (id) {
        enter_block(out, id, began ? began : pause[1]);
    } else if (out->is_in_ring) {
        enter_slot(out, began ? began : pause[1]);
    } else {
        if (!is_dropping(out)) out->shared->dropping_since = pause[0];
        // The collector has let go of this block, so nothing more may go into it.
        out->limit = 0;
        set_inline_limit(out);
        return false;
    }
    // A wait during a gap is part of the gap.
    if (has_paused && !is_dropping(out))
        commit(out, jd_record_tag(RECORD_PAUSE, 2), pause[1], pause, 2);
    return true;
}

// Moves on to a fresh block, or starts a gap. `began` is when, or 0 for when the block is had.
static bool next_block(stream *out, uint64_t began) {
    if (!out->id) return false;
    jump_guard guard;
    jd_hold_jumps(&guard);
    out->is_changing_blocks = true;
    atomic_signal_fence(memory_order_seq_cst);
    bool has_block = change_blocks(out, began, &guard);
    atomic_signal_fence(memory_order_seq_cst);
    out->is_changing_blocks = false;
    jd_allow_jumps(&guard);
    return has_block;
}

// The reader names the next block in `first_block` before it clears the seal of the last.
static void finish_entering(stream *out, uint32_t id) {
    segment_block *block = jd_segment_block(jd_process.shared, id);
    bool is_chained = out->block == block || (out->block && out->block->seal >> 32 == id) ||
                      out->shared->first_block == id;
    if (is_chained) start_writing(out, block, jd_block_words(id), block->began);
    else jd_free_block(jd_process.shared, id);
}

void jd_stream_recover(stream *out) {
    if (!out->is_changing_blocks) return;
    if (out->wait.asleep_since) end_nap(&out->wait, NAP_NS);
    if (out->entering) finish_entering(out, out->entering);
    if (out->is_in_ring) {
        jd_flight_recover(&out->flight_state);
        out->writer =
            out->flight_state.slot ? &out->flight_state.slot->writer : &out->shared->writer;
        out->block = NULL;
    }
    // The collector may have let go of the block, so the next event takes another.
    out->limit = 0;
    set_inline_limit(out);
    out->entering = 0;
    out->is_changing_blocks = false;
}

// Writes an event of this moment, which is after any wait for room.
static bool put(stream *out, uint32_t tag, const uint64_t *payload, uint32_t length) {
    for (;;) {
        uint64_t ticks = jd_now();
        if (has_room(out, ticks, length)) {
            commit(out, tag, ticks, payload, length);
            return true;
        }
        if (!next_block(out, 0)) return false;
    }
}

// ---- Gaps

// A begin counts as lost until it has been written, in case the process dies in the gap.
static bool hold_edge(stream *out, uint32_t tag, uint64_t ticks) {
    if (!out->id) return false;
    bool is_begin = tag & JUDDER_TAG_BEGIN_;
    if (is_begin) jd_count_loss(&out->shared->lost, true);
    if (!out->backlog) out->backlog = jd_os_map(sizeof *out->backlog);
    struct backlog *held = out->backlog;
    if (!held) return false;

    if (!is_begin && held->count > held->written &&
        held->edges[held->count - 1].tag == (tag | JUDDER_TAG_BEGIN_)) {
        held->count--;
        return true;
    }
    if (held->count == BACKLOG_EDGES) return false;
    held->edges[held->count].tag = tag;
    held->edges[held->count].ticks = ticks;
    atomic_signal_fence(memory_order_seq_cst);
    held->count++;
    return true;
}

// Returns false if there is no room for it.
static bool write_held_edge(stream *out, struct backlog *held) {
    uint32_t tag = held->edges[held->written].tag;
    uint64_t ticks = held->edges[held->written].ticks;
    if (!has_room(out, ticks, 0) && !next_block(out, ticks)) return false;
    signal_guard guard;
    jd_os_block_signals(&guard);
    commit(out, tag, ticks, NULL, 0);
    if (tag & JUDDER_TAG_BEGIN_) out->shared->lost.zones--;
    held->written++;
    if (held->written == held->count) held->written = held->count = 0;
    jd_os_restore_signals(&guard);
    return true;
}

// Ends the gap, if the stream is in one. Returns false if it still is.
static bool catch_up(stream *out) {
    if (!is_dropping(out)) return true;
    segment_stream *shared = out->shared;
    struct backlog *held = out->backlog;
    while (held && held->written < held->count)
        if (!write_held_edge(out, held)) return false;
    uint64_t gap[] = {shared->dropping_since, shared->lost.zones, shared->lost.events};
    if (!put(out, jd_record_tag(RECORD_GAP, 3), gap, 3)) return false;
    shared->dropping_since = 0;
    set_inline_limit(out);
    return true;
}

// ---- Events

// The time it takes to get a block stays outside the zone. A begin is stamped after it. An end goes
// into the spare word of the full block, and the next block is taken after that.
bool jd_stream_edge(stream *out, uint32_t tag) {
    JD_ASSERT(out->shared != NULL);
    if (!catch_up(out)) return hold_edge(out, tag, jd_now());
    if (!(tag & JUDDER_TAG_BEGIN_) && out->writer->cursor == out->limit && out->block) {
        uint64_t ticks = jd_now();
        if (ticks >> 32 == out->writer->era) {
            commit(out, tag, ticks, NULL, 0);
            next_block(out, 0);
            return true;
        }
    }
    return put(out, tag, NULL, 0) || hold_edge(out, tag, jd_now());
}

static bool put_text(stream *out, const char *text) {
    uint32_t size = jd_text_size(text), offset = 0;
    do {
        uint32_t piece = LESSER(size - offset, TEXT_PIECE), length = 2 + (piece + 7) / 8;
        uint64_t payload[2 + TEXT_PIECE / 8] = {offset, piece};
        memcpy(&payload[2], text + offset, piece);
        if (!put(out, jd_record_tag(RECORD_TEXT, length), payload, length)) return false;
        offset += piece;
    } while (offset < size);
    return true;
}

bool jd_stream_record(stream *out, record_type type, const uint64_t *payload, uint32_t length,
                      const char *text) {
    JD_ASSERT(out->shared != NULL);
    if (catch_up(out) && (!text || put_text(out, text)) &&
        put(out, jd_record_tag(type, length), payload, length))
        return true;
    if (jd_is_event(type)) jd_count_loss(&out->shared->lost, false);
    return false;
}

// ---- Opening and closing

// Waiting helps only if some stream has been closed and not yet freed by the reader.
static uint32_t take_stream(void) {
    // Streams that are left to a dead reader never come back, and statistics would run out of them.
    uint32_t id, session = jd_session();
    if (jd_laps_are_running() && session && jd_os_reader_is_dead())
        jd_end_session(jd_process.shared, session);
    jump_guard guard = {0};
    for (reader_wait wait = {0}; !(id = jd_pool_take(jd_process.shared, POOL_STREAMS));)
        if (jd_process.open_streams >= SEGMENT_STREAMS || !await_reader(session, &wait, &guard))
            return 0;
    return id;
}

// A ring has no reader to tell. It is in place before its session begins, and stays.
static void join_session(stream *out) {
    _Atomic uint64_t *opened = &jd_process.shared->header.opened;
    uint64_t newest = atomic_load(opened);
    do {
        out->session = (uint32_t)(newest >> 32);
        out->is_in_ring = out->session && jd_process.ring;
        out->shared->opened_before = (uint32_t)newest;
    } while (out->session && !out->is_in_ring &&
             !atomic_compare_exchange_weak(opened, &newest, newest >> 32 << 32 | out->id));
}

void jd_stream_follow_session(stream *out) {
    if (!out->id || out->is_in_ring || out->session == jd_session()) return;
    signal_guard guard;
    jd_os_block_signals(&guard);
    jd_collector_leave_block(out->id);
    give_blocks_back(out);
    // What an earlier reader missed is nothing to the next.
    if (jd_session()) {
        if (out->backlog) out->backlog->written = out->backlog->count = 0;
        out->shared->dropping_since = 0;
        jd_collector_restart_loss(out->id);
    }
    join_session(out);
    set_inline_limit(out);
    jd_gates_refresh();
    jd_os_restore_signals(&guard);
}

// A new session looks at the limit and at `closed_in` of every stream, in use or not.
static void clear_stream(segment_stream *shared) {
    *AS_ATOMIC(uint64_t, &shared->writer.limit) = 0;
    shared->closed_in = 0;
    shared->writer.cursor = shared->closed_at = shared->stack_address = 0;
    shared->writer.era = shared->realtime_priority = 0;
    shared->first_block = shared->stack_kib = 0;
    shared->name = shared->group = shared->os_name = 0;
    shared->dropping_since = shared->lost.zones = shared->lost.events = 0;
}

bool jd_stream_open(stream *out, uint32_t thread, uint32_t flags) {
    JD_ASSERT(out->shared == NULL);
    uint32_t id = take_stream();
    if (!id) return false;
    jd_process.open_streams++;
    pass_ownership();
    segment_stream *shared = &jd_process.shared->streams[id - 1];
    clear_stream(shared);
    shared->thread = thread;
    shared->tid = jd_os_thread_id();
    shared->flags = flags;
    shared->opened_at = jd_now();
    jd_os_describe_thread(shared);
    jd_collector_open(id);

    *out = (stream){.shared = shared, .writer = &shared->writer, .id = id};
    join_session(out);
    return true;
}

void jd_stream_close(stream *out) {
    if (!out->shared) return;
    catch_up(out);
    out->shared->closed_at = jd_now();
    jd_collector_close(out->id);
    pass_ownership();
    if (out->is_in_ring) jd_flight_leave(&out->flight_state, out->shared);
    if (!out->is_in_ring && out->session && out->session == jd_session()) {
        out->shared->closed_in = out->session;
    } else {
        give_blocks_back(out);
        jd_pool_give(jd_process.shared, POOL_STREAMS, out->id);
    }
    jd_process.open_streams--;
    jd_stream_forget(out);
}

void jd_stream_forget(stream *out) {
    if (out->backlog) jd_os_unmap(out->backlog, sizeof *out->backlog);
    jd_flight_free_thread(&out->flight_state);
    *out = (stream){0};
}
