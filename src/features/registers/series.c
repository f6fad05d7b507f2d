#include "features/registers/series.h"

#include "features/registers/time_registers.h"

span_array divide_frames(query *asking, series_request request) {
    span_array spans = {0};
    const extent *all = trace_extent(asking->file, request.frame_set);
    int64_t first = GREATER(request.numbers.from, 0);
    if (!all || !request.width) return spans;
    int64_t count = LESSER(request.numbers.to, (int64_t)(all->before + all->count)) - first;
    if (request.numbers.to <= first || count <= 0) return spans;
    uint64_t each = ((uint64_t)count + request.width - 1) / request.width;

    zone_filter filter = ANY_ZONE;
    filter.numbers = request.numbers;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(request.frame_set), filter, WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));) {
        if (!spans.count || frame->number - ARRAY_LAST(spans).first >= each)
            ARRAY_PUSH(spans, (frame_span){frame->number, 0, {frame->start, 0}});
        ARRAY_LAST(spans).count++;
        ARRAY_LAST(spans).time.to = frame->end;
    }
    zone_cursor_end(&cursor);
    return spans;
}

// ---- Time
//
// Points hold sums until the very end, when they become means.

typedef struct {
    time_series *series;
    const site_set *sites;
} gathering;

static void add_share(time_point *point, const time_sums *sums, double share, uint64_t longest) {
    point->time += (double)sums->time * share;
    point->self += (double)sums->self * share;
    point->calls += (double)sums->calls * share;
    point->longest = GREATER(point->longest, longest);
}

static time_sums sum_paths(const path_tree *paths, const site_set *sites, uint64_t *longest) {
    time_sums all = {0}, *sums = sums_by_path(paths, sites);
    for (uint32_t i = 1; i < paths->count; i++) {
        time_sums_add(&all, &sums[i]);
        if (sums[i].calls) *longest = GREATER(*longest, paths->nodes[i].stats.max);
    }
    free(sums);
    return all;
}

static void spread_epoch(void *context, time_range stretch, const path_tree *paths) {
    const gathering *state = context;
    uint64_t longest = 0;
    time_sums sums = sum_paths(paths, state->sites, &longest);
    for (size_t i = 0; i < state->series->points.count; i++) {
        time_point *point = &state->series->points.items[i];
        int64_t overlap = LESSER(point->frames.time.to, stretch.to) -
                          GREATER(point->frames.time.from, stretch.from);
        if (overlap > 0)
            add_share(point, &sums, (double)overlap / (double)(stretch.to - stretch.from), longest);
    }
}

static void scan_track(query *asking, uint32_t track, const site_set *sites, time_series *series) {
    register_scan scan;
    register_scan_start(&scan, asking, track, series->points.items[0].frames.time.from, false);
    for (time_point *point = series->points.items;
         point < series->points.items + series->points.count; point++) {
        register_scan_advance(&scan, point->frames.time.to);
        for (size_t i = 0; i < scan.registers.count; i++) {
            const time_register *entry = &scan.registers.items[i];
            if (site_set_has(sites, entry->site)) add_share(point, &entry->step, 1, entry->longest);
        }
    }
    register_scan_end(&scan);
}

// As if each track's zones were spread evenly over its life.
static double estimate_zones(const trace *file, const track_list *tracks, time_range range) {
    double zones = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        const extent *holds = trace_extent(file, tracks->items[i]);
        int64_t overlap =
            holds ? LESSER(range.to, holds->last + 1) - GREATER(range.from, holds->first) : 0;
        if (overlap > 0)
            zones +=
                (double)holds->count * (double)overlap / (double)(holds->last + 1 - holds->first);
    }
    return zones;
}

static void finish_points(query *asking, const track_list *tracks, const site_set *sites,
                          time_series *series) {
    path_tree earlier = {0};
    uint64_t longest = 0;
    range_paths(asking, tracks, (time_range){INT64_MIN, series->points.items[0].frames.time.from},
                &earlier);
    time_sums history = sum_paths(&earlier, sites, &longest);
    jd_paths_free(&earlier);

    double time = (double)history.time, calls = (double)history.calls;
    for (time_point *point = series->points.items;
         point < series->points.items + series->points.count; point++) {
        point->total_time = time += point->time;
        point->total_calls = calls += point->calls;
        point->time /= (double)point->frames.count;
        point->self /= (double)point->frames.count;
        point->calls /= (double)point->frames.count;
    }
}

time_series series_of_time(query *asking, const track_list *tracks, const site_set *sites,
                           series_request request) {
    time_series series = {.is_exact = true};
    span_array spans = divide_frames(asking, request);
    for (size_t i = 0; i < spans.count; i++)
        ARRAY_PUSH(series.points, (time_point){.frames = spans.items[i]});
    ARRAY_FREE(spans);
    if (!series.points.count) return series;

    time_range range = {series.points.items[0].frames.time.from,
                        ARRAY_LAST(series.points).frames.time.to};
    series.is_exact = series.points.items[0].frames.count == 1 ||
                      estimate_zones(asking->file, tracks, range) <=
                          (double)(request.exact_zones ? request.exact_zones : 4000000);
    if (series.is_exact)
        for (size_t i = 0; i < tracks->count; i++)
            scan_track(asking, tracks->items[i], sites, &series);
    else
        range_epochs(asking, tracks, range, (range.to - range.from) / (int64_t)series.points.count,
                     spread_epoch, &(gathering){&series, sites});
    finish_points(asking, tracks, sites, &series);
    return series;
}

// ---- Values

static void read_until(value_reader *reader, int64_t time) {
    if (reader->is_finished) return;
    block *content = &reader->content;
    if (!content->samples.count || ARRAY_LAST(content->samples).time < time) {
        track_walk walk;
        walk_start(&walk, reader->asking, reader->track, (time_range){0, time}, WALK_BACKWARD);
        bool found = false;
        while (!found && walk_step(&walk))
            found = !walk.row && (walk.at->place.offset == reader->offset ||
                                  walk_read(&walk, READ_WHOLE, content));
        if (!found) content->samples.count = 0;
        if (!found || walk.at->place.offset != reader->offset) reader->passed = 0;
        reader->offset = found ? walk.at->place.offset : 0;
        walk_end(&walk);
        const extent *holds = trace_extent(reader->asking->file, reader->track);
        reader->is_finished = !holds || holds->last < time;
    }
    for (; reader->passed < content->samples.count &&
           content->samples.items[reader->passed].time < time;
         reader->passed++) {
        reader->state = content->samples.items[reader->passed].integer;
        reader->is_used = true;
    }
}

int64_t read_change(value_reader *reader, time_range stretch) {
    read_until(reader, stretch.from);
    uint64_t before = (uint64_t)reader->state;
    read_until(reader, stretch.to);
    return (int64_t)((uint64_t)reader->state - before);
}

value_series series_of_value(query *asking, uint32_t track, const span_array *spans) {
    value_series series = {0};
    value_reader reader = {.asking = asking, .track = track};
    for (size_t i = 0; i < spans->count; i++) {
        int64_t change = read_change(&reader, spans->items[i].time);
        ARRAY_PUSH(series, (value_point){spans->items[i], reader.is_used, reader.state, change});
    }
    block_free(&reader.content);
    return series;
}

frame_span frames_over(query *asking, uint32_t set, time_range range) {
    zone_filter filter = zones_overlapping(range);
    trace_zone first;
    if (!set || !find_zone(asking, ONE_TRACK(set), filter, &first)) return (frame_span){0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_BACKWARD);
    const trace_zone *found = zone_cursor_next(&cursor);
    trace_zone last = found ? *found : first;
    zone_cursor_end(&cursor);
    return (frame_span){first.number, last.number - first.number + 1, {first.start, last.end}};
}
