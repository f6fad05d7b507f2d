#include "features/locks/ingest.h"

#include "features/locks/contention.h"
#include "features/locks/locks.h"
#include "store/lanes.h"

// Locks need not be released in the order of their taking, so each has a lane while it is held.
// A wait lies in the lane that the hold after it takes.
typedef struct {
    uint32_t depth; // how often its lock is held
    lock_use hold;
} lock_lane;

typedef struct {
    lane_group group;
    ARRAY(lock_lane) lanes; // by their places in that
    size_t lanes_in_use;    // none is from here on
    int64_t last;           // the time of its last mark
    bool is_waiting, is_listed;
    lock_use wait;
    time_range pause; // the last time that the profiler held it up
    size_t wait_lane; // 1 + the lane in which the wait has been begun, or 0
} lock_thread;

struct lock_book {
    trace_writer *writer;
    ARRAY(lock_thread) threads;
    ARRAY(uint32_t) listed; // the places of threads that may be holding or waiting
    jd_map sites;           // from a role and a name
    contention contention;
    lock_use_array holding, waiting; // working space
};

static void *start_book(trace_writer *writer) {
    lock_book *book = jd_alloc(1, sizeof *book);
    book->writer = book->contention.writer = writer;
    return book;
}

// ---- Zones

static uint32_t site_for(lock_book *book, lock_role role, uint32_t name) {
    static const uint32_t colors[LOCK_ROLES] = {0x5f9ea8, 0x7fae7a, 0xe5533d};
    uint64_t known = jd_map_get(&book->sites, jd_pair(role, name));
    if (known) return (uint32_t)(known - 1);

    catalog *all = writer_catalog(book->writer);
    catalog_site site = {.name = name, .color = colors[role]};
    site.system = catalog_add_string(all, lock_systems[role]);
    if (role == LOCK_AWAITED)
        site.name = catalog_add_format(all, "wait for %s", catalog_string(all, name));
    uint32_t id = catalog_add_site(all, site);
    jd_map_put(&book->sites, jd_pair(role, name), 1 + (uint64_t)id);
    return id;
}

// Begins a zone on a free lane, and returns its place or NO_LANE.
static size_t begin_use(lock_book *book, lock_thread *thread, lock_use use, lock_role role) {
    catalog *all = writer_catalog(book->writer);
    if (!thread->group.writer) {
        const catalog_track *above = catalog_get_track(all, use.thread);
        catalog_track track = {.kind = TRACK_LOCKS,
                               .parent = use.thread,
                               .process = above->process,
                               .tid = above->tid};
        track.name = catalog_add_string(all, "Locks");
        thread->group =
            (lane_group){book->writer, .owner = use.thread ? catalog_add_track(all, track) : 0};
    }
    size_t at = find_free_lane(&thread->group, use.start, HELD_LOCK_LIMIT);
    if (at == NO_LANE) {
        catalog_diagnose(all, DIAGNOSTIC_TOO_MANY_LOCKS, 1,
                         "locks are left out where a thread held more than %d at once",
                         HELD_LOCK_LIMIT);
        return at;
    }
    lane_begin(&thread->group, at,
               (open_lane_zone){use.start, .site = site_for(book, role, use.name)});
    return at;
}

// ---- Waits

// A wait is begun in the trace only once it has proved to be one.
static void show_wait(lock_book *book, lock_thread *thread) {
    if (thread->wait_lane) return;
    size_t at = begin_use(book, thread, thread->wait, LOCK_AWAITED);
    if (at != NO_LANE) thread->wait_lane = 1 + at;
}

static void close_wait(lock_thread *thread, edge_kind kind) {
    if (thread->wait_lane) lane_end(&thread->group, thread->wait_lane - 1, thread->last, kind);
    thread->is_waiting = false;
    thread->wait_lane = 0;
}

static void end_wait(lock_book *book, lock_thread *thread, wait_outcome outcome) {
    thread->wait.end = thread->last;
    if (thread->last - thread->wait.start >= SHORTEST_WAIT_NS) {
        show_wait(book, thread);
        contention_add_wait(&book->contention, thread->wait, outcome);
    }
    close_wait(thread, EDGE_END);
}

// ---- Holds

static lock_lane *lane_of(const lock_thread *thread, uint64_t lock) {
    for (size_t at = thread->lanes_in_use; at-- > 0;)
        if (thread->lanes.items[at].depth && thread->lanes.items[at].hold.lock == lock)
            return &thread->lanes.items[at];
    return NULL;
}

static void begin_hold(lock_book *book, lock_thread *thread, lock_use hold, lock_role role) {
    lock_lane *held = lane_of(thread, hold.lock);
    if (held) {
        held->depth++;
        return;
    }
    size_t at = begin_use(book, thread, hold, role);
    if (at == NO_LANE) return;
    ARRAY_COVER(thread->lanes, at);
    thread->lanes.items[at] = (lock_lane){1, hold};
    thread->lanes_in_use = GREATER(thread->lanes_in_use, at + 1);
}

static void close_hold(lock_book *book, lock_thread *thread, lock_lane *held, edge_kind kind) {
    lane_end(&thread->group, (size_t)(held - thread->lanes.items), thread->last, kind);
    held->depth = 0;
    held->hold.end = thread->last;
    contention_add_hold(&book->contention, held->hold);
    while (thread->lanes_in_use && !thread->lanes.items[thread->lanes_in_use - 1].depth)
        thread->lanes_in_use--;
}

static void release(lock_book *book, lock_thread *thread, lock_use use) {
    lock_lane *held = lane_of(thread, use.lock);
    // A hold from before the recording gets no zone, but it can be waited for.
    if (!held)
        contention_add_hold(&book->contention,
                            (lock_use){use.lock, 0, thread->last, use.thread, use.name});
    else if (held->depth > 1) held->depth--;
    else close_hold(book, thread, held, EDGE_END);
}

// ---- Threads

// A thread that marks a lock is not blocked on another, so any mark ends its wait.
void locks_mark(lock_book *book, uint32_t place, const lock_mark *mark) {
    ARRAY_COVER(book->threads, place);
    lock_thread *thread = &book->threads.items[place];
    if (!thread->is_listed) ARRAY_PUSH(book->listed, place);
    thread->is_listed = true;

    // A mark is stamped after any wait for the recorder, but these tell of what came before that.
    enum { STAMP_NS = 1000 };
    bool acquires = mark->type == RECORD_LOCK_ACQUIRED || mark->type == RECORD_LOCK_SHARED;
    bool was_delayed = (acquires || mark->type == RECORD_LOCK_GAVE_UP) && thread->pause.to &&
                       mark->time - thread->pause.to < STAMP_NS;
    thread->last = GREATER(thread->last, was_delayed ? thread->pause.from : mark->time);
    thread->pause = (time_range){0};

    lock_use use = {mark->lock, thread->last, TIME_LIMIT, mark->thread, mark->name};
    if (thread->is_waiting)
        end_wait(book, thread,
                 acquires && mark->lock == thread->wait.lock ? WAIT_ACQUIRED : WAIT_GAVE_UP);
    if (acquires) {
        begin_hold(book, thread, use, mark->type == RECORD_LOCK_SHARED ? LOCK_SHARED : LOCK_HELD);
    } else if (mark->type == RECORD_LOCK_RELEASING) {
        release(book, thread, use);
    } else if (mark->type == RECORD_LOCK_WAITING) {
        thread->is_waiting = true;
        thread->wait = use;
    }
}

// A scheduler may take a lock before a switch of fibers, and release it after.
static uint32_t place_of_mark(const record *event) {
    const lock_book *book = event->state;
    uint32_t places[] = {event->zones->thread, event->stream->thread_before, event->stream->thread};
    if (event->type != RECORD_LOCK_RELEASING || places[0] == places[1]) return places[0];
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] < book->threads.count &&
            lane_of(&book->threads.items[places[i]], event->payload[1]))
            return places[i];
    return places[0];
}

static void take_lock(const record *event) {
    uint32_t place = place_of_mark(event), track = event->from->threads.items[place].own.track;
    locks_mark(
        event->state, place,
        &(lock_mark){event->type, track, string_in(event, 0), event->payload[1], event->time});
}

static bool has_open_locks(const void *state, uint32_t place) {
    const lock_book *book = state;
    if (place >= book->threads.count) return false;
    return book->threads.items[place].is_waiting || book->threads.items[place].lanes_in_use;
}

static void note_pause(void *state, uint32_t place, time_range pause) {
    lock_book *book = state;
    if (place < book->threads.count) book->threads.items[place].pause = pause;
}

// After a gap, what the thread holds and waits for is no longer known.
static void forget_thread(void *state, uint32_t place, int64_t time) {
    lock_book *book = state;
    if (place >= book->threads.count) return;
    lock_thread *thread = &book->threads.items[place];
    thread->last = GREATER(thread->last, time);
    close_wait(thread, EDGE_CUT);
    while (thread->lanes_in_use)
        close_hold(book, thread, &thread->lanes.items[thread->lanes_in_use - 1], EDGE_CUT);
}

// Lists the holds and waits that have not ended, and shows the waits that have lasted to `time`.
static void take_stock(lock_book *book, int64_t time) {
    size_t kept = book->holding.count = book->waiting.count = 0;
    for (size_t i = 0; i < book->listed.count; i++) {
        lock_thread *thread = &book->threads.items[book->listed.items[i]];
        for (size_t at = 0; at < thread->lanes_in_use; at++)
            if (thread->lanes.items[at].depth)
                ARRAY_PUSH(book->holding, thread->lanes.items[at].hold);
        if (thread->is_waiting) ARRAY_PUSH(book->waiting, thread->wait);
        if (thread->is_waiting && time - thread->wait.start >= SHORTEST_WAIT_NS)
            show_wait(book, thread);
        thread->is_listed = thread->is_waiting || thread->lanes_in_use;
        if (thread->is_listed) book->listed.items[kept++] = book->listed.items[i];
    }
    book->listed.count = kept;
}

static void settle_book(void *state, int64_t time) {
    lock_book *book = state;
    take_stock(book, time);
    contention_settle(&book->contention, time, &book->holding, &book->waiting);
}

static size_t count_backlog(const void *state) {
    const lock_book *book = state;
    return book->listed.count + book->holding.count + book->contention.holds.count +
           book->contention.waits.count;
}

static void finish_book(void *state, int64_t time) {
    lock_book *book = state;
    take_stock(book, TIME_LIMIT);
    contention_finish(&book->contention, time, &book->holding, &book->waiting);
    for (uint32_t place = 0; place < book->threads.count; place++) {
        forget_thread(book, place, time);
        lane_group_free(&book->threads.items[place].group);
        ARRAY_FREE(book->threads.items[place].lanes);
    }
    ARRAY_FREE(book->contention.holds);
    ARRAY_FREE(book->threads);
    ARRAY_FREE(book->listed);
    ARRAY_FREE(book->holding);
    ARRAY_FREE(book->waiting);
    jd_map_free(&book->sites);
    free(book);
}

const record_reader lock_reader = {
    {
        [RECORD_LOCK_WAITING] = {take_lock, 2},
        [RECORD_LOCK_GAVE_UP] = {take_lock, 2},
        [RECORD_LOCK_ACQUIRED] = {take_lock, 2},
        [RECORD_LOCK_SHARED] = {take_lock, 2},
        [RECORD_LOCK_RELEASING] = {take_lock, 2},
    },
    .start = start_book,
    .note_pause = note_pause,
    .note_gap = forget_thread,
    .has_open = has_open_locks,
    .settle = settle_book,
    .backlog = count_backlog,
    .finish = finish_book,
};
