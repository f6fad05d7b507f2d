#include "base/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/units.h"

enum { GUTTER = 2, NARROWEST_TEXT = 12 };

static bool is_text(table_cell cell) { return cell.type == CELL_TEXT || cell.type == CELL_PATH; }

void jd_print_cell(jd_printer *out, table_cell cell, bool for_people) {
    char unit[UNIT_TEXT_SIZE];
    switch (cell.type) {
    case CELL_NULL: jd_print_raw(out, for_people ? "-" : ""); break;
    case CELL_TEXT:
    case CELL_FIGURE: jd_print_raw(out, cell.text); break;
    case CELL_BOOLEAN:
        if (for_people) jd_print_raw(out, cell.integer ? "yes" : "no");
        else jd_print_raw(out, cell.integer ? "true" : "false");
        break;
    case CELL_PATH:
        for (size_t i = 0; i < cell.name_count; i++) {
            if (i) jd_print_raw(out, "::");
            jd_print_plain(out, cell.names[i]);
        }
        break;
    case CELL_COUNT:
    case CELL_DURATION:
    case CELL_INTEGER:
        if (!for_people || cell.type == CELL_INTEGER) jd_print_integer(out, cell.integer);
        else if (cell.type == CELL_COUNT)
            jd_print_raw(out, jd_format_count(unit, (uint64_t)cell.integer));
        else jd_print_raw(out, jd_format_duration(unit, (double)cell.integer));
        break;
    case CELL_BYTES:
        if (!for_people) jd_print_integer(out, cell.integer);
        else if (cell.integer < 0)
            jd_print(out, "-%s", jd_format_bytes(unit, -(uint64_t)cell.integer));
        else jd_print_raw(out, jd_format_bytes(unit, (uint64_t)cell.integer));
        break;
    case CELL_UNSIGNED: jd_print(out, "%" PRIu64, (uint64_t)cell.integer); break;
    case CELL_REAL:
        if (isinf(cell.real)) jd_print_raw(out, cell.real > 0 ? "Inf" : "-Inf");
        else jd_print_number(out, cell.real);
        break;
    case CELL_MEAN_DURATION:
        jd_print_raw(out, for_people ? jd_format_duration(unit, cell.real)
                                     : jd_format_decimal(unit, cell.real, 2));
        break;
    case CELL_PERCENT:
        jd_print_raw(out, jd_format_decimal(unit, cell.real, for_people ? 1 : 3));
        if (for_people) jd_print_raw(out, "%");
        break;
    }
}

const char *jd_cell_text(jd_printer *scratch, table_cell cell, bool for_people) {
    if (cell.type == CELL_TEXT) return cell.text;
    scratch->length = 0;
    jd_print_cell(scratch, cell, for_people);
    if (!scratch->line) return "";
    scratch->line[scratch->length] = 0;
    return scratch->line;
}

// ---- Text

typedef struct {
    size_t width;
    bool is_text; // and so aligned left, and cut if need be
} column_shape;

static void measure(const table *data, column_shape *shapes, jd_printer *scratch) {
    for (size_t column = 0; column < data->column_count; column++) {
        if (!data->columns[column].heading) continue;
        column_shape *shape = &shapes[column];
        *shape = (column_shape){jd_plain_width(data->columns[column].heading), !data->row_count};
        for (size_t row = 0; row < data->row_count; row++) {
            table_cell cell = data->cell(data->context, row, column);
            size_t width = cell.indent + jd_plain_width(jd_cell_text(scratch, cell, true));
            shape->width = GREATER(shape->width, width);
            shape->is_text |= is_text(cell);
        }
    }
}

static void fit(const table *data, column_shape *shapes, table_layout layout) {
    if (layout.label_width) shapes[0].width = layout.label_width;
    size_t total = 0;
    for (size_t i = 0; i < data->column_count; i++)
        if (data->columns[i].heading) total += shapes[i].width + (total ? GUTTER : 0);
    for (; layout.width && total > layout.width; total--) {
        column_shape *widest = NULL;
        for (size_t i = layout.label_width ? 1 : 0; i < data->column_count; i++)
            if (shapes[i].is_text && shapes[i].width > (widest ? widest->width : NARROWEST_TEXT))
                widest = &shapes[i];
        if (!widest) return;
        widest->width--;
    }
}

// Padding is owed rather than printed, so that no line ends in spaces.
static void print_cell(jd_printer *out, table_cell cell, const char *text, column_shape shape,
                       size_t *owed) {
    // Past half the column, deeper rows stop moving right and keep room for their names.
    size_t natural = jd_plain_width(text), lead = shape.width - LESSER(natural, shape.width);
    if (shape.is_text) lead = LESSER(cell.indent, GREATER(lead, shape.width / 2));
    *owed += lead;
    if (natural) {
        jd_print_spaces(out, *owed);
        *owed = 0;
    }
    *owed += shape.width - lead -
             jd_print_fitted(out, text, shape.width - lead, cell.type == CELL_PATH) + GUTTER;
}

void jd_table_text(jd_printer *out, const table *data, table_layout layout) {
    column_shape *shapes = calloc(data->column_count + 1, sizeof *shapes);
    out->incomplete |= !shapes;
    if (!shapes) return;
    jd_printer scratch = {0};
    measure(data, shapes, &scratch);
    fit(data, shapes, layout);
    for (size_t line = 0; line <= data->row_count; line++) {
        size_t owed = 0;
        for (size_t column = 0; column < data->column_count; column++) {
            const char *heading = data->columns[column].heading;
            if (!heading) continue;
            table_cell cell =
                line ? data->cell(data->context, line - 1, column) : jd_text_cell(heading);
            print_cell(out, cell, jd_cell_text(&scratch, cell, true), shapes[column], &owed);
        }
        jd_print(out, "\n");
    }
    jd_printer_free(&scratch);
    free(shapes);
}

void jd_table_fields(jd_printer *out, const table *data, size_t row, size_t first_column,
                     size_t indent) {
    jd_printer scratch = {0};
    size_t widest = 0;
    for (size_t column = first_column; column < data->column_count; column++)
        if (data->columns[column].heading)
            widest = GREATER(widest, strlen(data->columns[column].heading));
    for (size_t column = first_column; column < data->column_count; column++) {
        if (!data->columns[column].heading) continue;
        jd_print_spaces(out, indent);
        jd_print(out, "  %-*s  ", (int)widest, data->columns[column].heading);
        jd_print_plain(out, jd_cell_text(&scratch, data->cell(data->context, row, column), true));
        jd_print(out, "\n");
    }
    jd_printer_free(&scratch);
}

void jd_table_blocks(jd_printer *out, const table *data) {
    jd_printer scratch = {0};
    for (size_t row = 0; row < data->row_count; row++) {
        table_cell title = data->cell(data->context, row, 0);
        if (row) jd_print(out, "\n");
        jd_print_spaces(out, title.indent);
        jd_print_plain(out, jd_cell_text(&scratch, title, true));
        jd_print(out, "\n");
        jd_table_fields(out, data, row, 1, title.indent);
    }
    jd_printer_free(&scratch);
}
