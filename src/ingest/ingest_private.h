// The inside of an ingest, shared by the files that take its words.
#ifndef JUDDER_INGEST_INGEST_PRIVATE_H
#define JUDDER_INGEST_INGEST_PRIVATE_H

#include "event/nesting.h"
#include "ingest/held_words.h"
#include "ingest/ingest.h"
#include "ingest/intervals.h"
#include "ingest/late_zones.h"
#include "ingest/queue_doubts.h"

// One of a thread's tracks. All but its own are made when first needed.
typedef struct {
    uint32_t track;
    int64_t last; // the time of its last edge, or INT64_MAX while a stream is writing to it
} side_track;

// A thread outlives its streams: a late destructor opens another, and flows point back at it.
// Each track of fibers counts as one too.
typedef struct {
    side_track own, interrupts, pauses, gaps;
    ingest_stream *closing; // that is still held, and closes once its words have been taken
} ingest_thread;

typedef struct {
    const struct record_reader *reader;
    void *state; // NULL before its first record
} feature_reading;

struct ingest {
    trace_writer *writer;
    catalog *catalog;
    timebase *time;
    system_usage *systems;
    ingest_facts facts;
    ingest_dictionary dictionary;
    uint32_t process; // 0 until it has a track, so that a fork which only execs leaves no mark
    bool broken;
    loss_count lost;
    uint32_t trouble;
    uint64_t latest_ticks;
    size_t open_streams;
    size_t open_zones;    // of all streams
    size_t held_words;    // likewise
    uint32_t clock_error; // as in catalog_process

    // From the segment's ids to 1 + the catalog's.
    ARRAY(uint32_t) sites;
    jd_map strings;

    jd_map thread_places; // from a serial number to 1 + an index
    ARRAY(ingest_thread) threads;
    jd_map named_tracks;
    jd_map counter_tracks; // from a site of the segment to 1 + a track
    uint32_t colored_sites;
    jd_map mistakes; // from a mistake and its place to a diagnostic
    intervals *intervals;
    jd_map gpu_queues; // from a GPU and a name to 1 + a track
    late_zones gpu_zones;
    queue_doubts gpu_doubts;
    ARRAY(feature_reading) features;
    uint8_t first_readers[RECORD_TYPES]; // among those, before which none takes the type
};

typedef struct {
    int64_t start;
    uint32_t site; // of the catalog; a colour replaces it
} open_site;

struct ingest_stream {
    ingest *from;
    ingest_stream *carrier; // of the thread: itself, unless this has the zones of a fiber
    ingest_stream *current; // that takes its zones: itself, or that of the fiber which it runs
    uint32_t thread_before; // the index of the one that took them before
    bool has_marked_frame;  // since a feature last cleared this
    held_words held;
    stream_ending ending; // while it is closing
    uint32_t thread;      // an index
    uint32_t flags, track;
    thread_details details; // as last seen
    int64_t last;
    loss_count lost;
    ARRAY(open_site) open;
    open_zones *earlier; // until its words reach the start of the trace; then NULL
    jd_buffer text;      // for the next record
    nesting nest;        // last, because little of it is used
};

// Whether the trace may lack the begins of zones that the stream ends.
static inline bool misses_begins(const ingest_stream *stream) {
    return stream->from->facts.has_past || (stream->flags & STREAM_FORKED);
}

// For what a reader keeps of each stream. A thread has two places, the second for its handlers.
static inline size_t place_of_stream(const ingest_stream *stream) {
    return 2 * (size_t)stream->thread + (stream->flags & STREAM_INTERRUPTS);
}

// ---- ingest.c

// These give catalog ids for the segment's.
uint32_t ingest_string(ingest *from, uint32_t id);
uint32_t ingest_resolve_site(ingest *from, uint32_t id);

static inline uint32_t ingest_site(ingest *from, uint32_t id) {
    bool known = id < from->sites.count && from->sites.items[id];
    return LIKELY(known) ? from->sites.items[id] - 1 : ingest_resolve_site(from, id);
}

// Takes words that lie within the trace. After a switch of fibers it holds the rest back.
void ingest_nest_words(ingest_stream *stream, const uint64_t *words, size_t count, uint64_t base);
// The same for words that are held. Returns how many it has taken.
size_t ingest_nest_to_switch(ingest_stream *stream, word_run run);

// It belongs to the ingest's process.
uint32_t ingest_add_track(ingest *from, catalog_track track);
// The process's one track with this kind, parent, name and system.
uint32_t ingest_named_track(ingest *from, catalog_track track);
// The index of a thread, which gets its track if it is new.
uint32_t ingest_thread_of(ingest *from, uint32_t serial);
// The same, but it takes over the track that the kernel's sampler has made for the thread, if any.
uint32_t ingest_thread_with_id(ingest *from, uint32_t serial, uint32_t tid);
// Counts what `now` has beyond `before`, and updates `before`.
void ingest_count_loss(ingest *from, loss_count *before, loss_count now, const char *reason);

// ---- streams.c

// Takes the words that are held, up to the next switch. That may close and free the stream.
void ingest_resume_stream(ingest_stream *stream);
// A stream that has no words of its own, for the zones of fibers on one track.
ingest_stream *ingest_open_fiber_stream(ingest *from, uint32_t track);
void ingest_close_fiber_stream(ingest_stream *stream, int64_t time);

// ---- mistakes.c

// Counts a diagnostic that reads: zone "NAME" (FILE:LINE) PROBLEM. Returns its id.
uint32_t ingest_blame_zone(ingest *from, diagnostic_kind kind, uint32_t site, const char *problem);
void ingest_take_mistake(void *stream, nesting_mistake mistake, uint32_t site, uint64_t count);
// For a stream that is closing. If that `is_expected`, being open is no mistake.
void ingest_blame_open_zones(ingest_stream *stream, bool is_expected);

// ---- prologue.c

// Returns how many of the words are from before the start of the trace.
size_t ingest_read_prologue(ingest_stream *stream, const uint64_t *words, size_t count,
                            uint64_t base);
void ingest_end_prologue(ingest_stream *stream);

// ---- records.c

bool ingest_take_record(void *stream, unsigned type, uint64_t ticks, const uint64_t *payload,
                        uint32_t length);
void ingest_take_gap(ingest_stream *stream, uint64_t from_ticks, uint64_t to_ticks,
                     loss_count lost);

#endif
