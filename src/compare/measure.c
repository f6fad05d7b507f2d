#include "compare/measure.h"

#include <math.h>
#include <string.h>

#include "analysis/frames.h"

// ---- Measuring

bool is_longest_frame(const measure *how) {
    return how->what == FRAME_PERCENTILE && how->millionths == 100 * PERCENT;
}

static double count_hitches(const portion *some, const measure *how) {
    size_t count = 0;
    if (!how->hitch) {
        for (size_t i = 0; i < some->hitches.count; i++)
            if (some->hitches.items[i] >= how->shortest_hitch) count++;
        return (double)count;
    }
    for (size_t i = 0; i < some->frames.count; i++)
        if (some->frames.items[i] > how->hitch) count++;
    if (some->unfinished > how->hitch) count++;
    return (double)count;
}

static double measure_frames(const portion *some, const measure *how) {
    const int64_t *frames = some->frames.items;
    size_t count = some->frames.count;
    if (!count) return NAN;
    if (how->what == FRAME_COUNT) return (double)count;
    if (how->what == FRAME_HITCHES) return count_hitches(some, how);
    if (how->what == ADDED_HITCH_TIME)
        return how->usual_frames->count ? added_hitch_time(some, how->usual_frames) : NAN;
    if (is_longest_frame(how)) return (double)GREATER(frames[count - 1], some->unfinished);
    if (how->what == FRAME_PERCENTILE) return (double)percentile_of(frames, count, how->millionths);
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += (double)frames[i];
    return sum / (double)count;
}

static zone_cost cost_of(const path_group *paths, const portion *some) {
    zone_cost sum = {0};
    for (size_t i = 0; i < paths->count; i++) {
        grouped_path member = paths->items[i];
        if (member.path >= some->costs.count) continue;
        const zone_cost *cost = &some->costs.items[member.path];
        sum = (zone_cost){sum.total + (member.is_nested ? 0 : cost->total), sum.self + cost->self,
                          sum.calls + cost->calls, GREATER(sum.longest, cost->longest)};
    }
    return sum;
}

// Of several counters with the name, in as many processes or systems, the most extreme counts.
static double measure_counter(const comparison *all, const portion *some, const measure *how) {
    double found = NAN;
    for (size_t i = 0; i < some->counters.count; i++) {
        const counter_reading *one = &some->counters.items[i];
        if (strcmp(label_name(all, one->label), how->name) != 0 ||
            (how->system && strcmp(label_system(all, one->label), how->system) != 0))
            continue;
        double value =
            (double[]){one->mean, one->min, one->max, one->last}[how->what - COUNTER_MEAN];
        found = how->what == COUNTER_MIN ? fmin(found, value) : fmax(found, value);
    }
    return isfinite(found) ? found : NAN;
}

// Pools may lie within each other, so of their bytes the greatest counts.
static double measure_pools(const comparison *all, const portion *some, const measure *how) {
    double found = NAN;
    for (size_t i = 0; i < some->pools.count; i++) {
        const pool_reading *one = &some->pools.items[i];
        if (how->name && strcmp(catalog_string(all->labels, one->name), how->name) != 0) continue;
        if (how->what == POOL_ALLOCATIONS) found = fmax(found, 0) + one->use.allocations;
        else found = fmax(found, how->what == POOL_PEAK ? one->peak : one->use.growth);
    }
    return found;
}

static double measure_zone_memory(const portion *some, const measure *how) {
    double sum = 0;
    for (size_t i = 0; i < how->paths->count; i++) {
        grouped_path member = how->paths->items[i];
        if (member.is_nested || member.path >= some->zone_memory.count) continue;
        memory_use use = some->zone_memory.items[member.path];
        sum += how->what == ZONE_GROWTH ? use.growth : use.allocations;
    }
    return some->pools.count ? sum : NAN;
}

double measure_portion(const comparison *all, const portion *some, const measure *how) {
    if (how->what == RUN_DURATION) return (double)some->duration;
    if (is_of_counter(how->what)) return measure_counter(all, some, how);
    if (is_of_memory(how->what))
        return is_of_zones(how->what) ? measure_zone_memory(some, how)
                                      : measure_pools(all, some, how);
    if (!is_of_zones(how->what)) return measure_frames(some, how);
    zone_cost cost = cost_of(how->paths, some);
    return (double[]){cost.total, cost.self, cost.calls, cost.longest}[how->what - ZONE_TOTAL];
}

run_values measure_each(const comparison *all, const portion_array *parts, const measure *how) {
    run_values values = {0};
    for (size_t i = 0; i < parts->count; i++) {
        double value = measure_portion(all, &parts->items[i], how);
        if (!isnan(value)) values.items[values.count++] = value;
    }
    return values;
}

double usual_value(const comparison *all, side which, measure how) {
    return level_of(measure_each(all, &all->sides[which].runs, &how));
}

bool group_occurs(const path_group *paths, const portion_array *parts) {
    for (size_t i = 0; i < parts->count; i++) {
        zone_cost cost = cost_of(paths, &parts->items[i]);
        if (cost.calls > 0 || cost.total > 0) return true;
    }
    return false;
}

// ---- Paths

// A name may itself have "::" in it, so the text is matched and never split.
static bool ends_with_names(const comparison *all, uint32_t path, const char *text) {
    for (size_t left = strlen(text); path; path = all->paths->nodes[path].parent) {
        const char *name = label_name(all, all->paths->nodes[path].site);
        size_t length = strlen(name);
        if (length > left || memcmp(text + left - length, name, length) != 0) return false;
        left -= length;
        if (!left) return true;
        if (left < 2 || memcmp(text + left - 2, "::", 2) != 0) return false;
        left -= 2;
    }
    return false;
}

path_group group_named(const comparison *all, const char *name, const char *system) {
    path_group group = {0};
    bool *is_covered = jd_alloc(all->paths->count + 1, sizeof *is_covered);
    for (uint32_t path = 1; path < all->paths->count; path++) {
        const path_node *at = &all->paths->nodes[path];
        bool matches = (!system || strcmp(label_system(all, at->site), system) == 0) &&
                       (!name || ends_with_names(all, path, name));
        if (matches) ARRAY_PUSH(group, (grouped_path){path, is_covered[at->parent]});
        is_covered[path] = matches || is_covered[at->parent];
    }
    free(is_covered);
    return group;
}

void list_path(const comparison *all, uint32_t path, name_array *names) {
    size_t depth = 0;
    for (uint32_t at = path; at; at = all->paths->nodes[at].parent) depth++;
    ARRAY_RESERVE(*names, depth);
    names->count = depth;
    for (uint32_t at = path; depth; at = all->paths->nodes[at].parent)
        names->items[--depth] = label_name(all, all->paths->nodes[at].site);
}
