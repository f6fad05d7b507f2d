#include "analysis/hitches.h"

#include "analysis/frames.h"

enum { WINDOW = NEIGHBOURS + 1, NOTICEABLE_NS = 1000000 };

int64_t median_of_few(int64_t *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        int64_t moving = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > moving; at--) values[at] = values[at - 1];
        values[at] = moving;
    }
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

// Consecutive frames, in a ring.
typedef struct {
    rated_frame frames[WINDOW];
    uint64_t count; // that were ever added
} frame_window;

static void add_frame(frame_window *window, const trace_zone *frame) {
    window->frames[window->count++ % WINDOW] =
        (rated_frame){.number = frame->number, .time = {frame->start, frame->end}};
}

static size_t size_of(const frame_window *window) { return (size_t)LESSER(window->count, WINDOW); }

static void rate(const frame_window *window, rated_frame *frame) {
    int64_t lengths[WINDOW], length = length_of_range(frame->time);
    size_t count = 0;
    for (const rated_frame *other = window->frames; other < window->frames + size_of(window);
         other++)
        if (other->number != frame->number) lengths[count++] = length_of_range(other->time);
    int64_t typical = frame->typical = count ? median_of_few(lengths, count) : length;
    for (size_t i = 0; i < count; i++) lengths[i] = llabs(lengths[i] - typical);
    int64_t excess = length - typical, scatter = median_of_few(lengths, count);
    bool stands_out = excess >= typical / 5 && excess / 5 >= scatter && excess >= NOTICEABLE_NS;
    frame->is_hitch = stands_out || (excess > 0 && excess >= typical);
}

// Spares nearly every frame the sorting: a hitch is a fifth longer than half of its neighbours.
static bool may_be_hitch(const frame_window *window, int64_t length) {
    size_t shorter = 0;
    for (size_t i = 0; i < size_of(window); i++) {
        int64_t other = length_of_range(window->frames[i].time);
        shorter += length - other >= other / 5;
    }
    return 2 * shorter + 1 >= size_of(window);
}

static void survey_frame(hitch_survey *survey, const frame_window *window, uint64_t place,
                         time_range range) {
    rated_frame frame = window->frames[place % WINDOW];
    if (!jd_overlaps(range, frame.time.from, frame.time.to)) return;
    int64_t length = length_of_range(frame.time);
    bool is_longest = !survey->frames++ || length > length_of_range(survey->longest.time);
    if (is_longest || may_be_hitch(window, length)) rate(window, &frame);
    if (is_longest) survey->longest = frame;
    if (frame.is_hitch) ARRAY_PUSH(survey->hitches, frame);
}

// A frame of the range may need all of its neighbours from one side.
static time_range numbers_around(query *asking, uint32_t set, time_range range) {
    trace_zone first;
    if (!find_zone(asking, ONE_TRACK(set), zones_overlapping(range), &first))
        return (time_range){0, 0};
    return (time_range){(int64_t)first.number - NEIGHBOURS, INT64_MAX};
}

hitch_survey find_hitches(query *asking, uint32_t set, time_range range) {
    hitch_survey survey = {0};
    frame_window window = {0};
    uint64_t surveyed = 0, past_range = 0;
    zone_filter filter = ANY_ZONE;
    filter.numbers = numbers_around(asking, set, range);
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_FORWARD);
    for (const trace_zone *frame; past_range < NEIGHBOURS && (frame = zone_cursor_next(&cursor));) {
        add_frame(&window, frame);
        past_range += frame->start >= range.to;
        while (window.count >= WINDOW && surveyed + NEIGHBOURS / 2 < window.count)
            survey_frame(&survey, &window, surveyed++, range);
    }
    zone_cursor_end(&cursor);
    while (surveyed < window.count) survey_frame(&survey, &window, surveyed++, range);
    return survey;
}

bool find_neighbourhood(query *asking, uint32_t set, uint64_t number, neighbourhood *found) {
    int64_t count = (int64_t)frame_count(asking->file, set);
    if (number >= (uint64_t)count) return false;
    int64_t first = GREATER(LESSER((int64_t)number - NEIGHBOURS / 2, count - WINDOW), 0);
    frame_window window = {0};
    zone_filter filter = ANY_ZONE;
    filter.numbers = (time_range){first, first + WINDOW};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));) add_frame(&window, frame);
    zone_cursor_end(&cursor);

    *found = (neighbourhood){.frame.number = UINT64_MAX};
    for (size_t i = 0; i < size_of(&window); i++)
        if (window.frames[i].number == number) found->frame = window.frames[i];
        else if (found->count < NEIGHBOURS)
            found->neighbours[found->count++] = window.frames[i].time;
    if (found->frame.number != number) return false;
    rate(&window, &found->frame);
    return true;
}
