// A schema: a kind of event as one file describes it. Its rows are arrays of event_value.
//
// In the catalog it is an entry of type 64, whose id is the track of its events, and which precedes
// that track. Its texts are ASCII, and each ends with a zero byte. It has a name, a purpose, the
// rule for a cut (0 keeps whole rows, 1 clips, 2 carries, 3 derives anew), and 1 if the kind is
// internal plus 2 if it is dense. Columns follow, up to an empty name. Each has a name, a help
// text, a type, a key (0 none, 1 track, 2 start, 3 end), 1 if it is summed, its role in a cut as
// store/column.h numbers it, and its choices up to an empty one.
//
// The types are 0 integer, 1 unsigned, 2 id, 3 count, 4 boolean, 5 time, 6 duration, 7 real, 8
// text, 9 choice, 10 track, 11 string, 12 stack and 13 call site. A reader takes a later type for
// an integer.
#ifndef JUDDER_STORE_EVENTS_SCHEMA_H
#define JUDDER_STORE_EVENTS_SCHEMA_H

#include "store/events/kind.h"

struct event_schema {
    event_kind kind;   // which reads those arrays
    uint32_t track;    // that holds the rows
    size_t width;      // how many columns it has
    size_t start, end; // the indices of those that bound a row, which may be the same
    size_t actor;      // of the one with KEY_TRACK, or `width`
    size_t tag;        // of the first COLUMN_CHOICE, or `width`
    bool has_sums;

    typed_column columns[EVENT_COLUMN_LIMIT + 1];
    const char *choices[EVENT_CHOICE_LIMIT + EVENT_COLUMN_LIMIT];
    jd_buffer bytes; // as it is stored. The texts point into these.
};

typedef enum { SCHEMA_WHOLE, SCHEMA_WITHOUT_HELP } schema_detail;

void schema_encode(const event_kind *kind, schema_detail detail, jd_buffer *out);
// NULL if it is malformed.
event_schema *schema_decode(jd_reader in, uint32_t track);
void schema_free(event_schema *schema);

// From the earlier of a row's bounds to the later, both included.
static inline time_range event_span(const event_schema *schema, const event_value *row) {
    int64_t start = row[schema->start].integer, end = row[schema->end].integer;
    return (time_range){LESSER(start, end), GREATER(start, end)};
}

// The track that a row is about, or 0.
static inline uint32_t event_actor(const event_schema *schema, const event_value *row) {
    return schema->actor < schema->width ? (uint32_t)row[schema->actor].integer : 0;
}

// The value of a row's first COLUMN_CHOICE, or 0.
static inline int64_t event_tag(const event_schema *schema, const event_value *row) {
    return schema->tag < schema->width ? row[schema->tag].integer : 0;
}

// The bytes of a struct of the kind, with its texts.
size_t event_size(const event_kind *kind, const void *row);
// A copy of both, which one call of free() releases.
void *event_copy(const event_kind *kind, const void *row);

// Converts between the rows of a schema and the structs of a kind with its name.
typedef struct {
    const event_kind *kind;
    const event_schema *schema;
    const typed_column *columns[EVENT_COLUMN_LIMIT]; // the kind's for each of the schema's, or NULL
    struct {
        uint16_t offset, size;    // 0 for none
    } fields[EVENT_COLUMN_LIMIT]; // of those, near at hand
    event_row blank;              // a struct with no values yet
} event_binding;

void bind_events(event_binding *binding, const event_kind *kind, const event_schema *schema);
// Neither copies texts.
void values_to_struct(const event_binding *binding, const event_value *values, void *row);
void struct_to_values(const event_binding *binding, const void *row, event_value *values);

#endif
