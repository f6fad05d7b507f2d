// Pairs each wait with its signal. It keeps the signals that raised a fence in memory, and goes
// through everything else a stretch of time after another.
#include <string.h>

#include "base/hash.h"
#include "event/word.h"
#include "features/fences/fences.h"
#include "store/events/derived.h"

enum { WINDOW_ROWS = 1 << 16 }; // that are sorted at once, where they come at an even rate

// A signal that raised its fence above all before it. No other can be the first to reach a value.
typedef struct {
    int64_t time, last_wait;
    uint64_t value;
    uint32_t track;
} fence_step;

typedef ARRAY(fence_step) staircase; // rising in both time and value

// A moment before which the signals of a process are missing from the trace.
typedef struct {
    uint32_t process;
    int64_t time;
} resumption;

typedef ARRAY(resumption) resumptions;

typedef struct {
    query *asking;
    const catalog *all;
    trace_writer *writer;
    jd_map numbers;          // from a process and its id for a fence to 1 + ours
    ARRAY(staircase) fences; // by our number
    resumptions resumed;
    jd_map waiters; // has the tracks whose first wait has been written
} resolver;

static uint32_t process_of(const resolver *self, uint32_t track) {
    return catalog_get_track(self->all, track)->process;
}

static fence_event event_of(resolver *self, const fence_record *row) {
    uint64_t key = jd_pair(process_of(self, row->track), row->fence);
    uint64_t number = jd_map_get(&self->numbers, key);
    if (!number) {
        number = self->fences.count + 1;
        jd_map_put(&self->numbers, key, number);
    }
    ARRAY_COVER(self->fences, number - 1);
    return (fence_event){row->time, row->value, row->track, row->name, (uint32_t)number - 1};
}

// ---- Missing signals

static int by_process_and_time(const void *left, const void *right) {
    const resumption *a = left, *b = right;
    return a->process != b->process ? ORDER(a->process, b->process) : ORDER(a->time, b->time);
}

// -1 if the process has had all its signals recorded up to that time.
static int64_t last_resumption(const resumptions *resumed, uint32_t process, int64_t time) {
    size_t at;
    resumption wanted = {process, time};
    BISECT(at, resumed->count, by_process_and_time(&resumed->items[at], &wanted) <= 0);
    return at && resumed->items[at - 1].process == process ? resumed->items[at - 1].time : -1;
}

static void read_switches(resolver *self) {
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &system_events, ALL_TIME, WALK_FORWARD);
    for (const trace_system_event *next; (next = event_cursor_next(&cursor));)
        if (next->event == SYSTEM_SWITCHED_ON &&
            strcmp(catalog_string(self->all, next->name), "gpu") == 0)
            ARRAY_PUSH(self->resumed, (resumption){process_of(self, next->thread), next->time});
    event_cursor_end(&cursor);
}

// ---- Staircases

static int by_time_of_step(const void *left, const void *right) {
    const fence_step *a = left, *b = right;
    if (a->time != b->time) return ORDER(a->time, b->time);
    return a->value != b->value ? ORDER(a->value, b->value) : ORDER(a->track, b->track);
}

static void keep_rising(staircase *fence) {
    ARRAY_SORT(*fence, by_time_of_step);
    size_t kept = 0;
    for (size_t i = 0; i < fence->count; i++)
        if (!kept || fence->items[i].value > fence->items[kept - 1].value)
            fence->items[kept++] = fence->items[i];
    fence->count = kept;
}

// It also numbers the fences, in the order of the file. Returns how many signals and waits there
// are.
static uint64_t read_signals(resolver *self) {
    uint64_t count = 0;
    jd_map have_past = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &fence_actions, ALL_TIME, WALK_FORWARD);
    for (const fence_record *row; (row = event_cursor_next(&cursor)); count++) {
        uint32_t fence = event_of(self, row).fence, process = process_of(self, row->track);
        if (row->action == FENCE_SIGNAL)
            ARRAY_PUSH(self->fences.items[fence],
                       (fence_step){row->time, row->time, row->value, row->track});
        if (row->action != FENCE_WAIT_WITH_PAST || jd_map_get(&have_past, process)) continue;
        jd_map_put(&have_past, process, 1);
        ARRAY_PUSH(self->resumed, (resumption){process, 0});
    }
    event_cursor_end(&cursor);
    jd_map_free(&have_past);
    for (size_t i = 0; i < self->fences.count; i++) keep_rising(&self->fences.items[i]);
    return count;
}

// The first step of its fence that reaches an event's value, or NULL.
static fence_step *step_reaching(const resolver *self, const fence_event *event) {
    const staircase *fence = &self->fences.items[event->fence];
    size_t at;
    BISECT(at, fence->count, fence->items[at].value < event->value);
    return at < fence->count ? &fence->items[at] : NULL;
}

static fence_step *find_release(const resolver *self, const fence_event *wait) {
    fence_step *step = step_reaching(self, wait);
    if (!step || step->time <= wait->time || step->value == wait->value) return step;
    // A signal that goes past the value says nothing of when that was reached, unless the fence was
    // seen to be short of it after the last signals that are missing.
    int64_t resumed = last_resumption(&self->resumed, process_of(self, wait->track), wait->time);
    bool is_first = step == self->fences.items[wait->fence].items;
    return resumed < 0 || (!is_first && step[-1].time >= resumed) ? step : NULL;
}

// ---- Writing

static void write_wait(resolver *self, const fence_event *event) {
    fence_wait wait = {*event, event->time, .signal.time = event->time};
    fence_step *step = find_release(self, event);
    if (step) {
        wait.signal = (fence_event){step->time, step->value, .track = step->track};
        wait.end = GREATER(event->time, step->time);
        step->last_wait = GREATER(step->last_wait, event->time);
    }
    writer_event(self->writer, &fence_wait_events, &wait);
    if (jd_map_get(&self->waiters, event->track)) return;
    jd_map_put(&self->waiters, event->track, 1);
    writer_event(self->writer, &first_wait_events, &wait);
}

// After the waits.
static void write_signal(resolver *self, const fence_event *event) {
    const fence_step *step = step_reaching(self, event);
    bool is_step = step && step->time == event->time;
    writer_event(self->writer, &fence_signal_events,
                 &(fence_signal){*event, is_step ? step->last_wait : event->time});
}

// Events of one instant are ordered too, so that no answer depends on the order in which they were
// reported.
static int by_time(const void *left, const void *right) {
    const fence_event *a = left, *b = right;
    if (a->time != b->time) return ORDER(a->time, b->time);
    if (a->value != b->value) return ORDER(a->value, b->value);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->fence, b->fence);
}

static void write_in_order(resolver *self, const extent *holds, bool of_signals) {
    int64_t width = (holds->last - holds->first) / (int64_t)(holds->count / WINDOW_ROWS + 1) + 1;
    ARRAY(fence_event) found = {0};
    for (int64_t from = holds->first; from <= holds->last && !self->asking->cancelled;
         from += width) {
        found.count = 0;
        event_cursor cursor;
        event_cursor_start(&cursor, self->asking, &fence_actions, (time_range){from, from + width},
                           WALK_FORWARD);
        for (const fence_record *row; (row = event_cursor_next(&cursor));)
            if ((row->action == FENCE_SIGNAL) == of_signals) ARRAY_PUSH(found, event_of(self, row));
        event_cursor_end(&cursor);
        ARRAY_SORT(found, by_time);
        for (size_t i = 0; i < found.count; i++)
            if (of_signals) write_signal(self, &found.items[i]);
            else write_wait(self, &found.items[i]);
    }
    ARRAY_FREE(found);
}

static void resolve_fences(query *asking, trace_writer *writer) {
    const extent *indexed =
        trace_extent(asking->file, trace_find_track(asking->file, TRACK_FENCES));
    if (!indexed) return;
    // A damaged index may state any count.
    extent holds = *indexed;
    resolver self = {asking, trace_catalog(asking->file), .writer = writer};
    holds.count = read_signals(&self);
    read_switches(&self);
    ARRAY_SORT(self.resumed, by_process_and_time);
    write_in_order(&self, &holds, false);
    write_in_order(&self, &holds, true);

    for (size_t i = 0; i < self.fences.count; i++) ARRAY_FREE(self.fences.items[i]);
    ARRAY_FREE(self.fences);
    ARRAY_FREE(self.resumed);
    jd_map_free(&self.numbers);
    jd_map_free(&self.waiters);
}

// ---- Stalls that cross an edge of a cut

// A signal has the name of the wait's fence.
static uint64_t identity_of(const fence_event *event, uint32_t name, bool is_signal) {
    const uint64_t parts[] = {(uint64_t)event->time, event->value, event->track, name, is_signal};
    return jd_hash_bytes(parts, sizeof parts);
}

static void find_outer_halves(query *asking, time_range range, row_keeper *keep,
                              const void *context) {
    jd_map wanted = {0};
    time_range outside[] = {{range.from, range.from}, {range.to, range.to}};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fence_wait_events, range, WALK_FORWARD);
    for (const fence_wait *wait; (wait = event_cursor_next(&cursor));) {
        if (wait->end <= range.from) continue;
        if (wait->event.time < range.from)
            jd_map_put(&wanted, identity_of(&wait->event, wait->event.name, false), 1);
        if (wait->end >= range.to)
            jd_map_put(&wanted, identity_of(&wait->signal, wait->event.name, true), 1);
        outside[0].from = LESSER(outside[0].from, wait->event.time);
        outside[1].to = GREATER(outside[1].to, wait->end + 1);
    }
    event_cursor_end(&cursor);

    for (size_t side = 0; side < COUNT_OF(outside); side++) {
        event_cursor_start(&cursor, asking, &fence_actions, outside[side], WALK_FORWARD);
        for (const fence_record *row; (row = event_cursor_next(&cursor));) {
            fence_event event = {row->time, row->value, .track = row->track};
            if (jd_map_get(&wanted, identity_of(&event, row->name, row->action == FENCE_SIGNAL)))
                keep(context, cursor.values);
        }
        event_cursor_end(&cursor);
    }
    jd_map_free(&wanted);
}

const derivation fence_resolution = {&fence_actions, resolve_fences, find_outer_halves};
