// The zone cursor, and the searches and frame summaries that are built on it.
#include "analysis/frames.h"
#include "analysis/short_zones.h"
#include "support/naive.h"

static int64_t length_of(const trace_zone *zone) { return zone->end - zone->start; }

static bool between(time_range range, int64_t value) {
    return range.from <= value && value < range.to;
}

// A choice of zones, as the test understands it and as the cursor does.
typedef struct {
    track_list tracks;
    known_site label; // NULL matches all
    site_set sites;
    zone_filter filter;
} choice;

static void choose(choice *out, const random_trace *known, dice *luck) {
    *out = (choice){.tracks = random_tracks(known, luck), .filter = ANY_ZONE};
    if (one_in(luck, 3)) return;
    out->label = site_of(1 + roll(luck, RARE_SITE));
    if (one_in(luck, 2)) *(one_in(luck, 3) ? &out->label.name : &out->label.system) = NULL;
    out->sites = sites_named(trace_catalog(known->file), out->label.name, out->label.system);
    out->filter.sites = &out->sites;
}

// Lists the chosen zones in the cursor's forward order. The caller frees the list.
static zone_array scan(const random_trace *known, const choice *wanted) {
    zone_array zones = {0};
    for (size_t i = 0; i < wanted->tracks.count; i++) {
        const known_track *track = &known->tracks.items[wanted->tracks.items[i]];
        for (size_t k = 0; k < track->zones.count; k++) {
            const trace_zone *zone = &track->zones.items[k].is;
            known_site site = site_of(zone->site);
            if (naive_overlaps(zone, wanted->filter.overlaps) &&
                between(wanted->filter.starts, zone->start) &&
                between(wanted->filter.durations, length_of(zone)) &&
                between(wanted->filter.numbers, (int64_t)zone->number) &&
                (!wanted->label.name || strcmp(site.name, wanted->label.name) == 0) &&
                (!wanted->label.system || strcmp(site.system, wanted->label.system) == 0))
                ARRAY_PUSH(zones, *zone);
        }
    }
    return zones;
}

static void free_choice(choice *wanted) {
    ARRAY_FREE(wanted->tracks);
    ARRAY_FREE(wanted->sites);
}

static time_range random_interval(dice *luck, unsigned bits) {
    int64_t from = roll_magnitude(luck, bits);
    return (time_range){from, one_in(luck, 3) ? INT64_MAX : from + roll_magnitude(luck, bits)};
}

static int last_first_within_tracks(const void *left, const void *right) {
    const trace_zone *a = left, *b = right;
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(b->number, a->number);
}

static void check_cursor(random_trace *known, dice *luck) {
    choice wanted;
    choose(&wanted, known, luck);
    if (one_in(luck, 2)) wanted.filter.overlaps = random_range(known, luck);
    if (one_in(luck, 3)) wanted.filter.starts = random_range(known, luck);
    if (one_in(luck, 3)) wanted.filter.durations = random_interval(luck, 14);
    if (one_in(luck, 4)) wanted.filter.numbers = random_interval(luck, 8);
    walk_direction direction = one_in(luck, 2) ? WALK_FORWARD : WALK_BACKWARD;
    zone_array expected = scan(known, &wanted);
    if (direction == WALK_BACKWARD) ARRAY_SORT(expected, last_first_within_tracks);

    zone_cursor cursor;
    zone_cursor_start(&cursor, &known->asking, &wanted.tracks, wanted.filter, direction);
    for (size_t i = 0; i < expected.count; i++)
        assert_same_zone(zone_cursor_next(&cursor), &expected.items[i]);
    assert_null(zone_cursor_next(&cursor));
    zone_cursor_end(&cursor);
    ARRAY_FREE(expected);
    free_choice(&wanted);
}

static void the_cursor_gives_what_passes_its_filter(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int i = 0; i < 30; i++) check_cursor(known, luck);
    random_trace_free(known);
}

// Each zone lies in one stretch, and the zones of a stretch leave no bucket of it empty.
static void check_short_zones(random_trace *known, dice *luck) {
    time_range window = random_range(known, luck);
    if (window.from < 0 || window.from >= window.to || window.to > TIME_LIMIT) return;
    tile_grid grid = tile_grid_for(window, 1 + roll(luck, 300));
    choice wanted;
    choose(&wanted, known, luck);
    wanted.filter.starts = grid.window;
    wanted.filter.durations = (time_range){0, INT64_C(2) << grid.shift};
    zone_array zones = scan(known, &wanted);
    stretch_array found = {0};
    assert_true(find_short_zones(&known->asking, &wanted.tracks, wanted.filter.sites, grid,
                                 SIZE_MAX, &found));
    size_t covered = 0;
    for (size_t i = 0; i < found.count; i++) {
        const zone_stretch *stretch = &found.items[i];
        int64_t reached = stretch->start, longest = -1;
        for (size_t k = 0; k < zones.count; k++) {
            const trace_zone *zone = &zones.items[k];
            if (zone->track != stretch->track || zone->depth != stretch->depth ||
                zone->start < stretch->start || zone->end > stretch->end)
                continue;
            assert_true((zone->start >> grid.shift) <= (reached >> grid.shift) + 1);
            reached = zone->end;
            longest = GREATER(longest, length_of(zone));
            covered++;
        }
        assert_int_equal(reached, stretch->end);
        assert_int_equal(longest, stretch->longest);
    }
    assert_int_equal(covered, zones.count);
    ARRAY_FREE(found);
    ARRAY_FREE(zones);
    free_choice(&wanted);
}

static void short_zones_are_found_wherever_they_hide(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int i = 0; i < 10; i++) check_short_zones(known, luck);
    random_trace_free(known);
}

static void check_extreme(random_trace *known, dice *luck, zone_extreme which) {
    choice wanted;
    choose(&wanted, known, luck);
    wanted.filter.overlaps = random_range(known, luck);
    zone_array zones = scan(known, &wanted);
    const trace_zone *best = zones.items;
    for (size_t i = 0; i < zones.count; i++)
        if (ORDER(length_of(&zones.items[i]), length_of(best)) == (which == LONGEST ? 1 : -1))
            best = &zones.items[i];

    trace_zone found;
    assert_int_equal(find_extreme_zone(&known->asking, &wanted.tracks, wanted.filter.sites,
                                       wanted.filter.overlaps, which, &found),
                     zones.count > 0);
    if (zones.count) assert_same_zone(&found, best);
    ARRAY_FREE(zones);
    free_choice(&wanted);
}

static void the_longest_and_the_shortest_are_found(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int i = 0; i < 20; i++) check_extreme(known, luck, i % 2 ? LONGEST : SHORTEST);
    random_trace_free(known);
}

static int by_start(const void *left, const void *right) {
    const trace_zone *a = left, *b = right;
    if (a->start != b->start) return ORDER(a->start, b->start);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->number, b->number);
}

// Starts from a time, and then goes from zone to zone.
static void check_neighbours(random_trace *known, dice *luck, walk_direction direction) {
    choice wanted;
    choose(&wanted, known, luck);
    zone_array zones = scan(known, &wanted);
    ARRAY_SORT(zones, by_start);
    trace_zone from = {.start = random_moment(known, luck)}, found;
    size_t at = 0;
    while (at < zones.count && zones.items[at].start < from.start) at++;

    for (int steps = 0; steps < 6; steps++, from = found) {
        bool exists = direction == WALK_FORWARD ? at < zones.count : at > 0;
        assert_int_equal(find_neighbour_zone(&known->asking, &wanted.tracks, wanted.filter.sites,
                                             &from, direction, &found),
                         exists);
        if (!exists) break;
        assert_same_zone(&found, &zones.items[direction == WALK_FORWARD ? at++ : --at]);
    }
    ARRAY_FREE(zones);
    free_choice(&wanted);
}

static void the_next_and_the_previous_are_found(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int i = 0; i < 12; i++)
        check_neighbours(known, luck, i % 2 ? WALK_FORWARD : WALK_BACKWARD);
    random_trace_free(known);
}

static int longest_first(const void *left, const void *right) {
    const trace_zone *a = left, *b = right;
    int order = ORDER(length_of(b), length_of(a));
    return order ? order : ORDER(a->number, b->number);
}

static void assert_percentile(const zone_array *frames, int64_t length, size_t percent) {
    size_t below = 0, up_to = 0;
    for (size_t i = 0; i < frames->count; i++) {
        below += length_of(&frames->items[i]) < length;
        up_to += length_of(&frames->items[i]) <= length;
    }
    assert_true(below * 100 < frames->count * percent && up_to * 100 >= frames->count * percent);
}

static void check_frame_summary(random_trace *known, dice *luck) {
    choice wanted = {.tracks = {&known->frames, 1, 1}, .filter = ANY_ZONE};
    wanted.filter.overlaps = random_range(known, luck);
    zone_array frames = scan(known, &wanted);
    ARRAY_SORT(frames, longest_first);
    int64_t budget = frames.count ? length_of(&frames.items[roll(luck, frames.count)]) : 0;
    size_t worst = roll(luck, 6);
    frame_summary found =
        summarise_frames(&known->asking, known->frames, wanted.filter.overlaps, budget, worst);

    int64_t total = 0, over_budget = 0;
    for (size_t i = 0; i < frames.count; i++) {
        total += length_of(&frames.items[i]);
        over_budget += length_of(&frames.items[i]) > budget;
    }
    assert_int_equal(found.count, frames.count);
    assert_int_equal(found.over_budget, over_budget);
    assert_close(found.mean * (double)frames.count, total, 0);
    assert_int_equal(found.worst.count, LESSER(worst, frames.count));
    for (size_t i = 0; i < found.worst.count; i++)
        assert_same_zone(&found.worst.items[i], &frames.items[i]);
    if (frames.count) {
        assert_percentile(&frames, found.p50, 50);
        assert_percentile(&frames, found.p95, 95);
        assert_percentile(&frames, found.p99, 99);
        assert_percentile(&frames, found.max, 100);
    }
    ARRAY_FREE(found.worst);
    ARRAY_FREE(frames);
}

static void frames_are_summed_up_and_found_by_number(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int i = 0; i < 10; i++) check_frame_summary(known, luck);

    const known_track *set = &known->tracks.items[known->frames];
    trace_zone found;
    for (size_t number = 0; number < set->zones.count; number++) {
        assert_true(find_frame(&known->asking, known->frames, number, &found));
        assert_same_zone(&found, &set->zones.items[number].is);
    }
    assert_false(find_frame(&known->asking, known->frames, set->zones.count, &found));
    assert_false(find_frame(&known->asking, known->frames, UINT64_MAX, &found));
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(the_cursor_gives_what_passes_its_filter, 40),
        PROPERTY(short_zones_are_found_wherever_they_hide, 10),
        PROPERTY(the_longest_and_the_shortest_are_found, 30),
        PROPERTY(the_next_and_the_previous_are_found, 30),
        PROPERTY(frames_are_summed_up_and_found_by_number, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
