#include "sql/schema.h"

#include "sql/adapter.h"
#include "sql/tables.h"

static const char *type_of(const sql_column *column) {
    return column->type ? sql_type_name(column->type) : "ANY";
}

static bool is_indexed(const sql_table *owner, const sql_column *column) {
    return column->key && !owner->parameters;
}

// ---- For people

static void print_columns(jd_printer *out, const sql_table *owner, const sql_column *columns) {
    for (const sql_column *column = columns; column && column->name; column++)
        jd_print(out, "  %c %-20s %-8s %s%s\n", is_indexed(owner, column) ? '*' : ' ', column->name,
                 type_of(column), columns == owner->parameters ? "argument: " : "", column->help);
}

static void print_table(jd_printer *out, const sql_table *shown) {
    jd_print(out, "%s", shown->name);
    for (const sql_column *at = shown->parameters; at && at->name; at++)
        jd_print(out, "%s%s%s", at == shown->parameters ? "(" : ", ", at->name,
                 at[1].name ? "" : ")");
    jd_print(out, ": %s\n", shown->purpose);
    print_columns(out, shown, shown->parameters);
    if (shown->columns == zone_columns && shown != &zone_table)
        jd_print(out, "    It has the columns of zone.\n");
    else print_columns(out, shown, shown->columns);
    jd_print(out, "\n");
}

// ---- For programs

typedef struct {
    const sql_table *owner;
    const sql_column *column;
    bool is_parameter;
} schema_row;

static const table_column schema_columns[] = {
    {"table", NULL},   {"column", NULL},    {"type", NULL},
    {"indexed", NULL}, {"parameter", NULL}, {"meaning", NULL},
};

static table_cell schema_cell(void *context, size_t index, size_t column) {
    const schema_row *row = (const schema_row *)context + index;
    const table_cell cells[COUNT_OF(schema_columns)] = {
        jd_text_cell(row->owner->name),
        jd_text_cell(row->column->name),
        jd_text_cell(type_of(row->column)),
        jd_number_cell(CELL_BOOLEAN, is_indexed(row->owner, row->column)),
        jd_number_cell(CELL_BOOLEAN, row->is_parameter),
        jd_text_cell(row->column->help),
    };
    return cells[column];
}

static void print_rows(jd_printer *out, output_format format) {
    ARRAY(schema_row) rows = {0};
    for (const sql_table *const *owner = sql_tables; *owner; owner++) {
        for (const sql_column *at = (*owner)->columns; at->name; at++)
            ARRAY_PUSH(rows, (schema_row){*owner, at, false});
        for (const sql_column *at = (*owner)->parameters; at && at->name; at++)
            ARRAY_PUSH(rows, (schema_row){*owner, at, true});
    }
    table all = {schema_columns, COUNT_OF(schema_columns), rows.count, schema_cell, rows.items};
    if (format == FORMAT_CSV) {
        jd_table_csv(out, &all);
    } else {
        jd_table_json(out, &all);
        jd_print(out, "\n");
    }
    ARRAY_FREE(rows);
}

void sql_print_schema(jd_printer *out, output_format format) {
    if (format != FORMAT_TEXT) {
        print_rows(out, format);
        return;
    }
    for (const sql_table *const *shown = sql_tables; *shown; shown++) print_table(out, *shown);
    jd_print(out, "Conditions on columns marked * are answered from the index.\n"
                  "An argument that is NULL or left out sets no limit.\n");
}
