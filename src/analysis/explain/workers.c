// Which thread a wait was for, where no lock or fence says so.
//
// A flow that arrives as the wait ends settles it. Otherwise it is the thread that finished
// something just then. That could be chance, so it takes a sign that this was a wait at all, and
// the caller goes on only if the worker's zones have an excess to match.
//
// A name is a sign of a wait if it has one of the words that words.c lists. The other thread has to
// finish within a third of the stretch from its end. If sleep is the only sign, that is a
// twentieth, and at most 32 threads may have had zones then. The worker's paths are compared with
// the neighbours over all threads of its group, and take over from the wait if they account for
// half of its excess.
#include "analysis/explain/inquiry.h"
#include "analysis/states.h"
#include "store/events/cursor.h"

// Among more busy threads than a crowd, one or another is always finishing something.
enum { CANDIDATE_LIMIT = 256, CROWD = 32, FELLOW_LIMIT = 64, WAKE_UP_NS = 300000 };

static bool is_other_thread(const inquiry *self, uint32_t id, time_range during) {
    return id != self->thread && catalog_track_kind(self->catalog, id) == TRACK_THREAD &&
           trace_extent_in(self->asking->file, id, during) &&
           !catalog_get_track(self->catalog, id)->parent;
}

// ---- Flows

typedef struct {
    const inquiry *self;
    time_range ending; // around the end of the wait
    uint32_t sender;
    jd_map receivers; // the threads that were sent work by the frame's
} flow_search;

static void take_flow(flow_search *search, const trace_flow *flow) {
    uint32_t own = search->self->thread;
    if (flow->from_track == own) jd_map_put(&search->receivers, flow->to_track, 1);
    if (flow->to_track == own && jd_overlaps(search->ending, flow->end, flow->end) &&
        jd_overlaps(search->ending, flow->start, flow->start) &&
        is_other_thread(search->self, flow->from_track, search->self->around.frame.time))
        search->sender = flow->from_track;
}

// ---- Coincidence

// When a thread ended a zone that filled much of the wait, or ran out of zones; or -1. Short zones
// that go on past the wait are a thread's own business, unless it was sent work.
static int64_t finishing_time(inquiry *self, uint32_t thread, time_range wait, time_range ending,
                              bool was_sent_work) {
    zone_filter filter = zones_overlapping(ending);
    filter.starts.to = wait.to;
    zone_cursor cursor;
    zone_cursor_start(&cursor, self->asking, ONE_TRACK(thread), filter, WALK_FORWARD);
    int64_t long_end = -1, last_end = -1;
    bool goes_on = false;
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));) {
        if (zone->end >= wait.to && sounds_like_waiting(self->catalog, zone->site)) continue;
        bool is_long = zone->end - GREATER(zone->start, wait.from) >= length_of_range(wait) / 3;
        // One zone may well enclose a worker's whole life.
        if (zone->end >= ending.to) goes_on |= zone->start > wait.from;
        else if (is_long) long_end = zone->end;
        else if (zone->end <= wait.to || was_sent_work) last_end = zone->end;
        else goes_on = true;
    }
    zone_cursor_end(&cursor);
    return long_end >= 0 ? long_end : goes_on ? -1 : last_end;
}

uint32_t find_awaited_thread(inquiry *self, const cause *waiter, time_range wait) {
    const catalog *all = self->catalog;
    int64_t states[THREAD_STATES], length = length_of_range(wait);
    bool has_states = split_by_state(self->asking, self->thread, wait, states);
    bool slept = states[STATE_SLEEPING] > length / 2;
    bool is_named = waiter->path.count && sounds_like_waiting(all, ARRAY_LAST(waiter->path));
    if (has_states && !slept && !is_named) return 0;

    // A thread that is woken may have to wait for a processor, and its waker may lose its own.
    time_range loosely = {wait.to - length / 3 - WAKE_UP_NS, wait.to + length / 4 + WAKE_UP_NS};
    time_range closely = {wait.to - length / 20 - WAKE_UP_NS, wait.to + WAKE_UP_NS};
    flow_search flows = {self, loosely, 0, {0}};
    time_range since_frame = {self->around.frame.time.from, loosely.to};
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &flow_events, since_frame, WALK_FORWARD);
    for (const trace_flow *flow; (flow = event_cursor_next(&cursor));)
        if (jd_overlaps(since_frame, flow->start, flow->end)) take_flow(&flows, flow);
    event_cursor_end(&cursor);

    uint32_t best = flows.sender, process = catalog_get_track(all, self->thread)->process;
    int64_t least_miss = flows.sender ? 0 : INT64_MAX;
    uint32_t tried = 0;
    for (uint32_t id = 1;
         least_miss && id < catalog_end(all, TABLE_TRACKS) && tried < CANDIDATE_LIMIT; id++) {
        bool was_sent_work = jd_map_get(&flows.receivers, id);
        if (!is_other_thread(self, id, wait) || !(is_named || slept) ||
            (catalog_get_track(all, id)->process != process && !was_sent_work))
            continue;
        tried++;
        int64_t end = finishing_time(self, id, wait, is_named || was_sent_work ? loosely : closely,
                                     was_sent_work);
        // One that was sent work goes before any that was not.
        int64_t miss = llabs(wait.to - end) + (was_sent_work ? 0 : length);
        if (end >= 0 && miss < least_miss) {
            best = id;
            least_miss = miss;
        }
    }
    bool has_flow = flows.sender || jd_map_get(&flows.receivers, best);
    jd_map_free(&flows.receivers);
    return has_flow || is_named || tried <= CROWD ? best : 0;
}

// Jobs move from one worker to another between frames, and a worker may last for only one.
track_list list_fellow_workers(inquiry *self, uint32_t worker) {
    const neighbourhood *around = &self->around;
    time_range span = around->frame.time;
    for (size_t i = 0; i < around->count; i++)
        span = (time_range){LESSER(span.from, around->neighbours[i].from),
                            GREATER(span.to, around->neighbours[i].to)};
    const catalog_track *own = catalog_get_track(self->catalog, worker);
    track_list fellows = {0};
    ARRAY_PUSH(fellows, worker);
    for (uint32_t id = 1;
         id < catalog_end(self->catalog, TABLE_TRACKS) && fellows.count < FELLOW_LIMIT; id++) {
        if (id == worker || !is_other_thread(self, id, span)) continue;
        const catalog_track *other = catalog_get_track(self->catalog, id);
        if (other->process == own->process && other->group == own->group) ARRAY_PUSH(fellows, id);
    }
    return fellows;
}
