// The source of rows for tables of zones, samples and events. It turns a filter into a walk down
// the index, and searches each block that the walk leads to.
#include <string.h>

#include "analysis/zones.h"
#include "store/events/derived.h"
#include "table/scan.h"

typedef struct {
    const table_scan *scan;
    track_form form;
    track_list tracks;
    site_set sites;
    zone_cursor cursor; // finds the blocks of any form: to the index, they differ only in summaries
    cached_block *held;
    size_t next; // in `held`
    track_sample sample;
    event_binding binding;
    event_row event;
} stored_scan;

static zone_filter filter_for_index(stored_scan *self) {
    const row_filter *filter = &self->scan->filter;
    time_range starts = filter->ranges[KEY_START], ends = filter->ranges[KEY_END];
    zone_filter wanted = ANY_ZONE;
    if (self->form != FORM_ZONES) {
        // A block's extent covers both ends of its flows, and either may be the later.
        wanted.overlaps = (time_range){GREATER(starts.from, ends.from), LESSER(starts.to, ends.to)};
        return wanted;
    }
    wanted.starts = starts;
    wanted.overlaps = (time_range){ends.from - 1, ends.to};
    wanted.numbers = filter->ranges[KEY_NUMBER];
    wanted.durations = filter->ranges[KEY_DURATION];
    if (wanted.durations.to == TIME_LIMIT) wanted.durations.to = INT64_MAX; // spares the summaries
    if (filter_tests(filter, KEY_NAME) || filter_tests(filter, KEY_SYSTEM)) {
        scan_sites(self->scan, &self->sites);
        wanted.sites = &self->sites;
    }
    return wanted;
}

static bool start_stored(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    stored_scan *self = state;
    self->scan = scan;
    const event_kind *events = scan->table->events;
    query *asking = events ? query_for_events(scan->asking, events) : scan->asking;
    const catalog *all = trace_catalog(asking->file);
    const event_schema *schema = events ? catalog_find_schema(all, events->name) : NULL;
    if (schema) ARRAY_PUSH(self->tracks, schema->track);
    if (!events) scan_tracks(scan, &self->tracks);
    if (self->tracks.count)
        self->form = track_kinds[catalog_get_track(all, self->tracks.items[0])->kind].form;
    zone_cursor_start(&self->cursor, asking, &self->tracks, filter_for_index(self), WALK_FORWARD);
    return true;
}

// ---- Within a block

// The time by which the items of a block are ordered.
static int64_t time_at(const stored_scan *self, size_t index) {
    return self->form == FORM_ZONES     ? self->held->zones[index].end
           : self->form == FORM_SAMPLES ? self->held->samples[index].time
                                        : self->held->events[index].start;
}

// The index of the first item of the block in hand that may be wanted.
static size_t first_candidate(const stored_scan *self) {
    const time_range *ranges = self->scan->filter.ranges;
    int64_t time = ranges[KEY_START].from;
    size_t by_number = 0, at;
    if (self->form == FORM_ZONES) {
        time = GREATER(time, ranges[KEY_END].from);
        uint64_t number = (uint64_t)ranges[KEY_NUMBER].from;
        if (number > self->held->before) by_number = number - self->held->before;
    }
    BISECT(at, self->held->count, at < by_number || time_at(self, at) < time);
    return at;
}

static const trace_zone *next_zone(stored_scan *self) {
    const time_range *ranges = self->scan->filter.ranges;
    while (self->next < self->held->count) {
        const trace_zone *zone = &self->held->zones[self->next++];
        if (zone->end >= ranges[KEY_END].to || (int64_t)zone->number >= ranges[KEY_NUMBER].to)
            break;
        // Of the zones that end after one, only those around it start before it.
        if (zone->start >= ranges[KEY_START].to) {
            if (!zone->depth) break;
        } else if (zone_passes(&self->cursor.filter, zone)) {
            return zone;
        }
    }
    return NULL;
}

static bool has_timely_item(const stored_scan *self) {
    return self->next < self->held->count &&
           time_at(self, self->next) < self->scan->filter.ranges[KEY_START].to;
}

static const track_sample *next_sample(stored_scan *self) {
    if (!has_timely_item(self)) return NULL;
    self->sample = (track_sample){self->held->track, self->held->samples[self->next++]};
    return &self->sample;
}

static const void *next_event(stored_scan *self) {
    const event_schema *schema = self->held->rows.schema;
    while (has_timely_item(self)) {
        const event_value *values = self->held->events[self->next++].values;
        if (!filter_allows_track(&self->scan->filter, event_actor(schema, values))) continue;
        if (!self->binding.schema) bind_events(&self->binding, self->scan->table->events, schema);
        values_to_struct(&self->binding, values, &self->event);
        return &self->event;
    }
    return NULL;
}

// ---- The source

static const void *next_in_block(stored_scan *self) {
    if (!self->held) return NULL;
    if (self->form == FORM_ZONES) return next_zone(self);
    if (self->form == FORM_SAMPLES) return next_sample(self);
    return next_event(self);
}

static const void *next_stored(void *state, int64_t *id) {
    stored_scan *self = state;
    const void *row;
    while (!(row = next_in_block(self))) {
        block_cache_release(self->held);
        self->held = NULL;
        if (!zone_cursor_step(&self->cursor)) return NULL;
        self->held = block_cache_get(self->scan->blocks, &self->cursor.walk);
        if (self->held) self->next = first_candidate(self);
    }
    *id = (int64_t)((self->held->before + self->next - 1) * TRACK_LIMIT + self->held->track);
    return row;
}

static void end_stored(void *state) {
    stored_scan *self = state;
    block_cache_release(self->held);
    zone_cursor_end(&self->cursor);
    ARRAY_FREE(self->tracks);
    ARRAY_FREE(self->sites);
}

static bool same_sites(const site_set *a, const site_set *b) {
    return a->count == b->count && (!a->count || memcmp(a->items, b->items, a->count) == 0);
}

// What the summaries said of some sites and durations holds for any times and tracks. Reading them
// again would cost a join more than its blocks do.
static void restart_stored(void *state) {
    stored_scan *self = state, old = *self;
    *self = (stored_scan){0};
    start_stored(self, old.scan, NULL);
    time_range durations = self->cursor.filter.durations, before = old.cursor.filter.durations;
    if (durations.from == before.from && durations.to == before.to &&
        same_sites(&self->sites, &old.sites)) {
        self->cursor.verdicts = old.cursor.verdicts;
        old.cursor.verdicts = (jd_map){0};
    }
    end_stored(&old);
}

uint64_t count_stored_rows(const trace *file, const track_list *tracks) {
    bool is_read[TRACK_KINDS] = {0};
    const catalog *all = trace_catalog(file);
    for (size_t i = 0; i < tracks->count; i++)
        is_read[catalog_track_kind(all, tracks->items[i])] = true;
    uint64_t count = 0;
    for (track_kind kind = 0; kind < TRACK_KINDS; kind++)
        if (is_read[kind]) count += trace_items_of_kind(file, kind);
    return count;
}

const row_source stored_rows = {
    .state_size = sizeof(stored_scan),
    .start = start_stored,
    .next = next_stored,
    .end = end_stored,
    .count = count_stored_rows,
    .restart = restart_stored,
};
