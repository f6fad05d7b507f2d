#include "compare/comparison.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/counters.h"
#include "analysis/frames.h"
#include "analysis/hitches.h"
#include "analysis/tracks.h"
#include "base/units.h"

enum { SLICES = 8, MOST_CHOSEN_FRAMES = 16 };

const char *const side_names[SIDES] = {"base", "head"};

bool parse_warm_up(const char *text, comparison_options *options) {
    if (jd_parse_count(text, TIME_LIMIT, &options->warm_up_frames)) return true;
    options->warm_up_frames = 0;
    return jd_parse_duration(text, &options->warm_up_time);
}

const char *label_name(const comparison *all, uint32_t label) {
    return catalog_site_name(&all->labels, label);
}

const char *label_system(const comparison *all, uint32_t label) {
    return catalog_site_system(&all->labels, label);
}

// ---- Portions

typedef struct {
    comparison *all;
    query *asking;
    track_list tracks;
    uint32_t frame_set;       // 0 if frames play no part
    ARRAY(time_range) frames; // after the warm-up
} run_reader;

static uint32_t add_label(comparison *all, const char *name, const char *system) {
    catalog_site label = {.name = catalog_add_string(&all->labels, name)};
    label.system = catalog_add_string(&all->labels, system);
    return catalog_add_site(&all->labels, label);
}

static void add_costs(const run_reader *reader, const path_tree *found, portion *into) {
    const catalog *own = trace_catalog(reader->asking->file);
    path_tree *shared = &reader->all->paths;
    uint32_t *twins = jd_alloc(found->count + 1, sizeof *twins);
    for (uint32_t i = 1; i < found->count; i++) {
        const path_node *path = &found->nodes[i];
        uint32_t label = add_label(reader->all, catalog_site_name(own, path->site),
                                   catalog_site_system(own, path->site));
        twins[i] = jd_paths_child(shared, twins[path->parent], label);
        ARRAY_COVER(into->costs, twins[i]);
        zone_cost *cost = &into->costs.items[twins[i]];
        cost->self += (double)path->stats.self;
        cost->calls += (double)path->stats.count;
        cost->longest = GREATER(cost->longest, (double)path->stats.max);
    }
    free(twins);

    double frames = (double)GREATER(into->frames.count, 1);
    for (size_t i = into->costs.count; i-- > 1;) {
        zone_cost *cost = &into->costs.items[i];
        cost->total += cost->self;
        into->costs.items[shared->nodes[i].parent].total += cost->total;
        *cost = (zone_cost){cost->total / frames, cost->self / frames, cost->calls / frames,
                            cost->longest};
    }
}

// The zones in `ranges`, as costs of those frames.
static portion read_portion(const run_reader *reader, const time_range *ranges, size_t range_count,
                            const time_range *frames, size_t count) {
    portion made = {0};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(made.frames, length_of_range(frames[i]));
    sort_durations(made.frames.items, count);
    path_tree found = {0};
    for (size_t i = 0; i < range_count; i++) {
        range_paths(reader->asking, &reader->tracks, ranges[i], &found);
        made.duration += length_of_range(ranges[i]);
    }
    add_costs(reader, &found, &made);
    jd_paths_free(&found);
    return made;
}

static void read_counters(const run_reader *reader, time_range range, portion *into) {
    const comparison_options *options = &reader->all->options;
    const catalog *own = trace_catalog(reader->asking->file);
    for (uint32_t id = 1; options->wants_counter && id < catalog_end(own, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(own, id);
        const char *name = catalog_string(own, track->name);
        if (track->kind != TRACK_COUNTER || !options->wants_counter(options->context, name))
            continue;
        counter_summary found = summarise_counter(reader->asking, id, range);
        if (!found.has_value) continue;
        uint32_t label = add_label(reader->all, name, catalog_string(own, track->system));
        ARRAY_PUSH(into->counters, (counter_reading){label, found.mean, found.min.value,
                                                     found.max.value, found.last.value});
    }
}

static size_t count_hitches(const run_reader *reader, time_range range) {
    if (!reader->frame_set) return 0;
    hitch_survey survey = find_hitches(reader->asking, reader->frame_set, range);
    size_t count = survey.hitches.count;
    ARRAY_FREE(survey.hitches);
    return count;
}

// Each side gets SLICES or a few more, however many runs it has.
static void read_slices(const run_reader *reader, side which) {
    comparison *all = reader->all;
    size_t runs = all->options.run_counts[which], count = reader->frames.count;
    size_t slices = (SLICES + runs - 1) / runs;
    all->has_slices &= count >= slices;
    for (size_t i = 0; all->has_slices && i < slices; i++) {
        size_t first = count * i / slices, length = count * (i + 1) / slices - first;
        const time_range *frames = &reader->frames.items[first];
        time_range range = {frames[0].from, frames[length - 1].to};
        ARRAY_PUSH(all->sides[which].slices, read_portion(reader, &range, 1, frames, length));
    }
}

// The `wanted` frames from place `first` on, in the order of their durations.
static portion read_ranked(const run_reader *reader, const portion *whole, size_t first,
                           size_t wanted) {
    time_range chosen[MOST_CHOSEN_FRAMES];
    size_t found = 0;
    for (size_t place = first, next = 0; found < wanted; place++) {
        int64_t duration = whole->frames.items[place];
        // Of frames that tie, each place takes the next.
        if (found && duration != whole->frames.items[place - 1]) next = 0;
        while (length_of_range(reader->frames.items[next]) != duration) next++;
        chosen[found++] = reader->frames.items[next++];
    }
    return read_portion(reader, chosen, found, chosen, found);
}

static portion read_slowest(const run_reader *reader, const portion *whole) {
    size_t count = whole->frames.count, wanted = LESSER((count + 99) / 100, MOST_CHOSEN_FRAMES);
    return read_ranked(reader, whole, count - wanted, wanted);
}

static portion read_typical(const run_reader *reader, const portion *whole) {
    size_t count = whole->frames.count, wanted = LESSER((count + 4) / 5, MOST_CHOSEN_FRAMES);
    return read_ranked(reader, whole, (count - wanted) / 2, wanted);
}

// ---- What is left after the warm-up

static bool choose_frames(run_reader *reader, time_range *range, jd_error *error) {
    const comparison_options *options = &reader->all->options;
    zone_filter filter = ANY_ZONE;
    filter.numbers.from = (int64_t)options->warm_up_frames;
    filter.starts.from = options->warm_up_time;
    zone_cursor cursor;
    zone_cursor_start(&cursor, reader->asking, ONE_TRACK(reader->frame_set), filter, WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));)
        if (!frame->unfinished) ARRAY_PUSH(reader->frames, (time_range){frame->start, frame->end});
    zone_cursor_end(&cursor);

    const trace *file = reader->asking->file;
    if (!reader->frames.count)
        return jd_fail(error, "%s has no whole frame after the warm-up; it has %" PRIu64 " in all",
                       trace_path(file), frame_count(file, reader->frame_set));
    *range = (time_range){reader->frames.items[0].from, ARRAY_LAST(reader->frames).to};
    return true;
}

// From the first zone to the last, since how long the recorder took to start and stop is noise.
static bool choose_zones(const run_reader *reader, time_range *range, jd_error *error) {
    const comparison_options *options = &reader->all->options;
    const trace *file = reader->asking->file;
    if (options->warm_up_frames)
        return jd_fail(error, "%s is compared without frames; give the warm-up as a time, like 2s",
                       trace_path(file));
    *range = (time_range){TIME_LIMIT, 0};
    for (size_t i = 0; i < reader->tracks.count; i++) {
        const extent *holds = trace_extent(file, reader->tracks.items[i]);
        if (holds)
            *range =
                (time_range){LESSER(range->from, holds->first), GREATER(range->to, holds->last)};
    }
    range->from = GREATER(range->from, options->warm_up_time);
    return range->from <= range->to ||
           jd_fail(error, "%s has neither frames nor zones to compare%s", trace_path(file),
                   options->warm_up_time ? " after the warm-up" : "");
}

static bool choose_range(run_reader *reader, time_range *range, jd_error *error) {
    comparison *all = reader->all;
    const comparison_options *options = &all->options;
    const trace *file = reader->asking->file;
    uint32_t set = find_frame_set(file, options->frame_set);
    if (options->frame_set && !set)
        return jd_fail(error, "%s has no frame set '%s'; 'judder frames' lists its sets",
                       trace_path(file), options->frame_set);

    bool has_frames = !options->ignores_frames && frame_count(file, set);
    const run_facts *earlier = all->sides[all->sides[BASE].facts.count ? BASE : HEAD].facts.items;
    if (!earlier) {
        size_t fewest = LESSER(options->run_counts[BASE], options->run_counts[HEAD]);
        all->has_frames = has_frames;
        all->has_slices = has_frames && fewest && fewest < FEWEST_RUNS;
    } else if (has_frames != all->has_frames) {
        return jd_fail(error, "%s has frames and %s has none; --totals compares without them",
                       has_frames ? trace_path(file) : earlier->path,
                       has_frames ? earlier->path : trace_path(file));
    }
    reader->frame_set = has_frames ? set : 0;
    return has_frames ? choose_frames(reader, range, error) : choose_zones(reader, range, error);
}

// ---- Runs

// Samples and context switches are no part of the zones of threads.
static bool tells_of_loss(const char *kind, const comparison_options *options) {
    if (strcmp(kind, "lost_samples") == 0) return options->kinds.count > 0;
    static const char *const kinds[] = {"too_deep",        "too_many_threads",
                                        "too_many_spans",  "too_many_lanes",
                                        "dictionary_full", "ring_dictionary_full",
                                        "catalog_full",    "process_not_recorded",
                                        "corrupt_segment", "cut_short",
                                        "damaged",         "bad_time",
                                        "bad_duration",    "wrong_track",
                                        "too_many_names"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i]) == 0) return true;
    return strncmp(kind, "lost_", strlen("lost_")) == 0;
}

static char *find_flaw(trace *file, const comparison_options *options) {
    trace_facts facts = trace_get_facts(file);
    const char *loss = facts.lost_zones ? "lost_zones" : NULL;
    diagnostic_array found = {0};
    trace_diagnostics(file, &found);
    for (size_t i = 0; !loss && i < found.count; i++)
        if (tells_of_loss(found.items[i].kind, options)) loss = found.items[i].kind;
    ARRAY_FREE(found);

    if (!loss && facts.complete) return NULL;
    return jd_make_text("%s %s (%s); 'judder info' says more", trace_path(file),
                        facts.complete ? "has lost events" : "is incomplete",
                        loss ? loss : "cut_short");
}

bool comparison_add(comparison *all, side which, query *asking, jd_error *error) {
    run_reader reader = {.all = all, .asking = asking};
    time_range range = {0};
    bool is_read = select_tracks(asking->file, &all->options.kinds, &all->options.threads,
                                 &reader.tracks, error) &&
                   choose_range(&reader, &range, error);
    if (is_read && jd_paths_ready(&all->paths)) {
        compared_side *into = &all->sides[which];
        portion whole = read_portion(&reader, &range, 1, reader.frames.items, reader.frames.count);
        whole.hitches = count_hitches(&reader, range);
        read_counters(&reader, range, &whole);
        ARRAY_PUSH(into->runs, whole);
        ARRAY_PUSH(into->slowest, read_slowest(&reader, &whole));
        ARRAY_PUSH(into->typical, read_typical(&reader, &whole));
        read_slices(&reader, which);
        // Last, since reading is what finds damage.
        ARRAY_PUSH(into->facts, (run_facts){jd_copy_text(trace_path(asking->file)),
                                            find_flaw(asking->file, &all->options)});
    }
    ARRAY_FREE(reader.tracks);
    ARRAY_FREE(reader.frames);
    if (is_read && (!all->paths.count || all->paths.incomplete || all->labels.overflowed))
        return jd_fail(error, "%s brings too many call paths to compare", trace_path(asking->file));
    return is_read;
}

static void free_portions(portion_array *portions) {
    for (size_t i = 0; i < portions->count; i++) {
        ARRAY_FREE(portions->items[i].frames);
        ARRAY_FREE(portions->items[i].costs);
        ARRAY_FREE(portions->items[i].counters);
    }
    ARRAY_FREE(*portions);
}

void comparison_free(comparison *all) {
    for (compared_side *one = all->sides; one < all->sides + SIDES; one++) {
        for (size_t i = 0; i < one->facts.count; i++) {
            free(one->facts.items[i].path);
            free(one->facts.items[i].flaw);
        }
        ARRAY_FREE(one->facts);
        free_portions(&one->runs);
        free_portions(&one->slowest);
        free_portions(&one->typical);
        free_portions(&one->slices);
    }
    jd_paths_free(&all->paths);
    catalog_free(&all->labels);
}
