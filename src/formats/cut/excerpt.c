#include "formats/cut/excerpt.h"

#include <errno.h>
#include <string.h>

#include "analysis/arguments.h"
#include "analysis/counters.h"
#include "analysis/zones.h"
#include "formats/cut/excerpt_private.h"
#include "formats/cut/leaks.h"
#include "formats/cut/renamed_zones.h"
#include "os/files.h"
#include "store/events/cursor.h"

typedef struct {
    int64_t start;
    uint32_t site;
    size_t clipped; // if it is clipped at its start, 1 + its index among those
} pending_zone;

// How far the copy of a track of zones has come.
typedef struct {
    time_range range;
    ARRAY(pending_zone) open;
    size_t written; // of those, which are the outermost
    int64_t last;   // the time of the last edge that was written
    bool is_done;
    // Zones of no length at the start of the range, on which the owners of arguments depend: those
    // that had none, and for each that is clipped to none, how many of the former end before it.
    uint32_t instants;
    ARRAY(uint32_t) shrunk;
} zone_copy;

typedef struct {
    int64_t start;
    uint32_t track, depth;
    uint32_t owner;       // of its arguments, in the copy
    argument_claim claim; // its `track` is 0 until an argument needs it
} clipped_zone;

typedef struct {
    query asking;
    trace_writer *writer;
    catalog_copier names;
    leak_list *leaks;       // only in a copy of the whole; or NULL
    renamed_zones *renamed; // likewise
    jd_map remade;          // its keys are the tracks whose zones are not to be copied
    time_range range;       // `to` is within the trace, or else TIME_LIMIT
    ARRAY(zone_copy) tracks;
    ARRAY(edge) edges;
    ARRAY(clipped_zone) clipped;
    bool has_gap;
} copying;

// ---- Zones
//
// One that reaches out of the range is clipped to it and counts as unfinished, since its length is
// no longer its own.

static void put_edge(copying *self, zone_copy *track, int64_t time, uint32_t site, edge_kind kind) {
    track->last = GREATER(track->last, LESSER(time, track->range.to));
    ARRAY_PUSH(self->edges,
               (edge){track->last - self->range.from,
                      kind == EDGE_PAUSE ? site : copy_site(&self->names, site), kind});
}

static void put_begins(copying *self, zone_copy *track, uint32_t id) {
    for (; track->written < track->open.count; track->written++) {
        pending_zone *zone = &track->open.items[track->written];
        if (zone->start >= track->range.to) return;
        if (zone->start < track->last) {
            ARRAY_PUSH(self->clipped, (clipped_zone){zone->start, id, (uint32_t)track->written,
                                                     .owner = OWNER_HAS_LENGTH});
            zone->clipped = self->clipped.count;
        }
        put_edge(self, track, zone->start, zone->site, EDGE_BEGIN);
    }
}

static void count_instant(copying *self, zone_copy *track, const pending_zone *zone) {
    if (!zone->clipped) {
        track->instants++;
        return;
    }
    self->clipped.items[zone->clipped - 1].owner =
        OWNER_AFTER_INSTANTS + track->instants + (uint32_t)track->shrunk.count;
    ARRAY_PUSH(track->shrunk, track->instants);
}

static void put_end(copying *self, zone_copy *track, edge end) {
    const pending_zone *zone = &track->open.items[--track->open.count];
    if (track->written <= track->open.count) return;
    track->written--;
    bool is_cut = zone->clipped || end.time > track->range.to;
    put_edge(self, track, end.time, end.site, is_cut ? EDGE_CUT : (edge_kind)end.kind);
    if (track->last == self->range.from) count_instant(self, track, zone);
}

static void cut_down_to(copying *self, zone_copy *track, size_t depth, int64_t time) {
    while (track->open.count > depth)
        put_end(self, track, (edge){time, ARRAY_LAST(track->open).site, EDGE_CUT});
}

// What a block inherits differs from what is open if it is the first, or if the one before is lost.
static void inherit(copying *self, zone_copy *track, const block *content) {
    const open_zone *inherited = content->inherited.items;
    size_t same = 0;
    while (same < LESSER(track->open.count, content->inherited.count) &&
           track->open.items[same].start == inherited[same].start)
        same++;
    cut_down_to(self, track, same, track->last);
    for (; same < content->inherited.count; same++)
        ARRAY_PUSH(track->open, (pending_zone){inherited[same].start, inherited[same].site, 0});
}

static void copy_edge(copying *self, zone_copy *track, uint32_t id, edge next, int64_t previous) {
    bool is_inside = next.time > track->range.from;
    if (next.kind == EDGE_BEGIN) {
        ARRAY_PUSH(track->open, (pending_zone){next.time, next.site, 0});
        is_inside = next.time >= track->range.from;
    }
    if (is_inside) put_begins(self, track, id);
    if (next.kind == EDGE_END || next.kind == EDGE_CUT) put_end(self, track, next);
    if (next.kind != EDGE_PAUSE) return;
    int64_t length = LESSER(next.time, track->range.to) -
                     GREATER(GREATER(next.time - next.site, previous), track->last);
    if (length > 0) put_edge(self, track, next.time, (uint32_t)length, EDGE_PAUSE);
}

static void write_edges(copying *self, uint32_t id) {
    self->has_gap |=
        self->edges.count && catalog_get_track(self->names.from, id)->kind == TRACK_GAPS;
    writer_edges(self->writer, id, self->edges.items, self->edges.count);
    self->edges.count = 0;
}

static void copy_zones(copying *self, const block *content) {
    zone_copy *track = &self->tracks.items[content->track];
    inherit(self, track, content);
    for (size_t i = 0; i < content->edges.count && !track->is_done; i++) {
        copy_edge(self, track, content->track, content->edges.items[i],
                  i ? content->edges.items[i - 1].time : content->previous);
        track->is_done = content->edges.items[i].time > track->range.to;
    }
    if (track->is_done) cut_down_to(self, track, 0, track->range.to);
    write_edges(self, content->track);
}

// A kind that is cut whole keeps only whole zones, and the zones below it keep to the same stretch.
static time_range range_of_track(copying *self, uint32_t id) {
    const catalog_track *track = catalog_get_track(self->names.from, id);
    time_range range = self->range;
    if (!track_kinds[track->kind].is_cut_whole) {
        const catalog_track *parent = catalog_get_track(self->names.from, track->parent);
        bool follows = holds_zones(track) && track_kinds[parent->kind].is_cut_whole;
        return follows ? self->tracks.items[track->parent].range : range;
    }
    zone_filter around = ANY_ZONE;
    trace_zone found;
    around.overlaps.from = around.starts.to = self->range.from;
    around.overlaps.to = self->range.from + 1;
    if (find_zone(&self->asking, ONE_TRACK(id), around, &found)) range.from = found.end;
    around.overlaps.from = around.starts.to = self->range.to;
    around.overlaps.to = self->range.to + 1;
    if (find_zone(&self->asking, ONE_TRACK(id), around, &found)) range.to = found.start;
    return range.from < range.to ? range : (time_range){0, 0};
}

// ---- Samples

static void copy_samples(copying *self, const block *content) {
    for (size_t i = 0; i < content->samples.count; i++) {
        trace_sample sample = content->samples.items[i];
        if (sample.time < self->range.from || sample.time >= self->range.to) continue;
        sample.time -= self->range.from;
        writer_sample(self->writer, content->track, sample);
    }
}

// A counter starts with the value that it had by then.
static void carry_sample(copying *self, uint32_t id) {
    trace_sample latest;
    if (!find_sample_before(&self->asking, id, self->range.from + 1, &latest) ||
        latest.time == self->range.from)
        return;
    latest.time = 0;
    writer_sample(self->writer, id, latest);
}

// ---- What is attached to zones
//
// Arguments and their like follow their zones. See store/events/kind.h.

typedef struct {
    const event_schema *schema;
    size_t depth, owner; // the indices of those columns
} attached_kind;

// Gives the schema's width if it has no such column.
static size_t find_column(const event_schema *schema, const char *name, column_type type) {
    size_t at = 0;
    while (at < schema->width &&
           (schema->columns[at].type != type || strcmp(schema->columns[at].name, name) != 0))
        at++;
    return at;
}

static bool is_attached(const event_schema *schema, attached_kind *kind) {
    *kind = (attached_kind){schema, find_column(schema, "depth", COLUMN_INTEGER),
                            find_column(schema, "owner", COLUMN_INTEGER)};
    return kind->depth < schema->width && kind->owner < schema->width;
}

// An argument with no value, which has the row's zone.
static trace_argument attachment_of(const attached_kind *kind, const event_value *row) {
    return (trace_argument){row[kind->schema->start].integer, event_actor(kind->schema, row),
                            (uint32_t)row[kind->depth].integer,
                            .owner = (uint32_t)row[kind->owner].integer};
}

static void add_to_earlier_argument(const copying *self, const event_schema *schema,
                                    event_value *row) {
    if (strcmp(schema->kind.name, argument_events.name) != 0) return;
    size_t key = find_column(schema, "key", COLUMN_STRING);
    size_t value = find_column(schema, "integer", COLUMN_INTEGER);
    if (key < schema->width && value < schema->width &&
        strcmp(catalog_string(self->names.from, (uint32_t)row[key].integer), EARLIER_ARGUMENT) == 0)
        row[value].integer = (int64_t)((uint64_t)row[value].integer + (uint64_t)self->range.from);
}

static void put_attached(copying *self, const attached_kind *kind, const event_value *row,
                         trace_argument attachment) {
    if (self->leaks) leaks_mend_argument(self->leaks, &attachment);
    event_row copy;
    memcpy(copy.values, row, kind->schema->width * sizeof *row);
    copy.values[kind->depth].integer = attachment.depth;
    copy.values[kind->owner].integer = attachment.owner;
    if (self->range.from) add_to_earlier_argument(self, kind->schema, copy.values);
    copy_event(kind->schema, copy.values, self->range, &self->names, self->writer);
}

static int by_start(const void *left, const void *right) {
    const clipped_zone *a = left, *b = right;
    if (a->start != b->start) return ORDER(a->start, b->start);
    return ORDER(jd_pair(a->track, a->depth), jd_pair(b->track, b->depth));
}

// A clipped zone has a length in the original.
static void carry_row(copying *self, const attached_kind *kind, const event_value *row) {
    trace_argument argument = attachment_of(kind, row);
    clipped_zone key = {argument.start, argument.track, .depth = argument.depth};
    clipped_zone *zone =
        bsearch(&key, self->clipped.items, self->clipped.count, sizeof key, by_start);
    if (!zone) return;
    if (!zone->claim.track) {
        trace_zone whole = {zone->start, TIME_LIMIT, .track = zone->track, .depth = zone->depth};
        zone->claim = find_claim(&self->asking, &whole);
    }
    if (!is_claimed(&zone->claim, &argument)) return;
    argument.owner = zone->owner;
    put_attached(self, kind, row, argument);
}

// A row has the time of its zone's start, which for a clipped zone is before the range.
static void carry_attached(copying *self, const attached_kind *kind) {
    const clipped_zone *zones = self->clipped.items;
    for (size_t i = 0; i < self->clipped.count && zones[i].start < self->range.from; i++) {
        int64_t start = zones[i].start;
        if (i && zones[i - 1].start == start) continue;
        event_cursor cursor;
        event_cursor_start(&cursor, &self->asking, &kind->schema->kind,
                           (time_range){start, start + 1}, WALK_FORWARD);
        for (const event_value *row; (row = event_cursor_next(&cursor));)
            carry_row(self, kind, row);
        event_cursor_end(&cursor);
    }
}

// Zones that are clipped to no length now count among those before the owners that start with the
// range. So this waits until the zones are copied.
static void copy_attached(copying *self, const attached_kind *kind) {
    event_cursor cursor;
    event_cursor_start(&cursor, &self->asking, &kind->schema->kind, self->range, WALK_FORWARD);
    for (const event_value *row; (row = event_cursor_next(&cursor));) {
        trace_argument argument = attachment_of(kind, row);
        if (argument.start == self->range.from && argument.owner >= OWNER_AFTER_INSTANTS &&
            argument.track < self->tracks.count) {
            const zone_copy *track = &self->tracks.items[argument.track];
            size_t added;
            BISECT(added, track->shrunk.count,
                   track->shrunk.items[added] <= instants_before(&argument));
            argument.owner += (uint32_t)added;
        }
        put_attached(self, kind, row, argument);
    }
    event_cursor_end(&cursor);
}

static void copy_all_attached(copying *self) {
    ARRAY_SORT(self->clipped, by_start);
    for (size_t i = 0; i < self->names.from->schemas.count; i++) {
        attached_kind kind;
        if (!is_attached(self->names.from->schemas.items[i], &kind)) continue;
        carry_attached(self, &kind);
        copy_attached(self, &kind);
    }
}

// ---- The whole

static int64_t moved(const copying *self, int64_t time) {
    return GREATER(LESSER(time, self->range.to), self->range.from) - self->range.from;
}

static int by_offset(const void *left, const void *right) {
    const track_part *a = left, *b = right;
    return ORDER(a->where.place.offset, b->where.place.offset);
}

// In the order of the file, which keeps the tracks abreast of each other for the index.
static void copy_blocks(copying *self, progress_function *progress) {
    enum { LONG_COPY_BLOCKS = 500 };
    track_part_array blocks = {0};
    for (uint32_t id = 1; id < self->tracks.count; id++) {
        if (holds_events(catalog_get_track(self->names.from, id))) continue;
        if (jd_map_get(&self->remade, id)) continue;
        zone_copy *track = &self->tracks.items[id];
        track->range = range_of_track(self, id);
        track->last = track->range.from;
        track_walk walk;
        walk_start(&walk, &self->asking, id, track->range, WALK_FORWARD);
        while (walk_step(&walk))
            if (!walk.row) ARRAY_PUSH(blocks, (track_part){id, *walk.at});
        walk_end(&walk);
    }
    ARRAY_SORT(blocks, by_offset);
    block *content = &self->asking.content;
    for (size_t i = 0; i < blocks.count; i++) {
        const track_part *next = &blocks.items[i];
        if (progress && blocks.count > LONG_COPY_BLOCKS) progress("copying", i, blocks.count);
        if (self->tracks.items[next->track].is_done ||
            !query_block(&self->asking, next->track, &next->where, READ_WHOLE, content))
            continue;
        if (self->renamed) renamed_zones_mend_block(self->renamed, content);
        if (self->leaks) leaks_mend_block(self->leaks, content);
        if (content->edges.count) copy_zones(self, content);
        copy_samples(self, content);
    }
    ARRAY_FREE(blocks);
}

static void copy_diagnostics(copying *self) {
    diagnostic_array found = {0};
    trace_diagnostics(self->asking.file, &found);
    if (self->leaks) leaks_restate(self->leaks, &found);
    for (size_t i = 0; i < found.count; i++) {
        const trace_diagnostic *each = &found.items[i];
        const better_names *better = self->names.better;
        if (!better || !is_settled_diagnostic(better, each->kind, each->message))
            catalog_add_diagnostic(self->names.to, each->kind, each->count, each->message);
    }
    ARRAY_FREE(found);
}

static void copy_range(copying *self, progress_function *progress) {
    trace *file = self->asking.file;
    copy_tables(&self->names, self->range);
    copy_diagnostics(self);
    ARRAY_COVER(self->tracks, catalog_end(self->names.from, TABLE_TRACKS) - 1);
    for (uint32_t id = 1; id < self->tracks.count; id++) {
        track_form form = track_kinds[catalog_get_track(self->names.from, id)->kind].form;
        if (form == FORM_SAMPLES && self->range.from) carry_sample(self, id);
    }
    if (self->names.better)
        remake_native_zones(&self->asking, &self->names, self->writer, &self->remade);
    copy_blocks(self, progress);
    for (size_t i = 0; i < self->names.from->schemas.count; i++) {
        const event_schema *schema = self->names.from->schemas.items[i];
        if (!is_attached(schema, &(attached_kind){0}))
            copy_events(&self->asking, schema, self->range, &self->names, self->writer);
    }
    for (uint32_t id = 1; id < self->tracks.count; id++) {
        zone_copy *track = &self->tracks.items[id];
        cut_down_to(self, track, 0, track->last);
        write_edges(self, id);
        ARRAY_FREE(track->open);
    }
    copy_all_attached(self);
    for (uint32_t id = 1; id < self->tracks.count; id++) ARRAY_FREE(self->tracks.items[id].shrunk);
    bool is_whole = !self->range.from && self->range.to == TIME_LIMIT;
    if (is_whole || self->has_gap)
        writer_lose_zones(self->writer, trace_get_facts(file).lost_zones);
}

static trace *make_copy(trace *file, excerpt_options options, leak_list *leaks,
                        renamed_zones *renamed, const better_names *better, jd_error *error) {
    int64_t duration = trace_get_facts(file).duration;
    int target = temporary_file();
    if (target < 0) {
        temporary_failure(error, trace_path(file), errno);
        return NULL;
    }
    copying self = {.asking = query_start(file, NULL),
                    .writer = writer_create(target, (writer_options){0}),
                    .leaks = leaks,
                    .renamed = renamed,
                    .range = {GREATER(LESSER(options.range.from, duration), 0),
                              options.range.to > duration ? TIME_LIMIT : options.range.to}};
    self.names = (catalog_copier){
        .from = trace_catalog(file), .to = writer_catalog(self.writer), .better = better};
    copy_range(&self, options.progress);
    bool is_made =
        !options.frames_from || add_frames(&self.asking, options.frames_from, self.writer, error);
    int failure = writer_close(self.writer, moved(&self, duration)).error;
    if (failure) is_made = temporary_failure(error, trace_path(file), failure);
    if (options.progress) options.progress(NULL, 0, 0);

    query_end(&self.asking);
    catalog_copier_free(&self.names);
    jd_map_free(&self.remade);
    ARRAY_FREE(self.tracks);
    ARRAY_FREE(self.edges);
    ARRAY_FREE(self.clipped);
    if (is_made) return trace_open_file(target, trace_path(file), (trace_options){0}, error);
    file_close(target);
    return NULL;
}

trace *make_excerpt(trace *file, excerpt_options options, jd_error *error) {
    return make_copy(file, options, NULL, NULL, NULL, error);
}

trace *mend_leaks(trace *file, progress_function *progress, jd_error *error) {
    leak_list *leaks = leaks_find(file);
    renamed_zones *renamed = renamed_zones_find(file);
    if (!leaks && !renamed) return file;
    excerpt_options whole = {.range = ALL_TIME, .progress = progress};
    trace *mended = make_copy(file, whole, leaks, renamed, NULL, error);
    if (leaks) leaks_free(leaks);
    if (renamed) renamed_zones_free(renamed);
    return mended;
}

trace *rename_stacks(trace *file, const better_names *names, progress_function *progress,
                     jd_error *error) {
    excerpt_options whole = {.range = ALL_TIME, .progress = progress};
    return make_copy(file, whole, NULL, NULL, names, error);
}
