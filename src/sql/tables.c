#include "sql/tables.h"

// clang-format off
const sql_table *const sql_tables[] = {
    &track_table,
    &zone_table,
    &argument_table,
    &frame_table,
    &counter_table,
    &time_register_table,
    &value_register_table,
    &system_event_table,
    &flow_table,
    &lock_wait_table,
    &fence_wait_table,
    &fence_signal_table,
    &frame_verdict_table,
    &gpu_clock_table,
    &gpu_frequency_table,
    &message_table,
    &bookmark_table,
    &gap_table,
    &pause_table,
    &thread_state_table,
    &diagnostic_table,
    &zone_summary_table,
    &path_summary_table,
    &longest_zone_table,
    &shortest_zone_table,
    &next_zone_table,
    &previous_zone_table,
    NULL,
};
// clang-format on
