#include "table/column.h"

cell_type cell_type_of(const typed_column *column) {
    static const cell_type types[COLUMN_TYPES] = {
        [COLUMN_BOOLEAN] = CELL_BOOLEAN,   [COLUMN_INTEGER] = CELL_INTEGER,
        [COLUMN_UNSIGNED] = CELL_UNSIGNED, [COLUMN_ID] = CELL_INTEGER,
        [COLUMN_COUNT] = CELL_COUNT,       [COLUMN_TIME] = CELL_DURATION,
        [COLUMN_DURATION] = CELL_DURATION, [COLUMN_TRACK] = CELL_INTEGER,
        [COLUMN_REAL] = CELL_REAL,         [COLUMN_MEAN_DURATION] = CELL_MEAN_DURATION,
        [COLUMN_TEXT] = CELL_TEXT,         [COLUMN_STRING] = CELL_TEXT,
        [COLUMN_SITE_NAME] = CELL_TEXT,    [COLUMN_THREAD_NAME] = CELL_TEXT,
        [COLUMN_CHOICE] = CELL_TEXT,       [COLUMN_STACK] = CELL_TEXT,
        [COLUMN_BYTES] = CELL_BYTES,
    };
    return types[column->type];
}

static const void *member_at(const void *whole, size_t offset) {
    return (const char *)whole + offset;
}

static const void *catalog_entry(const catalog *all, const row_field *field, uint32_t id) {
    if (field->lies == IN_SITE) return catalog_get_site(all, id);
    const catalog_track *track = catalog_get_track(all, id);
    if (field->lies == IN_TRACK) return track;
    return catalog_get_process(all, track->process);
}

static inline int64_t read_integer(const catalog *all, const row_field *field, const void *row) {
    const void *member = member_at(row, field->offset);
    if (field->size == sizeof(int64_t)) return *(const int64_t *)member;
    if (field->size == sizeof(bool)) return *(const bool *)member;
    uint32_t value = *(const uint32_t *)member;
    if (field->lies == IN_ROW) return value;
    return *(const uint32_t *)member_at(catalog_entry(all, field, value), field->offset_in_entry);
}

static table_cell cell_of_integer(cell_reader *reader, const typed_column *column, int64_t value) {
    uint32_t id = (uint32_t)value;
    switch (column->type) {
    case COLUMN_ID:
    case COLUMN_TRACK: return value ? integer_cell(value) : NULL_CELL;
    case COLUMN_TIME:
    case COLUMN_DURATION: return time_cell(value);
    case COLUMN_TEXT: return lasting_text_cell(column->name_of(id));
    case COLUMN_STRING: return lasting_text_cell(catalog_string(reader->all, id));
    case COLUMN_CHOICE: return lasting_text_cell(column->choices[choice_of(column, id)]);
    case COLUMN_STACK:
        return id ? jd_text_cell(catalog_stack_text(reader->all, id, &reader->asking->text))
                  : NULL_CELL;
    case COLUMN_SITE_NAME:
        return (table_cell){CELL_TEXT, .lasts = true, .text = catalog_site_name(reader->all, id)};
    case COLUMN_THREAD_NAME:
        return id ? jd_text_cell(catalog_thread_label(reader->all, id, reader->text)) : NULL_CELL;
    default: return (table_cell){cell_type_of(column), .integer = value};
    }
}

table_cell read_cell(cell_reader *reader, const typed_column *column, const void *row) {
    if (column->condition.size && !read_integer(reader->all, &column->condition, row))
        return NULL_CELL;
    const void *member = member_at(row, column->field.offset);
    if (column->compute) return column->compute(reader, member);
    if (column->type == COLUMN_REAL || column->type == COLUMN_MEAN_DURATION)
        return (table_cell){cell_type_of(column), .real = *(const double *)member};
    if (column->type == COLUMN_TEXT && !column->name_of) {
        const char *text = *(const char *const *)member;
        return text ? jd_text_cell(text) : NULL_CELL;
    }
    return cell_of_integer(reader, column, read_integer(reader->all, &column->field, row));
}

table_cell range_duration(cell_reader *reader, const void *range) {
    (void)reader;
    const time_range *stretch = range;
    return time_cell(stretch->to - stretch->from);
}

table_cell zone_duration(cell_reader *reader, const void *zone) {
    (void)reader;
    const trace_zone *stretch = zone;
    return time_cell(stretch->end - stretch->start);
}
