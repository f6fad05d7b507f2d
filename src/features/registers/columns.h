// The rows of registers, which the command, the tables and the routes all show.
#ifndef JUDDER_FEATURES_REGISTERS_COLUMNS_H
#define JUDDER_FEATURES_REGISTERS_COLUMNS_H

#include "features/registers/registers.h"
#include "table/feature.h"

extern const typed_column time_register_columns[]; // of a time_register_row
extern const typed_column time_point_columns[];    // of a time_point

// One value of a register, at the end of some frames.
typedef struct {
    frame_span frames;
    uint32_t track, thread, site;
    uint32_t index; // from 1
    int64_t state, change;
} value_row;

extern const typed_column value_columns[];

// `track` is that of the value.
value_row make_value_row(const catalog *all, uint32_t track, frame_span frames, int64_t state,
                         int64_t change);

// These put an object, with the points of a series.
void put_time_series(const question *asked, const track_list *threads, const site_set *sites,
                     series_request request, const table_view *view);
void put_value_series(const question *asked, const track_list *values, series_request request,
                      const table_view *view);

extern const answer registers_command, registers_route, series_route;

#endif
