// A column of a table: its name, its type, and where its value lies in a row. A row is any
// struct. One definition serves the trace file, text, JSON, CSV, SQL and the server.
//
//     static const typed_column wait_columns[] = {
//         {"lock", COLUMN_STRING, FIELD(lock_wait, name), "the name of the lock", "lock"},
//         {"tid", COLUMN_ID, OF_TRACK(lock_wait, thread, tid), "the id of the waiting thread"},
//         {0},
//     };
#ifndef JUDDER_STORE_COLUMN_H
#define JUDDER_STORE_COLUMN_H

#include "store/catalog.h"

// Each line gives the type of the field, and when its value is null. An integer is a bool, a
// uint32_t, an enum or has 64 bits.
typedef enum {
    COLUMN_ANY,           // nothing: it is computed, and may be of any type
    COLUMN_BOOLEAN,       // integer
    COLUMN_INTEGER,       // integer
    COLUMN_UNSIGNED,      // uint64_t. SQL has those from 2^63 on as text of 20 digits.
    COLUMN_ID,            // integer; 0
    COLUMN_COUNT,         // integer
    COLUMN_BYTES,         // integer. A kind of event stores a COLUMN_COUNT in its place.
    COLUMN_TIME,          // integer, in nanoseconds since the start of the trace; negative
    COLUMN_DURATION,      // integer, in nanoseconds; negative
    COLUMN_TRACK,         // integer, the id of a track; 0
    COLUMN_REAL,          // double
    COLUMN_MEAN_DURATION, // double, in nanoseconds
    COLUMN_TEXT,          // const char *; NULL. With `name_of`, an integer.
    COLUMN_STRING,        // integer, a string of the catalog; empty
    COLUMN_CHOICE,        // integer, an index into `choices`. One past them reads as the last.
    COLUMN_STACK,         // integer, a stack of the catalog; 0
    COLUMN_SITE_NAME,     // integer, a call site
    COLUMN_THREAD_NAME,   // integer, a track; 0. A thread without a name is "Thread" and its id.
    COLUMN_TYPES
} column_type;

// What a column means to the index. A source of rows may use conditions on it. The values up to
// KEY_END are stored in files.
typedef enum {
    KEY_NONE,
    // Of integer columns.
    KEY_TRACK,
    KEY_START, // also the time of a sample or an event
    KEY_END,
    KEY_DURATION,
    KEY_NUMBER,
    // Of text columns.
    KEY_NAME, // of a zone's site, as is the next
    KEY_SYSTEM,
    KEY_TRACK_NAME,
    KEY_TRACK_SYSTEM,
    KEYS,
    FIRST_TEXT_KEY = KEY_NAME
} index_key;

// A member of a row or, if that is an id, a member of the catalog's entry for it.
typedef struct {
    size_t offset, size;
    enum { IN_ROW, IN_SITE, IN_TRACK, IN_PROCESS_OF_TRACK } lies;
    size_t offset_in_entry;
} row_field;

#define MEMBER(row, member) .offset = offsetof(row, member), .size = sizeof(((row *)0)->member)

// clang-format off
#define FIELD(row, member) .field = {MEMBER(row, member)}
#define WHOLE_ROW .field = {0}
#define OF_SITE(row, id, member) \
    .field = {MEMBER(row, id), IN_SITE, offsetof(catalog_site, member)}
#define OF_TRACK(row, id, member) \
    .field = {MEMBER(row, id), IN_TRACK, offsetof(catalog_track, member)}
#define OF_PROCESS(row, track, member) \
    .field = {MEMBER(row, track), IN_PROCESS_OF_TRACK, offsetof(catalog_process, member)}
// The column is null in the rows in which this integer is 0.
#define ONLY_WITH(row, member) .condition = {MEMBER(row, member)}
// clang-format on

// What a cut makes of a column of an event. The values are stored in files.
typedef enum {
    IN_CUT_PLAIN,
    // With CUT_CLIPS.
    IN_CUT_MARKS_END, // takes its last choice if the row's end is clipped
    // With CUT_CARRIES.
    IN_CUT_IDENTIFIES, // with the process of the row's track, tells what the row is about
    IN_CUT_RANKS,      // the row with the greatest of this is carried, and not the latest
    IN_CUT_EXCLUDES,   // a row in which this is not 0 is not carried
    CUT_ROLES
} cut_role;

typedef struct table_cell table_cell;   // base/table.h
typedef struct cell_reader cell_reader; // table/column.h

// A list of these ends with a zeroed one. Names are a promise to users.
typedef struct {
    const char *name;
    column_type type;
    row_field field;
    const char *help;
    const char *heading; // in text; NULL leaves the column out of that
    index_key key;
    row_field condition;
    bool is_optional; // text leaves it out if it is null or 0 in every row
    // Works the value out from the field, in place of reading it as the type says.
    table_cell (*compute)(cell_reader *reader, const void *field);
    const char *(*name_of)(uint32_t value); // gives text that lasts
    const char *const *choices;             // up to NULL

    // Of the columns of a kind of event.
    bool is_summed; // by the index, modulo 2^64. The field is an integer of 64 bits.
    cut_role in_cut;
} typed_column;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

// The index that a value of a COLUMN_CHOICE stands for.
static inline uint32_t choice_of(const typed_column *column, uint64_t value) {
    uint32_t index = 0;
    while (index < value && column->choices[index + 1]) index++;
    return index;
}

#endif
