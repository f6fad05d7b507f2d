// For `explain`, a thread is in the zones of the fiber that it runs. They take the place of the
// zone that names the fiber, since a job gets whichever fiber of a pool is free.
#include "analysis/explain/inquiry.h"
#include "store/events/cursor.h"
#include "store/events/fiber_runs.h"

typedef ARRAY(fiber_run) run_array;

typedef struct {
    inquiry *self;
    time_range range;
    path_tree *paths, inner_paths;
    ARRAY(stretch_array) inner; // of the fibers' tracks
    jd_map inner_places;        // from a track to 1 + an index
    jd_map grafts;              // from a path and an inner one to the path of both
    stretch_array joined;
} joiner;

static int by_start(const void *a, const void *b) {
    return ORDER(((const fiber_run *)a)->start, ((const fiber_run *)b)->start);
}

static run_array read_runs(query *asking, uint32_t thread, time_range range) {
    run_array runs = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fiber_runs, range, WALK_FORWARD);
    for (const fiber_run *turn; (turn = event_cursor_next(&cursor));)
        if (turn->thread == thread && turn->start < turn->end) ARRAY_PUSH(runs, *turn);
    event_cursor_end(&cursor);
    ARRAY_SORT(runs, by_start);
    return runs;
}

static const stretch_array *stretches_of_fiber(joiner *job, uint32_t track) {
    uint64_t place = jd_map_get(&job->inner_places, track);
    if (!place) {
        bool is_fiber = catalog_track_kind(job->self->catalog, track) == TRACK_FIBER;
        time_range range = is_fiber ? job->range : (time_range){0};
        ARRAY_PUSH(job->inner, read_own_stretches(job->self, track, range, &job->inner_paths));
        jd_map_put(&job->inner_places, track, place = job->inner.count);
    }
    return &job->inner.items[place - 1];
}

static uint32_t graft(joiner *job, uint32_t outer, uint32_t inner) {
    uint32_t path = (uint32_t)jd_map_get(&job->grafts, jd_pair(outer, inner));
    if (path) return path;
    site_path sites = {0};
    list_sites_of_path(&job->inner_paths, inner, &sites);
    path = outer;
    for (size_t i = 0; i < sites.count; i++)
        path = jd_paths_child(job->paths, path, sites.items[i]);
    ARRAY_FREE(sites);
    jd_map_put(&job->grafts, jd_pair(outer, inner), path);
    return path;
}

static void add_part(joiner *job, stretch piece, int64_t from, int64_t to) {
    piece.time = (time_range){from, to};
    if (from < to) ARRAY_PUSH(job->joined, piece);
}

// `own` lies within the run.
static void join(joiner *job, stretch own, const fiber_run *turn) {
    const stretch_array *inner = stretches_of_fiber(job, turn->fiber);
    uint32_t outer = job->paths->nodes[own.path].parent;
    int64_t covered = own.time.from;
    size_t at;
    BISECT(at, inner->count, inner->items[at].time.to <= covered);
    for (; at < inner->count && inner->items[at].time.from < own.time.to; at++) {
        stretch next = inner->items[at];
        if (!next.path) continue;
        int64_t from = GREATER(next.time.from, covered);
        add_part(job, own, covered, from);
        covered = LESSER(next.time.to, own.time.to);
        next.path = graft(job, outer, next.path);
        add_part(job, next, from, covered);
    }
    add_part(job, own, covered, own.time.to);
}

static void add_fiber_zones(inquiry *self, uint32_t thread, path_tree *paths, stretch_array *own) {
    joiner job = {.self = self, .range = hull_of(own), .paths = paths};
    run_array runs = read_runs(self->asking, thread, job.range);
    size_t next = 0;
    for (size_t i = 0; i < own->count; i++) {
        stretch each = own->items[i];
        while (next < runs.count && runs.items[next].end <= each.time.from) next++;
        if (next < runs.count && runs.items[next].start <= each.time.from)
            join(&job, each, &runs.items[next]);
        else ARRAY_PUSH(job.joined, each);
    }
    ARRAY_FREE(*own);
    *own = job.joined;
    for (size_t i = 0; i < job.inner.count; i++) ARRAY_FREE(job.inner.items[i]);
    ARRAY_FREE(job.inner);
    ARRAY_FREE(runs);
    jd_paths_free(&job.inner_paths);
    jd_map_free(&job.inner_places);
    jd_map_free(&job.grafts);
}

static bool has_fibers(const inquiry *self) {
    return trace_event_count(self->asking->file, &fiber_runs) != 0;
}

// ---- A frame loop in a fiber

// Its `fiber` is 0 if no fiber made the mark.
static fiber_run find_marking_run(query *asking, int64_t mark) {
    fiber_run found = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fiber_runs, (time_range){mark, mark + 1}, WALK_FORWARD);
    for (const fiber_run *turn; (turn = event_cursor_next(&cursor));)
        if (turn->marks_frame && turn->start <= mark && turn->end >= mark) found = *turn;
    event_cursor_end(&cursor);
    return found;
}

static bool was_long_suspended(inquiry *self, uint32_t track) {
    const rated_frame *frame = &self->around.frame;
    path_tree paths = {0};
    range_paths(self->asking, ONE_TRACK(track), frame->time, &paths);
    int64_t suspended = 0;
    for (uint32_t i = 1; i < paths.count; i++)
        if (is_site_of_switches(self->catalog, paths.nodes[i].site))
            suspended += (int64_t)paths.nodes[i].stats.self;
    jd_paths_free(&paths);
    return suspended > 0 && suspended >= (length_of_range(frame->time) - frame->typical) / 2;
}

// While it runs on one thread, that tells more, also of code that has no zones.
static uint32_t find_marking_fiber(inquiry *self) {
    const neighbourhood *around = &self->around;
    if (!has_fibers(self)) return 0;
    fiber_run own = find_marking_run(self->asking, around->frame.time.from);
    if (catalog_track_kind(self->catalog, own.fiber) != TRACK_FIBER) return 0;
    bool moves = own.thread != self->thread;
    for (size_t i = 0; i < around->count; i++) {
        fiber_run other = find_marking_run(self->asking, around->neighbours[i].to);
        if (other.fiber && other.fiber != own.fiber) return 0;
        moves |= other.fiber && other.thread != own.thread;
    }
    return moves || was_long_suspended(self, own.fiber) ? own.fiber : 0;
}

static uint32_t find_running_thread(inquiry *self, uint32_t track, const stretch_array *during) {
    uint32_t thread = 0;
    int64_t longest = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &fiber_runs, hull_of(during), WALK_FORWARD);
    for (const fiber_run *turn; (turn = event_cursor_next(&cursor));) {
        int64_t overlap = overlap_with(during, (time_range){turn->start, turn->end});
        if (turn->fiber != track || overlap <= longest) continue;
        longest = overlap;
        thread = turn->thread;
    }
    event_cursor_end(&cursor);
    return thread;
}

// ---- A thread that sleeps, for want of a fiber that can run

// Of those that went on within the frame and fill half of the excess, the first. Any other may only
// have waited for that one.
static bool find_first_resumed(inquiry *self, const cause *found, const stretch_array *during,
                               trace_zone *first) {
    time_range frame = self->around.frame.time;
    uint32_t process = catalog_get_track(self->catalog, found->thread)->process;
    track_list tracks = {0};
    for (uint32_t id = 0; (id = catalog_next_track(self->catalog, TRACK_FIBER, id));)
        if (trace_extent_in(self->asking->file, id, frame) &&
            catalog_get_track(self->catalog, id)->process == process)
            ARRAY_PUSH(tracks, id);
    zone_cursor cursor;
    zone_cursor_start(&cursor, self->asking, &tracks, zones_overlapping(hull_of(during)),
                      WALK_FORWARD);
    *first = (trace_zone){.end = frame.to};
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (zone->depth && zone->start >= frame.from && zone->end < first->end &&
            overlap_with(during, (time_range){zone->start, zone->end}) >= found->excess / 2 &&
            is_site_of_switches(self->catalog, zone->site))
            *first = *zone;
    zone_cursor_end(&cursor);
    ARRAY_FREE(tracks);
    return first->track != 0;
}

static void find_suspension(inquiry *self, cause *found, const path_times *times,
                            bool is_explained) {
    static const clue_kind suspended_clue = {"suspended", .parts_groups = true};
    if (is_explained || !has_fibers(self)) return;
    int64_t states[THREAD_STATES];
    weigh_states(self, found->thread, times, states);
    bool is_idle =
        matters(states[STATE_SLEEPING], found->excess) ||
        (found->path.count && sounds_like_waiting(self->catalog, ARRAY_LAST(found->path)));
    bool is_in_fiber = found->zone.track && found->zone.track != found->thread;
    trace_zone first;
    if (!is_idle || is_in_fiber || !find_first_resumed(self, found, &times->here, &first)) return;
    path_tree paths = {0};
    stretch_array moment =
        read_own_stretches(self, first.track, (time_range){first.start, first.end}, &paths);
    uint32_t path = moment.count ? paths.nodes[moment.items[0].path].parent : 0;
    if (path) {
        clue *told = add_clue(&found->clues, &suspended_clue, first.end - first.start);
        told->name = catalog_get_site(self->catalog, paths.nodes[path].site)->name;
        told->track = first.track;
        jd_put_format(&told->text, "Meanwhile the fiber ");
        put_track_name(&told->text, self->catalog, first.track);
        jd_put_format(&told->text, " was suspended for %s, in ", DURATION(told->excess));
        put_path(&told->text, self->catalog, &paths, path);
        jd_put_format(&told->text, ".");
    }
    ARRAY_FREE(moment);
    jd_paths_free(&paths);
}

const clue_finder fiber_clues = {.has_inner_zones = has_fibers,
                                 .add_inner_zones = add_fiber_zones,
                                 .find_frame_track = find_marking_fiber,
                                 .find_code = find_suspension,
                                 .find_running_thread = find_running_thread};
