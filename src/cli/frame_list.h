// The frames that `judder frames` lists, with their verdicts where the program has GPU queues.
#ifndef JUDDER_CLI_FRAME_LIST_H
#define JUDDER_CLI_FRAME_LIST_H

#include "analysis/verdicts.h"
#include "base/table.h"

typedef struct {
    trace_zone frame;
    frame_verdict found;
} listed_frame;

typedef struct {
    trace *file;
    ARRAY(listed_frame) rows; // for the caller to free
    bool has_verdicts;
    uint64_t verdicts[VERDICTS]; // of all frames in the range
    output_format format;
} frame_list;

// Lists `chosen`, or if that is NULL each frame that overlaps the range.
frame_list list_frames(query *asking, uint32_t set, time_range range, const zone_array *chosen);
table frame_list_table(frame_list *list, output_format format);
// As a line of text, or as an object of JSON.
void print_verdict_counts(jd_printer *out, const frame_list *list, output_format format);

#endif
