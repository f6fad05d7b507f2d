// The time registers of one thread over a stretch of any length. They come from the summaries, and
// equal the sums of what registers.h gives frame by frame.
#ifndef JUDDER_ANALYSIS_REGISTER_TOTALS_H
#define JUDDER_ANALYSIS_REGISTER_TOTALS_H

#include "analysis/time_registers.h"

typedef struct {
    uint32_t site;
    time_sums within, so_far; // in the stretch, and from the start of the trace to its end
} register_total;

typedef ARRAY(register_total) register_totals;

// Replaces `out` with every register that was used before the end of the stretch.
void total_registers(query *asking, uint32_t track, time_range stretch, register_totals *out);

#endif
