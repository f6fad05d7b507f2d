// Joins the points of flows with arrows. They come one id after the other, each in order of time.
// A point's `end` is the time that it is bound to.
#include "formats/import/draft/draft_private.h"

// Flows of different names may share an id. More than so many at once push out the oldest.
enum { NAMES_AT_ONCE = 16 };

typedef struct {
    staged_event from;
    bool has_arrow;
} open_flow;

typedef struct {
    draft *draft;
    sorter *arrows;
    open_flow open[NAMES_AT_ONCE];
    size_t open_count;
    // An arrival that nothing had left for. If a later start finds no other end, this is it, and
    // two clocks disagreed.
    staged_event early;
    bool has_early;
} drawing;

static void add_arrow(drawing *self, const staged_event *from, const staged_event *to) {
    trace_flow arrow = {from->end, to->end, from->track, to->track,
                        from->label ? from->label : to->label};
    sort_key key = {LESSER(arrow.start, arrow.end), from->order, to->order};
    sorter_add(self->arrows, key, view_of(&arrow, sizeof arrow), (text_view){0});
}

static void count_unmatched(drawing *self, const staged_event *point) {
    repair_named(self->draft, REPAIR_FLOW, catalog_string(self->draft->catalog, point->label));
}

static void forget_early(drawing *self) {
    if (self->has_early) count_unmatched(self, &self->early);
    self->has_early = false;
}

static void close_flow(drawing *self, size_t place) {
    open_flow *flow = &self->open[place];
    if (!flow->has_arrow && self->has_early) {
        add_arrow(self, &flow->from, &self->early);
        self->has_early = false;
    } else if (!flow->has_arrow) {
        count_unmatched(self, &flow->from);
    }
    memmove(flow, flow + 1, (--self->open_count - place) * sizeof *flow);
}

// The flow of the point's name, or if it arrives the latest of any name. Else `open_count`.
static size_t find_flow(const drawing *self, const staged_event *point) {
    for (size_t place = 0; place < self->open_count; place++)
        if (self->open[place].from.label == point->label) return place;
    return self->open_count - (self->open_count && point->detail & FLOW_ARRIVES);
}

static void take_point(drawing *self, const staged_event *point) {
    size_t place = find_flow(self, point);
    bool is_open = place < self->open_count, arrives = is_open && point->detail & FLOW_ARRIVES;
    if (arrives) {
        add_arrow(self, &self->open[place].from, point);
        self->open[place].has_arrow = true;
    } else if (!(point->detail & FLOW_LEAVES)) {
        forget_early(self);
        self->early = *point;
        self->has_early = true;
    }
    if (is_open && point->detail & (FLOW_LEAVES | FLOW_ENDS)) close_flow(self, place);
    if (!(point->detail & FLOW_LEAVES)) return;
    if (self->open_count == NAMES_AT_ONCE) close_flow(self, 0);
    self->open[self->open_count++] = (open_flow){*point, arrives};
}

static void finish_id(drawing *self) {
    while (self->open_count) close_flow(self, 0);
    forget_early(self);
}

void draw_arrows(draft *from, sorter *points) {
    drawing self = {.draft = from, .arrows = sorter_create(from->job->options->sort_memory)};
    sort_key key;
    text_view record;
    int64_t id = 0;
    for (uint64_t done = 0; sorter_next(points, &key, &record); done++) {
        show_stage(from, "joining flows", done, points);
        if (key.first != id) finish_id(&self);
        id = key.first;
        staged_event point = {.time = key.second, .order = key.third};
        unstage(record, &point);
        take_point(&self, &point);
    }
    finish_id(&self);

    // In order of time again, or every block of them would span the whole trace.
    while (sorter_next(self.arrows, &key, &record)) {
        trace_flow arrow = {0};
        memcpy(&arrow, record.at, record.size);
        writer_event(from->job->writer, &flow_events, &arrow);
    }
    close_sorter(from, self.arrows);
}
