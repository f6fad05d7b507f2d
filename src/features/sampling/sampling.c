// The feature's row: sampled stacks, waits and crashes, and the source that they lead to.
#include "features/sampling/crashes.h"
#include "features/sampling/stack_frames.h"
#include "store/events/cursor.h"
#include "table/feature.h"

extern const struct record_reader script_reader;
extern const struct clue_finder sampling_clues;
extern const answer source_command, source_route, flame_route, wait_route, zone_stack_route;

static void describe_trace(const question *asked) {
    const trace *file = asked->asking->file;
    jd_sink *out = asked->out;
    jd_put_value(out, "has_samples", boolean_cell(trace_event_count(file, &stack_sample_events)));
    jd_put_value(out, "has_waits", boolean_cell(trace_event_count(file, &wait_events)));
    jd_put_value(out, "has_crashes", boolean_cell(trace_event_count(file, &crash_events)));
}

const feature sampling_feature = {
    .tables = {&frame_table},
    .events = {&stack_sample_events, &wait_events, &crash_events},
    .commands = {&source_command},
    .routes = {&source_route, &flame_route, &wait_route, &zone_stack_route, &crashes_route},
    .records = &script_reader,
    .clues = &sampling_clues,
    .describe_trace = describe_trace,
    .add_to_info = put_crashes,
};
