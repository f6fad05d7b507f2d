#include "table/view.h"

#include <string.h>

#include "base/assert.h"

// ---- Choosing columns

static const char *next_name(const char *name) {
    name += strcspn(name, " ");
    return name + strspn(name, " ");
}

static bool starts_with_name(const char *list, const char *name) {
    size_t length = strlen(name);
    return strncmp(list, name, length) == 0 && (list[length] == ' ' || !list[length]);
}

static bool lists_name(const char *list, const char *name) {
    for (; list && *list; list = next_name(list))
        if (starts_with_name(list, name)) return true;
    return false;
}

// A name that none of the columns has gives NULL.
static void add_column(column_choice *chosen, const typed_column *column) {
    JD_ASSERT(chosen->count < VIEW_COLUMN_LIMIT);
    chosen->items[chosen->count++] = column;
}

static column_choice choose_by_names(const typed_column *columns, const char *names) {
    column_choice chosen = {.count = 0};
    for (const typed_column *column = columns; !names && column->name; column++)
        add_column(&chosen, column);
    for (; names && *names; names = next_name(names)) {
        const typed_column *column = columns;
        while (column->name && !starts_with_name(names, column->name)) column++;
        add_column(&chosen, column->name ? column : NULL);
    }
    return chosen;
}

column_choice choose_columns(const table_view *view) {
    return choose_by_names(view->columns, view->names);
}

void prepare_table(table_writer *writer, query *asking, jd_sink *out, const table_view *view) {
    JD_ASSERT(view->columns != NULL);
    bool is_joint = out->format == FORMAT_CSV && view->csv_names;
    *writer = (table_writer){
        .out = out,
        .view = view,
        .reader = start_reading_cells(asking, out->format == FORMAT_TEXT),
        .chosen = choose_by_names(view->columns, is_joint ? view->csv_names : view->names)};
    for (size_t i = 0; i < writer->chosen.count; i++) {
        const typed_column *column = writer->chosen.items[i];
        writer->labels[i].key = column ? column->name : "";
        if (!column) continue;
        if (view->names && !lists_name(view->names, column->name)) writer->chosen.items[i] = NULL;
        writer->labels[i].heading =
            lists_name(view->not_in_text, column->name) ? NULL : column->heading;
        writer->is_never_null[i] = lists_name(view->never_null, column->name);
    }
    if (is_joint && view->is_main) jd_put_csv_header(out, view->csv_names);
}

// ---- Rows

static table_cell cell_in_hand(void *context, size_t row, size_t place) {
    table_writer *writer = context;
    const typed_column *column = writer->chosen.items[place];
    if (!column) return NULL_CELL;
    table_cell cell = read_cell(&writer->reader, column, writer->rows + row * writer->row_size);
    if (cell.type != CELL_NULL || !writer->is_never_null[place]) return cell;
    cell_type type = cell_type_of(column);
    return type == CELL_TEXT ? jd_text_cell("") : jd_number_cell(type, 0);
}

static table take_in_hand(table_writer *writer, const void *rows, size_t count, size_t row_size) {
    writer->rows = rows;
    writer->row_size = row_size;
    return (table){writer->labels, writer->chosen.count, count, cell_in_hand, writer};
}

static bool says_nothing(const table *rows, size_t place) {
    for (size_t row = 0; row < rows->row_count; row++) {
        table_cell cell = rows->cell(rows->context, row, place);
        if (cell.type != CELL_NULL && cell.integer) return false;
    }
    return true;
}

static void leave_out_optional_columns(table_writer *writer, const table *rows) {
    for (size_t i = 0; i < writer->chosen.count; i++)
        if (writer->chosen.items[i]->is_optional && says_nothing(rows, i))
            writer->labels[i].heading = NULL;
}

static void put_as_text(table_writer *writer, table rows) {
    const table_view *view = writer->view;
    jd_sink out = *writer->out;
    size_t count = rows.row_count;
    if (!count) return;
    if (view->most_in_text) rows.row_count = LESSER(count, view->most_in_text);
    if (view->is_never_cut) out.width = 0;
    leave_out_optional_columns(writer, &rows);
    if (view->title) jd_put_words(&out, *view->title ? "\n%s\n" : "\n%s", view->title);
    jd_put_rows(&out, &rows);
    if (rows.row_count < count)
        jd_put_words(&out, "and %zu more, which --json lists\n", count - rows.row_count);
}

static bool is_left_out(const table_writer *writer) {
    return writer->out->format == FORMAT_CSV && !writer->view->is_main;
}

static void put_rows(table_writer *writer, const void *rows, size_t count, size_t row_size) {
    table in_hand = take_in_hand(writer, rows, count, row_size);
    if (writer->out->format == FORMAT_TEXT) put_as_text(writer, in_hand);
    else if (!is_left_out(writer)) jd_put_rows(writer->out, &in_hand);
}

void begin_table(table_writer *writer, query *asking, jd_sink *out, const char *key,
                 const table_view *view) {
    prepare_table(writer, asking, out, view);
    writer->reader.blocks = &writer->blocks;
    jd_begin_list(out, key);
}

void put_row(table_writer *writer, const void *row, size_t size) {
    JD_ASSERT(!writer->held.count || size == writer->row_size);
    writer->row_size = size;
    if (writer->out->format == FORMAT_TEXT) jd_put_bytes(&writer->held, row, size);
    else put_rows(writer, row, 1, size);
}

// Even with no row, CSV gets its header.
void flush_table(table_writer *writer) {
    size_t count = writer->held.count ? writer->held.count / writer->row_size : 0;
    put_rows(writer, writer->held.items, count, writer->row_size);
    writer->held.count = 0;
}

void end_table(table_writer *writer) {
    flush_table(writer);
    jd_end(writer->out);
    ARRAY_FREE(writer->held);
    block_cache_free(&writer->blocks);
}

void put_table(query *asking, jd_sink *out, const char *key, const table_view *view,
               const void *rows, size_t count, size_t row_size) {
    table_writer writer;
    begin_table(&writer, asking, out, key, view);
    put_rows(&writer, rows, count, row_size);
    end_table(&writer);
}

void put_fields(table_writer *writer, const void *row) {
    table in_hand = take_in_hand(writer, row, 1, 0);
    if (writer->out->format == FORMAT_TEXT) leave_out_optional_columns(writer, &in_hand);
    if (!is_left_out(writer)) jd_put_row_fields(writer->out, &in_hand, 0);
}

void put_record(query *asking, jd_sink *out, const table_view *view, const void *row) {
    table_writer writer;
    prepare_table(&writer, asking, out, view);
    put_fields(&writer, row);
}
