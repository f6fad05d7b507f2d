#include "analysis/histogram.h"

#include <math.h>

enum { DEFAULT_BUDGET = 8000000, MOST_STRETCHES = 2048 };

// ---- Bins

// Durations are whole nanoseconds, so short ones may leave room for fewer bins.
static void place_edges(histogram *result, int64_t shortest, int64_t longest) {
    double low = (double)GREATER(shortest, 1), ratio = (double)(longest + 1) / low;
    result->edges[0] = shortest;
    for (int i = 1; i < HISTOGRAM_BINS; i++) {
        int64_t next = llround(low * pow(ratio, (double)i / HISTOGRAM_BINS));
        if (next > result->edges[result->bin_count] && next <= longest)
            result->edges[++result->bin_count] = next;
    }
    result->edges[++result->bin_count] = longest + 1;
}

static size_t bin_of(const histogram *result, uint64_t duration) {
    size_t bin;
    BISECT(bin, result->bin_count - 1, (uint64_t)result->edges[bin + 1] <= duration);
    return bin;
}

// ---- Reading blocks

static uint64_t zones_to_decode(query *asking, const track_list *tracks, zone_filter filter) {
    uint64_t zones = 0;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, filter, WALK_FORWARD);
    while (zone_cursor_step(&cursor)) zones += cursor.walk.at->holds.count;
    zone_cursor_end(&cursor);
    return zones;
}

// Counts the zones of a share of the blocks. Steps of the golden ratio pick them, which spreads
// them evenly and falls in with no period of the program. Returns how many it counted.
static uint64_t count_blocks(query *asking, const track_list *tracks, zone_filter filter,
                             double share, histogram *result) {
    const double golden = 0.6180339887498949;
    uint64_t counted = 0, blocks = 0;
    zone_array zones = {0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, tracks, filter, WALK_FORWARD);
    while (zone_cursor_step(&cursor)) {
        if (fmod((double)++blocks * golden, 1) >= share ||
            !walk_read(&cursor.walk, READ_WHOLE, &asking->content))
            continue;
        block_zones(&asking->content, &zones);
        for (size_t i = 0; i < zones.count; i++) {
            const trace_zone *zone = &zones.items[i];
            if (!zone_passes(&filter, zone)) continue;
            result->bins[bin_of(result, (uint64_t)(zone->end - zone->start))]++;
            counted++;
        }
    }
    zone_cursor_end(&cursor);
    ARRAY_FREE(zones);
    return counted;
}

// ---- Estimating

// What the summaries say: the shortest and the longest zone of each path in each epoch.
typedef struct {
    const histogram *shape;
    const zone_filter *filter;
    uint64_t proven[HISTOGRAM_BINS], proven_count;
} evidence;

static void prove(evidence *known, uint64_t duration) {
    known->proven[bin_of(known->shape, duration)]++;
    known->proven_count++;
}

static void note_epoch(void *context, time_range stretch, const path_tree *paths) {
    evidence *known = context;
    time_range range = known->filter->overlaps;
    if (stretch.from < range.from || stretch.to > range.to) return;
    for (uint32_t i = 1; i < paths->count; i++) {
        const path_stats *stats = &paths->nodes[i].stats;
        if (!stats->count || !site_set_has(known->filter->sites, paths->nodes[i].site)) continue;
        prove(known, stats->max);
        if (stats->count > 1) prove(known, jd_least_length(stats));
    }
}

static void scale_up(query *asking, const track_list *tracks, const zone_filter *filter,
                     uint64_t sampled, histogram *result) {
    time_range range = filter->overlaps;
    int64_t length =
        LESSER(range.to, trace_get_facts(asking->file).duration) - GREATER(range.from, 0);
    evidence known = {.shape = result, .filter = filter};
    range_epochs(asking, tracks, range, length / MOST_STRETCHES, note_epoch, &known);

    // Of a zone so rare that the summaries know more than the sample, they are the sample.
    bool is_rare = known.proven_count > sampled;
    double scale = (double)result->count / (double)GREATER(GREATER(sampled, known.proven_count), 1);
    for (size_t i = 0; i < result->bin_count; i++) {
        double seen = (double)(is_rare ? known.proven[i] : result->bins[i]);
        bool has_extreme = i == 0 || i + 1 == result->bin_count;
        uint64_t least = GREATER(known.proven[i], has_extreme ? 1U : 0U);
        result->bins[i] = GREATER((uint64_t)llround(seen * scale), least);
    }
}

histogram histogram_of_durations(query *asking, const track_list *tracks, const site_set *sites,
                                 time_range range, uint64_t zone_budget) {
    zone_filter filter = zones_overlapping(range);
    filter.sites = sites;
    path_stats all = range_stats(asking, tracks, filter.overlaps, filter.sites);
    histogram result = {.count = all.count, .is_exact = true};
    if (!all.count) return result;
    place_edges(&result, (int64_t)LESSER(jd_least_length(&all), (uint64_t)TIME_LIMIT),
                (int64_t)LESSER(all.max, (uint64_t)TIME_LIMIT));

    uint64_t zones = zones_to_decode(asking, tracks, filter);
    double share = (double)(zone_budget ? zone_budget : DEFAULT_BUDGET) / (double)GREATER(zones, 1);
    uint64_t counted = count_blocks(asking, tracks, filter, share, &result);
    result.is_exact = share >= 1 || counted == all.count;
    if (!result.is_exact) scale_up(asking, tracks, &filter, counted, &result);
    return result;
}
