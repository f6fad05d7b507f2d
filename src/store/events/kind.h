// A kind of event: a table whose rows are moments, or stretches of time. It is defined once, over a
// struct, and a trace file carries the definition, so a reader needs no other knowledge of it.
//
//     static const typed_column columns[] = {
//         {"track_id", COLUMN_TRACK, FIELD(page_load, thread), "who loaded it", .key = KEY_TRACK},
//         {"time_ns", COLUMN_TIME, FIELD(page_load, time), "when", .key = KEY_START},
//         {"bytes", COLUMN_COUNT, FIELD(page_load, bytes), "its size", .is_summed = true},
//         {0},
//     };
//     const event_kind page_loads = {"page_load", "Pages read", columns, sizeof(page_load)};
//
// The column with KEY_START, and that with KEY_END if there is one, bound a row in time. Neither is
// negative, and either may be the later. Any other time may be -1, for unknown.
//
// A column is not stored if it is computed or looked up in the catalog. A struct's columns are
// matched to a file's by name, so a kind may gain columns. One that the file lacks reads as zero,
// or as empty text.
//
// A kind with the columns `depth` and `owner` is attached to zones, as the arguments of builtin.h
// are. Its track and start are those of its zone, and in a cut its rows follow their zones.
#ifndef JUDDER_STORE_EVENTS_KIND_H
#define JUDDER_STORE_EVENTS_KIND_H

#include "store/column.h"

enum {
    EVENT_COLUMN_LIMIT = 32,
    EVENT_CHOICE_LIMIT = 256, // of all columns together
    EVENT_NAME_LIMIT = 63,    // bytes. A name has small letters, digits and underscores.
    EVENT_WORDS_LIMIT = 255   // bytes of a purpose, a help or a choice, which are printable ASCII
};

// Which rows a cut keeps. The values are stored in files.
typedef enum {
    CUT_KEEPS_WHOLE, // those that lie wholly in its range
    CUT_CLIPS,       // those that overlap it, with their times clipped to it
    CUT_CARRIES,     // as the first, and at its start the last earlier row about each thing
    CUT_DERIVES,     // none, since it works them out anew; see derived.h
    CUT_RULES
} cut_rule;

struct event_kind {
    const char *name, *purpose;
    const typed_column *columns;
    size_t row_size; // at most that of an event_row
    cut_rule cut;
    bool is_internal; // other tables present it, so it has no plain one and is not exported
    // Its rows come by the million, have only integers, and are best written in order of their
    // ends. See planes.h.
    bool is_dense;
    bool is_ambient;       // a program that marks nothing may have it too. Files do not hold this.
    track_kind track_kind; // only the kinds of builtin.h have one of their own
};

// A block holds each row as one of these for each column.
typedef union {
    int64_t integer;
    double real;
    const char *text;
} event_value;

// Room for a row of any kind.
typedef struct {
    event_value values[EVENT_COLUMN_LIMIT];
} event_row;

#endif
