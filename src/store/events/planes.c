#include "store/events/planes.h"

static size_t column_in_turn(const event_schema *schema, size_t turn) {
    if (turn == 0) return schema->end;
    return turn <= schema->end ? turn - 1 : turn;
}

// ---- Encoding

// The numbers of one column.
typedef struct {
    uint64_t *items;
    size_t count;
    int64_t least, most;
    uint64_t varying; // the bits in which they differ
} number_list;

// Each is a value of one column, less one of another unless `subtracted` is NULL.
static inline ALWAYS_INLINE void gather(number_list *list, size_t first, const event_value *values,
                                        const event_value *subtracted, size_t width) {
    uint64_t *restrict numbers = list->items, all = UINT64_MAX, any = 0;
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0, count = list->count; i < count; i++) {
        // The first end is its own predecessor.
        size_t earlier = (i < first ? i : i - first) * width;
        uint64_t number = (uint64_t)values[i * width].integer;
        if (subtracted) number -= (uint64_t)subtracted[earlier].integer;
        numbers[i] = number;
        least = LESSER(least, (int64_t)number);
        most = GREATER(most, (int64_t)number);
        all &= number;
        any |= number;
    }
    list->least = least;
    list->most = most;
    list->varying = all ^ any;
}

static void gather_column(const event_rows *rows, size_t column, number_list *list) {
    size_t width = rows->schema->width;
    const event_value *own = rows->values.items + column,
                      *ends = rows->values.items + rows->schema->end;
    if (own == ends) gather(list, 1, ends, ends, width);
    else if (rows->schema->columns[column].type == COLUMN_TIME) gather(list, 0, ends, own, width);
    else gather(list, 0, own, NULL, width);
}

// Huffman's code takes a bit even for a byte that nearly never changes, so those go by repeats.
static void put_plane(block_encoder *encoder, const number_list *list, unsigned shift) {
    enum { LOOKS = 64 };
    size_t count = list->count, changes = 0;
    jd_buffer *plane = &encoder->columns[0];
    ARRAY_RESERVE(*plane, count);
    plane->count = count;
    uint8_t *restrict bytes = plane->items;
    const uint64_t *numbers = list->items, least = (uint64_t)list->least;
    UNROLLED
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)((numbers[i] - least) >> shift);
    for (size_t look = 0; look < LOOKS && count > 1; look++) {
        size_t at = look * (count - 1) / LOOKS;
        if (bytes[at] != bytes[at + 1]) changes++;
    }
    pack_bytes(encoder, plane, changes > LOOKS / 10);
}

static void put_numbers(block_encoder *encoder, const number_list *list) {
    unsigned shift = 0, planes = 0;
    while (list->varying && !(list->varying >> shift & 1)) shift++;
    for (uint64_t span = ((uint64_t)list->most - (uint64_t)list->least) >> shift; span; span >>= 8)
        planes++;
    jd_put_signed(&encoder->head, list->least);
    jd_put_varint(&encoder->head, shift);
    jd_put_varint(&encoder->head, planes);
    for (unsigned plane = 0; plane < planes; plane++) put_plane(encoder, list, shift + 8 * plane);
}

void encode_planes(block_encoder *encoder, const event_rows *rows) {
    number_list list = {jd_alloc_uncleared(rows->count * sizeof(uint64_t)), .count = rows->count};
    jd_put_signed(&encoder->head, event_at(rows, 0)[rows->schema->end].integer);
    for (size_t turn = 0; turn < rows->schema->width; turn++) {
        gather_column(rows, column_in_turn(rows->schema, turn), &list);
        put_numbers(encoder, &list);
    }
    free(list.items);
}

// ---- Decoding

static void get_numbers(block *out, chunk_reader *chunks, jd_reader *in,
                        uint64_t *restrict numbers) {
    size_t count = out->events.count;
    uint64_t least = (uint64_t)jd_get_signed(in), shift = jd_get_upto(in, 63);
    uint64_t planes = jd_get_upto(in, (63 - shift) / 8 + 1);
    for (size_t i = 0; i < count; i++) numbers[i] = least;
    for (; planes; planes--, shift += 8) {
        size_t size = jd_get_upto(in, count);
        jd_reader plane = jd_get_sized(in);
        if (jd_left(&plane) != size) plane = chunk_expand(chunks, plane, size, &out->columns[0]);
        if (jd_left(&plane) != count) {
            jd_refuse(in);
            return;
        }
        for (size_t i = 0; i < count; i++) numbers[i] += (uint64_t)plane.at[i] << shift;
    }
}

static void scatter_numbers(event_rows *rows, size_t place, const uint64_t *numbers, uint64_t end,
                            jd_reader *in) {
    const event_schema *schema = rows->schema;
    const typed_column *column = &schema->columns[place];
    size_t width = schema->width, count = rows->count;
    event_value *row = rows->values.items;
    if (place == schema->end) {
        for (size_t i = 0; i < count; i++, row += width) {
            end += numbers[i];
            row[place].integer = checked_event_time(in, column, end);
        }
    } else if (column->type == COLUMN_TIME) {
        for (size_t i = 0; i < count; i++, row += width)
            row[place].integer =
                checked_event_time(in, column, (uint64_t)row[schema->end].integer - numbers[i]);
    } else {
        for (size_t i = 0; i < count; i++, row += width) row[place].integer = (int64_t)numbers[i];
    }
}

bool decode_planes(block *out, chunk_reader *chunks, jd_reader in) {
    event_rows *rows = &out->events;
    jd_get_upto(&in, 0);
    jd_get_sized(&in);
    rows->count = jd_get_upto(&in, BLOCK_ITEMS_LIMIT);
    if (!rows->count) return false;
    rows->values.count = rows->count * rows->schema->width;
    ARRAY_RESERVE(rows->values, rows->values.count);
    uint64_t first_end = (uint64_t)jd_get_signed(&in);
    uint64_t *numbers = jd_alloc_uncleared(rows->count * sizeof *numbers);
    for (size_t turn = 0; turn < rows->schema->width && !in.failed; turn++) {
        get_numbers(out, chunks, &in, numbers);
        scatter_numbers(rows, column_in_turn(rows->schema, turn), numbers, first_end, &in);
    }
    free(numbers);
    return !in.failed;
}
