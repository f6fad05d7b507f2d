#include "analysis/hitches.h"

#include "analysis/frames.h"

enum {
    SURROUNDINGS = 200, // frames that show the run's normal spread, placed like the neighbours
    RING = 256,
    // Excesses, in nanoseconds.
    NOTICEABLE_IF_DOUBLED = 500000,
    NOTICEABLE = 1000000,
    VISIBLE = 15000000 // about a refresh at 60 Hz
};

_Static_assert(RING > SURROUNDINGS, "the ring holds a frame with its surroundings");

int64_t median_of_few(int64_t *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        int64_t moving = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > moving; at--) values[at] = values[at - 1];
        values[at] = moving;
    }
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

// ---- Consecutive frames

// A frame's place is how many were added before it. The last RING of them are kept.
typedef struct {
    rated_frame frames[RING];
    uint64_t count;
} frame_ring;

typedef struct {
    uint64_t first, end;
} place_range;

static void add_frame(frame_ring *ring, const trace_zone *frame, bool is_unfinished) {
    ring->frames[ring->count++ % RING] = (rated_frame){.number = frame->number,
                                                       .time = {frame->start, frame->end},
                                                       .is_unfinished = is_unfinished};
}

// Once the ring has the set's last whole frame.
static void add_unfinished_frame(frame_ring *ring, query *asking, uint32_t set) {
    trace_zone frame;
    if (ring->count && find_unfinished_frame(asking, set, &frame) &&
        frame.number == ring->frames[(ring->count - 1) % RING].number + 1)
        add_frame(ring, &frame, true);
}

static int64_t length_at(const frame_ring *ring, uint64_t place) {
    return length_of_range(ring->frames[place % RING].time);
}

// A place with so many others: half on each side, or more on one where the frames end on the other.
static place_range places_around(const frame_ring *ring, uint64_t place, uint64_t others) {
    uint64_t end = LESSER(GREATER(place + others / 2, others) + 1, ring->count);
    return (place_range){end > others ? end - others - 1 : 0, end};
}

// ---- The rule

static bool is_noticeable(int64_t excess, int64_t typical) {
    if (excess >= typical) return excess >= NOTICEABLE_IF_DOUBLED;
    return excess >= typical / 5 && excess >= NOTICEABLE;
}

// Whether more than one frame in seven jumps by a third of the excess. Each is set against the
// frame before it, so that a burst of slow frames, or a step to a new level, is a single jump.
static bool is_normal_spread(const frame_ring *ring, uint64_t place, int64_t excess) {
    place_range around = places_around(ring, place, SURROUNDINGS);
    uint64_t jumps = 0;
    for (uint64_t other = around.first + 1; other < around.end; other++)
        if (other != place && length_at(ring, other) - length_at(ring, other - 1) >= excess / 3)
            jumps++;
    return jumps > GREATER((around.end - around.first) / 7, 2);
}

static rated_frame rate(const frame_ring *ring, uint64_t place) {
    place_range around = places_around(ring, place, NEIGHBOURS);
    int64_t lengths[NEIGHBOURS];
    size_t count = 0;
    for (uint64_t other = around.first; other < around.end; other++)
        if (other != place) lengths[count++] = length_at(ring, other);

    rated_frame frame = ring->frames[place % RING];
    int64_t length = length_of_range(frame.time);
    frame.typical = count ? median_of_few(lengths, count) : length;
    int64_t excess = length - frame.typical;
    if (!is_noticeable(excess, frame.typical)) return frame;
    if (frame.is_unfinished && !is_stall(length)) return frame;

    for (size_t i = 0; i < count; i++) lengths[i] = llabs(lengths[i] - frame.typical);
    int64_t scatter = median_of_few(lengths, count);
    // Among steady frames a lost refresh is seen, however often it comes.
    bool is_glaring = excess >= VISIBLE && excess / 20 >= scatter;
    frame.is_hitch =
        is_glaring || (excess / 5 >= scatter && !is_normal_spread(ring, place, excess));
    return frame;
}

// Spares nearly every frame the sorting: a hitch is clearly longer than half of its neighbours.
static bool may_be_hitch(const frame_ring *ring, uint64_t place) {
    int64_t length = length_at(ring, place);
    if (length < NOTICEABLE_IF_DOUBLED) return false;
    place_range around = places_around(ring, place, NEIGHBOURS);
    uint64_t shorter = 0;
    for (uint64_t other = around.first; other < around.end; other++)
        if (is_noticeable(length - length_at(ring, other), length_at(ring, other))) shorter++;
    return 2 * shorter + 1 >= around.end - around.first;
}

// ---- Many frames

static void survey_frame(hitch_survey *survey, const frame_ring *ring, uint64_t place,
                         time_range range) {
    rated_frame frame = ring->frames[place % RING];
    if (!jd_overlaps(range, frame.time.from, frame.time.to)) return;
    if (frame.is_unfinished && !is_stall(length_at(ring, place))) return;
    bool is_longest =
        !survey->frames || length_at(ring, place) > length_of_range(survey->longest.time);
    if (!frame.is_unfinished) survey->frames++;
    if (is_longest || may_be_hitch(ring, place)) frame = rate(ring, place);
    if (is_longest) survey->longest = frame;
    if (frame.is_hitch) ARRAY_PUSH(survey->hitches, frame);
}

// A frame of the range may need all of its surroundings from one side.
static time_range numbers_around(query *asking, uint32_t set, time_range range) {
    trace_zone first = {.number = frame_count(asking->file, set)};
    trace_zone found;
    if (find_zone(asking, ONE_TRACK(set), zones_overlapping(range), &found)) first = found;
    return (time_range){(int64_t)first.number - SURROUNDINGS, INT64_MAX};
}

hitch_survey find_hitches(query *asking, uint32_t set, time_range range) {
    hitch_survey survey = {0};
    frame_ring ring = {0};
    uint64_t surveyed = 0, past_range = 0;
    zone_filter filter = ANY_ZONE;
    filter.numbers = numbers_around(asking, set, range);
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_FORWARD);
    for (const trace_zone *frame;
         past_range < SURROUNDINGS && (frame = zone_cursor_next(&cursor));) {
        add_frame(&ring, frame, false);
        if (frame->start >= range.to) past_range++;
        while (ring.count > SURROUNDINGS && surveyed + SURROUNDINGS / 2 < ring.count)
            survey_frame(&survey, &ring, surveyed++, range);
    }
    zone_cursor_end(&cursor);
    add_unfinished_frame(&ring, asking, set);
    while (surveyed < ring.count) survey_frame(&survey, &ring, surveyed++, range);
    return survey;
}

// ---- One frame

bool find_neighbourhood(query *asking, uint32_t set, uint64_t number, neighbourhood *found) {
    int64_t count = (int64_t)frame_count(asking->file, set);
    if (number > (uint64_t)count) return false;
    int64_t first =
        GREATER(LESSER((int64_t)number - SURROUNDINGS / 2, count - SURROUNDINGS - 1), 0);
    frame_ring ring = {0};
    zone_filter filter = ANY_ZONE;
    filter.numbers = (time_range){first, first + SURROUNDINGS + 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), filter, WALK_FORWARD);
    for (const trace_zone *frame;
         ring.count <= SURROUNDINGS && (frame = zone_cursor_next(&cursor));)
        add_frame(&ring, frame, false);
    zone_cursor_end(&cursor);
    add_unfinished_frame(&ring, asking, set);

    uint64_t place = 0;
    while (place < ring.count && ring.frames[place].number != number) place++;
    if (place == ring.count) return false;
    *found = (neighbourhood){.frame = rate(&ring, place)};
    place_range around = places_around(&ring, place, NEIGHBOURS);
    for (uint64_t other = around.first; other < around.end; other++)
        if (other != place) found->neighbours[found->count++] = ring.frames[other].time;
    return true;
}
