#include "support/naive.h"

static int64_t time_inside(time_range range, int64_t start, int64_t end) {
    return GREATER(LESSER(end, range.to) - GREATER(start, range.from), 0);
}

bool naive_overlaps(const trace_zone *zone, time_range range) {
    if (zone->start == zone->end) return zone->start >= range.from && zone->start < range.to;
    return time_inside(range, zone->start, zone->end) > 0;
}

void naive_merge(naive_stats *into, const naive_stats *from) {
    into->self += from->self;
    into->paused += from->paused;
    if (!from->count) return;
    if (naive_timed(into) && naive_timed(from)) {
        long double a = (long double)naive_timed(into), b = (long double)naive_timed(from);
        long double apart = (long double)into->sum / a - (long double)from->sum / b;
        into->spread += apart * apart * a * b / (a + b);
    }
    into->spread += from->spread;
    if (naive_timed(from)) into->min = naive_timed(into) ? LESSER(into->min, from->min) : from->min;
    into->first = into->count ? LESSER(into->first, from->first) : from->first;
    into->max = GREATER(into->max, from->max);
    into->count += from->count;
    into->unfinished += from->unfinished;
    into->untimed += from->untimed;
    into->sum += from->sum;
}

double naive_deviation(const naive_stats *stats) {
    int64_t calls = naive_timed(stats);
    return calls ? (double)sqrtl(stats->spread / (long double)calls) : 0;
}

static naive_stats *sum_paths(const random_trace *known, const track_list *tracks, time_range range,
                              bool times_only_ended) {
    naive_stats *paths = jd_alloc(known->paths.count, sizeof *paths);
    for (size_t i = 0; i < tracks->count; i++) {
        const known_track *track = &known->tracks.items[tracks->items[i]];
        for (size_t k = 0; k < track->zones.count; k++) {
            const trace_zone *zone = &track->zones.items[k].is;
            uint32_t path = track->zones.items[k].path;
            int64_t inside = time_inside(range, zone->start, zone->end);
            int64_t length = times_only_ended && zone->unfinished ? 0 : zone->end - zone->start;
            paths[path].total += inside;
            paths[path].self += inside;
            paths[known->paths.items[path].parent].self -= inside;
            if (naive_overlaps(zone, range))
                naive_merge(&paths[path], &(naive_stats){.count = 1,
                                                         .unfinished = zone->unfinished,
                                                         .untimed = zone->unfinished && !length,
                                                         .sum = length,
                                                         .min = length,
                                                         .max = length,
                                                         .first = zone->start});
        }
        for (size_t k = 0; k < track->pauses.count; k++) {
            const known_pause *pause = &track->pauses.items[k];
            paths[pause->path].paused += time_inside(range, pause->during.from, pause->during.to);
        }
    }
    return paths;
}

naive_stats *naive_paths(const random_trace *known, const track_list *tracks, time_range range) {
    return sum_paths(known, tracks, range, false);
}

naive_stats *naive_report_paths(const random_trace *known, const track_list *tracks,
                                time_range range) {
    return sum_paths(known, tracks, range, true);
}

void assert_same_zone(const trace_zone *actual, const trace_zone *expected) {
    assert_non_null(actual);
    assert_int_equal(actual->track, expected->track);
    assert_int_equal(actual->number, expected->number);
    assert_int_equal(actual->start, expected->start);
    assert_int_equal(actual->end, expected->end);
    assert_int_equal(actual->self, expected->self);
    assert_int_equal(actual->site, expected->site);
    assert_int_equal(actual->depth, expected->depth);
    assert_int_equal(actual->unfinished, expected->unfinished);
}
