#include "features/registers/time_registers.h"

void time_sums_add(time_sums *into, const time_sums *more) {
    into->time += more->time;
    into->self += more->self;
    into->calls += more->calls;
    into->children_calls += more->children_calls;
}

time_sums *sums_by_path(const path_tree *paths, const site_set *sites) {
    time_sums *sums = jd_alloc(paths->count, sizeof *sums);
    for (uint32_t i = paths->count; i-- > 1;) {
        const path_node *path = &paths->nodes[i];
        sums[i].time += sums[i].self = path->stats.self;
        sums[i].calls = path->stats.count;
        sums[path->parent].time += sums[i].time;
        sums[path->parent].children_calls += sums[i].calls;
        if (!site_set_has(sites, path->site)) sums[i] = (time_sums){0};
        else if (namesake_of(paths, i)) sums[i].time = 0;
    }
    return sums;
}

// ---- The stack

static uint32_t place_of(register_scan *scan, uint32_t site) {
    if (site == scan->recent_site && scan->registers.count) return scan->recent_place;
    uint64_t known = jd_map_get(&scan->places, site);
    if (!known) {
        ARRAY_PUSH(scan->registers, (time_register){.site = site});
        jd_map_put(&scan->places, site, known = scan->registers.count);
    }
    scan->recent_site = site;
    return scan->recent_place = (uint32_t)(known - 1);
}

static time_register *innermost(register_scan *scan) {
    return scan->stack.count ? &scan->registers.items[ARRAY_LAST(scan->stack).place] : NULL;
}

// Edges from before the start of the scan only build up the stack: time stands still for them.
static void pass_time(register_scan *scan, int64_t time) {
    if (time <= scan->now) return;
    if (scan->stack.count) innermost(scan)->step.self += (uint64_t)(time - scan->now);
    scan->now = time;
}

static void open_call(register_scan *scan, uint32_t site, int64_t start, bool is_new) {
    uint32_t place = place_of(scan, site);
    time_register *called = &scan->registers.items[place], *parent = innermost(scan);
    if (is_new) {
        called->step.calls++;
        called->last_parent = parent ? parent->site : 0;
        if (parent) parent->step.children_calls++;
    }
    if (!called->open++) called->since = scan->now;
    ARRAY_PUSH(scan->stack, (open_register){place, start});
}

static void close_call(register_scan *scan, bool counts) {
    time_register *ended = innermost(scan);
    uint64_t length = (uint64_t)(scan->now - ARRAY_LAST(scan->stack).start);
    if (counts) ended->longest = GREATER(ended->longest, length);
    if (!--ended->open) ended->step.time += (uint64_t)(scan->now - ended->since);
    scan->stack.count--;
}

// A block says for itself what is open at its start, which also gets past a damaged one.
static bool enter_next_block(register_scan *scan) {
    while (scan->stack.count) close_call(scan, false);
    block *content = &scan->content;
    scan->edges_done = 0;
    if (!walk_read_block(&scan->walk, content)) {
        content->edges.count = 0;
        return false;
    }
    pass_time(scan, LESSER(content->previous, scan->limit));
    for (size_t i = 0; i < content->inherited.count; i++)
        open_call(scan, content->inherited.items[i].site, content->inherited.items[i].start, false);
    return true;
}

// ---- The scan

void register_scan_start(register_scan *scan, query *asking, uint32_t track, int64_t from,
                         bool history) {
    *scan = (register_scan){.now = from};
    walk_start(&scan->walk, asking, track, (time_range){from, INT64_MAX}, WALK_FORWARD);
    if (!history) return;

    path_tree paths = {0};
    range_paths(asking, ONE_TRACK(track), (time_range){INT64_MIN, from}, &paths);
    time_sums *sums = sums_by_path(&paths, NULL);
    for (uint32_t i = 1; i < paths.count; i++) {
        uint32_t place = place_of(scan, paths.nodes[i].site);
        time_sums_add(&scan->registers.items[place].so_far, &sums[i]);
    }
    free(sums);
    jd_paths_free(&paths);
}

void register_scan_advance(register_scan *scan, int64_t to) {
    int64_t from = scan->now;
    scan->limit = to;
    for (size_t i = 0; i < scan->registers.count; i++) {
        time_register *entry = &scan->registers.items[i];
        entry->step = (time_sums){0};
        entry->longest = entry->last_parent = 0;
    }
    while (scan->edges_done < scan->content.edges.count || enter_next_block(scan)) {
        const edge *next = &scan->content.edges.items[scan->edges_done];
        if (next->time >= to) break;
        scan->edges_done++;
        pass_time(scan, next->time);
        if (next->kind == EDGE_BEGIN) open_call(scan, next->site, next->time, next->time >= from);
        else if (next->kind != EDGE_PAUSE) close_call(scan, next->time >= from);
    }
    pass_time(scan, to);
    for (size_t i = 0; i < scan->registers.count; i++) {
        time_register *entry = &scan->registers.items[i];
        if (entry->open) entry->step.time += (uint64_t)(scan->now - entry->since);
        entry->since = scan->now;
        time_sums_add(&entry->so_far, &entry->step);
    }
}

void register_scan_end(register_scan *scan) {
    walk_end(&scan->walk);
    block_free(&scan->content);
    jd_map_free(&scan->places);
    ARRAY_FREE(scan->stack);
    ARRAY_FREE(scan->registers);
}

void total_registers(query *asking, uint32_t track, time_range stretch, register_totals *out) {
    register_scan before, after;
    register_scan_start(&before, asking, track, stretch.from, true);
    register_scan_start(&after, asking, track, stretch.to, true);
    out->count = 0;
    for (size_t i = 0; i < after.registers.count; i++) {
        const time_register *entry = &after.registers.items[i];
        uint64_t place = jd_map_get(&before.places, entry->site);
        time_sums start = place ? before.registers.items[place - 1].so_far : (time_sums){0};
        time_sums end = entry->so_far;
        time_sums within = {end.time - start.time, end.self - start.self, end.calls - start.calls,
                            end.children_calls - start.children_calls};
        if (end.calls) ARRAY_PUSH(*out, (register_total){entry->site, within, end});
    }
    register_scan_end(&before);
    register_scan_end(&after);
}
