// The rows of a block of events, and their codec.
//
// Such a block has a 0, a copy of its schema without the help texts as bytes, and a count of rows.
// The values follow one column after another, with the starts first. A start is the svar difference
// from the start before it, and any other time is that from its row's start. A real is an f64, a
// text is bytes, and all else is an svar. A dense kind has its values as planes.h says.
//
// The summary of a track of events has an svar for each column: its sum modulo 2^64 if it is
// summed, or else 0. In a tier, events merge as samples of their first column of choices. Those
// of a dense kind are in no tier.
#ifndef JUDDER_STORE_EVENTS_ROWS_H
#define JUDDER_STORE_EVENTS_ROWS_H

#include "store/events/schema.h"

// A zeroed one is empty.
typedef struct {
    const event_schema *schema;
    size_t count;
    ARRAY(event_value) values; // row after row, as they were written
    // Valid UTF-8, each with a zero byte after it. While rows are added, the value of a text is its
    // offset here. Decoding ends by making pointers of those.
    jd_buffer texts;
} event_rows;

static inline const event_value *event_at(const event_rows *rows, size_t index) {
    return rows->values.items + index * rows->schema->width;
}

// Copies the struct, and its texts. A text of NULL is empty.
void rows_add(event_rows *rows, const event_binding *binding, const void *row);
// Returns the offset of a mended copy.
int64_t rows_add_text(event_rows *rows, const char *text, size_t size);
// Adds the summed columns of a row to `sums`, which has one for each column.
void add_to_sums(const event_schema *schema, const event_value *row, event_value *sums);
void rows_clear(event_rows *rows);
void rows_free(event_rows *rows);

// All that comes before the values, and then the values.
void encode_event_head(const event_rows *rows, jd_buffer *out);
void encode_events(const event_rows *rows, jd_buffer *out);
// The copy of its schema that the bytes start with. It is empty in the notes of format version 1.
jd_reader schema_of_block(jd_reader in);
// These add to empty rows that have their schema, and return false if the bytes are malformed. The
// second is for notes, and lies in notes.c.
bool decode_events(event_rows *rows, jd_reader in);
bool decode_notes(event_rows *rows, track_kind kind, jd_reader in);
// Refuses a time that its column cannot hold.
static inline int64_t checked_event_time(jd_reader *in, const typed_column *column, uint64_t time) {
    int64_t least = column->key ? 0 : -1;
    return (int64_t)time >= least && (int64_t)time < TIME_LIMIT ? (int64_t)time
                                                                : (int64_t)jd_refuse(in);
}

// Makes the texts of decoded rows readable.
void rows_point_at_texts(event_rows *rows);

#endif
