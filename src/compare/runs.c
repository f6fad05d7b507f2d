#include "compare/runs.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/frames.h"
#include "analysis/hitches.h"
#include "analysis/tracks.h"
#include "base/hash.h"
#include "base/units.h"

const char *const side_names[SIDES] = {"base", "head"};

bool parse_warm_up(const char *text, comparison_options *options) {
    if (jd_parse_count(text, TIME_LIMIT, &options->warm_up_frames)) return true;
    options->warm_up_frames = 0;
    return jd_parse_duration(text, &options->warm_up_time);
}

const run_frames *main_frames(const run_process *process) {
    return process->sets.count ? process->sets.items : &process->totals;
}

double pace_of(const run_frames *frames) {
    return (double)length_of_range(frames->time) / (double)GREATER(frames->count, 1);
}

// ---- The tracks of each process

typedef struct {
    track_list threads, sets;   // that are not empty
    track_list zones, counters; // that the options ask for
    track_list pools;
    bool has_tracks; // of any kind
} process_tracks;

typedef struct {
    build_runs *runs;
    side which;
    query *asking;
    const catalog *own;
    ARRAY(process_tracks) processes; // by id
    size_t set_count, process_count; // the second of those with threads or sets
} run_reader;

static process_tracks *tracks_of_owner(run_reader *reader, uint32_t track) {
    uint32_t process = catalog_get_track(reader->own, track)->process;
    return &reader->processes.items[process < reader->processes.count ? process : 0];
}

static bool is_active(const process_tracks *tracks) {
    return tracks->threads.count || tracks->sets.count;
}

static void sort_track(run_reader *reader, uint32_t id) {
    const comparison_options *options = &reader->runs->options;
    const catalog_track *track = catalog_get_track(reader->own, id);
    const char *name = catalog_string(reader->own, track->name);
    process_tracks *owner = tracks_of_owner(reader, id);
    owner->has_tracks = true;
    if (track->is_pool) ARRAY_PUSH(owner->pools, id);
    if (track->kind == TRACK_THREAD) {
        ARRAY_PUSH(owner->threads, id);
    } else if (track->kind == TRACK_FRAMES && frame_count(reader->asking->file, id)) {
        if (!options->frame_set || strcmp(name, options->frame_set) == 0)
            ARRAY_PUSH(owner->sets, id);
    } else if (track->kind == TRACK_COUNTER && options->wants_counter) {
        if (options->wants_counter(options->context, name)) ARRAY_PUSH(owner->counters, id);
    }
}

static bool sort_tracks(run_reader *reader, jd_error *error) {
    const comparison_options *options = &reader->runs->options;
    trace *file = reader->asking->file;
    ARRAY_COVER(reader->processes, catalog_end(reader->own, TABLE_PROCESSES));
    track_list chosen = {0};
    if (!select_tracks(file, &options->kinds, &options->threads, &chosen, error)) return false;
    for (size_t i = 0; i < chosen.count; i++) {
        process_tracks *owner = tracks_of_owner(reader, chosen.items[i]);
        ARRAY_PUSH(owner->zones, chosen.items[i]);
    }
    ARRAY_FREE(chosen);
    for (uint32_t id = 1; id < catalog_end(reader->own, TABLE_TRACKS); id++)
        if (trace_extent(file, id)) sort_track(reader, id);
    for (size_t id = 0; id < reader->processes.count; id++) {
        reader->set_count += reader->processes.items[id].sets.count;
        if (is_active(&reader->processes.items[id])) reader->process_count++;
    }
    return reader->set_count <= COMPARED_SET_LIMIT ||
           jd_fail(error, "%s has over %d sets of frames to compare; --frame-set chooses by name",
                   trace_path(file), COMPARED_SET_LIMIT);
}

static void free_tracks(run_reader *reader) {
    for (size_t id = 0; id < reader->processes.count; id++) {
        process_tracks *tracks = &reader->processes.items[id];
        ARRAY_FREE(tracks->threads);
        ARRAY_FREE(tracks->sets);
        ARRAY_FREE(tracks->zones);
        ARRAY_FREE(tracks->counters);
        ARRAY_FREE(tracks->pools);
    }
    ARRAY_FREE(reader->processes);
}

static void append_tracks(track_list *to, const track_list *more) {
    for (size_t i = 0; i < more->count; i++) ARRAY_PUSH(*to, more->items[i]);
}

// The tracks of one process or, for NULL, of all. A process without frames is taken to work for
// those that have them.
static portion_input start_input(const run_reader *reader, const process_tracks *own) {
    build_runs *runs = reader->runs;
    portion_input from = {&runs->options, &runs->names, reader->asking, .which = reader->which};
    for (size_t id = 0; id < reader->processes.count; id++) {
        const process_tracks *tracks = &reader->processes.items[id];
        if (own && tracks != own && (!runs->has_frames || tracks->sets.count)) continue;
        append_tracks(&from.zones, &tracks->zones);
        append_tracks(&from.counters, &tracks->counters);
        // Such a one may be only a launcher, whose memory is nobody's concern.
        if (!own || tracks == own || is_active(tracks)) append_tracks(&from.pools, &tracks->pools);
    }
    return from;
}

static void end_input(portion_input *from) {
    ARRAY_FREE(from->zones);
    ARRAY_FREE(from->counters);
    ARRAY_FREE(from->pools);
}

// ---- One process

static uint32_t add_name(const run_reader *reader, const char *name) {
    return catalog_add_string(&reader->runs->names.labels, name);
}

static run_frames survey_frames(const run_reader *reader, uint32_t set) {
    const trace *file = reader->asking->file;
    run_frames found = {.name = add_name(reader, catalog_track_name(reader->own, set)),
                        .count = frame_count(file, set),
                        .time = time_of_tracks(file, ONE_TRACK(set))};
    trace_zone frame;
    if (find_worst_frame(reader->asking, set, ALL_TIME, &frame))
        found.longest = frame.end - frame.start;
    if (find_unfinished_frame(reader->asking, set, &frame))
        found.unfinished = frame.end - frame.start;
    return found;
}

// It is the one called "default", or else the first by name, so that all runs agree.
static void put_main_set_first(const catalog *labels, run_process *process) {
    run_frames *sets = process->sets.items;
    for (size_t i = 1; i < process->sets.count; i++) {
        const char *first = catalog_string(labels, sets[0].name);
        const char *other = catalog_string(labels, sets[i].name);
        if (strcmp(first, "default") == 0) return;
        if (strcmp(other, "default") != 0 && strcmp(other, first) >= 0) continue;
        run_frames moved = sets[0];
        sets[0] = sets[i];
        sets[i] = moved;
    }
}

static void mark_start_up_sets(run_process *process) {
    int64_t warm_up_end = -1;
    for (size_t i = 0; i < process->sets.count; i++) {
        const run_portions *read = &process->sets.items[i].portions;
        if (read->is_read && !read->is_in_warm_up) warm_up_end = GREATER(warm_up_end, read->start);
    }
    for (size_t i = 0; i < process->sets.count; i++) {
        run_frames *set = &process->sets.items[i];
        set->is_start_up = set->portions.is_in_warm_up && set->time.to <= warm_up_end;
    }
}

static run_process read_process(const run_reader *reader, uint32_t id) {
    const process_tracks *tracks = &reader->processes.items[id];
    const catalog_process *entry = catalog_get_process(reader->own, id);
    run_process process = {add_name(reader, catalog_string(reader->own, entry->name)), entry->pid,
                           .end = catalog_process_end(entry)};
    process.activity =
        survey_activity(reader->asking, &tracks->threads, &reader->runs->names.labels);
    process.totals.count = process.activity.outermost_calls;
    if (tracks->threads.count)
        process.totals.time = time_of_tracks(reader->asking->file, &tracks->threads);
    portion_input from = start_input(reader, tracks);
    for (size_t i = 0; i < tracks->sets.count; i++) {
        run_frames set = survey_frames(reader, tracks->sets.items[i]);
        if (reader->runs->has_frames) set.portions = read_frames(&from, tracks->sets.items[i]);
        ARRAY_PUSH(process.sets, set);
    }
    if (!reader->runs->has_frames) process.totals.portions = read_totals(&from);
    end_input(&from);
    mark_start_up_sets(&process);
    put_main_set_first(&reader->runs->names.labels, &process);
    return process;
}

// ---- What is wrong with a trace

static bool tells_of_loss(const char *kind, const comparison_options *options) {
    diagnostic_loss loss = loss_of_diagnostic(kind);
    return loss == LOSES_EVENTS || (loss == LOSES_SAMPLES && options->kinds.count > 0);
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

static char *find_crash(const trace *file) {
    const catalog *own = trace_catalog(file);
    for (uint32_t id = 1; id < catalog_end(own, TABLE_PROCESSES); id++) {
        const catalog_process *process = catalog_get_process(own, id);
        process_end end = catalog_process_end(process);
        char room[PROCESS_END_TEXT_SIZE];
        if (process_crashed(end))
            return jd_make_text("in %s, %s %s", trace_path(file),
                                catalog_string(own, process->name), process_end_text(end, room));
    }
    return NULL;
}

// A sampler meets every command of a script, some only by chance, and many of them fail as a matter
// of course. Of the processes that it has given tracks, only the last to end speaks for the run.
static void find_bare_failures(const run_reader *reader, build_run *into) {
    int64_t last_end = 0;
    for (uint32_t id = 1; id < reader->processes.count; id++)
        last_end =
            GREATER(last_end, catalog_process_end(catalog_get_process(reader->own, id)).time);
    for (uint32_t id = 1; id < reader->processes.count; id++) {
        const process_tracks *tracks = &reader->processes.items[id];
        const catalog_process *entry = catalog_get_process(reader->own, id);
        process_end end = catalog_process_end(entry);
        if (is_active(tracks) || !process_failed(end)) continue;
        if (tracks->has_tracks && end.time < last_end) continue;
        if (passes_on_failure(reader->own, entry->pid, end)) continue;
        uint32_t name = add_name(reader, catalog_string(reader->own, entry->name));
        ARRAY_PUSH(into->failures, (bare_failure){name, end});
    }
}

static void find_mistakes(const catalog *own, build_run *into) {
    static const char *const kinds[] = {"missing_end", "surplus_end"};
    for (uint32_t id = 1; id < catalog_end(own, TABLE_DIAGNOSTICS); id++) {
        const catalog_diagnostic *entry = catalog_get_diagnostic(own, id);
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (strcmp(catalog_string(own, entry->kind), kinds[i]) == 0)
                ARRAY_PUSH(
                    into->mistakes,
                    (zone_mistake){kinds[i], jd_copy_text(catalog_string(own, entry->message))});
    }
}

// ---- Fingerprints
//
// They are sums of durations' hashes, since another format may have the tracks in another order and
// start at another time.

static uint64_t fingerprint_of_portion(const portion *some) {
    uint64_t sum = jd_hash_word((uint64_t)some->duration);
    for (size_t i = 0; i < some->frames.count; i++)
        sum += jd_hash_word((uint64_t)some->frames.items[i]);
    for (size_t i = 0; i < some->costs.count; i++)
        if (some->costs.items[i].self > 0)
            sum += jd_hash_bytes(&some->costs.items[i].self, sizeof(double));
    return sum;
}

static uint64_t fingerprint_of(const build_run *one) {
    uint64_t sum = fingerprint_of_portion(&one->totals.whole);
    for (size_t i = 0; i < one->processes.count; i++) {
        const run_process *process = &one->processes.items[i];
        sum += jd_hash_word(process->pid);
        for (size_t k = 0; k < process->sets.count; k++)
            sum += fingerprint_of_portion(&process->sets.items[k].portions.whole);
    }
    return sum;
}

// ---- One run

static bool check_frames(const run_reader *reader, jd_error *error) {
    build_runs *runs = reader->runs;
    const comparison_options *options = &runs->options;
    const char *path = trace_path(reader->asking->file);
    if (options->frame_set && !find_frame_set(reader->asking->file, options->frame_set))
        return jd_fail(error, "%s has no frame set '%s'; 'judder frames' lists its sets", path,
                       options->frame_set);

    bool has_frames = !options->ignores_frames && reader->set_count;
    side first = runs->sides[BASE].count ? BASE : HEAD;
    if (!runs->sides[first].count) runs->has_frames = has_frames;
    if (has_frames != runs->has_frames) {
        const char *earlier = runs->sides[first].items[0].path;
        return jd_fail(error, "%s has frames and %s has none; --totals compares without them",
                       has_frames ? path : earlier, has_frames ? earlier : path);
    }
    return has_frames || !options->warm_up_frames ||
           jd_fail(error, "%s is compared without frames; give the warm-up as a time, like 2s",
                   path);
}

static void read_run(const run_reader *reader, build_run *into) {
    into->is_crowded = reader->process_count > COMPARED_PROCESS_LIMIT;
    for (uint32_t id = 0; id < reader->processes.count; id++) {
        const process_tracks *tracks = &reader->processes.items[id];
        if (!tracks->sets.count && (into->is_crowded || !is_active(tracks))) continue;
        run_process process = read_process(reader, id);
        ARRAY_PUSH(into->processes, process);
    }
    if (!reader->runs->has_frames) {
        portion_input from = start_input(reader, NULL);
        into->totals = read_totals(&from);
        end_input(&from);
    }
    into->fingerprint = fingerprint_of(into);
    const comparison_options *options = &reader->runs->options;
    if (!options->processes.count && !options->frame_set) find_bare_failures(reader, into);
    find_mistakes(reader->own, into);
    // Last, since reading is what finds damage.
    into->flaw = find_flaw(reader->asking->file, &reader->runs->options);
}

static bool check_remainder(const build_runs *runs, const build_run *one, jd_error *error) {
    if (!runs->has_frames)
        return one->totals.is_read ||
               jd_fail(error, "%s has neither frames nor zones to compare%s", one->path,
                       runs->options.warm_up_time ? " after the warm-up" : "");
    uint64_t most = 0;
    for (size_t i = 0; i < one->processes.count; i++)
        for (size_t k = 0; k < one->processes.items[i].sets.count; k++) {
            const run_frames *set = &one->processes.items[i].sets.items[k];
            if (set->portions.is_read && !set->portions.is_in_warm_up) return true;
            most = GREATER(most, set->count);
        }
    return jd_fail(error, "%s has no whole frame after the warm-up; it has %" PRIu64 " in all",
                   one->path, most);
}

bool add_run(build_runs *runs, side which, query *asking, jd_error *error) {
    const char *path = trace_path(asking->file);
    run_reader reader = {runs, which, asking, .own = trace_catalog(asking->file)};
    build_run one = {.path = jd_copy_text(path), .crash = find_crash(asking->file)};
    bool is_read = sort_tracks(&reader, error) && check_frames(&reader, error);
    if (is_read && jd_paths_ready(&runs->names.paths)) read_run(&reader, &one);
    free_tracks(&reader);
    ARRAY_PUSH(runs->sides[which], one);

    const shared_names *names = &runs->names;
    if (is_read && (!names->paths.count || names->paths.incomplete || names->labels.overflowed))
        return jd_fail(error, "%s brings too many call paths to compare", path);
    if (is_read && check_remainder(runs, &one, error)) return true;
    // A crash is the likely reason for what the trace lacks.
    jd_error cause = *error;
    return one.crash && jd_fail(error, "%s; %s", one.crash, cause.message);
}

static void free_run(build_run *one) {
    for (size_t i = 0; i < one->processes.count; i++) {
        run_process *process = &one->processes.items[i];
        for (size_t k = 0; k < process->sets.count; k++)
            run_portions_free(&process->sets.items[k].portions);
        run_portions_free(&process->totals.portions);
        ARRAY_FREE(process->sets);
        ARRAY_FREE(process->activity.tallies);
    }
    for (size_t i = 0; i < one->mistakes.count; i++) free(one->mistakes.items[i].message);
    run_portions_free(&one->totals);
    ARRAY_FREE(one->processes);
    ARRAY_FREE(one->failures);
    ARRAY_FREE(one->mistakes);
    free(one->path);
    free(one->flaw);
    free(one->crash);
}

const build_run *drop_copied_run(build_runs *runs, side which) {
    build_run *last = &ARRAY_LAST(runs->sides[which]);
    for (const build_run *other = runs->sides[which].items; other < last; other++) {
        // What is wrong with a damaged copy is still to be told.
        if (other->fingerprint != last->fingerprint || last->flaw) continue;
        free_run(last);
        runs->sides[which].count--;
        return other;
    }
    return NULL;
}

void build_runs_free(build_runs *runs) {
    for (side which = BASE; which < SIDES; which++) {
        for (size_t i = 0; i < runs->sides[which].count; i++)
            free_run(&runs->sides[which].items[i]);
        ARRAY_FREE(runs->sides[which]);
    }
    jd_paths_free(&runs->names.paths);
    catalog_free(&runs->names.labels);
}
