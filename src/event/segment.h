// The segment: the memory through which one process hands its events to one reader.
//
// It holds a header, a table of streams, a pool of blocks and the dictionary. Its size is fixed,
// and a page costs memory only once it has been touched. Everything in it is named by an id that
// counts from 1, with 0 for none, so that the two sides may map it at different addresses.
//
// Sessions. A segment has one reader at a time, whose session has a number that is never 0. A
// thread that finds the number changed frees its own blocks and joins the new session, if there is
// one. A thread may be idle for good, so its sealed blocks are freed before a session begins. A
// reader thus needs nothing from the one before it, which may have been killed at any point.
//
// Streams. A thread takes a stream, fills it in, and joins by pushing it on `opened`. The reader
// takes that whole list at once. When the thread exits it sets `closed_in`, and never touches the
// stream again. The reader drains what is left and frees it.
//
// Blocks. A stream is a chain of blocks, from `first_block` on. A block is in one of three states:
//
//     free     on a free list, or never used. The reader puts it there.
//     open     owned by one thread. Words below the stream's cursor are committed and may be read.
//     sealed   owned by the reader. The seal gives its length and names the next block.
//
// A thread seals a block only once it holds the next, and moves its cursor after that. So a reader
// loads the seal before the cursor, and ignores a cursor that lies outside the block in hand.
//
// The dictionary only grows. An entry is complete before its id is used in any event, so the
// reader looks ids up as it meets them and never has to ask the program for anything.
//
// The program can scribble on all of this, so the reader copies what it needs and then checks it.
#ifndef JUDDER_EVENT_SEGMENT_H
#define JUDDER_EVENT_SEGMENT_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "event/word.h"

enum {
    SEGMENT_VERSION = 1, // fixes every size and offset in this file

    SEGMENT_STREAMS = 16384,
    // A stream pins one block. With more small blocks than streams, a thread that waits for a block
    // always gets one.
    SMALL_BLOCKS = 18432,
    SMALL_BLOCK_BYTES = 512,
    LARGE_BLOCKS = 176,
    LARGE_BLOCK_BYTES = 65536,
    SEGMENT_BLOCKS = SMALL_BLOCKS + LARGE_BLOCKS, // the small ones have the lower ids

    SYSTEM_LIMIT = 4096,
    SEGMENT_SITES = 1 << 21,
    SEGMENT_STRING_BYTES = 64 << 20
};

// Bits of `trouble`.
enum {
    TROUBLE_DICTIONARY_FULL = 1,
    TROUBLE_TEXT_CUT = 2,
    TROUBLE_NO_STREAM = 4,
    TROUBLE_TOO_MANY_SYSTEMS = 8,
    TROUBLE_CHILD_CUT_OFF = 16, // set by the child of a fork, in the segment of its parent
    TROUBLE_RING_CROWDED = 32,
    TROUBLE_DISK_FULL = 64 // and a ring has gone on in memory
};

// Bits of a stream's `flags`.
enum {
    STREAM_INTERRUPTS = 1, // holds what signal handlers wrote while the thread was in mid-event
    STREAM_FORKED = 2      // its thread called fork, and may end zones that the parent began
};

// What a process says of its own exit. The system knows more, but does not tell everyone.
enum {
    EXIT_REPORT_NONE,    // a library of release 1.0 says nothing
    EXIT_REPORT_RUNNING, // it has not called exit()
    EXIT_REPORT_EXEC,    // it has called exec; only a ring says so
    EXIT_REPORT_ORDERLY, // it has called exit() with a status that is not known, or was unloaded
    EXIT_REPORT_STATUS   // plus the status
};

enum { UNKNOWN_NICE = INT8_MIN };

// A lock-free stack, so that the block freed last, which is still in the cache, is taken first.
typedef struct {
    alignas(64) _Atomic uint64_t top; // a count of changes, against ABA, above the id
    _Atomic uint32_t used;            // ids beyond this many have never been handed out
} free_list;

typedef enum { POOL_SMALL_BLOCKS, POOL_LARGE_BLOCKS, POOL_STREAMS, POOLS } segment_pool;

typedef struct {
    _Atomic uint64_t zones, events;
} loss;

typedef struct {
    alignas(128) judder_writer_ writer;
    _Atomic uint32_t first_block; // that has not been freed
    uint32_t opened_before;       // the link of the `opened` list
    uint32_t thread; // a serial number, never reused in a process as the system's id is
    uint32_t tid, flags;
    _Atomic uint32_t name, group, os_name; // strings
    _Atomic uint32_t closed_in;            // a session
    _Atomic uint64_t dropping_since;       // ticks; 0 while nothing is being dropped
    loss lost;                             // since the stream joined the session
    uint64_t opened_at, closed_at;         // ticks
    uint64_t stack_address;                // of something on the thread's stack
    _Atomic uint32_t stack_kib;            // 0 until the thread has had a safe moment to ask
    int16_t cpu;                           // on which it was opened, or -1
    int8_t nice;
    uint8_t realtime_priority;
} segment_stream;

typedef struct {
    _Atomic uint64_t seal; // 0 while open; then the next block's id above the count of words
    uint64_t began;        // ticks. With the lower half cleared, this is the base of its words.
    uint64_t words[];
} segment_block;

// What a call site is interned by. The first five are string ids.
typedef struct {
    uint32_t name, system, unit, function, file, line;
    uint32_t look; // JUDDER_SITE_ flags above 24 bits of colour
} site_key;

typedef struct {
    uint32_t chain; // for the client's hash table
    site_key key;
} segment_site;

// A string's id is its offset in `strings`, a multiple of 4. Id 0 is the empty string.
typedef struct {
    uint32_t chain, size;
    char text[]; // and a zero byte
} segment_string;

// It is fixed before a session begins.
typedef struct {
    uint32_t clock; // a jd_clock
    uint32_t pid;
    // In 1/256 ticks: what an empty zone reports, and what it adds to its parent.
    uint32_t inner_cost, outer_cost;
    uint64_t first_span;   // lower ids were given out before the session, or before a fork
    uint32_t first_thread; // lower serial numbers were given out before a fork
    char program[64];
} process_facts;

typedef struct {
    process_facts process;
    // From jd_read_monotonic_offset(), if the client knew it when it handed the segment over.
    uint32_t has_monotonic_offset;
    int64_t monotonic_offset;

    // The session, above the id of the stream that joined it last. A reader reads nothing once it
    // has set the session to 0.
    alignas(64) _Atomic uint64_t opened;

    alignas(64) _Atomic uint32_t heartbeat; // the reader counts it up and wakes sleepers on it
    _Atomic uint32_t sleepers;
    _Atomic uint32_t trouble;
    loss lost; // events of this session that no stream could take

    alignas(64) _Atomic uint32_t site_count;
    _Atomic uint32_t string_bytes;
    _Atomic uint32_t exit_report;
    _Atomic uint32_t is_abandoned; // the process has unmapped it, after unloading its library

    free_list free[POOLS];
} segment_header;

typedef struct {
    segment_header header;
    _Atomic uint32_t free_links[SEGMENT_BLOCKS + SEGMENT_STREAMS + 1];
    alignas(4096) segment_stream streams[SEGMENT_STREAMS];
    alignas(4096) char small_blocks[SMALL_BLOCKS][SMALL_BLOCK_BYTES];
    alignas(4096) char large_blocks[LARGE_BLOCKS][LARGE_BLOCK_BYTES];
    segment_site sites[SEGMENT_SITES]; // entry 0 is unused
    char strings[SEGMENT_STRING_BYTES];
} segment;

_Static_assert(offsetof(segment_header, opened) == 128, "the layout is fixed");
_Static_assert(sizeof(segment_stream) == 128 && sizeof(segment_site) == 32, "the layout is fixed");

static inline segment_block *jd_segment_block(segment *shared, uint32_t id) {
    void *memory = id <= SMALL_BLOCKS ? shared->small_blocks[id - 1]
                                      : shared->large_blocks[id - 1 - SMALL_BLOCKS];
    return memory;
}

static inline uint32_t jd_block_words(uint32_t id) {
    size_t bytes = id <= SMALL_BLOCKS ? SMALL_BLOCK_BYTES : LARGE_BLOCK_BYTES;
    return (uint32_t)((bytes - sizeof(segment_block)) / sizeof(uint64_t));
}

static inline uint64_t jd_block_base(uint64_t began) { return began >> 32 << 32; }

// The value that a writer's cursor has at the first word of a block.
static inline uint64_t jd_block_start(const judder_writer_ *writer, const segment_block *in) {
    return (uint64_t)((uintptr_t)in->words - (uintptr_t)writer);
}

// Of an open block. It is nonsense if the writer has moved on.
static inline uint64_t jd_committed_words(const judder_writer_ *writer, const segment_block *in) {
    uint64_t cursor =
        atomic_load_explicit(AS_ATOMIC(uint64_t, &writer->cursor), memory_order_acquire);
    return (cursor - jd_block_start(writer, in)) / sizeof(uint64_t);
}

static inline uint32_t jd_session_of(const segment *shared) {
    return (uint32_t)(shared->header.opened >> 32);
}

// `links` has an entry for each id. Popping gives 0 if the top is not one of those `count`.
uint32_t jd_list_pop(free_list *list, _Atomic uint32_t *links, uint32_t first_id, uint32_t count);
void jd_list_push(free_list *list, _Atomic uint32_t *links, uint32_t id);

// Takes a block or a stream. Returns its id, or 0 if the pool is empty.
uint32_t jd_pool_take(segment *shared, segment_pool pool);
void jd_pool_give(segment *shared, segment_pool pool, uint32_t id);
void jd_free_block(segment *shared, uint32_t id);
// Frees all the blocks of a stream that no reader follows.
void jd_free_chain(segment *shared, segment_stream *stream);
// Frees the sealed blocks that the last reader left. Call it while there is no reader.
void jd_free_unread_blocks(segment *shared);
// The highest id that a stream has had.
uint32_t jd_streams_used(const segment *shared);

// Does nothing if another session has begun.
void jd_end_session(segment *shared, uint32_t session);
// Sends the next event of every thread through the library, where it notices a new session.
void jd_divert_writers(segment *shared);
// Shows that the reader is alive, and wakes up to so many threads that wait for it.
void jd_beat(segment *shared, int sleepers);

// ---- What readers pass on about a stream

typedef struct {
    uint64_t opened_at;
    uint32_t thread, tid, flags, stack_kib;
    int16_t cpu;
    int8_t nice;
    uint8_t realtime_priority;
} stream_facts;

// What a thread may say about itself at any time. The first three are strings of the dictionary.
typedef struct {
    uint32_t name, group, os_name, stack_kib;
} thread_details;

// Totals so far.
typedef struct {
    uint64_t zones, events;
} loss_count;

typedef struct {
    bool has_exited; // false if only the recording has ended
    uint64_t ticks;
    uint64_t dropping_since; // 0 unless it ends in a gap
    loss_count lost;
} stream_ending;

stream_facts jd_stream_facts(const segment_stream *stream);
thread_details jd_thread_details(const segment_stream *stream);

static inline loss_count jd_loss_so_far(const loss *lost) {
    return (loss_count){lost->zones, lost->events};
}

#endif
