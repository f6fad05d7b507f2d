#include "formats/export/walk.h"

#include "analysis/arguments.h"
#include "formats/import/draft/sorter.h"
#include "os/files.h"
#include "store/walk.h"

// Linux has no id above 2^22, and Perfetto takes none above 2^31.
enum { FIRST_MADE_UP_ID = 1 << 30 };

typedef struct {
    export_track is;
    bool is_walked;
    ARRAY(export_zone) open;
} stop;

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
    stop *stops;    // by track
    uint32_t *pids; // by process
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
    self->stops[0].is = (export_track){.facts = catalog_get_track(self->all, 0), .name = "other"};
    for (uint32_t id = 1; id < catalog_end(self->all, TABLE_TRACKS); id++) {
        const catalog_track *facts = catalog_get_track(self->all, id);
        stop *at = &self->stops[id];
        at->is_walked = facts->exists && is_exported(facts->kind);
        if (!at->is_walked) continue;
        // The values of a register become counters of their own, side by side.
        uint32_t parent =
            facts->kind != TRACK_VALUES
                ? facts->parent
                : catalog_get_track(self->all, catalog_lane_owner(self->all, id))->parent;
        uint32_t pid = pid_of(self, &taken, facts->process);
        bool is_thread = facts->kind == TRACK_THREAD && !parent;
        at->is = (export_track){.id = id,
                                .parent = self->stops[parent].is.pid == pid ? parent : 0,
                                .pid = pid,
                                .tid = own_or_made_up(&taken, pid, is_thread ? facts->tid : 0, id),
                                .facts = facts,
                                .name = name_of(self, id)};
        self->visitor->track(self->context, &at->is);
    }
    jd_map_free(&taken);
}

static const export_track *track_at(export_walk *self, uint32_t id) {
    if (id >= catalog_end(self->all, TABLE_TRACKS) || !self->stops[id].is_walked) id = 0;
    export_track *track = &self->stops[id].is;
    if (track_kinds[track->facts->kind].form == FORM_SAMPLES) track->name = name_of(self, id);
    return track;
}

// ---- Listing events
//
// The key is a time, a track, and a serial number that is negative for arguments. So these come
// just before the zones that they may belong to. Notes have a track of 0 there.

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

static void list_note(export_walk *self, track_kind kind, trace_note note) {
    text_view text = {note.text, note.text_size};
    self->record.count = 0;
    if (kind == TRACK_ARGUMENTS) {
        jd_put_varint(&self->record, note.depth);
        jd_put_varint(&self->record, note.owner);
        argument_put(&self->record,
                     (argument){.key = note.name,
                                .type = (argument_type)LESSER(note.tag, ARGUMENT_TEXT),
                                .integer = (int64_t)note.value,
                                .text = text});
        list(self, (sort_key){note.time, note.track, INT64_MIN + (int64_t)self->listed}, NULL, 0,
             text_in(&self->record));
        return;
    }
    note.depth = kind;
    list(self, (sort_key){note.time, 0, (int64_t)self->listed}, &note, offsetof(trace_note, value),
         text);
}

static bool is_listed(const export_walk *self, uint32_t id) {
    uint32_t kind = catalog_get_track(self->all, id)->kind;
    return self->stops[id].is_walked || kind == TRACK_ARGUMENTS || kind == TRACK_LOG ||
           kind == TRACK_BOOKMARKS || kind == TRACK_FLOWS;
}

static void list_events(export_walk *self) {
    query *asking = self->job->asking;
    const block *content = &asking->content;
    uint32_t end = catalog_end(self->all, TABLE_TRACKS);
    for (uint32_t id = 1; id < end; id++)
        if (is_listed(self, id) && trace_extent(asking->file, id))
            self->total += trace_extent(asking->file, id)->count;

    listing so_far = {0};
    for (uint32_t id = 1; id < end; id++) {
        so_far.instants = 0;
        track_walk walk;
        walk_start(&walk, asking, is_listed(self, id) ? id : 0, ALL_TIME, WALK_FORWARD);
        while (walk_read_block(&walk, &asking->content)) {
            list_zones(self, content, &so_far);
            for (size_t i = 0; i < content->samples.count; i++)
                list(self, (sort_key){content->samples.items[i].time, id, (int64_t)self->listed},
                     &content->samples.items[i].integer, sizeof(int64_t), (text_view){0});
            for (size_t i = 0; i < content->notes.count; i++)
                list_note(self, content->kind, content->notes.items[i]);
        }
        walk_end(&walk);
    }
}

// ---- Visiting them

static void end_zones(export_walk *self, stop *at, size_t depth) {
    while (at->open.count > depth)
        self->visitor->end(self->context, &at->is, &at->open.items[--at->open.count]);
}

static void add_waiting(waiting_arguments *waiting, text_view record) {
    jd_reader in = jd_read(record.at, record.size);
    trace_note note = {.depth = jd_get_u32(&in)};
    note.owner = jd_get_u32(&in);
    ARRAY_PUSH(waiting->list,
               (waiting_argument){note.depth, instants_before(&note), note.owner == OWNER_UNKNOWN,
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
    stop *at = &self->stops[key.second];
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
    self->visitor->begin(self->context, &at->is, &zone);
}

static void visit_note(export_walk *self, text_view record) {
    trace_note note = {0};
    memcpy(&note, record.at, offsetof(trace_note, value));
    record = text_after(record, offsetof(trace_note, value));
    note.text = record.at;
    note.text_size = (uint32_t)record.size;
    self->visitor->note(self->context, (track_kind)note.depth, &note, track_at(self, note.track),
                        track_at(self, note.end_track));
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
            visit_note(self, record);
        } else if (track_kinds[self->stops[key.second].is.facts->kind].form == FORM_ZONES) {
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
                        .stops = jd_alloc(catalog_end(all, TABLE_TRACKS), sizeof(stop)),
                        .pids = jd_alloc(catalog_end(all, TABLE_PROCESSES), sizeof(uint32_t)),
                        .events = sorter_create(0)};
    list_tracks(&self);
    list_events(&self);
    visit_events(&self);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        end_zones(&self, &self.stops[id], 0);
        ARRAY_FREE(self.stops[id].open);
    }
    free(self.stops);
    free(self.pids);
    ARRAY_FREE(self.record);
    ARRAY_FREE(self.name);
    int failure = sorter_close(self.events);
    return !failure || temporary_failure(error, trace_path(job->asking->file), failure);
}
