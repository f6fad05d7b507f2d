#include "store/events/schema.h"

#include <string.h>

// A file gives a type as its index here. A later type is stored as an integer, and read as one.
static const column_type stored_types[] = {
    COLUMN_INTEGER, COLUMN_UNSIGNED, COLUMN_ID,    COLUMN_COUNT,     COLUMN_BOOLEAN,
    COLUMN_TIME,    COLUMN_DURATION, COLUMN_REAL,  COLUMN_TEXT,      COLUMN_CHOICE,
    COLUMN_TRACK,   COLUMN_STRING,   COLUMN_STACK, COLUMN_SITE_NAME,
};

static size_t stored_type(const typed_column *column) {
    size_t code = 0;
    while (code < COUNT_OF(stored_types) && stored_types[code] != column->type) code++;
    return code;
}

static bool is_stored(const typed_column *column) {
    return !column->compute && !column->name_of && column->field.lies == IN_ROW &&
           stored_type(column) < COUNT_OF(stored_types);
}

// ---- Encoding

static void put_words(jd_buffer *out, const char *text) {
    jd_put_bytes(out, text, strlen(text) + 1);
}

void schema_encode(const event_kind *kind, schema_detail detail, jd_buffer *out) {
    put_words(out, kind->name);
    put_words(out, detail == SCHEMA_WHOLE ? kind->purpose : "");
    jd_put_varint(out, kind->cut);
    jd_put_varint(out, (kind->is_internal ? 1 : 0) | (kind->is_dense ? 2 : 0));
    for (const typed_column *column = kind->columns; column->name; column++) {
        if (!is_stored(column)) continue;
        put_words(out, column->name);
        put_words(out, detail == SCHEMA_WHOLE ? column->help : "");
        jd_put_varint(out, stored_type(column));
        jd_put_varint(out, column->key <= KEY_END ? column->key : KEY_NONE);
        jd_put_varint(out, column->is_summed);
        jd_put_varint(out, column->in_cut);
        for (const char *const *choice = column->choices; choice && *choice; choice++)
            put_words(out, *choice);
        put_words(out, "");
    }
    put_words(out, "");
}

// ---- Decoding

static const char *get_words(jd_reader *in) {
    size_t size = 0;
    while (size < jd_left(in) && in->at[size] >= ' ' && in->at[size] <= '~') size++;
    if (size > EVENT_WORDS_LIMIT || size == jd_left(in) || in->at[size]) {
        jd_refuse(in);
        return "";
    }
    return (const char *)jd_get_bytes(in, size + 1).at;
}

// Names become those of SQL's tables and columns, and keys of JSON.
static const char *get_name(jd_reader *in) {
    const char *name = get_words(in);
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (name[size] || size > EVENT_NAME_LIMIT) jd_refuse(in);
    return name;
}

// A later release may have more values. One of those reads as 0.
static uint32_t get_below(jd_reader *in, uint32_t end) {
    uint64_t value = jd_get_varint(in);
    return value < end ? (uint32_t)value : 0;
}

static size_t get_choices(jd_reader *in, event_schema *schema, size_t used) {
    for (const char *choice; *(choice = get_words(in));) {
        if (used >= EVENT_CHOICE_LIMIT + schema->width) return jd_refuse(in);
        schema->choices[used++] = choice;
    }
    return used + 1;
}

static bool is_amount(column_type type) {
    return type == COLUMN_INTEGER || type == COLUMN_UNSIGNED || type == COLUMN_COUNT ||
           type == COLUMN_DURATION;
}

static bool is_sound(const event_schema *schema, const typed_column *column) {
    for (const typed_column *other = schema->columns; other < column; other++)
        if (strcmp(other->name, column->name) == 0 || (column->key && other->key == column->key))
            return false;
    if (column->key && column->type != (column->key == KEY_TRACK ? COLUMN_TRACK : COLUMN_TIME))
        return false;
    if (column->is_summed && !is_amount(column->type)) return false;
    if (column->in_cut && (column->type == COLUMN_TEXT || column->type == COLUMN_TIME))
        return false;
    if (column->in_cut == IN_CUT_MARKS_END && column->type != COLUMN_CHOICE) return false;
    return (column->type == COLUMN_CHOICE) == (column->choices[0] != NULL);
}

static void get_columns(jd_reader *in, event_schema *schema) {
    size_t choices = 0;
    for (const char *name; *(name = get_name(in)); schema->width++) {
        if (schema->width == EVENT_COLUMN_LIMIT) {
            jd_refuse(in);
            return;
        }
        typed_column *column = &schema->columns[schema->width];
        column->name = column->heading = name;
        column->field =
            (row_field){schema->width * sizeof(event_value), .size = sizeof(event_value)};
        column->help = get_words(in);
        column->type = stored_types[get_below(in, COUNT_OF(stored_types))];
        column->key = (index_key)get_below(in, KEY_END + 1);
        column->is_summed = get_below(in, 2);
        column->in_cut = (cut_role)get_below(in, CUT_ROLES);
        column->choices = &schema->choices[choices];
        choices = get_choices(in, schema, choices);
        if (!is_sound(schema, column)) jd_refuse(in);
    }
}

static void find_roles(event_schema *schema) {
    schema->start = schema->end = schema->actor = schema->tag = schema->width;
    for (size_t i = schema->width; i-- > 0;) {
        const typed_column *column = &schema->columns[i];
        if (column->key == KEY_START) schema->start = i;
        if (column->key == KEY_END) schema->end = i;
        if (column->key == KEY_TRACK) schema->actor = i;
        if (column->type == COLUMN_CHOICE) schema->tag = i;
        schema->has_sums |= column->is_summed;
    }
    if (schema->end == schema->width) schema->end = schema->start;
}

event_schema *schema_decode(jd_reader in, uint32_t track) {
    enum { SCHEMA_BYTES_LIMIT = 128 << 10 };
    if (jd_left(&in) > SCHEMA_BYTES_LIMIT) return NULL;
    event_schema *schema = jd_alloc(1, sizeof *schema);
    jd_put_bytes(&schema->bytes, in.at, jd_left(&in));
    in = jd_read(schema->bytes.items, schema->bytes.count);
    schema->track = track;
    schema->kind.name = get_name(&in);
    schema->kind.purpose = get_words(&in);
    schema->kind.cut = (cut_rule)get_below(&in, CUT_RULES);
    size_t traits = get_below(&in, 4);
    schema->kind.is_internal = traits & 1;
    schema->kind.is_dense = traits & 2;
    schema->kind.columns = schema->columns;
    get_columns(&in, schema);
    schema->kind.row_size = schema->width * sizeof(event_value);
    find_roles(schema);
    for (size_t i = 0; i < schema->width && schema->kind.is_dense; i++)
        if (schema->columns[i].type == COLUMN_TEXT || schema->columns[i].type == COLUMN_REAL)
            jd_refuse(&in);
    bool is_reserved = strncmp(schema->kind.name, "sqlite_", strlen("sqlite_")) == 0;
    if (!in.failed && *schema->kind.name && !is_reserved && schema->start < schema->width)
        return schema;
    schema_free(schema);
    return NULL;
}

void schema_free(event_schema *schema) {
    ARRAY_FREE(schema->bytes);
    free(schema);
}

// ---- Structs

static const char **text_field(const typed_column *column, const void *row) {
    bool is_text = column->type == COLUMN_TEXT && is_stored(column);
    return is_text ? (const char **)((const char *)row + column->field.offset) : NULL;
}

size_t event_size(const event_kind *kind, const void *row) {
    size_t size = kind->row_size;
    for (const typed_column *column = kind->columns; column->name; column++)
        if (text_field(column, row)) size += strlen(*text_field(column, row)) + 1;
    return size;
}

void *event_copy(const event_kind *kind, const void *row) {
    char *copy = memcpy(jd_alloc_uncleared(event_size(kind, row)), row, kind->row_size);
    char *room = copy + kind->row_size;
    for (const typed_column *column = kind->columns; column->name; column++) {
        const char **text = text_field(column, copy);
        if (!text) continue;
        size_t text_size = strlen(*text) + 1;
        *text = memcpy(room, *text, text_size);
        room += text_size;
    }
    return copy;
}

void bind_events(event_binding *binding, const event_kind *kind, const event_schema *schema) {
    *binding = (event_binding){.kind = kind, .schema = schema};
    for (const typed_column *own = kind->columns; own->name; own++) {
        if (!is_stored(own)) continue;
        if (own->type == COLUMN_TEXT) *text_field(own, &binding->blank) = "";
        for (size_t i = 0; i < schema->width; i++) {
            const typed_column *stored = &schema->columns[i];
            if (stored->type == own->type && strcmp(stored->name, own->name) == 0) {
                binding->columns[i] = own;
                binding->fields[i].offset = (uint16_t)own->field.offset;
                binding->fields[i].size = (uint16_t)own->field.size;
            }
        }
    }
}

void values_to_struct(const event_binding *binding, const event_value *values, void *row) {
    memcpy(row, &binding->blank, binding->kind->row_size);
    for (size_t i = 0; i < binding->schema->width; i++) {
        const typed_column *column = binding->columns[i];
        if (!column) continue;
        event_value value = values[i];
        if (column->type == COLUMN_CHOICE)
            value.integer = choice_of(column, (uint64_t)value.integer);
        void *field = (char *)row + column->field.offset;
        if (column->field.size == sizeof value) memcpy(field, &value, sizeof value);
        else if (column->field.size == sizeof(bool)) *(bool *)field = value.integer != 0;
        else *(uint32_t *)field = (uint32_t)value.integer;
    }
}

void struct_to_values(const event_binding *binding, const void *row, event_value *restrict values) {
    for (size_t i = 0, width = binding->schema->width; i < width; i++) {
        const void *field = (const char *)row + binding->fields[i].offset;
        size_t size = binding->fields[i].size;
        if (size == sizeof *values) memcpy(&values[i], field, sizeof *values);
        else if (size == sizeof(uint32_t)) values[i].integer = *(const uint32_t *)field;
        else values[i].integer = size ? *(const bool *)field : 0;
    }
}
