// The routes that find the stack of something on the timeline: a wait, or a native zone.
#include <string.h>

#include "features/sampling/stack_frames.h"
#include "features/sampling/stack_times.h"
#include "store/events/cursor.h"

// In the order of the parameter's choices.
enum { ASLEEP, PREEMPTED };

typedef struct {
    optional_number track, depth;
    int state;
    const char *name;
} stack_request;

// The thread that the requested track is, or hangs under.
static uint32_t thread_of(const question *asked) {
    const stack_request *request = asked->options;
    uint32_t id = (uint32_t)request->track.value;
    while (id && catalog_get_track(asked->all, id)->kind != TRACK_THREAD)
        id = catalog_get_track(asked->all, id)->parent;
    return id;
}

// ---- A wait

// Of those in that state, the one that has most of the range.
static bool find_wait(const question *asked, thread_wait *found) {
    const stack_request *request = asked->options;
    uint32_t thread = thread_of(asked);
    int64_t longest = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &wait_events, asked->range, WALK_FORWARD);
    for (const thread_wait *wait; (wait = event_cursor_next(&cursor));) {
        int state = wait->kind == WAIT_PROCESSOR ? PREEMPTED : ASLEEP;
        int64_t overlap =
            LESSER(wait->end, asked->range.to) - GREATER(wait->start, asked->range.from);
        if (wait->thread != thread || state != request->state || overlap <= longest) continue;
        longest = overlap;
        *found = *wait;
    }
    event_cursor_end(&cursor);
    return longest > 0;
}

static bool give_wait(const question *asked, jd_error *error) {
    (void)error;
    table_view view = {wait_events.columns,
                       .names = "track_id start_ns dur_ns kind call object by_track_id"};
    thread_wait wait;
    if (!find_wait(asked, &wait)) {
        jd_put_value(asked->out, NULL, NULL_CELL);
        return true;
    }
    jd_begin_object(asked->out, NULL);
    put_record(asked->asking, asked->out, &view, &wait);
    put_stack(asked, wait.stack);
    jd_end(asked->out);
    return true;
}

static const flag wait_parameters[] = {
    {"--track", FLAG_COUNT, offsetof(stack_request, track), .most = TRACK_LIMIT,
     .is_required = true},
    {"--state", FLAG_CHOICE, offsetof(stack_request, state), .value_name = "sleeping|preempted"},
    {0},
};

const answer wait_route = {"wait", give_wait,
                           PARAMETERS(wait_parameters, stack_request, .name = NULL),
                           .takes_range = true, .is_slow = true};

// ---- A native zone

// The part of a stack that ends in the zone's frame, or 0 if the stack has another there. A
// zone of the kernel lies one level below its stack.
static uint32_t part_for_zone(const catalog *all, const stack_time *sum,
                              const stack_request *zone) {
    uint32_t stack = sum->stack;
    uint32_t frames[DEPTH_LIMIT];
    size_t count = 0;
    for (; stack && count < DEPTH_LIMIT; stack = catalog_get_stack(all, stack)->caller)
        frames[count++] = stack;
    if ((size_t)zone->depth.value == count && sum->is_in_kernel) return sum->stack;
    if ((size_t)zone->depth.value >= count) return 0;
    uint32_t outer = frames[count - 1 - (size_t)zone->depth.value];
    const char *name = catalog_site_name(all, catalog_stack_location(all, outer)->site);
    return strcmp(name, zone->name) == 0 ? outer : 0;
}

// The samples of a zone differ in their lines, so this takes those that have the most time.
static uint32_t find_zone_stack(const question *asked) {
    // A sample is taken at the end of the time that it stands for.
    time_range sampled = {asked->range.from + 1, asked->range.to + 1};
    stack_times sums = {0};
    sum_work(asked->asking, ONE_TRACK(thread_of(asked)), sampled, &sums);
    jd_map times = {0};
    uint32_t heaviest = 0;
    for (size_t i = 0; i < sums.count && !is_cancelled_at(asked->asking, i); i++) {
        uint32_t outer = part_for_zone(asked->all, &sums.items[i], asked->options);
        if (!outer) continue;
        time_spent spent = {.work = (int64_t)jd_map_get(&times, outer)};
        add_spent(&spent, sums.items[i].spent);
        jd_map_put(&times, outer, (uint64_t)spent.work);
        if ((uint64_t)spent.work > jd_map_get(&times, heaviest)) heaviest = outer;
    }
    jd_map_free(&times);
    ARRAY_FREE(sums);
    return heaviest;
}

static bool give_zone_stack(const question *asked, jd_error *error) {
    (void)error;
    jd_begin_object(asked->out, NULL);
    put_stack(asked, find_zone_stack(asked));
    jd_end(asked->out);
    return true;
}

static const flag zone_parameters[] = {
    {"--track", FLAG_COUNT, offsetof(stack_request, track), .most = TRACK_LIMIT,
     .is_required = true},
    {"--depth", FLAG_COUNT, offsetof(stack_request, depth), .most = DEPTH_LIMIT - 1},
    {"--name", FLAG_TEXT, offsetof(stack_request, name), .is_required = true},
    {0},
};

const answer zone_stack_route = {"zone_stack", give_zone_stack,
                                 PARAMETERS(zone_parameters, stack_request, .name = NULL),
                                 .takes_range = true, .is_slow = true};
