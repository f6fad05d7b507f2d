#include "sql/schema.h"

#include "sql/adapter.h"
#include "table/feature.h"

typedef struct {
    const trace_table *owner;
    const typed_column *column;
    bool is_parameter;
} schema_row;

typedef ARRAY(schema_row) schema_rows;

static void list_parameters(const trace_table *owner, schema_rows *out) {
    for (const typed_column *at = owner->parameters; at && at->name; at++)
        ARRAY_PUSH(*out, (schema_row){owner, at, true});
}

static void list_columns(const trace_table *owner, schema_rows *out) {
    column_choice chosen = choose_columns(&owner->view);
    for (size_t i = 0; i < chosen.count; i++)
        ARRAY_PUSH(*out, (schema_row){owner, chosen.items[i], false});
}

static const char *type_of(const schema_row *row) {
    return row->column->type == COLUMN_ANY ? "ANY" : sql_type_name(row->column);
}

static bool is_indexed(const schema_row *row) {
    return row->column->key && !row->owner->parameters;
}

// ---- For people

static void put_description(jd_sink *out, const table_list *tables, const trace_table *shown) {
    jd_put_words(out, "%s", shown->name);
    for (const typed_column *at = shown->parameters; at && at->name; at++)
        jd_put_words(out, "%s%s%s", at == shown->parameters ? "(" : ", ", at->name,
                     at[1].name ? "" : ")");
    jd_put_words(out, ": %s\n", shown->purpose);

    const trace_table *model = shown;
    for (size_t i = 0; shown->parameters && model == shown && i < tables->all.count; i++)
        if (!tables->all.items[i]->parameters &&
            tables->all.items[i]->view.columns == shown->view.columns)
            model = tables->all.items[i];
    schema_rows rows = {0};
    list_parameters(shown, &rows);
    if (model == shown) list_columns(shown, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        const schema_row *row = &rows.items[i];
        jd_put_words(out, "  %c %-20s %-8s %s%s\n", is_indexed(row) ? '*' : ' ', row->column->name,
                     type_of(row), row->is_parameter ? "argument: " : "", row->column->help);
    }
    if (model != shown) jd_put_words(out, "    It has the columns of %s.\n", model->name);
    jd_put_words(out, "\n");
    ARRAY_FREE(rows);
}

// ---- For programs

static const table_column schema_columns[] = {
    {"table", NULL},   {"column", NULL},    {"type", NULL},
    {"indexed", NULL}, {"parameter", NULL}, {"meaning", NULL},
};

static table_cell schema_cell(void *context, size_t index, size_t column) {
    const schema_row *row = (const schema_row *)context + index;
    const table_cell cells[COUNT_OF(schema_columns)] = {
        jd_text_cell(row->owner->name),  jd_text_cell(row->column->name),
        jd_text_cell(type_of(row)),      boolean_cell(is_indexed(row)),
        boolean_cell(row->is_parameter), jd_text_cell(row->column->help),
    };
    return cells[column];
}

static void put_columns(jd_sink *out, const table_list *tables) {
    schema_rows rows = {0};
    for (size_t i = 0; i < tables->all.count; i++) {
        list_columns(tables->all.items[i], &rows);
        list_parameters(tables->all.items[i], &rows);
    }
    jd_put_table(
        out, NULL,
        &(table){schema_columns, COUNT_OF(schema_columns), rows.count, schema_cell, rows.items});
    ARRAY_FREE(rows);
}

void put_schema(jd_sink *out, const catalog *all) {
    table_list tables = list_tables(all);
    if (out->format == FORMAT_TEXT) {
        for (size_t i = 0; i < tables.all.count; i++)
            put_description(out, &tables, tables.all.items[i]);
        jd_put_words(out, "Conditions on columns marked * are answered from the index.\n"
                          "An argument that is NULL or left out sets no limit.\n");
    } else {
        put_columns(out, &tables);
    }
    table_list_free(&tables);
}
