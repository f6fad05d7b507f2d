#include "compare/portion.h"

#include <string.h>

#include "analysis/counters.h"
#include "analysis/frames.h"
#include "analysis/hitches.h"
#include "compare/memory.h"
#include "compare/unfinished.h"
#include "store/events/fiber_runs.h"

enum { SLICES = 8, MOST_CHOSEN_FRAMES = 16 };

typedef ARRAY(time_range) frame_array;

// ---- One portion

// `twins` has the shared path of each one found.
static void discount_unfinished(const path_tree *found, const uint32_t *twins, double frames,
                                portion *into) {
    unfinished_time *unfinished = find_unfinished_time(found);
    for (uint32_t i = 1; i < found->count; i++) {
        if (!twins[i]) continue;
        ARRAY_COVER(into->costs, twins[i]);
        zone_cost *cost = &into->costs.items[twins[i]];
        cost->total -= unfinished[i].excess_total / frames;
        cost->self -= unfinished[i].excess_self / frames;
        cost->longest = GREATER(cost->longest, unfinished[i].longest);
    }
    free(unfinished);
}

static void add_costs(const portion_input *from, const path_tree *found, portion *into) {
    path_tree *shared = &from->names->paths;
    uint32_t *twins = jd_alloc(found->count + 1, sizeof *twins);
    for (uint32_t i = 1; i < found->count; i++) {
        const path_node *path = &found->nodes[i];
        // What tells of a switch of fibers is no zone of the program's, and has none within it.
        if (is_site_of_switches(trace_catalog(from->asking->file), path->site)) continue;
        twins[i] = jd_paths_child(shared, twins[path->parent], label_of_site(from, path->site));
        ARRAY_COVER(into->costs, twins[i]);
        zone_cost *cost = &into->costs.items[twins[i]];
        cost->self += (double)path->stats.self;
        cost->calls += (double)path->stats.count;
        cost->longest = GREATER(cost->longest, (double)path->stats.max);
    }

    double frames = (double)GREATER(into->frames.count, 1);
    for (size_t i = into->costs.count; i-- > 1;) {
        zone_cost *cost = &into->costs.items[i];
        cost->total += cost->self;
        into->costs.items[shared->nodes[i].parent].total += cost->total;
        *cost = (zone_cost){cost->total / frames, cost->self / frames, cost->calls / frames,
                            cost->longest};
    }
    discount_unfinished(found, twins, frames, into);
    free(twins);
}

// The zones in `ranges`, as costs of those frames.
static portion read_portion(const portion_input *from, const time_range *ranges, size_t range_count,
                            const time_range *frames, size_t count) {
    portion made = {0};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(made.frames, length_of_range(frames[i]));
    sort_durations(made.frames.items, count);
    path_tree found = {.times_only_ended = !from->times_unfinished};
    for (size_t i = 0; i < range_count; i++) {
        range_paths(from->asking, &from->zones, ranges[i], &found);
        made.duration += length_of_range(ranges[i]);
    }
    add_costs(from, &found, &made);
    jd_paths_free(&found);
    return made;
}

static void read_counters(const portion_input *from, time_range range, portion *into) {
    const catalog *own = trace_catalog(from->asking->file);
    for (size_t i = 0; i < from->counters.count; i++) {
        const catalog_track *track = catalog_get_track(own, from->counters.items[i]);
        counter_summary found = summarise_counter(from->asking, from->counters.items[i], range);
        if (!found.has_value) continue;
        uint32_t label = add_label(&from->names->labels, catalog_string(own, track->name),
                                   catalog_string(own, track->system));
        ARRAY_PUSH(into->counters, (counter_reading){label, found.mean, found.min.value,
                                                     found.max.value, found.last.value});
    }
}

static void free_portion(portion *some) {
    ARRAY_FREE(some->frames);
    ARRAY_FREE(some->costs);
    ARRAY_FREE(some->hitches);
    ARRAY_FREE(some->counters);
    ARRAY_FREE(some->pools);
    ARRAY_FREE(some->zone_memory);
}

// ---- By frames

static frame_array list_frames(const portion_input *from, uint32_t set, uint64_t first_number,
                               int64_t earliest) {
    frame_array frames = {0};
    zone_filter filter = ANY_ZONE;
    filter.numbers.from = (int64_t)first_number;
    filter.starts.from = earliest;
    zone_cursor cursor;
    zone_cursor_start(&cursor, from->asking, ONE_TRACK(set), filter, WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));)
        if (!frame->unfinished) ARRAY_PUSH(frames, (time_range){frame->start, frame->end});
    zone_cursor_end(&cursor);
    return frames;
}

static void read_hitches(const portion_input *from, uint32_t set, int64_t start, portion *into) {
    rated_frames found = find_hitches(from->asking, set, (time_range){start, TIME_LIMIT}).hitches;
    for (size_t i = 0; i < found.count; i++)
        ARRAY_PUSH(into->hitches, length_of_range(found.items[i].time));
    ARRAY_FREE(found);
}

// Each side gets SLICES or a few more, however many runs it has.
static void read_slices(const portion_input *from, const frame_array *frames, portion_array *into) {
    const size_t *runs = from->options->run_counts;
    size_t fewest = LESSER(runs[BASE], runs[HEAD]);
    if (!fewest || fewest >= FEWEST_RUNS) return;
    size_t slices = (SLICES + runs[from->which] - 1) / runs[from->which], count = frames->count;
    for (size_t i = 0; count >= slices && i < slices; i++) {
        size_t first = count * i / slices, length = count * (i + 1) / slices - first;
        const time_range *own = &frames->items[first];
        time_range range = {own[0].from, own[length - 1].to};
        ARRAY_PUSH(*into, read_portion(from, &range, 1, own, length));
    }
}

// The `wanted` frames from place `first` on, in the order of their durations.
static portion read_ranked(const portion_input *from, const frame_array *frames,
                           const portion *whole, size_t first, size_t wanted) {
    time_range chosen[MOST_CHOSEN_FRAMES];
    size_t found = 0;
    for (size_t place = first, next = 0; found < wanted; place++) {
        int64_t duration = whole->frames.items[place];
        // Of frames that tie, each place takes the next.
        if (found && duration != whole->frames.items[place - 1]) next = 0;
        while (length_of_range(frames->items[next]) != duration) next++;
        chosen[found++] = frames->items[next++];
    }
    return read_portion(from, chosen, found, chosen, found);
}

static portion read_slowest(const portion_input *from, const frame_array *frames,
                            const portion *whole) {
    size_t count = whole->frames.count, wanted = LESSER((count + 99) / 100, MOST_CHOSEN_FRAMES);
    return read_ranked(from, frames, whole, count - wanted, wanted);
}

static portion read_typical(const portion_input *from, const frame_array *frames,
                            const portion *whole) {
    size_t count = whole->frames.count, wanted = LESSER((count + 4) / 5, MOST_CHOSEN_FRAMES);
    return read_ranked(from, frames, whole, (count - wanted) / 2, wanted);
}

// The frame in which the process died counts for what is longest, and for no mean or percentile.
static void read_unfinished(const portion_input *from, uint32_t set, run_portions *into) {
    trace_zone frame;
    if (!find_unfinished_frame(from->asking, set, &frame)) return;
    time_range range = {frame.start, frame.end};
    if (!is_stall(length_of_range(range))) return;
    portion_input in_stall = *from;
    in_stall.times_unfinished = true;
    portion last = read_portion(&in_stall, &range, 1, &range, 1);
    portion *whole = &into->whole;
    whole->unfinished = last.duration;
    for (size_t path = 0; path < last.costs.count; path++) {
        ARRAY_COVER(whole->costs, path);
        zone_cost *cost = &whole->costs.items[path];
        cost->longest = GREATER(cost->longest, last.costs.items[path].longest);
    }
    if (whole->unfinished > ARRAY_LAST(whole->frames)) {
        free_portion(&into->slowest);
        into->slowest = last;
    } else {
        free_portion(&last);
    }
}

run_portions read_frames(const portion_input *from, uint32_t set) {
    const comparison_options *options = from->options;
    frame_array frames = list_frames(from, set, options->warm_up_frames, options->warm_up_time);
    // The warm-up is chosen for one set, and must not hide another that is shorter or slower.
    bool is_in_warm_up = !frames.count;
    if (is_in_warm_up) frames = list_frames(from, set, frame_count(from->asking->file, set) / 2, 0);
    if (!frames.count) return (run_portions){0};
    time_range range = {frames.items[0].from, ARRAY_LAST(frames).to};
    run_portions read = {true, is_in_warm_up, range.from,
                         .whole = read_portion(from, &range, 1, frames.items, frames.count)};
    read_hitches(from, set, range.from, &read.whole);
    read_counters(from, range, &read.whole);
    read_memory_use(from, set, range, &read.whole);
    read.slowest = read_slowest(from, &frames, &read.whole);
    read.typical = read_typical(from, &frames, &read.whole);
    read_slices(from, &frames, &read.slices);
    read_unfinished(from, set, &read);
    ARRAY_FREE(frames);
    return read;
}

// ---- By totals

time_range time_of_tracks(const trace *file, const track_list *tracks) {
    time_range range = {TIME_LIMIT, 0};
    for (size_t i = 0; i < tracks->count; i++) {
        const extent *holds = trace_extent(file, tracks->items[i]);
        if (holds)
            range = (time_range){LESSER(range.from, holds->first), GREATER(range.to, holds->last)};
    }
    return range;
}

// From the first zone to the last, since how long the recorder took to start and stop is noise.
run_portions read_totals(const portion_input *from) {
    time_range range = time_of_tracks(from->asking->file, &from->zones);
    if (range.from > range.to) range = time_of_tracks(from->asking->file, &from->pools);
    range.from = GREATER(range.from, from->options->warm_up_time);
    if (range.from > range.to) return (run_portions){0};
    run_portions read = {true, .whole = read_portion(from, &range, 1, NULL, 0)};
    read_counters(from, range, &read.whole);
    read_memory_use(from, 0, (time_range){from->options->warm_up_time, TIME_LIMIT}, &read.whole);
    return read;
}

void run_portions_free(run_portions *portions) {
    free_portion(&portions->whole);
    free_portion(&portions->slowest);
    free_portion(&portions->typical);
    for (size_t i = 0; i < portions->slices.count; i++) free_portion(&portions->slices.items[i]);
    ARRAY_FREE(portions->slices);
}
