// Registers frame by frame. A register is one call site on one thread.
// Each has a row in every frame from that of its first use on.
#ifndef JUDDER_FEATURES_REGISTERS_REGISTERS_H
#define JUDDER_FEATURES_REGISTERS_REGISTERS_H

#include "event/word.h"
#include "features/registers/series.h"
#include "features/registers/time_registers.h"

// Goes through some frames for one track after another. Each track goes by the frame set of that
// name in its own process, if it has one.
typedef struct {
    query *asking;
    const track_list *tracks;
    uint32_t frame_set;
    time_range numbers;
    time_range until; // a track that does not meet this has no rows

    size_t tracks_begun;
    uint32_t track, own_set;
    track_list own_set_list;
    zone_cursor frames;
    trace_zone frame;
} frame_walk;

// All time up to where the frames of these numbers have ended in every set.
time_range time_until_frames_end(query *asking, time_range numbers);

typedef struct {
    uint32_t track;
    trace_zone frame;
    time_register sums; // `step` is the frame's
} time_register_row;

typedef struct {
    frame_walk progress;
    const site_set *sites;
    register_scan scan;
    size_t next; // of the scan's registers
    time_register_row row;
} time_register_cursor;

// The tracks hold zones. They, and `sites` if it is not NULL, have to outlast the cursor, which
// must not be moved. A row is valid until the next call, and NULL is the end.
void time_registers_start(time_register_cursor *cursor, query *asking, const track_list *tracks,
                          const site_set *sites, uint32_t frame_set, time_range numbers);
const time_register_row *time_registers_next(time_register_cursor *cursor);
void time_registers_end(time_register_cursor *cursor);

typedef struct {
    uint32_t track; // of its first value
    uint32_t width;
    trace_zone frame;
    int64_t state[VALUE_LIMIT];  // at the end of the frame
    int64_t change[VALUE_LIMIT]; // since its start, from 0 before first use, wrapping round
} value_register_row;

typedef struct {
    frame_walk progress;
    value_reader lanes[VALUE_LIMIT];
    value_register_row row;
} value_register_cursor;

// Whether a track is that of a register's first value.
bool is_value_register(const catalog *all, uint32_t track);

// Likewise. Tracks that are no value register are passed over.
void value_registers_start(value_register_cursor *cursor, query *asking, const track_list *tracks,
                           uint32_t frame_set, time_range numbers);
const value_register_row *value_registers_next(value_register_cursor *cursor);
void value_registers_end(value_register_cursor *cursor);

#endif
