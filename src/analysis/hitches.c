#include "analysis/hitches.h"

#include "analysis/frames.h"

enum {
    SURROUNDINGS = 200, // frames that show the run's normal spread, placed like the neighbours
    RING = 256,
    // Excesses, in nanoseconds.
    NOTICEABLE = 1000000,
    VISIBLE = 6500000 // nearly a refresh at 144 Hz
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
    if (excess >= typical) return excess >= LEAST_HITCH_NS;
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

static bool is_nearly_doubled(int64_t excess, int64_t typical) {
    return excess >= typical - typical / 4;
}

// Among steady frames a lost refresh is seen, however often it comes.
static bool is_glaring(int64_t excess, int64_t typical, int64_t scatter) {
    if (excess / 10 < scatter) return false;
    if (excess >= VISIBLE) return true;
    return typical >= SHORTEST_REFRESH_NS && is_nearly_doubled(excess, typical);
}

static rated_frame rate_by_neighbours(const frame_ring *ring, uint64_t place) {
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
    // Three in five have to be steady. Where two lengths alternate, neither is the typical one.
    int64_t wider_scatter = lengths[(3 * count - 1) / 5];
    frame.is_hitch = is_glaring(excess, frame.typical, wider_scatter) ||
                     (excess / 5 >= scatter && !is_normal_spread(ring, place, excess));
    return frame;
}

// Spares nearly every frame the sorting: it needs half of its surroundings to be far shorter.
static bool may_be_in_burst(const frame_ring *ring, uint64_t place) {
    int64_t length = length_at(ring, place);
    if (length < SHORTEST_REFRESH_NS || ring->frames[place % RING].is_unfinished) return false;
    place_range around = places_around(ring, place, SURROUNDINGS);
    int64_t far_shorter = length - length / 3;
    uint64_t alike = 0, most = (around.end - around.first + 1) / 2;
    for (uint64_t other = around.first; other < around.end && alike <= most; other++)
        if (length_at(ring, other) > far_shorter) alike++;
    return alike <= most;
}

static int64_t median_of_many(int64_t *values, size_t count) {
    sort_durations(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

// In a burst the neighbours are as slow as the frame, so it is set against all its surroundings.
static rated_frame rate(const frame_ring *ring, uint64_t place) {
    rated_frame frame = rate_by_neighbours(ring, place);
    if (frame.is_hitch || ring->count <= NEIGHBOURS || !may_be_in_burst(ring, place)) return frame;
    place_range around = places_around(ring, place, SURROUNDINGS);
    int64_t lengths[SURROUNDINGS];
    size_t count = 0;
    for (uint64_t other = around.first; other < around.end; other++)
        if (other != place) lengths[count++] = length_at(ring, other);

    int64_t typical = median_of_many(lengths, count);
    int64_t excess = length_at(ring, place) - typical;
    if (!is_nearly_doubled(excess, typical) || is_normal_spread(ring, place, excess)) return frame;
    for (size_t i = 0; i < count; i++) lengths[i] = llabs(lengths[i] - typical);
    if (!is_glaring(excess, typical, median_of_many(lengths, count))) return frame;
    frame.typical = typical;
    frame.is_hitch = true;
    frame.is_in_burst = true;
    return frame;
}

// Spares nearly every frame the sorting: a hitch is clearly longer than half of its neighbours.
static bool may_be_hitch(const frame_ring *ring, uint64_t place) {
    int64_t length = length_at(ring, place);
    if (length < LEAST_HITCH_NS) return false;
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
    if (is_longest || may_be_hitch(ring, place) || may_be_in_burst(ring, place))
        frame = rate(ring, place);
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

// The nearest frames that are closer to the typical length than to that of the frame.
static void add_frames_beyond_burst(const frame_ring *ring, uint64_t place, neighbourhood *found) {
    int64_t typical = found->frame.typical;
    int64_t longest = typical + (length_at(ring, place) - typical) / 2;
    place_range around = places_around(ring, place, SURROUNDINGS);
    for (uint64_t distance = 1; distance <= SURROUNDINGS; distance++) {
        // A place before the first wraps around, and so lies past the end.
        uint64_t pair[] = {place - distance, place + distance};
        for (size_t i = 0; i < COUNT_OF(pair) && found->count < NEIGHBOURS; i++)
            if (pair[i] >= around.first && pair[i] < around.end &&
                length_at(ring, pair[i]) <= longest)
                found->neighbours[found->count++] = ring->frames[pair[i]].time;
    }
}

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
    if (found->frame.is_in_burst) {
        add_frames_beyond_burst(&ring, place, found);
        return true;
    }
    place_range around = places_around(&ring, place, NEIGHBOURS);
    for (uint64_t other = around.first; other < around.end; other++)
        if (other != place) found->neighbours[found->count++] = ring.frames[other].time;
    return true;
}
