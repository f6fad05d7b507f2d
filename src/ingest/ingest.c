// An ingest's life, and the way from its segment's ids to the trace's.
#include <inttypes.h>

#include "base/assert.h"
#include "base/hash.h"
#include "ingest/records.h"
#include "ingest/signatures.h"

ingest *ingest_create(trace_writer *writer, timebase *time, system_usage *systems,
                      const ingest_facts *facts, ingest_dictionary dictionary) {
    ingest *from = jd_alloc(1, sizeof *from);
    *from = (ingest){.writer = writer,
                     .catalog = writer_catalog(writer),
                     .time = time,
                     .systems = systems,
                     .facts = *facts,
                     .dictionary = dictionary,
                     .gpu_zones.writer = writer,
                     .intervals = intervals_create(writer)};
    for (size_t i = 0; nth_record_reader(i); i++)
        ARRAY_PUSH(from->features, (feature_reading){nth_record_reader(i), NULL});
    return from;
}

bool ingest_is_broken(const ingest *from) { return from->broken; }

void ingest_break(ingest *from) {
    if (!from->broken)
        catalog_diagnose(from->catalog, DIAGNOSTIC_CORRUPT_SEGMENT, 1,
                         "%s (process %" PRIu32
                         ") overwrote the profiler's memory, and was recorded only "
                         "up to there; look for a stray write",
                         from->facts.process.program, from->facts.process.pid);
    from->broken = true;
}

void ingest_state_clock_error(ingest *from, int64_t ns) {
    from->clock_error = (uint32_t)LESSER(GREATER(ns, 1), UINT32_MAX);
    catalog_process process = *catalog_get_process(from->catalog, from->process);
    if (!from->process || process.clock_error == from->clock_error) return;
    process.clock_error = from->clock_error;
    catalog_set_process(from->catalog, from->process, process);
}

size_t ingest_nest_to_switch(ingest_stream *stream, word_run run) {
    ingest *from = stream->from;
    if (from->broken) return run.count;
    nesting *nest = &stream->current->nest;
    size_t taken = run.count;
    if (!(stream->flags & STREAM_INTERRUPTS))
        taken = jd_nesting_read_to_switch(nest, run.words, run.count, run.base,
                                          &stream->held.is_waiting);
    else if (!jd_nesting_read(nest, run.words, run.count, run.base)) taken = NESTING_REFUSED;
    from->latest_ticks = GREATER(from->latest_ticks, (uint64_t)nest->last);
    if (taken != NESTING_REFUSED) return taken;
    ingest_break(from);
    return run.count;
}

void ingest_nest_words(ingest_stream *stream, const uint64_t *words, size_t count, uint64_t base) {
    size_t taken =
        stream->held.is_waiting ? 0 : ingest_nest_to_switch(stream, (word_run){words, count, base});
    held_words_add(&stream->held, (word_run){words + taken, count - taken, base});
    stream->from->held_words += count - taken;
}

static void release_streams(ingest *from, int64_t time) {
    FOR_READERS_WITH (release_streams, each, from) each->reader->release_streams(each->state, time);
}

uint64_t ingest_ticks_so_far(const ingest *from) { return from->latest_ticks; }

uint64_t ingest_last_ticks(ingest *from) {
    release_streams(from, INT64_MAX);
    return from->latest_ticks;
}

static void search_dictionary(ingest *from, int64_t time) {
    for (size_t i = 0; i < from->features.count; i++) {
        feature_reading *each = &from->features.items[i];
        if (!each->reader->search_dictionary) continue;
        if (!each->state) each->state = each->reader->start(from->writer);
        each->reader->search_dictionary(each->state, from, time);
    }
}

void ingest_settle(ingest *from, int64_t time) {
    release_streams(from, time);
    search_dictionary(from, time);
    intervals_settle(from->intervals, time, from->facts.has_past);
    late_zones_settle(&from->gpu_zones, time);
    FOR_READERS_WITH (settle, each, from) each->reader->settle(each->state, time);
}

size_t ingest_backlog(const ingest *from) {
    size_t backlog = intervals_backlog(from->intervals);
    FOR_READERS_WITH (backlog, each, from) backlog += each->reader->backlog(each->state);
    return backlog;
}

size_t ingest_open_zones(const ingest *from) { return from->open_zones; }

size_t ingest_held_words(const ingest *from) { return from->held_words; }

uint32_t ingest_finish(ingest *from, int64_t time) {
    release_streams(from, INT64_MAX);
    JD_ASSERT(from->open_streams == 0);
    intervals_finish(from->intervals, time, from->facts.has_past);
    late_zones_finish(&from->gpu_zones);
    queue_doubts_finish(&from->gpu_doubts, from->writer, time);
    search_dictionary(from, time);
    FOR_READERS_WITH (finish, each, from) each->reader->finish(each->state, time);
    ARRAY_FREE(from->features);
    jd_map_free(&from->gpu_queues);
    ARRAY_FREE(from->sites);
    ARRAY_FREE(from->threads);
    jd_map_free(&from->strings);
    jd_map_free(&from->thread_places);
    jd_map_free(&from->named_tracks);
    jd_map_free(&from->counter_tracks);
    jd_map_free(&from->mistakes);
    uint32_t process = from->process;
    free(from);
    return process;
}

// ---- Names

static uint32_t copy_string(ingest *from, uint32_t id) {
    char text[TEXT_LIMIT];
    uint32_t size = 0;
    if (id && !from->dictionary.string(from->dictionary.context, id, text, &size))
        ingest_break(from);
    return from->broken ? 0 : catalog_add_text(from->catalog, text, size);
}

uint32_t ingest_string(ingest *from, uint32_t id) {
    uint64_t known = jd_map_get(&from->strings, id);
    if (!known) jd_map_put(&from->strings, id, known = 1 + (uint64_t)copy_string(from, id));
    return (uint32_t)(known - 1);
}

uint32_t ingest_resolve_site(ingest *from, uint32_t id) {
    site_key key;
    if (!from->dictionary.site(from->dictionary.context, id, &key)) {
        ingest_break(from);
        return 0;
    }
    // Few sites share a name, so names are not worth a place in the map of strings.
    catalog_site site = {
        .name = copy_string(from, key.name), .line = key.line, .color = key.look & 0xffffff};
    site.system = ingest_string(from, key.system);
    site.function = ingest_string(from, key.function);
    site.file = ingest_string(from, key.file);
    if (key.look >> 24 & JUDDER_SITE_SIGNATURE_) shorten_signature(from->catalog, &site);
    ARRAY_COVER(from->sites, id);
    from->sites.items[id] = 1 + catalog_add_site(from->catalog, site);
    return from->sites.items[id] - 1;
}

// ---- Tracks

static uint32_t picoseconds(ingest *from, uint32_t cost) {
    double ps = cost * timebase_tick_ns(from->time) * 1000 / 256;
    return (uint32_t)LESSER(ps, UINT32_MAX);
}

// The kernel's sampler may have met the process first.
uint32_t ingest_process(ingest *from) {
    if (!from->process) {
        catalog_process process = {
            .pid = from->facts.process.pid,
            .name = catalog_add_string(from->catalog, from->facts.process.program)};
        process.clock = catalog_add_string(from->catalog, jd_clock_name(from->time->clock));
        process.host = catalog_add_string(from->catalog, from->facts.host);
        process.clock_error = from->clock_error;
        process.inner_ps = picoseconds(from, from->facts.process.inner_cost);
        process.outer_ps = picoseconds(from, from->facts.process.outer_cost);
        from->process = thread_registry_unclaimed(&from->catalog->threads, process.pid, 0);
        if (from->process) catalog_set_process(from->catalog, from->process, process);
        else from->process = catalog_add_process(from->catalog, process);
        thread_registry_enter(&from->catalog->threads, process.pid, 0, from->process,
                              LISTED_BY_CLIENT);
    }
    return from->process;
}

uint32_t ingest_add_track(ingest *from, catalog_track track) {
    track.process = ingest_process(from);
    return catalog_add_track(from->catalog, track);
}

uint32_t ingest_named_track(ingest *from, catalog_track track) {
    uint64_t key =
        jd_hash_word(jd_pair(track.kind, track.parent)) + jd_pair(track.name, track.system);
    uint64_t known = jd_map_get(&from->named_tracks, key);
    if (!known)
        jd_map_put(&from->named_tracks, key, known = 1 + (uint64_t)ingest_add_track(from, track));
    return (uint32_t)(known - 1);
}

uint32_t ingest_thread_of(ingest *from, uint32_t serial) {
    return ingest_thread_with_id(from, serial, 0);
}

uint32_t ingest_thread_with_id(ingest *from, uint32_t serial, uint32_t tid) {
    uint64_t known = jd_map_get(&from->thread_places, serial);
    if (known) return (uint32_t)(known - 1);
    catalog_track fresh = {.kind = TRACK_THREAD, .process = ingest_process(from)};
    uint32_t track =
        tid ? thread_registry_unclaimed(&from->catalog->threads, from->facts.process.pid, tid) : 0;
    if (track) catalog_set_track(from->catalog, track, fresh);
    else track = catalog_add_track(from->catalog, fresh);
    ARRAY_PUSH(from->threads, (ingest_thread){.own.track = track});
    jd_map_put(&from->thread_places, serial, from->threads.count);
    return (uint32_t)from->threads.count - 1;
}

// ---- Diagnostics

void ingest_count_loss(ingest *from, loss_count *before, loss_count now, const char *reason) {
    if (now.zones > before->zones) {
        writer_lose_zones(from->writer, now.zones - before->zones);
        catalog_diagnose(from->catalog, DIAGNOSTIC_LOST_ZONES, now.zones - before->zones,
                         "zones were lost %s", reason);
        before->zones = now.zones;
    }
    if (now.events > before->events) {
        catalog_diagnose(from->catalog, DIAGNOSTIC_LOST_EVENTS, now.events - before->events,
                         "events other than zones were lost %s", reason);
        before->events = now.events;
    }
}

void ingest_note_trouble(ingest *from, uint32_t trouble, loss_count lost) {
    uint32_t fresh = trouble & ~from->trouble;
    from->trouble |= trouble;
    if (fresh & TROUBLE_DICTIONARY_FULL)
        catalog_diagnose(
            from->catalog, DIAGNOSTIC_DICTIONARY_FULL, 1,
            "%s passed the limit of %d call sites and run-time names, or %d MB of names; "
            "put what varies in an argument, not in the name",
            from->facts.process.program, SEGMENT_SITES - 1, SEGMENT_STRING_BYTES >> 20);
    if (fresh & TROUBLE_CHILD_CUT_OFF)
        catalog_diagnose(from->catalog, DIAGNOSTIC_PROCESS_NOT_RECORDED, 1,
                         "%s forked a child that could not reach the recorder; look for a sandbox, "
                         "or for a limit on open files",
                         from->facts.process.program);
    if (fresh & TROUBLE_TEXT_CUT)
        catalog_diagnose(from->catalog, DIAGNOSTIC_TEXT_CUT, 1,
                         "names, arguments or messages were cut to %d bytes", TEXT_LIMIT);
    if (fresh & TROUBLE_NO_STREAM)
        catalog_diagnose(from->catalog, DIAGNOSTIC_TOO_MANY_THREADS, 1,
                         "%s passed the limit of %d recorded threads at once",
                         from->facts.process.program, SEGMENT_STREAMS);
    if (fresh & TROUBLE_RING_CROWDED)
        catalog_diagnose(from->catalog, DIAGNOSTIC_TOO_MANY_THREADS, 1,
                         "%s had more threads than its ring has room for; allow 20 kB for each",
                         from->facts.process.program);
    if (fresh & TROUBLE_TOO_MANY_SYSTEMS)
        catalog_diagnose(from->catalog, DIAGNOSTIC_TOO_MANY_SYSTEMS, 1,
                         "%s passed the limit of %d systems; the rest cannot be switched off",
                         from->facts.process.program, SYSTEM_LIMIT);
    ingest_count_loss(from, &from->lost, lost, "past a limit on names or threads");
}
