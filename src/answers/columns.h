// The kinds of row that several answers share.
#ifndef JUDDER_ANSWERS_COLUMNS_H
#define JUDDER_ANSWERS_COLUMNS_H

#include "store/events/builtin.h"
#include "table/feature.h"

extern const typed_column zone_columns[];  // of a trace_zone
extern const typed_column track_columns[]; // of the id of a track

extern const trace_table zone_table, zone_summary_table, path_summary_table;

// For computed columns: of the id of a track, and of a trace_argument.
table_cell is_track_estimated(cell_reader *reader, const void *track);
table_cell argument_value(cell_reader *reader, const void *argument);
table_cell argument_zone_number(cell_reader *reader, const void *argument);

enum { ROWS_IN_OVERVIEW = 64 }; // of each list in the text of `judder info`

// Each puts a table under `key`. The endings are those that are known.
void put_processes(const question *asked, const char *key);
void put_endings(const question *asked, const char *key);
void put_queues(const question *asked, const char *key);

// For the columns of a row that has the id of a call site in `member`.
// clang-format off
#define SITE_COLUMNS(row, member, name_heading)                                                    \
    {"name", COLUMN_SITE_NAME, FIELD(row, member), "its name", name_heading, KEY_NAME},            \
    {"system", COLUMN_STRING, OF_SITE(row, member, system), "its system", "system", KEY_SYSTEM},   \
    {"function", COLUMN_STRING, OF_SITE(row, member, function), "the function of its call site"},  \
    {"file", COLUMN_STRING, OF_SITE(row, member, file), "the source file of its call site"},       \
    {"line", COLUMN_ID, OF_SITE(row, member, line), "the line in that file", "line"}

// For those of a row that has a thread's track in `member`.
#define THREAD_COLUMNS(row, member)                                                                \
    {"thread", COLUMN_THREAD_NAME, FIELD(row, member), "the name of its thread", "thread"},        \
    {"tid", COLUMN_INTEGER, OF_TRACK(row, member, tid), "the id of its thread"}

// For a row that is nothing but an id.
typedef struct {
    uint32_t id;
} id_row;
// clang-format on

#endif
