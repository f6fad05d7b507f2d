#include "base/sink.h"

#include <math.h>

#include "base/assert.h"

// ---- JSON

static uint32_t bit_of_innermost(const jd_sink *out) { return UINT32_C(1) << out->depth; }

static void break_line(jd_sink *out) {
    jd_print(out->printer, "\n");
    jd_print_spaces(out->printer, 2);
}

// The objects and lists in a list get a line each, since the printer holds a line at a time.
static void begin_member(jd_sink *out, const char *key, bool is_group) {
    if (!out->depth) return;
    uint32_t innermost = bit_of_innermost(out);
    JD_ASSERT(out->lists & innermost ? !key : key != NULL);
    bool gets_line = is_group && (out->lists & innermost);
    if (out->filled & innermost) jd_print_raw(out->printer, gets_line ? "," : ", ");
    out->filled |= innermost;
    if (gets_line) {
        out->tall |= innermost;
        break_line(out);
    }
    if (!key) return;
    jd_print_json(out->printer, key);
    jd_print_raw(out->printer, ": ");
}

static void end_member(jd_sink *out) {
    if (!out->depth) jd_print(out->printer, "\n");
}

static void begin_group(jd_sink *out, const char *key, bool is_list) {
    JD_ASSERT(out->depth < 31);
    if (out->format != FORMAT_JSON) return;
    begin_member(out, key, true);
    jd_print_raw(out->printer, is_list ? "[" : "{");
    out->depth++;
    uint32_t outer = bit_of_innermost(out) - 1;
    out->filled &= outer;
    out->tall &= outer;
    out->lists = (out->lists & outer) | (is_list ? bit_of_innermost(out) : 0);
}

void jd_begin_object(jd_sink *out, const char *key) { begin_group(out, key, false); }

void jd_begin_list(jd_sink *out, const char *key) { begin_group(out, key, true); }

void jd_end(jd_sink *out) {
    JD_ASSERT(out->format != FORMAT_JSON || out->depth > 0);
    if (out->format != FORMAT_JSON) return;
    uint32_t innermost = bit_of_innermost(out);
    if (out->tall & innermost) jd_print(out->printer, "\n");
    jd_print_raw(out->printer, out->lists & innermost ? "]" : "}");
    out->depth--;
    end_member(out);
}

static void print_json_path(jd_printer *out, table_cell path) {
    jd_print_raw(out, "[");
    for (size_t i = 0; i < path.name_count; i++) {
        if (i) jd_print_raw(out, ", ");
        jd_print_json(out, path.names[i]);
    }
    jd_print_raw(out, "]");
}

void jd_put_value(jd_sink *out, const char *key, table_cell value) {
    if (out->format != FORMAT_JSON) return;
    begin_member(out, key, false);
    if (value.type == CELL_NULL) jd_print_raw(out->printer, "null");
    else if (value.type == CELL_TEXT) jd_print_json(out->printer, value.text);
    else if (value.type == CELL_PATH) print_json_path(out->printer, value);
    else if (value.type == CELL_REAL && isinf(value.real))
        jd_print_raw(out->printer, jd_json_infinity(value.real));
    else jd_print_cell(out->printer, value, false);
    end_member(out);
}

static void put_json_fields(jd_sink *out, const table *rows, size_t row) {
    for (size_t column = 0; column < rows->column_count; column++) {
        const char *key = rows->columns[column].key;
        if (key) jd_put_value(out, key, rows->cell(rows->context, row, column));
    }
}

// ---- CSV

static void print_csv_cell(jd_printer *out, table_cell cell) {
    if (cell.type == CELL_TEXT) {
        jd_print_csv(out, cell.text);
    } else if (cell.type == CELL_PATH) {
        jd_printer joined = {0};
        jd_print_csv(out, jd_cell_text(&joined, cell, false));
        jd_printer_free(&joined);
    } else {
        jd_print_cell(out, cell, false);
    }
}

// A NULL `row` stands for the header.
static void print_csv_line(jd_printer *out, const table *rows, const size_t *row) {
    const char *separator = "";
    for (size_t column = 0; column < rows->column_count; column++) {
        const char *key = rows->columns[column].key;
        if (!key) continue;
        jd_print_raw(out, separator);
        print_csv_cell(out, row ? rows->cell(rows->context, *row, column) : jd_text_cell(key));
        separator = ",";
    }
    jd_print(out, "\n");
}

static void put_csv_rows(jd_sink *out, const table *rows, size_t first, size_t end) {
    if (!out->has_csv_header) print_csv_line(out->printer, rows, NULL);
    out->has_csv_header = true;
    for (size_t row = first; row < end; row++) print_csv_line(out->printer, rows, &row);
}

void jd_put_csv_header(jd_sink *out, const char *keys) {
    if (out->format != FORMAT_CSV || out->has_csv_header) return;
    out->has_csv_header = true;
    for (; *keys; keys++) jd_print(out->printer, "%c", *keys == ' ' ? ',' : *keys);
    jd_print(out->printer, "\n");
}

// ---- Tables and words

void jd_put_rows(jd_sink *out, const table *rows) {
    switch (out->format) {
    case FORMAT_TEXT: jd_table_text(out->printer, rows, (table_layout){out->width, 0}); break;
    case FORMAT_CSV: put_csv_rows(out, rows, 0, rows->row_count); break;
    case FORMAT_JSON:
        for (size_t row = 0; row < rows->row_count; row++) {
            jd_begin_object(out, NULL);
            put_json_fields(out, rows, row);
            jd_end(out);
        }
        break;
    }
}

void jd_put_table(jd_sink *out, const char *key, const table *rows) {
    jd_begin_list(out, key);
    jd_put_rows(out, rows);
    jd_end(out);
}

void jd_put_row_fields(jd_sink *out, const table *rows, size_t row) {
    switch (out->format) {
    case FORMAT_TEXT: jd_table_fields(out->printer, rows, row, 0, 0); break;
    case FORMAT_CSV: put_csv_rows(out, rows, row, row + 1); break;
    case FORMAT_JSON: put_json_fields(out, rows, row); break;
    }
}

void jd_put_words(jd_sink *out, const char *format, ...) {
    if (out->format != FORMAT_TEXT) return;
    va_list arguments;
    va_start(arguments, format);
    jd_print_list(out->printer, format, arguments);
    va_end(arguments);
}

void jd_put_name(jd_sink *out, const char *text) {
    if (out->format == FORMAT_TEXT) jd_print_plain(out->printer, text);
}
