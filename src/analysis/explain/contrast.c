#include "analysis/explain/inquiry.h"

typedef struct {
    int64_t self, calls;
} usage;

typedef ARRAY(usage) frame_usage; // by node; shorter if later frames have brought more paths

void list_sites_of_path(const path_tree *paths, uint32_t path, site_path *sites) {
    size_t depth = 0;
    for (uint32_t at = path; at; at = paths->nodes[at].parent) depth++;
    if (depth) ARRAY_COVER(*sites, depth - 1);
    for (; depth; path = paths->nodes[path].parent) sites->items[--depth] = paths->nodes[path].site;
}

static frame_usage measure(inquiry *self, const track_list *tracks, time_range frame,
                           path_tree *paths) {
    path_tree own = {0};
    range_paths(self->asking, tracks, frame, &own);
    frame_usage used = {0};
    ARRAY_PUSH(used, (usage){tracks->count == 1 ? length_of_range(frame) : 0, 0});
    uint32_t *merged = jd_alloc(own.count + 1, sizeof *merged);
    for (uint32_t i = 1; i < own.count; i++) {
        const path_node *each = &own.nodes[i];
        merged[i] = jd_paths_child(paths, merged[each->parent], common_site(self, each->site));
        ARRAY_COVER(used, merged[i]);
        used.items[merged[i]].self += (int64_t)each->stats.self;
        used.items[merged[i]].calls += (int64_t)each->stats.count;
        if (tracks->count == 1) used.items[0].self -= (int64_t)each->stats.self;
    }
    free(merged);
    jd_paths_free(&own);
    return used;
}

// ---- Where summaries will not do, since they know only their own track

// A call that had no time of its own at its start is missed.
static void add_stretches(const stretch_array *all, time_range frame, frame_usage *used) {
    size_t i;
    BISECT(i, all->count, all->items[i].time.to <= frame.from);
    for (; i < all->count && all->items[i].time.from < frame.to; i++) {
        const stretch *at = &all->items[i];
        ARRAY_COVER(*used, at->path);
        usage *sum = &used->items[at->path];
        sum->self += LESSER(at->time.to, frame.to) - GREATER(at->time.from, frame.from);
        if (at->path && (at->zone_start == at->time.from || !sum->calls)) sum->calls++;
    }
}

// The frames are read in one go if they fit, since a job system has thousands of short tracks.
static void measure_by_stretches(inquiry *self, const track_list *tracks, const time_range *frames,
                                 size_t count, path_tree *paths, frame_usage *used) {
    time_range hull = frames[0];
    for (size_t k = 1; k < count; k++)
        hull = (time_range){LESSER(hull.from, frames[k].from), GREATER(hull.to, frames[k].to)};
    for (size_t i = 0; i < tracks->count; i++) {
        stretch_array all = read_stretches(self, tracks->items[i], hull, paths);
        bool is_whole = all.count < STRETCH_LIMIT;
        for (size_t k = 0; k < count; k++) {
            if (!is_whole) ARRAY_FREE(all);
            if (!is_whole) all = read_stretches(self, tracks->items[i], frames[k], paths);
            add_stretches(&all, frames[k], &used[k]);
        }
        ARRAY_FREE(all);
    }
    for (size_t k = 0; k < count && tracks->count > 1; k++)
        if (used[k].count) used[k].items[0].self = 0;
}

// ---- Comparing

static usage usage_of(const frame_usage *used, uint32_t path) {
    return path < used->count ? used->items[path] : (usage){0};
}

static path_row compare_path(const neighbourhood *around, usage here, const frame_usage *others,
                             uint32_t path) {
    path_row row = {.usage = {.self = here.self, .calls = here.calls}};
    int64_t selves[NEIGHBOURS], calls[NEIGHBOURS];
    for (size_t i = 0; i < around->count; i++) {
        selves[i] = usage_of(&others[i], path).self;
        calls[i] = usage_of(&others[i], path).calls;
        if (calls[i] > 0) row.ran_in++;
    }
    row.usage.typical_self = median_of_few(selves, around->count);
    row.usage.typical_calls =
        GREATER(median_of_few(calls, around->count), 2 * row.ran_in >= around->count);
    row.excess = here.self - row.usage.typical_self;
    for (size_t i = 0; i < around->count; i++)
        if (usage_of(&others[i], path).self == selves[around->count / 2])
            row.usual = around->neighbours[i];
    return row;
}

contrast compare_with_neighbours(inquiry *self, const track_list *tracks) {
    contrast compared = {0};
    if (!jd_paths_ready(&compared.paths)) return compared;
    const neighbourhood *around = &self->around;
    size_t count = 1 + around->count;
    time_range frames[1 + NEIGHBOURS] = {around->frame.time};
    memcpy(frames + 1, around->neighbours, around->count * sizeof *frames);
    frame_usage used[1 + NEIGHBOURS] = {0};
    if (has_inner_zones(self))
        measure_by_stretches(self, tracks, frames, count, &compared.paths, used);
    else
        for (size_t i = 0; i < count; i++)
            used[i] = measure(self, tracks, frames[i], &compared.paths);

    for (uint32_t path = 0; path < compared.paths.count; path++) {
        ARRAY_PUSH(compared.rows, compare_path(around, usage_of(used, path), used + 1, path));
        if (path && ARRAY_LAST(compared.rows).usage.calls)
            compared.rows.items[compared.paths.nodes[path].parent].has_children = true;
    }
    for (size_t i = 0; i < count; i++) ARRAY_FREE(used[i]);
    return compared;
}

void contrast_free(contrast *compared) {
    jd_paths_free(&compared->paths);
    ARRAY_FREE(compared->rows);
}

// A parent precedes its children, so the nodes that have half are a chain that ends with the last.
uint32_t heaviest_subtree(const path_tree *paths, const path_weights *weights, int64_t *weight) {
    int64_t *sums = jd_alloc(weights->count + 1, sizeof *sums);
    for (size_t i = weights->count; i-- > 1;) {
        sums[i] += GREATER(weights->items[i], 0);
        sums[paths->nodes[i].parent] += sums[i];
    }
    uint32_t heaviest = 0;
    for (uint32_t i = 1; i < weights->count; i++)
        if (sums[i] > 0 && sums[i] >= sums[0] - sums[i]) heaviest = i;
    *weight = sums[heaviest];
    free(sums);
    return heaviest;
}
