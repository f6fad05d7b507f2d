// A stream's records: everything but the begins and ends of zones. event/word.h gives the payloads.
#include "ingest/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "ingest/gpu_records.h"

static void take_text(const record *event) {
    jd_buffer *text = &event->stream->text;
    uint64_t offset = event->payload[0], size = event->payload[1];
    if (offset > text->count && event->from->facts.has_past) offset = 0;
    if (offset > text->count || size > (event->length - 2) * sizeof(uint64_t) ||
        offset + size > TEXT_LIMIT) {
        ingest_break(event->from);
        return;
    }
    text->count = offset;
    jd_put_bytes(text, &event->payload[2], size);
}

// The depth of the zone that a record is about, or -1.
static int find_subject(const record *event) {
    int depth = jd_nesting_find(&event->zones->nest, (uint32_t)event->payload[0]);
    if (depth < 0 && !event->zones->nest.evicted_sites && !misses_begins(event->stream))
        ingest_blame_zone(event->from, DIAGNOSTIC_STRAY_ARGUMENT, site_in(event, 0),
                          "was given an argument or a colour after its end, or on another thread");
    return depth;
}

static void take_argument(const record *event) {
    int depth = find_subject(event);
    if (depth < 0) return;
    trace_argument argument = {event->zones->open.items[depth].start, event->zones->track,
                               (uint32_t)depth, .key = string_in(event, 1)};
    if (event->type == RECORD_INT) {
        argument.type = ARGUMENT_INT;
        argument.integer = (int64_t)event->payload[2];
    } else if (event->type == RECORD_DOUBLE) {
        argument.type = ARGUMENT_DOUBLE;
        memcpy(&argument.real, &event->payload[2], sizeof argument.real);
    } else {
        argument.type = ARGUMENT_TEXT;
        argument.text = text_before(event);
    }
    writer_argument(event->from->writer, argument);
}

static void recolor(ingest *from, uint32_t *shown, uint32_t color) {
    // Colours can vary without end. They must not use up the room that call sites need.
    enum { COLORED_SITE_LIMIT = 1 << 18 };
    uint32_t known_end = catalog_end(from->catalog, TABLE_SITES);
    catalog_site site = *catalog_get_site(from->catalog, *shown);
    site.color = color;
    uint32_t colored = from->colored_sites < COLORED_SITE_LIMIT
                           ? catalog_add_site(from->catalog, site)
                           : catalog_find_site(from->catalog, site);
    if (colored >= known_end) from->colored_sites++;
    if (colored) *shown = colored;
    else
        catalog_diagnose(from->catalog, DIAGNOSTIC_TOO_MANY_COLORS, 1,
                         "zones keep their site's colour past %d pairs of site and colour",
                         COLORED_SITE_LIMIT);
}

static void take_color(const record *event) {
    int depth = find_subject(event);
    if (depth < 0) return;
    recolor(event->from, &event->zones->open.items[depth].site,
            (uint32_t)event->payload[1] & 0xffffff);
}

// Reports go by a zone's begin. Where that is in the file already, the end has the new name, and
// the trace is mended when the recording ends: see formats/cut/renamed_zones.h.
static void take_zone_name(const record *event) {
    ingest *from = event->from;
    ingest_stream *zones = event->zones;
    int depth = find_subject(event);
    if (depth < 0) return;
    open_site *shown = &zones->open.items[depth];
    uint32_t renamed = site_in(event, 1);
    uint32_t color = catalog_get_site(from->catalog, shown->site)->color;
    size_t inner_zones = zones->open.count - 1 - (size_t)depth;
    if (!writer_replace_begin(from->writer, zones->track, inner_zones, renamed))
        writer_suspect_leaks(from->writer);
    shown->site = renamed;
    if (color != catalog_get_site(from->catalog, renamed)->color)
        recolor(from, &shown->site, color);
}

static void take_frame(const record *event) {
    uint32_t site = site_in(event, 0);
    catalog_track set = {.kind = TRACK_FRAMES,
                         .name = catalog_get_site(event->from->catalog, site)->name};
    // The set keeps the thread of its first mark, whose waits then count against its frames.
    set.tid = catalog_get_track(event->from->catalog, thread_of(event->stream)->own.track)->tid;
    event->zones->has_marked_frame = true;
    bool has_kind = event->length > 1 && event->payload[1] <= FRAME_RESUMES;
    frame_mark kind = has_kind ? (frame_mark)event->payload[1] : FRAME_GOES_ON;
    intervals_mark_frame(event->from->intervals, ingest_named_track(event->from, set), site, kind,
                         event->time);
}

static uint32_t track_of_counter(ingest *from, const site_key *key) {
    catalog_track counter = {.kind = TRACK_COUNTER, .name = ingest_string(from, key->name)};
    counter.system = ingest_string(from, key->system);
    counter.unit = ingest_string(from, key->unit);
    uint32_t track = ingest_named_track(from, counter);
    catalog_track known = *catalog_get_track(from->catalog, track);
    if (track && counter.unit && !known.unit) {
        known.unit = counter.unit;
        catalog_set_track(from->catalog, track, known);
    }
    return track;
}

static void take_counter(const record *event) {
    ingest *from = event->from;
    uint32_t id = (uint32_t)event->payload[0];
    uint64_t known = jd_map_get(&from->counter_tracks, id);
    site_key key;
    if (!known && from->dictionary.site(from->dictionary.context, id, &key)) {
        known = 1 + (uint64_t)track_of_counter(from, &key);
        jd_map_put(&from->counter_tracks, id, known);
    }
    trace_sample sample = {.time = event->time};
    memcpy(&sample.value, &event->payload[1], sizeof sample.value);
    if (known) writer_sample(from->writer, (uint32_t)(known - 1), sample);
    else ingest_break(from);
}

static void take_system(const record *event) {
    trace_system_event row = {event->time, event->stream->track, string_in(event, 0),
                              (uint32_t)event->payload[1]};
    writer_event(event->from->writer, &system_events, &row);
    if (!event->from->facts.has_past) system_usage_note(event->from->systems, row.name, row.event);
    if (row.event != SYSTEM_SWITCHED_OFF) return;
    const char *name = catalog_string(event->from->catalog, row.name);
    FOR_READERS_WITH (note_switched_off, each, event->from)
        each->reader->note_switched_off(each->state, name, event->time);
}

static void take_log(const record *event) {
    uint32_t level = (uint32_t)LESSER(event->payload[0], JUDDER_LEVEL_ERROR);
    trace_message message = {event->time, event->stream->track, level, text_before(event)};
    writer_event(event->from->writer, &message_events, &message);
    FOR_READERS_WITH (note_message, each, event->from)
        each->reader->note_message(each->state, event);
}

static void take_bookmark(const record *event) {
    trace_message mark = {event->time, event->stream->track, .text = text_before(event)};
    writer_event(event->from->writer, &bookmark_events, &mark);
}

static void take_span_begin(const record *event) {
    catalog_track track = {.kind = TRACK_ASYNC, .name = string_in(event, 2)};
    if (event->payload[3]) {
        track.parent = thread_of(event->stream)->own.track;
        track.tid = catalog_get_track(event->from->catalog, track.parent)->tid;
    }
    uint32_t site = site_in(event, 1);
    intervals_begin_span(event->from->intervals, event->payload[0],
                         ingest_named_track(event->from, track), site, event->time);
}

static void take_span_end(const record *event) {
    if (event->payload[0] >= event->from->facts.process.first_span)
        intervals_end_span(event->from->intervals, event->payload[0], event->time);
}

// A flow that began before a fork has its start in the parent, which this ingest cannot name. One
// that began before the trace has none.
static void take_flow(const record *event) {
    ingest *from = event->from;
    if (event->payload[1] < from->facts.process.first_thread ||
        (from->facts.has_past && !timebase_ns(from->time, event->payload[2])))
        return;
    uint32_t origin = ingest_thread_of(from, (uint32_t)event->payload[1]);
    trace_flow flow = {timebase_ns(from->time, event->payload[2]), event->time,
                       from->threads.items[origin].own.track, event->zones->track,
                       string_in(event, 0)};
    writer_event(from->writer, &flow_events, &flow);
}

static void take_end_again(const record *event) {
    char problem[512];
    uint32_t site = site_in(event, 0), file = string_in(event, 1);
    snprintf(problem, sizeof problem, "had ended already at the JUDDER_END in %.400s:%" PRIu64,
             catalog_string(event->from->catalog, file), event->payload[2]);
    ingest_blame_zone(event->from, DIAGNOSTIC_SURPLUS_END, site, problem);
}

static void add_side_zone(ingest_stream *stream, track_kind kind, const char *name,
                          uint64_t from_ticks, uint64_t to_ticks) {
    ingest *from = stream->from;
    ingest_thread *thread = thread_of(stream);
    side_track *side = kind == TRACK_PAUSES ? &thread->pauses : &thread->gaps;
    if (!side->track)
        side->track =
            ingest_add_track(from, (catalog_track){.kind = kind, .parent = thread->own.track});
    uint32_t site = catalog_add_named_site(from->catalog, name);
    int64_t start = timebase_ns(from->time, from_ticks), end = timebase_ns(from->time, to_ticks);
    start = GREATER(start, side->last);
    side->last = GREATER(end, start);
    writer_zone(from->writer, side->track, site, start, side->last);
}

static void write_pause(ingest_stream *stream, int64_t since, int64_t until) {
    for (since = GREATER(since, stream->last); since < until; since = stream->last) {
        edge pause = jd_pause_edge(since, until);
        stream->last = pause.time;
        writer_edges(stream->from->writer, stream->track, &pause, 1);
    }
}

// A pause is drawn from its own track, and subtracted through an edge on the thread's.
static void take_pause(const record *event) {
    ingest_stream *stream = event->stream;
    add_side_zone(stream, TRACK_PAUSES, "paused by the profiler", event->payload[0],
                  event->payload[1]);
    int64_t since = timebase_ns(event->from->time, event->payload[0]);
    FOR_READERS_WITH (note_pause, each, event->from)
        each->reader->note_pause(each->state, stream->thread, (time_range){since, event->time});
    write_pause(stream, since, event->time);
    if (event->zones != stream) write_pause(event->zones, since, event->time);
}

void ingest_take_gap(ingest_stream *stream, uint64_t from_ticks, uint64_t to_ticks,
                     loss_count lost) {
    add_side_zone(stream, TRACK_GAPS, "events lost", from_ticks, to_ticks);
    int64_t since = timebase_ns(stream->from->time, from_ticks);
    FOR_READERS_WITH (note_gap, each, stream->from)
        each->reader->note_gap(each->state, stream->thread, since);
    ingest_count_loss(stream->from, &stream->lost, lost, stream->from->facts.why_dropped);
}

static void take_gap(const record *event) {
    ingest_take_gap(event->stream, event->payload[0], event->ticks,
                    (loss_count){event->payload[1], event->payload[2]});
}

static bool is_for(const record_reader *reader, const record *event) {
    if (!reader->types[event->type].take) return false;
    if (event->type != RECORD_NAMED) return true;
    return event->length &&
           strcmp(catalog_string(event->from->catalog, string_in(event, 0)), reader->name) == 0;
}

// Finds the feature that takes the record's type, and gives the record its state.
static record_taker find_taker(record *event) {
    ingest *from = event->from;
    for (size_t i = from->first_readers[event->type]; i < from->features.count; i++) {
        feature_reading *each = &from->features.items[i];
        if (!is_for(each->reader, event)) continue;
        if (event->type != RECORD_NAMED) from->first_readers[event->type] = (uint8_t)i;
        if (!each->state && each->reader->start) each->state = each->reader->start(from->writer);
        event->state = each->state;
        return each->reader->types[event->type];
    }
    return (record_taker){0};
}

bool ingest_take_record(void *stream, unsigned type, uint64_t ticks, const uint64_t *payload,
                        uint32_t length) {
    static const record_taker types[RECORD_TYPES] = {
        [RECORD_TEXT] = {take_text, 2},
        [RECORD_INT] = {take_argument, 3},
        [RECORD_DOUBLE] = {take_argument, 3},
        [RECORD_STRING] = {take_argument, 2},
        [RECORD_COLOR] = {take_color, 2},
        [RECORD_ZONE_NAME] = {take_zone_name, 2},
        [RECORD_FRAME] = {take_frame, 1},
        [RECORD_COUNTER] = {take_counter, 2},
        [RECORD_LOG] = {take_log, 1},
        [RECORD_BOOKMARK] = {take_bookmark, 0},
        [RECORD_SPAN_BEGIN] = {take_span_begin, 4},
        [RECORD_SPAN_END] = {take_span_end, 1},
        [RECORD_FLOW] = {take_flow, 3},
        [RECORD_END_AGAIN] = {take_end_again, 3},
        [RECORD_PAUSE] = {take_pause, 2},
        [RECORD_GAP] = {take_gap, 3},
        [RECORD_SYSTEM] = {take_system, 2},
        [RECORD_GPU_ZONE] = {take_gpu_zone, 4},
        [RECORD_GPU_WORK] = {take_gpu_work, 4},
        [RECORD_GPU_CLOCK] = {take_gpu_clock, 3},
        [RECORD_GPU_LOSS] = {take_gpu_loss, 3},
        [RECORD_GPU_SETTLED] = {take_gpu_settled, 2},
    };
    ingest_stream *zones = stream;
    ingest *from = zones->from;
    from->latest_ticks = GREATER(from->latest_ticks, ticks);
    if (type >= RECORD_TYPES) return true;
    record event = {zones->carrier, zones,   from,  (record_type)type,
                    .ticks = ticks, payload, length};
    record_taker taker = types[type].take ? types[type] : find_taker(&event);
    if (!taker.take) return true;
    if (length < taker.length) return false;

    event.time = timebase_ns(from->time, ticks);
    taker.take(&event);
    return !from->broken;
}
