// `judder registers --series`.
#ifndef JUDDER_CLI_SERIES_H
#define JUDDER_CLI_SERIES_H

#include "analysis/series.h"
#include "base/table.h"

typedef struct {
    track_list threads;
    track_list values; // the tracks of value registers
    site_set sites;
    uint32_t frame_set;
} register_choice;

// The value registers one by one if any were chosen, and else the sum of the time registers.
void print_series(query *asking, const register_choice *chosen, series_request request,
                  output_format format);

#endif
