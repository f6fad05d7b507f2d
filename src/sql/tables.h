// Every table and table-valued function.
#ifndef JUDDER_SQL_TABLES_H
#define JUDDER_SQL_TABLES_H

#include "sql/table.h"

extern const sql_table track_table, zone_table, frame_table, counter_table, flow_table,
    message_table, bookmark_table, argument_table, gap_table, pause_table, diagnostic_table;
extern const sql_table thread_state_table, lock_wait_table;
extern const sql_table time_register_table, value_register_table, system_event_table;
extern const sql_table fence_wait_table, fence_signal_table, gpu_clock_table, frame_verdict_table;
extern const sql_table gpu_frequency_table;
extern const sql_table zone_summary_table, path_summary_table;
extern const sql_table longest_zone_table, shortest_zone_table, next_zone_table,
    previous_zone_table;

// In the order in which they are shown to people. Ends with NULL.
extern const sql_table *const sql_tables[];

// The parts of `zone`, for the functions that give zones too. A row is a trace_zone.
extern const sql_column zone_columns[];
sql_value zone_value(const trace *file, const void *row, size_t column);
bool is_public_zone_kind(track_kind kind);

#endif
