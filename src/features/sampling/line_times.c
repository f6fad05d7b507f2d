#include "features/sampling/line_times.h"

#include "features/sampling/own_code.h"

// Where a location is counted. Each is 1 + an index, or 0.
typedef struct {
    uint32_t function, line;
} line_place;

enum { UNKNOWN_LINE = 1 }; // the place of line 0, in each function

typedef struct {
    const catalog *all;
    timed_functions functions;
    jd_map function_places; // from a site and a file
    jd_map line_places;     // from the place of a function and a number
    line_place *places;     // by location
    uint32_t *wanted; // by stack: the part of it that ends in its innermost frame with a place
} line_timer;

static uint32_t place_of_function(line_timer *self, uint32_t site, uint32_t file) {
    uint64_t place = jd_map_get(&self->function_places, jd_pair(site, file));
    if (place) return (uint32_t)place;
    ARRAY_PUSH(self->functions, (timed_function){.site = site, .file = file});
    ARRAY_PUSH(ARRAY_LAST(self->functions).lines, (timed_line){.number = 0});
    jd_map_put(&self->function_places, jd_pair(site, file), self->functions.count);
    return (uint32_t)self->functions.count;
}

static line_place place_of_location(line_timer *self, const catalog_location *location) {
    uint32_t file =
        location->line ? location->file : catalog_get_site(self->all, location->site)->file;
    line_place place = {.function = place_of_function(self, location->site, file)};
    timed_function *function = &self->functions.items[place.function - 1];
    function->is_function = true;
    function->is_foreign = !is_own_code(self->all, location);
    function->last_line = GREATER(function->last_line, location->line);

    uint64_t key = jd_pair(place.function, location->line);
    place.line = location->line ? (uint32_t)jd_map_get(&self->line_places, key) : UNKNOWN_LINE;
    if (place.line) return place;
    ARRAY_PUSH(function->lines, (timed_line){.number = location->line});
    place.line = (uint32_t)function->lines.count;
    jd_map_put(&self->line_places, key, place.line);
    return place;
}

static void place_locations(line_timer *self, const site_list *sites) {
    uint32_t end = catalog_end(self->all, TABLE_SITES);
    enum { UNWANTED, WANTED, PLACED } *states = jd_alloc(end, sizeof *states);
    for (size_t i = 0; i < sites->count; i++) states[sites->items[i]] = WANTED;
    for (uint32_t id = 1; id < catalog_end(self->all, TABLE_LOCATIONS); id++) {
        const catalog_location *location = catalog_get_location(self->all, id);
        if (location->site >= end || states[location->site] == UNWANTED) continue;
        self->places[id] = place_of_location(self, location);
        states[location->site] = PLACED;
    }
    for (uint32_t site = 1; site < end; site++)
        if (states[site] == WANTED)
            place_of_function(self, site, catalog_get_site(self->all, site)->file);
    free(states);
}

// A stack is gone through from the inside, so a place is met first where it may be innermost.
static void count_once(place_time *time, size_t turn, time_spent spent, bool is_self) {
    if (time->counted == turn + 1) return;
    time->counted = turn + 1;
    add_spent(&time->total, spent);
    if (is_self) add_spent(&time->self, spent);
}

static line_place place_of_frame(const line_timer *self, const catalog_stack *frame) {
    bool is_known = frame->location < catalog_end(self->all, TABLE_LOCATIONS);
    return self->places[is_known ? frame->location : 0];
}

// With this, counting a stack takes a step for each frame that is wanted, and not for each frame.
static void find_wanted_frames(line_timer *self) {
    for (uint32_t id = 1; id < catalog_end(self->all, TABLE_STACKS); id++) {
        const catalog_stack *frame = catalog_get_stack(self->all, id);
        self->wanted[id] = place_of_frame(self, frame).function ? id : self->wanted[frame->caller];
    }
}

static void count_stack(line_timer *self, size_t turn, const stack_time *sum) {
    uint32_t at = self->wanted[sum->stack];
    uint32_t waiter = at && sum->spent.wait ? own_part_of_stack(self->all, sum->stack) : 0;
    for (size_t depth = 0; at && depth < DEPTH_LIMIT; depth++) {
        const catalog_stack *frame = catalog_get_stack(self->all, at);
        line_place place = place_of_frame(self, frame);
        timed_function *function = &self->functions.items[place.function - 1];
        bool is_self = at == sum->stack || at == waiter;
        count_once(&function->time, turn, sum->spent, is_self);
        count_once(&function->lines.items[place.line - 1].time, turn, sum->spent, is_self);
        at = self->wanted[frame->caller];
    }
}

static int by_number(const void *left, const void *right) {
    return ORDER(((const timed_line *)left)->number, ((const timed_line *)right)->number);
}

static int longest_first(const void *left, const void *right) {
    const timed_function *a = left;
    const timed_function *b = right;
    int order = ORDER(all_spent(b->time.total), all_spent(a->time.total));
    return order ? order : ORDER(jd_pair(a->site, a->file), jd_pair(b->site, b->file));
}

static void keep_lines_with_time(timed_function *function) {
    size_t kept = 0;
    for (size_t i = 0; i < function->lines.count; i++)
        if (function->lines.items[i].time.counted)
            function->lines.items[kept++] = function->lines.items[i];
    function->lines.count = kept;
    ARRAY_SORT(function->lines, by_number);
}

timed_functions time_lines(query *asking, const site_list *sites, const stack_times *stacks) {
    line_timer self = {.all = trace_catalog(asking->file)};
    self.places = jd_alloc(catalog_end(self.all, TABLE_LOCATIONS), sizeof *self.places);
    self.wanted = jd_alloc(catalog_end(self.all, TABLE_STACKS), sizeof *self.wanted);
    self.functions.items =
        jd_grow(NULL, &self.functions.capacity, sites->count, sizeof *self.functions.items);
    place_locations(&self, sites);
    find_wanted_frames(&self);
    for (size_t i = 0; i < stacks->count && !is_cancelled_at(asking, i); i++)
        count_stack(&self, i, &stacks->items[i]);
    for (size_t i = 0; i < self.functions.count; i++)
        keep_lines_with_time(&self.functions.items[i]);
    ARRAY_SORT(self.functions, longest_first);
    free(self.places);
    free(self.wanted);
    jd_map_free(&self.function_places);
    jd_map_free(&self.line_places);
    return self.functions;
}

void timed_functions_free(timed_functions *functions) {
    for (size_t i = 0; i < functions->count; i++) ARRAY_FREE(functions->items[i].lines);
    ARRAY_FREE(*functions);
}
