// The registers that `judder registers` lists for one frame.
#ifndef JUDDER_CLI_REGISTER_LIST_H
#define JUDDER_CLI_REGISTER_LIST_H

#include "analysis/zones.h"
#include "base/table.h"

typedef struct {
    track_list threads;
    track_list values; // the tracks of value registers
    site_set sites;
    uint32_t frame_set;
} register_choice;

void print_registers(query *asking, const register_choice *chosen, const trace_zone *frame,
                     output_format format);

#endif
