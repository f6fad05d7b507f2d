#include "store/events/rows.h"

#include <string.h>

#include "base/utf8.h"
#include "store/block.h"

int64_t rows_add_text(event_rows *rows, const char *text, size_t size) {
    size_t offset = rows->texts.count;
    ARRAY_RESERVE(rows->texts, offset + UTF8_MENDED_SIZE(size));
    rows->texts.count += jd_utf8_mend((char *)rows->texts.items + offset, text, size) + 1;
    return (int64_t)offset;
}

void rows_add(event_rows *rows, const event_binding *binding, const void *row) {
    const event_schema *schema = rows->schema;
    ARRAY_RESERVE(rows->values, rows->values.count + schema->width);
    event_value *values = rows->values.items + rows->values.count;
    struct_to_values(binding, row, values);
    for (size_t i = 0; i < schema->width && !schema->kind.is_dense; i++) {
        if (schema->columns[i].type != COLUMN_TEXT) continue;
        const char *text = values[i].text ? values[i].text : "";
        values[i].integer = rows_add_text(rows, text, strlen(text));
    }
    rows->values.count += schema->width;
    rows->count++;
}

void add_to_sums(const event_schema *schema, const event_value *row, event_value *sums) {
    for (size_t i = 0; i < schema->width; i++)
        if (schema->columns[i].is_summed)
            sums[i].integer = (int64_t)((uint64_t)sums[i].integer + (uint64_t)row[i].integer);
}

void rows_clear(event_rows *rows) { rows->count = rows->values.count = rows->texts.count = 0; }

void rows_free(event_rows *rows) {
    ARRAY_FREE(rows->values);
    ARRAY_FREE(rows->texts);
    rows->count = 0;
}

// ---- The codec
//
// A column's values lie together, since they compress better among their own. The starts come
// first, because the other times count from them.

static size_t column_in_turn(const event_schema *schema, size_t turn) {
    if (turn == 0) return schema->start;
    return turn <= schema->start ? turn - 1 : turn;
}

static int64_t reference_time(const event_rows *rows, size_t row, size_t column) {
    size_t start = rows->schema->start;
    if (column != start) return event_at(rows, row)[start].integer;
    return row ? event_at(rows, row - 1)[start].integer : 0;
}

static void encode_column(const event_rows *rows, size_t column, jd_buffer *out) {
    column_type type = rows->schema->columns[column].type;
    for (size_t row = 0; row < rows->count; row++) {
        event_value value = event_at(rows, row)[column];
        if (type == COLUMN_TEXT) {
            const char *text = (const char *)rows->texts.items + value.integer;
            jd_put_sized(out, text, strlen(text));
        } else if (type == COLUMN_REAL) {
            jd_put_double(out, value.real);
        } else if (type == COLUMN_TIME) {
            jd_put_signed(out, value.integer - reference_time(rows, row, column));
        } else {
            jd_put_signed(out, value.integer);
        }
    }
}

// The 0 tells it from notes, which start with their count. With the copy of its schema, a block
// survives the loss of the catalog.
void encode_event_head(const event_rows *rows, jd_buffer *out) {
    jd_buffer schema = {0};
    schema_encode(&rows->schema->kind, SCHEMA_WITHOUT_HELP, &schema);
    jd_put_varint(out, 0);
    jd_put_sized(out, schema.items, schema.count);
    ARRAY_FREE(schema);
    jd_put_varint(out, rows->count);
}

void encode_events(const event_rows *rows, jd_buffer *out) {
    for (size_t turn = 0; turn < rows->schema->width; turn++)
        encode_column(rows, column_in_turn(rows->schema, turn), out);
}

static jd_reader get_schema(jd_reader *in) {
    if (!jd_left(in) || *in->at) return jd_read(NULL, 0);
    jd_get_varint(in);
    return jd_get_sized(in);
}

jd_reader schema_of_block(jd_reader in) { return get_schema(&in); }

static int64_t get_event_time(jd_reader *in, const typed_column *column, int64_t reference) {
    return checked_event_time(in, column, (uint64_t)reference + (uint64_t)jd_get_signed(in));
}

static void decode_column(event_rows *rows, size_t place, jd_reader *in) {
    const typed_column *column = &rows->schema->columns[place];
    for (size_t row = 0; row < rows->count; row++) {
        event_value *value = &rows->values.items[row * rows->schema->width + place];
        if (column->type == COLUMN_TEXT) {
            jd_reader text = jd_get_sized(in);
            value->integer = rows_add_text(rows, (const char *)text.at, jd_left(&text));
        } else if (column->type == COLUMN_REAL) {
            value->real = jd_get_double(in);
        } else if (column->type == COLUMN_TIME) {
            value->integer = get_event_time(in, column, reference_time(rows, row, place));
        } else {
            value->integer = jd_get_signed(in);
        }
    }
}

static void decode_columns(event_rows *rows, jd_reader *in) {
    size_t width = rows->schema->width;
    rows->count = jd_get_upto(in, LESSER(BLOCK_ITEMS_LIMIT, jd_left(in) / width));
    rows->values.count = rows->count * width;
    ARRAY_RESERVE(rows->values, rows->values.count);
    for (size_t turn = 0; turn < width; turn++)
        decode_column(rows, column_in_turn(rows->schema, turn), in);
}

void rows_point_at_texts(event_rows *rows) {
    size_t width = rows->schema->width;
    for (size_t column = 0; column < width; column++) {
        if (rows->schema->columns[column].type != COLUMN_TEXT) continue;
        for (size_t i = column; i < rows->values.count; i += width)
            rows->values.items[i].text =
                (const char *)rows->texts.items + rows->values.items[i].integer;
    }
}

bool decode_events(event_rows *rows, jd_reader in) {
    get_schema(&in);
    decode_columns(rows, &in);
    return !in.failed;
}
