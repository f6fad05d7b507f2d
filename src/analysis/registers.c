#include "analysis/registers.h"

#include "analysis/counters.h"
#include "analysis/frames.h"

typedef enum { TOUR_OVER, TOUR_FIRST_FRAME, TOUR_NEXT_FRAME } tour_step;

// `wants`, unless NULL, picks the tracks.
static tour_step next_frame(frame_tour *tour, bool (*wants)(const catalog *all, uint32_t track)) {
    const trace *file = tour->asking->file;
    const trace_zone *frame = tour->track ? zone_cursor_next(&tour->frames) : NULL;
    tour_step step = TOUR_NEXT_FRAME;
    while (!frame) {
        if (tour->track) zone_cursor_end(&tour->frames);
        tour->track = 0;
        if (tour->tracks_begun == tour->tracks->count || !tour->frame_set ||
            tour->asking->cancelled)
            return TOUR_OVER;
        uint32_t track = tour->tracks->items[tour->tracks_begun++];
        const extent *holds = trace_extent(file, track);
        if (!holds || (wants && !wants(trace_catalog(file), track))) continue;

        tour->track = track;
        tour->own_set = own_frame_set(file, tour->frame_set, track);
        tour->own_set_list = (track_list){&tour->own_set, 1, 1};
        zone_filter filter = ANY_ZONE;
        filter.numbers = tour->numbers;
        filter.overlaps.from = holds->first;
        zone_cursor_start(&tour->frames, tour->asking, &tour->own_set_list, filter, WALK_FORWARD);
        frame = zone_cursor_next(&tour->frames);
        step = TOUR_FIRST_FRAME;
    }
    tour->frame = *frame;
    return step;
}

static void end_tour(frame_tour *tour) {
    if (tour->track) zone_cursor_end(&tour->frames);
}

// ---- Time

void time_registers_start(time_register_cursor *cursor, query *asking, const track_list *tracks,
                          const site_set *sites, uint32_t frame_set, time_range numbers) {
    *cursor = (time_register_cursor){
        .tour = {.asking = asking, .tracks = tracks, .frame_set = frame_set, .numbers = numbers},
        .sites = sites};
}

const time_register_row *time_registers_next(time_register_cursor *cursor) {
    frame_tour *tour = &cursor->tour;
    register_scan *scan = &cursor->scan;
    for (;;) {
        while (cursor->next < scan->registers.count) {
            const time_register *entry = &scan->registers.items[cursor->next++];
            if (!entry->so_far.calls || !site_set_has(cursor->sites, entry->site)) continue;
            cursor->row = (time_register_row){tour->track, tour->frame, *entry};
            return &cursor->row;
        }
        tour_step step = next_frame(tour, NULL);
        if (step == TOUR_OVER) return NULL;
        if (step == TOUR_FIRST_FRAME) {
            register_scan_end(scan);
            register_scan_start(scan, tour->asking, tour->track, tour->frame.start, true);
        }
        // Frames follow one another, unless some were lost to damage.
        if (scan->now < tour->frame.start) register_scan_advance(scan, tour->frame.start);
        register_scan_advance(scan, tour->frame.end);
        cursor->next = 0;
    }
}

void time_registers_end(time_register_cursor *cursor) {
    end_tour(&cursor->tour);
    register_scan_end(&cursor->scan);
}

// ---- Values

bool is_value_register(const catalog *all, uint32_t track) {
    return catalog_get_track(all, track)->kind == TRACK_VALUES &&
           catalog_lane_owner(all, track) == track;
}

void value_registers_start(value_register_cursor *cursor, query *asking, const track_list *tracks,
                           uint32_t frame_set, time_range numbers) {
    *cursor = (value_register_cursor){
        .tour = {.asking = asking, .tracks = tracks, .frame_set = frame_set, .numbers = numbers}};
}

static void start_lanes(value_register_cursor *cursor) {
    const frame_tour *tour = &cursor->tour;
    uint32_t width = catalog_get_track(trace_catalog(tour->asking->file), tour->track)->width;
    cursor->row = (value_register_row){.track = tour->track, .width = LESSER(width, VALUE_LIMIT)};
    cursor->is_used = false;
    for (uint32_t i = 0; i < cursor->row.width; i++) {
        struct value_lane *lane = &cursor->lanes[i];
        walk_end(&lane->walk);
        walk_start(&lane->walk, tour->asking, tour->track + i,
                   (time_range){tour->frame.start, INT64_MAX}, WALK_FORWARD);
        lane->content.samples.count = lane->samples_done = 0;
        trace_sample before;
        if (!find_sample_before(tour->asking, tour->track + i, tour->frame.start, &before))
            continue;
        cursor->row.state[i] = before.integer;
        cursor->is_used = true;
    }
}

// Updates `state` with the samples before a time. Returns whether there were any.
static bool advance_lane(struct value_lane *lane, int64_t to, int64_t *state) {
    for (bool has_moved = false;; has_moved = true) {
        if (lane->samples_done == lane->content.samples.count) {
            lane->samples_done = 0;
            if (!walk_read_block(&lane->walk, &lane->content)) lane->content.samples.count = 0;
        }
        if (!lane->content.samples.count ||
            lane->content.samples.items[lane->samples_done].time >= to)
            return has_moved;
        *state = lane->content.samples.items[lane->samples_done++].integer;
    }
}

const value_register_row *value_registers_next(value_register_cursor *cursor) {
    value_register_row *row = &cursor->row;
    do {
        tour_step step = next_frame(&cursor->tour, is_value_register);
        if (step == TOUR_OVER) return NULL;
        if (step == TOUR_FIRST_FRAME) start_lanes(cursor);
        row->frame = cursor->tour.frame;
        for (uint32_t i = 0; i < row->width; i++) {
            cursor->is_used |= advance_lane(&cursor->lanes[i], row->frame.start, &row->state[i]);
            uint64_t before = (uint64_t)row->state[i];
            cursor->is_used |= advance_lane(&cursor->lanes[i], row->frame.end, &row->state[i]);
            row->change[i] = (int64_t)((uint64_t)row->state[i] - before);
        }
    } while (!cursor->is_used);
    return row;
}

void value_registers_end(value_register_cursor *cursor) {
    end_tour(&cursor->tour);
    for (size_t i = 0; i < VALUE_LIMIT; i++) {
        walk_end(&cursor->lanes[i].walk);
        block_free(&cursor->lanes[i].content);
    }
}
