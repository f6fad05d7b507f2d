// A stream's zones: from ticks and the segment's ids to edges in the trace.
#include <string.h>

#include "ingest/records.h"
#include "os/pages.h"

// Edges are in order, so as a rule one piece of the timebase serves a whole batch.
static void convert_times(timebase *time, edge *edges, size_t count, int64_t floor) {
    int64_t first = timebase_ns(time, (uint64_t)edges[0].time);
    time_piece piece = time->recent;
    uint64_t reach = (uint64_t)edges[count - 1].time - piece.start.ticks;
    if (first >= floor && reach < piece.span && reach <= UINT64_MAX / (piece.rate + 1)) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            edges[i].time =
                piece.start.ns +
                (int64_t)(((uint64_t)edges[i].time - piece.start.ticks) * piece.rate >> 32);
        return;
    }
    for (edge *at = edges; at < edges + count; at++) {
        int64_t converted = timebase_ns(time, (uint64_t)at->time);
        at->time = floor = GREATER(converted, floor);
    }
}

static void convert_sites(ingest_stream *stream, edge *edges, size_t count) {
    ARRAY_RESERVE(stream->open, stream->open.count + count);
    open_site *top = stream->open.items + stream->open.count;
    for (edge *at = edges, *end = edges + count; at < end; at++) {
        if (at->kind != EDGE_BEGIN) {
            at->site = (--top)->site;
            continue;
        }
        uint64_t begin = jd_edge_identity(at);
        uint32_t site = at->site = ingest_site(stream->from, at->site);
        // In a series, each zone takes the place on the stack of the one before.
        for (; at + 2 < end && at[1].kind == EDGE_END && jd_edge_identity(&at[2]) == begin; at += 2)
            at[1].site = at[2].site = site;
        *top++ = (open_site){at->time, site};
    }
    size_t depth = (size_t)(top - stream->open.items);
    stream->from->open_zones += depth - stream->open.count;
    stream->open.count = depth;
}

static void take_edges(void *context, edge *edges, size_t count) {
    ingest_stream *stream = context;
    convert_times(stream->from->time, edges, count, stream->last);
    convert_sites(stream, edges, count);
    stream->last = edges[count - 1].time;
    writer_edges(stream->from->writer, stream->track, edges, count);
}

static uint32_t site_flags(void *context, uint32_t site) {
    const ingest *from = ((ingest_stream *)context)->from;
    site_key key;
    bool is_known = from->dictionary.site(from->dictionary.context, site, &key);
    return is_known ? key.look >> 24 : JUDDER_SITE_MANUAL_;
}

static side_track *track_of(ingest_stream *stream) {
    ingest_thread *thread = &stream->from->threads.items[stream->thread];
    return stream->flags & STREAM_INTERRUPTS ? &thread->interrupts : &thread->own;
}

// A thread's first stream tells how it started. Any stream shows that it has not exited after all.
static void note_start(ingest *from, uint32_t track, const stream_facts *opened) {
    catalog_track entry = *catalog_get_track(from->catalog, track);
    if (!entry.tid) {
        entry.tid = opened->tid;
        if (entry.tid)
            thread_registry_enter(&from->catalog->threads, from->facts.process.pid, entry.tid,
                                  track, LISTED_BY_CLIENT);
        catalog_store_time(timebase_ns(from->time, opened->opened_at), &entry.start_high,
                           &entry.start_low);
        entry.cpu = opened->cpu >= 0 ? (uint32_t)opened->cpu + 1 : 0;
        entry.nice = (uint32_t)GREATER(opened->nice + NICE_BIAS, 0);
        entry.realtime_priority = opened->realtime_priority;
        entry.stack_kib = opened->stack_kib;
    }
    if (!(opened->flags & STREAM_INTERRUPTS)) entry.exit_high = entry.exit_low = 0;
    catalog_set_track(from->catalog, track, entry);
}

static ingest_stream *make_stream(ingest *from, uint32_t thread) {
    static const nesting_hooks hooks = {take_edges, ingest_take_record, ingest_take_mistake,
                                        site_flags};
    // The nesting's stack is left untouched, so that with thousands of threads it costs no memory.
    ingest_stream *stream = take_fresh_pages(sizeof *stream);
    stream->from = from;
    stream->carrier = stream->current = stream;
    stream->thread = stream->thread_before = thread;
    jd_nesting_start(&stream->nest, &hooks, stream);
    return stream;
}

static void free_stream(ingest_stream *stream) {
    ARRAY_FREE(stream->open);
    ARRAY_FREE(stream->text);
    ARRAY_FREE(stream->held.queue);
    give_back_pages(stream, sizeof *stream);
}

ingest_stream *ingest_open_stream(ingest *from, const stream_facts *opened) {
    uint32_t thread = ingest_thread_with_id(from, opened->thread, opened->tid);
    // The words of a late destructor go behind those that its thread still has waiting.
    ingest_stream *stream = from->threads.items[thread].closing;
    if (stream && !(opened->flags & STREAM_INTERRUPTS)) {
        from->threads.items[thread].closing = NULL;
        return stream;
    }
    stream = make_stream(from, thread);
    from->open_streams++;
    stream->flags = opened->flags;
    if (from->facts.may_start_early) stream->earlier = jd_alloc(1, sizeof *stream->earlier);

    uint32_t own = from->threads.items[stream->thread].own.track;
    if (own) note_start(from, own, opened);

    side_track *track = track_of(stream);
    if (own && !track->track) {
        catalog_track entry = {.kind = TRACK_THREAD, .parent = own, .tid = opened->tid};
        entry.name = catalog_add_string(from->catalog, "signal handlers");
        track->track = ingest_add_track(from, entry);
    }
    stream->track = track->track;
    stream->last = track->last;
    // A track takes one stream at a time. Only a scribbled segment has a second.
    if (track->last == INT64_MAX) {
        ingest_break(from);
        stream->track = 0;
    }
    track->last = INT64_MAX;
    return stream;
}

void ingest_read_words(ingest_stream *stream, const uint64_t *words, size_t count, uint64_t base) {
    bool is_early = stream->earlier && !stream->from->broken;
    size_t early = is_early ? ingest_read_prologue(stream, words, count, base) : 0;
    ingest_nest_words(stream, words + early, count - early, base);
}

static bool speaks_for_thread(const ingest_stream *stream) {
    return stream->track && !(stream->flags & STREAM_INTERRUPTS);
}

void ingest_describe_thread(ingest_stream *stream, thread_details details) {
    if (memcmp(&details, &stream->details, sizeof details) == 0 || !speaks_for_thread(stream))
        return;
    ingest *from = stream->from;
    stream->details = details;
    catalog_track entry = *catalog_get_track(from->catalog, stream->track);
    if (details.name || details.os_name)
        entry.name = ingest_string(from, details.name ? details.name : details.os_name);
    entry.group = ingest_string(from, details.group);
    if (details.stack_kib) entry.stack_kib = details.stack_kib;
    if (!from->broken) catalog_set_track(from->catalog, stream->track, entry);
}

void ingest_guess_thread(ingest_stream *stream, const char *name, uint32_t stack_kib) {
    if (!speaks_for_thread(stream)) return;
    catalog *all = stream->from->catalog;
    catalog_track entry = *catalog_get_track(all, stream->track);
    if (*name && !stream->details.name) entry.name = catalog_add_string(all, name);
    if (!entry.stack_kib) entry.stack_kib = stack_kib;
    catalog_set_track(all, stream->track, entry);
}

// ---- Closing

static void finish_stream(ingest_stream *stream, const stream_ending *ending) {
    ingest *from = stream->from;
    from->open_streams--;
    uint64_t ticks = ending->ticks;
    if (!(stream->flags & STREAM_INTERRUPTS))
        FOR_READERS_WITH (note_close, each, from)
            each->reader->note_close(each->state, stream, timebase_ns(from->time, ticks));
    if (ending->dropping_since && !from->broken)
        ingest_take_gap(stream, ending->dropping_since, ticks, ending->lost);
    // A recording that covers only part of a program's life is bound to end inside zones.
    bool is_expected = !ending->has_exited && (from->facts.has_past || from->facts.may_start_early);
    ingest_blame_open_zones(stream, is_expected);
    jd_nesting_finish(&stream->nest, ticks);
    if (ending->has_exited && speaks_for_thread(stream)) {
        catalog_track entry = *catalog_get_track(from->catalog, stream->track);
        int64_t exit = timebase_ns(from->time, ticks);
        catalog_store_time(GREATER(exit, stream->last), &entry.exit_high, &entry.exit_low);
        catalog_set_track(from->catalog, stream->track, entry);
    }
    track_of(stream)->last = stream->last;
    free_stream(stream);
}

void ingest_close_stream(ingest_stream *stream, const stream_ending *ending) {
    ingest_end_prologue(stream);
    stream->ending = *ending;
    if (stream->held.is_waiting) thread_of(stream)->closing = stream;
    else finish_stream(stream, ending);
}

// ---- Fibers

void ingest_resume_stream(ingest_stream *stream) {
    held_words *held = &stream->held;
    held->is_waiting = false;
    for (word_run run; !held->is_waiting && held_words_peek(held, &run);) {
        size_t taken = ingest_nest_to_switch(stream, run);
        held_words_drop(held, taken);
        stream->from->held_words -= taken;
    }
    if (held->is_waiting || thread_of(stream)->closing != stream) return;
    thread_of(stream)->closing = NULL;
    finish_stream(stream, &stream->ending);
}

ingest_stream *ingest_open_fiber_stream(ingest *from, uint32_t track) {
    ARRAY_PUSH(from->threads, (ingest_thread){.own.track = track});
    ingest_stream *stream = make_stream(from, (uint32_t)from->threads.count - 1);
    stream->track = track;
    return stream;
}

// The fibers of a pool wait within zones, so that those are open is no mistake.
void ingest_close_fiber_stream(ingest_stream *stream, int64_t time) {
    stream->last = GREATER(stream->last, time);
    ingest_blame_open_zones(stream, true);
    jd_nesting_finish(&stream->nest, 0);
    free_stream(stream);
}
