#include "formats/export/walk.h"

#include <stdio.h>

#include "analysis/arguments.h"
#include "formats/import/chrome/events.h"
#include "formats/import/draft/sorter.h"
#include "os/files.h"
#include "store/events/cursor.h"
#include "store/process_end.h"
#include "table/column.h"

// Linux has no id above 2^22, and Perfetto takes none above 2^31.
enum { FIRST_MADE_UP_ID = 1 << 30 };

typedef struct {
    export_track shown;
    bool is_walked;
    ARRAY(export_zone) open;
} walked_track;

// An argument, on its way to a zone with its track and start.
typedef struct {
    uint32_t depth;
    uint32_t instants; // as instants_before() gives it
    bool is_unowned;   // the trace does not say which of the zones at its depth it belongs to
    size_t at, size;   // of its bytes
} waiting_argument;

typedef struct {
    ARRAY(waiting_argument) list; // once sorted: the unowned ones, and then by `instants`
    jd_buffer bytes;
    bool is_sorted;
} waiting_arguments;

typedef struct {
    const export_job *job;
    const catalog *all;
    const export_visitor *visitor;
    void *context;
    walked_track *tracks; // by track
    uint32_t *pids;       // by process
    sorter *events;
    uint64_t listed, total;
    jd_buffer record, name;
    // Each start on each track has a number. This is the last with a zone of no length, by depth.
    uint64_t starts, instant_at[DEPTH_LIMIT];
} export_walk;

// ---- Tracks

static uint32_t own_or_made_up(jd_map *taken, uint32_t scope, uint32_t own, uint32_t serial) {
    if (!own || own >= FIRST_MADE_UP_ID || jd_map_get(taken, jd_pair(scope, own)))
        return FIRST_MADE_UP_ID + serial;
    jd_map_put(taken, jd_pair(scope, own), 1);
    return own;
}

static const char *name_of(export_walk *self, uint32_t id) {
    const catalog_track *facts = catalog_get_track(self->all, id);
    const char *name = catalog_string(self->all, facts->name);
    const char *label = catalog_string(self->all, facts->label);
    char room[THREAD_LABEL_SIZE];
    self->name.count = 0;
    if (facts->kind == TRACK_VALUES && *label) jd_put_format(&self->name, "%s %s", name, label);
    else if (facts->kind == TRACK_VALUES && facts->width > 1)
        jd_put_format(&self->name, "%s %u", name, id - catalog_lane_owner(self->all, id) + 1);
    else if (*name) return name;
    else if (facts->kind == TRACK_THREAD)
        jd_put_format(&self->name, "%s", catalog_thread_label(self->all, id, room));
    else if (facts->parent)
        jd_put_format(
            &self->name, "%s %s",
            catalog_thread_label(self->all, catalog_lane_owner(self->all, facts->parent), room),
            track_kinds[facts->kind].name);
    else return track_kinds[facts->kind].name;
    return (const char *)self->name.items;
}

static uint32_t pid_of(export_walk *self, jd_map *taken, uint32_t process) {
    if (process >= catalog_end(self->all, TABLE_PROCESSES)) process = 0;
    if (self->pids[process]) return self->pids[process];
    const catalog_process *facts = catalog_get_process(self->all, process);
    self->pids[process] = own_or_made_up(taken, 0, facts->pid, process);
    self->visitor->process(self->context, self->pids[process],
                           process ? catalog_string(self->all, facts->name) : "System");
    return self->pids[process];
}

static void list_tracks(export_walk *self) {
    jd_map taken = {0};
    self->tracks[0].shown =
        (export_track){.facts = catalog_get_track(self->all, 0), .name = "other"};
    for (uint32_t id = 1; id < catalog_end(self->all, TABLE_TRACKS); id++) {
        const catalog_track *facts = catalog_get_track(self->all, id);
        walked_track *at = &self->tracks[id];
        at->is_walked = facts->exists && is_exported(facts->kind);
        if (!at->is_walked) continue;
        // The values of a register become counters of their own, side by side.
        uint32_t parent =
            facts->kind != TRACK_VALUES
                ? facts->parent
                : catalog_get_track(self->all, catalog_lane_owner(self->all, id))->parent;
        uint32_t pid = pid_of(self, &taken, facts->process);
        bool is_thread = facts->kind == TRACK_THREAD && !parent;
        at->shown =
            (export_track){.id = id,
                           .parent = self->tracks[parent].shown.pid == pid ? parent : 0,
                           .pid = pid,
                           .tid = own_or_made_up(&taken, pid, is_thread ? facts->tid : 0, id),
                           .facts = facts,
                           .name = name_of(self, id)};
        self->visitor->track(self->context, &at->shown);
    }
    jd_map_free(&taken);
}

static const export_track *track_at(export_walk *self, uint32_t id) {
    if (id >= catalog_end(self->all, TABLE_TRACKS) || !self->tracks[id].is_walked) id = 0;
    export_track *track = &self->tracks[id].shown;
    if (track_kinds[track->facts->kind].form == FORM_SAMPLES) track->name = name_of(self, id);
    return track;
}

// ---- Listing events
//
// The key is a time, a track, and a serial number that is negative for arguments. So these come
// just before the zones that they may belong to. Other events have a track of 0 there.

typedef struct {
    int64_t end;
    uint32_t site, depth, is_unfinished, unused;
    uint32_t least, most; // of instants_before(), among its arguments
} listed_zone;

// How far the listing of a track has come.
typedef struct {
    int64_t begins;
    int64_t time;      // of the last edge
    uint32_t instants; // zones that began and ended then
    struct {
        int64_t serial;
        uint32_t instants; // as it began
    } open[DEPTH_LIMIT];
} listing;

static void list(export_walk *self, sort_key key, const void *head, size_t size, text_view tail) {
    sorter_add(self->events, key, view_of(head, size), tail);
    show_step(self->job->progress, "sorting", self->listed++, self->total);
}

// A zone's serial number counts the begins before it, which puts parents before their children.
static void list_zones(export_walk *self, const block *content, listing *so_far) {
    int64_t starts[DEPTH_LIMIT];
    size_t depth = content->inherited.count;
    for (size_t i = 0; i < depth; i++) starts[i] = content->inherited.items[i].start;
    for (size_t i = 0; i < content->edges.count; i++) {
        const edge *at = &content->edges.items[i];
        if (at->time != so_far->time) so_far->instants = 0;
        so_far->time = at->time;
        if (at->kind == EDGE_BEGIN) {
            starts[depth] = at->time;
            so_far->open[depth].serial = ++so_far->begins;
            so_far->open[depth].instants = so_far->instants;
            depth++;
        } else if (at->kind != EDGE_PAUSE && depth) {
            depth--;
            listed_zone zone = {at->time,
                                at->site,
                                (uint32_t)depth,
                                at->kind == EDGE_CUT,
                                .least = so_far->open[depth].instants,
                                .most = UINT32_MAX};
            if (starts[depth] == at->time) zone.most = so_far->instants++;
            list(self, (sort_key){starts[depth], content->track, so_far->open[depth].serial}, &zone,
                 sizeof zone, (text_view){0});
        }
    }
}

static void list_arguments(export_walk *self) {
    event_cursor cursor;
    event_cursor_start(&cursor, self->job->asking, &argument_events, ALL_TIME, WALK_FORWARD);
    for (const trace_argument *next; (next = event_cursor_next(&cursor));) {
        argument packed = {next->key, next->type, .integer = next->integer,
                           .text = text_of(next->text)};
        if (next->type == ARGUMENT_DOUBLE) packed.real = next->real;
        self->record.count = 0;
        jd_put_varint(&self->record, next->depth);
        jd_put_varint(&self->record, next->owner);
        argument_put(&self->record, packed);
        list(self, (sort_key){next->start, next->track, INT64_MIN + (int64_t)self->listed}, NULL, 0,
             text_in(&self->record));
    }
    event_cursor_end(&cursor);
}

// The record is the schema's track, the row, and then its texts.
static void list_rows(export_walk *self, const event_schema *schema) {
    event_cursor cursor;
    event_cursor_start(&cursor, self->job->asking, &schema->kind, ALL_TIME, WALK_FORWARD);
    for (const event_value *row; (row = event_cursor_next(&cursor));) {
        self->record.count = 0;
        jd_put_bytes(&self->record, row, schema->kind.row_size);
        for (size_t i = 0; i < schema->width; i++)
            if (schema->columns[i].type == COLUMN_TEXT)
                jd_put_bytes(&self->record, row[i].text, strlen(row[i].text) + 1);
        list(self, (sort_key){row[schema->start].integer, 0, (int64_t)self->listed}, &schema->track,
             sizeof schema->track, text_in(&self->record));
    }
    event_cursor_end(&cursor);
}

static void list_events(export_walk *self) {
    query *asking = self->job->asking;
    const block *content = &asking->content;
    uint32_t end = catalog_end(self->all, TABLE_TRACKS);
    for (uint32_t id = 1; id < end; id++)
        if (self->tracks[id].is_walked && trace_extent(asking->file, id))
            self->total += trace_extent(asking->file, id)->count;
    self->total += trace_event_count(asking->file, &argument_events);
    for (size_t i = 0; i < self->all->schemas.count; i++)
        if (!self->all->schemas.items[i]->kind.is_internal)
            self->total += trace_event_count(asking->file, &self->all->schemas.items[i]->kind);

    list_arguments(self);
    for (size_t i = 0; i < self->all->schemas.count; i++)
        if (!self->all->schemas.items[i]->kind.is_internal)
            list_rows(self, self->all->schemas.items[i]);

    listing so_far = {0};
    for (uint32_t id = 1; id < end; id++) {
        so_far.instants = 0;
        track_walk walk;
        walk_start(&walk, asking, self->tracks[id].is_walked ? id : 0, ALL_TIME, WALK_FORWARD);
        while (walk_read_block(&walk, &asking->content)) {
            list_zones(self, content, &so_far);
            for (size_t i = 0; i < content->samples.count; i++)
                list(self, (sort_key){content->samples.items[i].time, id, (int64_t)self->listed},
                     &content->samples.items[i].integer, sizeof(int64_t), (text_view){0});
        }
        walk_end(&walk);
    }
}

// ---- Visiting them

static void end_zones(export_walk *self, walked_track *at, size_t depth) {
    while (at->open.count > depth)
        self->visitor->end(self->context, &at->shown, &at->open.items[--at->open.count]);
}

static void add_waiting(waiting_arguments *waiting, text_view record) {
    jd_reader in = jd_read(record.at, record.size);
    trace_argument head = {.depth = jd_get_u32(&in)};
    head.owner = jd_get_u32(&in);
    ARRAY_PUSH(waiting->list,
               (waiting_argument){head.depth, instants_before(&head), head.owner == OWNER_UNKNOWN,
                                  waiting->bytes.count, jd_left(&in)});
    jd_put_bytes(&waiting->bytes, in.at, jd_left(&in));
    waiting->is_sorted = false;
}

static int by_owner(const void *left, const void *right) {
    const waiting_argument *a = left, *b = right;
    if (a->is_unowned != b->is_unowned) return a->is_unowned ? -1 : 1;
    return a->instants != b->instants ? ORDER(a->instants, b->instants) : ORDER(a->at, b->at);
}

static void take_if_at(export_walk *self, const waiting_arguments *waiting, size_t place,
                       uint32_t depth) {
    const waiting_argument *next = &waiting->list.items[place];
    if (next->depth == depth)
        jd_put_bytes(&self->record, waiting->bytes.items + next->at, next->size);
}

// Puts a zone's arguments into `record`.
static void gather_arguments(export_walk *self, waiting_arguments *waiting, const listed_zone *zone,
                             int64_t start) {
    if (!waiting->is_sorted) ARRAY_SORT(waiting->list, by_owner);
    waiting->is_sorted = true;
    const waiting_argument *list = waiting->list.items;
    size_t count = waiting->list.count;
    self->record.count = 0;
    // Of the zones of no length only the first gets these, as a copy for each would square them.
    bool is_instant = zone->end == start;
    if (!is_instant || self->instant_at[zone->depth] != self->starts)
        for (size_t i = 0; i < count && list[i].is_unowned; i++)
            take_if_at(self, waiting, i, zone->depth);
    if (is_instant) self->instant_at[zone->depth] = self->starts;

    size_t first;
    BISECT(first, count, list[first].is_unowned || list[first].instants < zone->least);
    for (size_t i = first; i < count && list[i].instants <= zone->most; i++)
        take_if_at(self, waiting, i, zone->depth);
}

static void begin_zone(export_walk *self, sort_key key, text_view record,
                       waiting_arguments *waiting) {
    listed_zone listed;
    memcpy(&listed, record.at, sizeof listed);
    gather_arguments(self, waiting, &listed, key.first);
    walked_track *at = &self->tracks[key.second];
    end_zones(self, at, listed.depth);
    bool lasts = listed.end == trace_get_facts(self->job->asking->file).duration;
    export_zone zone = {.site = listed.site,
                        .start = key.first,
                        .end = listed.end,
                        .is_unfinished = listed.is_unfinished,
                        .is_left_open = listed.is_unfinished && lasts && !self->job->is_excerpt &&
                                        (!at->open.count || ARRAY_LAST(at->open).is_left_open)};
    ARRAY_PUSH(at->open, zone);
    zone.arguments = jd_read(self->record.items, self->record.count);
    self->visitor->begin(self->context, &at->shown, &zone);
}

// Returns false if the schema is of another kind.
static bool read_as(const event_kind *kind, const event_schema *schema, const event_row *stored,
                    void *row) {
    if (strcmp(kind->name, schema->kind.name) != 0) return false;
    event_binding binding;
    bind_events(&binding, kind, schema);
    values_to_struct(&binding, stored->values, row);
    return true;
}

// Other tools show these as they show the arguments of a zone. A track goes by its name.
static void visit_plain(export_walk *self, const event_schema *schema, const event_row *row) {
    export_instant instant = {row->values[schema->start].integer, schema->kind.name,
                              .category = "event"};
    cell_reader reader = start_reading_cells(self->job->asking, false);
    char *copies[EVENT_COLUMN_LIMIT] = {0}; // a cell lasts only until the next is read
    for (size_t i = 0; i < schema->width; i++) {
        typed_column column = schema->columns[i];
        if (column.type == COLUMN_TRACK) column.type = COLUMN_THREAD_NAME;
        table_cell cell = read_cell(&reader, &column, row);
        if (cell.type == CELL_NULL || i == schema->start || i == schema->actor) continue;
        size_t field = instant.field_count++;
        if (cell.type == CELL_TEXT) cell.text = copies[field] = jd_copy_text(cell.text);
        instant.keys[field] = column.name;
        instant.values[field] = cell;
    }
    self->visitor->instant(self->context, track_at(self, event_actor(schema, row->values)),
                           &instant);
    for (size_t i = 0; i < instant.field_count; i++) free(copies[i]);
}

static void visit_row(export_walk *self, const event_schema *schema, const event_row *row) {
    trace_flow flow;
    trace_message said;
    if (read_as(&flow_events, schema, row, &flow)) {
        self->visitor->flow(self->context, &flow, track_at(self, flow.from_track),
                            track_at(self, flow.to_track));
    } else if (read_as(&bookmark_events, schema, row, &said)) {
        self->visitor->instant(self->context, track_at(self, said.thread),
                               &(export_instant){said.time, .name = said.text});
    } else if (read_as(&message_events, schema, row, &said)) {
        char category[32];
        snprintf(category, sizeof category, LEVEL_CATEGORY "%s", level_name(said.level));
        self->visitor->instant(self->context, track_at(self, said.thread),
                               &(export_instant){said.time, said.text, .category = category});
    } else {
        visit_plain(self, schema, row);
    }
}

static void visit_listed_row(export_walk *self, text_view record) {
    uint32_t track;
    memcpy(&track, record.at, sizeof track);
    const event_schema *schema = catalog_schema_of(self->all, track);
    event_row row;
    memcpy(&row, record.at + sizeof track, schema->kind.row_size);
    const char *text = record.at + sizeof track + schema->kind.row_size;
    for (size_t i = 0; i < schema->width; i++) {
        if (schema->columns[i].type != COLUMN_TEXT) continue;
        row.values[i].text = text;
        text += strlen(text) + 1;
    }
    visit_row(self, schema, &row);
}

static void visit_events(export_walk *self) {
    waiting_arguments waiting = {0};
    sort_key key, before = {0};
    text_view record;
    for (uint64_t done = 0;
         !destination_has_failed(self->job->out) && sorter_next(self->events, &key, &record);
         before = key) {
        show_step(self->job->progress, "writing", done++, self->listed);
        if (key.first != before.first || key.second != before.second) {
            waiting.list.count = 0;
            waiting.bytes.count = 0;
            self->starts++;
        }
        if (key.third < 0) {
            add_waiting(&waiting, record);
        } else if (!key.second) {
            visit_listed_row(self, record);
        } else if (track_kinds[self->tracks[key.second].shown.facts->kind].form == FORM_ZONES) {
            begin_zone(self, key, record, &waiting);
        } else {
            trace_sample sample = {.time = key.first};
            memcpy(&sample.integer, record.at, sizeof sample.integer);
            self->visitor->sample(self->context, track_at(self, (uint32_t)key.second), sample);
        }
    }
    ARRAY_FREE(waiting.list);
    ARRAY_FREE(waiting.bytes);
}

bool walk_for_export(const export_job *job, const export_visitor *visitor, void *context,
                     jd_error *error) {
    const catalog *all = trace_catalog(job->asking->file);
    export_walk self = {.job = job,
                        .all = all,
                        .visitor = visitor,
                        .context = context,
                        .tracks = jd_alloc(catalog_end(all, TABLE_TRACKS), sizeof(walked_track)),
                        .pids = jd_alloc(catalog_end(all, TABLE_PROCESSES), sizeof(uint32_t)),
                        .events = sorter_create(0)};
    list_tracks(&self);
    list_events(&self);
    visit_events(&self);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        end_zones(&self, &self.tracks[id], 0);
        ARRAY_FREE(self.tracks[id].open);
    }
    free(self.tracks);
    free(self.pids);
    ARRAY_FREE(self.record);
    ARRAY_FREE(self.name);
    int failure = sorter_close(self.events);
    return !failure || temporary_failure(error, trace_path(job->asking->file), failure);
}

bool is_partial(const export_job *job) {
    const catalog *all = trace_catalog(job->asking->file);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_PROCESSES); id++)
        if (process_crashed(catalog_process_end(catalog_get_process(all, id)))) return true;
    trace_facts facts = trace_get_facts(job->asking->file);
    return !facts.complete || facts.lost_zones;
}
