#include "features/registers/registers.h"

#include "analysis/frames.h"

typedef enum { FRAMES_OVER, FRAMES_FIRST_FRAME, FRAMES_NEXT_FRAME } step_through_frames;

time_range time_until_frames_end(query *asking, time_range numbers) {
    time_range until = {INT64_MIN, 0};
    const catalog *all = trace_catalog(asking->file);
    for (uint32_t set = 0; (set = catalog_next_track(all, TRACK_FRAMES, set));) {
        trace_zone last;
        const extent *holds = trace_extent(asking->file, set);
        if (!holds) continue;
        bool goes_on = numbers.to > 0 && (uint64_t)numbers.to < holds->count &&
                       find_frame(asking, set, (uint64_t)numbers.to - 1, &last);
        until.to = GREATER(until.to, (goes_on ? last.end : holds->last) + 1);
    }
    return until;
}

// A join asks for one track again and again, and should not search the frames twice each time.
static frame_walk start_frame_walk(query *asking, const track_list *tracks, uint32_t frame_set,
                                   time_range numbers) {
    time_range until = tracks->count > 1 ? time_until_frames_end(asking, numbers) : ALL_TIME;
    return (frame_walk){asking, tracks, frame_set, numbers, .until = until};
}

// `wants`, unless NULL, picks the tracks.
static step_through_frames next_frame(frame_walk *progress,
                                      bool (*wants)(const catalog *all, uint32_t track)) {
    const trace *file = progress->asking->file;
    const trace_zone *frame = progress->track ? zone_cursor_next(&progress->frames) : NULL;
    step_through_frames step = FRAMES_NEXT_FRAME;
    while (!frame) {
        if (progress->track) zone_cursor_end(&progress->frames);
        progress->track = 0;
        if (progress->tracks_begun == progress->tracks->count || !progress->frame_set ||
            progress->asking->cancelled)
            return FRAMES_OVER;
        uint32_t track = progress->tracks->items[progress->tracks_begun++];
        const extent *holds = trace_extent_in(file, track, progress->until);
        if (!holds || (wants && !wants(trace_catalog(file), track))) continue;

        progress->track = track;
        progress->own_set = own_frame_set(file, progress->frame_set, track);
        progress->own_set_list = (track_list){&progress->own_set, 1, 1};
        zone_filter filter = ANY_ZONE;
        filter.numbers = progress->numbers;
        filter.overlaps.from = holds->first;
        zone_cursor_start(&progress->frames, progress->asking, &progress->own_set_list, filter,
                          WALK_FORWARD);
        frame = zone_cursor_next(&progress->frames);
        step = FRAMES_FIRST_FRAME;
    }
    progress->frame = *frame;
    return step;
}

static void end_frame_walk(frame_walk *progress) {
    if (progress->track) zone_cursor_end(&progress->frames);
}

// ---- Time

void time_registers_start(time_register_cursor *cursor, query *asking, const track_list *tracks,
                          const site_set *sites, uint32_t frame_set, time_range numbers) {
    *cursor = (time_register_cursor){start_frame_walk(asking, tracks, frame_set, numbers),
                                     .sites = sites};
}

const time_register_row *time_registers_next(time_register_cursor *cursor) {
    frame_walk *progress = &cursor->progress;
    register_scan *scan = &cursor->scan;
    for (;;) {
        while (cursor->next < scan->registers.count) {
            const time_register *entry = &scan->registers.items[cursor->next++];
            if (!entry->so_far.calls || !site_set_has(cursor->sites, entry->site)) continue;
            cursor->row = (time_register_row){progress->track, progress->frame, *entry};
            return &cursor->row;
        }
        step_through_frames step = next_frame(progress, NULL);
        if (step == FRAMES_OVER) return NULL;
        if (step == FRAMES_FIRST_FRAME) {
            register_scan_end(scan);
            register_scan_start(scan, progress->asking, progress->track, progress->frame.start,
                                true);
        }
        // Frames follow one another, unless some were lost to damage.
        if (scan->now < progress->frame.start) register_scan_advance(scan, progress->frame.start);
        register_scan_advance(scan, progress->frame.end);
        cursor->next = 0;
    }
}

void time_registers_end(time_register_cursor *cursor) {
    end_frame_walk(&cursor->progress);
    register_scan_end(&cursor->scan);
}

// ---- Values

bool is_value_register(const catalog *all, uint32_t track) {
    return catalog_get_track(all, track)->kind == TRACK_VALUES &&
           catalog_lane_owner(all, track) == track;
}

void value_registers_start(value_register_cursor *cursor, query *asking, const track_list *tracks,
                           uint32_t frame_set, time_range numbers) {
    *cursor =
        (value_register_cursor){.progress = start_frame_walk(asking, tracks, frame_set, numbers)};
}

static void start_lanes(value_register_cursor *cursor) {
    const frame_walk *progress = &cursor->progress;
    uint32_t width =
        catalog_get_track(trace_catalog(progress->asking->file), progress->track)->width;
    cursor->row =
        (value_register_row){.track = progress->track, .width = LESSER(width, VALUE_LIMIT)};
    for (uint32_t i = 0; i < VALUE_LIMIT; i++) {
        block_free(&cursor->lanes[i].content);
        cursor->lanes[i] = (value_reader){progress->asking, .track = progress->track + i};
    }
}

const value_register_row *value_registers_next(value_register_cursor *cursor) {
    value_register_row *row = &cursor->row;
    do {
        step_through_frames step = next_frame(&cursor->progress, is_value_register);
        if (step == FRAMES_OVER) return NULL;
        if (step == FRAMES_FIRST_FRAME) start_lanes(cursor);
        row->frame = cursor->progress.frame;
        for (uint32_t i = 0; i < row->width; i++) {
            row->change[i] =
                read_change(&cursor->lanes[i], (time_range){row->frame.start, row->frame.end});
            row->state[i] = cursor->lanes[i].state;
        }
    } while (!cursor->lanes[0].is_used);
    return row;
}

void value_registers_end(value_register_cursor *cursor) {
    end_frame_walk(&cursor->progress);
    for (size_t i = 0; i < VALUE_LIMIT; i++) block_free(&cursor->lanes[i].content);
}
