// Makes zones of begins and ends. They come one id after the other, each in order of time.
#include "formats/import/draft/draft_private.h"

enum { OPEN_BYTES_LIMIT = 128 << 20, INSTANTS_HELD = 4096 };

// Nodes, linked by `next`.
typedef struct {
    uint32_t first, last, count;
} chain;

// The open begins are a list, since an end with a name may take one out of the middle.
typedef struct {
    staged_event event;
    jd_buffer arguments;
    uint32_t older, newer, namesake; // 0 for none; `namesake` is the next older one of its name
    chain companions;                // finished zones; see `instants`
    uint32_t next;                   // in a chain, or among the free nodes
} open_begin;

typedef struct {
    draft *draft;
    // Node 0 closes the ring: its `older` is the newest begin, and its `newer` the oldest.
    ARRAY(open_begin) nodes;
    uint32_t free_nodes;
    size_t bytes;
    jd_map latest_of_name;

    // Zones that start together are sorted longest first, which would put a pair of no length into
    // the zone that follows it. So those of the present time wait here, for the next begin to take
    // them along and lend them its length.
    chain instants;
    int64_t now;
} pairing;

static void release(pairing *self, uint32_t number, int64_t outlasts) {
    open_begin *zone = &self->nodes.items[number];
    zone->event.extra = text_in(&zone->arguments);
    stage_zone(self->draft, &zone->event, outlasts);
    self->bytes -= zone->arguments.count;
    if (zone->arguments.capacity > 256) ARRAY_FREE(zone->arguments);
    zone->next = self->free_nodes;
    self->free_nodes = number;
}

static void release_chain(pairing *self, chain zones, int64_t outlasts) {
    for (uint32_t number = zones.first, next; number; number = next) {
        next = self->nodes.items[number].next;
        release(self, number, outlasts);
    }
}

static void join(pairing *self, chain *whole, chain more) {
    if (!more.first) return;
    if (whole->first) self->nodes.items[whole->last].next = more.first;
    else whole->first = more.first;
    whole->last = more.last;
    whole->count += more.count;
}

static void release_instants(pairing *self) {
    release_chain(self, self->instants, self->now);
    self->instants = (chain){0};
}

static void keep_arguments(pairing *self, open_begin *zone, text_view more) {
    jd_put_bytes(&zone->arguments, more.at, more.size);
    self->bytes += more.size;
}

static void take_begin(pairing *self, const staged_event *begin) {
    uint32_t number = self->free_nodes ? self->free_nodes : (uint32_t)self->nodes.count;
    ARRAY_COVER(self->nodes, number);
    open_begin *nodes = self->nodes.items, *zone = &nodes[number];
    self->free_nodes = self->free_nodes ? zone->next : 0;
    *zone = (open_begin){.event = *begin,
                         .arguments = {zone->arguments.items, 0, zone->arguments.capacity},
                         .older = nodes[0].older,
                         .namesake = (uint32_t)jd_map_get(&self->latest_of_name, begin->link),
                         .companions = self->instants};
    self->instants = (chain){0};
    keep_arguments(self, zone, begin->extra);
    // Async zones of one id go where the outermost is.
    if (nodes[0].newer) zone->event.track = nodes[nodes[0].newer].event.track;
    nodes[zone->older].newer = nodes[0].older = number;
    jd_map_put(&self->latest_of_name, begin->link, number);
    if (self->nodes.count > IMPORT_OPEN_LIMIT || self->bytes > OPEN_BYTES_LIMIT)
        draft_refuse(self->draft,
                     "nests more than %d zones, or %d MB of their arguments; are its ends missing?",
                     IMPORT_OPEN_LIMIT, OPEN_BYTES_LIMIT >> 20);
}

static void finish_zone(pairing *self, uint32_t number, draft_event_type type, int64_t end) {
    open_begin *nodes = self->nodes.items, *zone = &nodes[number];
    nodes[zone->older].newer = zone->newer;
    nodes[zone->newer].older = zone->older;
    if (zone->namesake) jd_map_put(&self->latest_of_name, zone->event.link, zone->namesake);
    else jd_map_take(&self->latest_of_name, zone->event.link);

    zone->event.type = type;
    zone->event.end = end;
    bool may_lack_length = end == zone->event.time || end == NO_END;
    zone->event.link = may_lack_length ? (uint64_t)nodes[zone->older].event.order : 0;
    if (end != zone->event.time) {
        release_chain(self, zone->companions, end);
        release(self, number, end);
        return;
    }
    join(self, &self->instants, zone->companions);
    join(self, &self->instants, (chain){number, number, 1});
    if (self->instants.count > INSTANTS_HELD) release_instants(self);
}

static void take_end(pairing *self, const staged_event *end) {
    uint32_t number = end->link ? (uint32_t)jd_map_get(&self->latest_of_name, end->link)
                                : self->nodes.items[0].older;
    if (number) {
        keep_arguments(self, &self->nodes.items[number], end->extra);
        finish_zone(self, number, end->detail ? DRAFT_UNFINISHED : DRAFT_ZONE, end->time);
    } else if (!track_kinds[draft_track_at(self->draft, end->track)->facts.kind].may_lack_halves) {
        repair_named(self->draft, REPAIR_SURPLUS_END, "");
    }
}

static void cut_open_zones(pairing *self) {
    release_instants(self);
    while (self->nodes.items[0].older)
        finish_zone(self, self->nodes.items[0].older, DRAFT_UNFINISHED, NO_END);
}

void pair_halves(draft *from) {
    pairing self = {.draft = from};
    ARRAY_COVER(self.nodes, 0);
    sort_key key;
    text_view record;
    int64_t id = 0;
    for (uint64_t done = 0; !from->is_refused && sorter_next(from->halves, &key, &record); done++) {
        show_stage(from, "pairing", done, from->halves);
        if (key.first != id) cut_open_zones(&self);
        if (key.second != self.now) release_instants(&self);
        id = key.first;
        self.now = key.second;
        staged_event half = {.time = key.second, .order = key.third};
        unstage(record, &half);
        half.id = (uint64_t)id;
        if (half.type == DRAFT_BEGIN) take_begin(&self, &half);
        else take_end(&self, &half);
    }
    cut_open_zones(&self);
    for (size_t i = 0; i < self.nodes.count; i++) ARRAY_FREE(self.nodes.items[i].arguments);
    ARRAY_FREE(self.nodes);
    jd_map_free(&self.latest_of_name);
}
