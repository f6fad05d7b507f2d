// The manual's pages of commands, SQL tables and diagnostics.
#include "cli/command.h"
#include "manual/fill.h"
#include "sql/adapter.h"
#include "store/diagnostics.h"
#include "table/feature.h"

// For a text of the help, which knows nothing of Markdown.
static void put_text(FILE *to, const char *text) {
    for (; *text; text++) {
        if (*text == '|' || *text == '*' || *text == '<') fputc('\\', to);
        fputc(*text, to);
    }
}

// For code in a cell of a table, where only a bar means something.
static void put_code(FILE *to, const char *code) {
    for (; *code; code++) {
        if (*code == '|') fputc('\\', to);
        fputc(*code, to);
    }
}

static void put_last_cell(FILE *to, const char *text) {
    put_text(to, text);
    fputs(" |\n", to);
}

// ---- Commands

static void put_flag(FILE *to, const flag *row) {
    fputs("| ", to);
    if (row->alias) fprintf(to, "`%s`, ", row->alias);
    fprintf(to, "`%s", row->name);
    if (row->value_name) {
        fputc(' ', to);
        put_code(to, row->value_name);
    }
    fputs("` | ", to);
    put_last_cell(to, row->help);
}

static void put_command(FILE *to, const command *shown) {
    fprintf(to, "\n## %s\n\n    judder %s %s\n\n", shown->name, shown->name, shown->usage);
    put_text(to, shown->purpose);
    fputs(". ", to);
    put_text(to, shown->details);

    fputs("\n\n| Option | Effect |\n| --- | --- |\n", to);
    for (const flag_group *group = shown->groups; group->flags; group++)
        for (const flag *row = group->flags; row->name; row++) put_flag(to, row);

    fputs("\n```sh\n", to);
    for (const command_example *example = shown->examples; example->words; example++)
        fprintf(to, "# %s\njudder %s %s\n", example->purpose, shown->name, example->words);
    fputs("```\n", to);
}

void fill_command_page(FILE *to) {
    fputs("| Command | Job |\n| --- | --- |\n", to);
    for (const command *const *each = all_commands(); *each; each++) {
        fprintf(to, "| [`%s`](#%s) | ", (*each)->name, (*each)->name);
        put_last_cell(to, (*each)->purpose);
    }
    for (const command *const *each = all_commands(); *each; each++) put_command(to, *each);
}

// ---- SQL tables

static void put_column(FILE *to, const typed_column *column, bool is_indexed) {
    const char *bold = is_indexed ? "**" : "";
    const char *type = column->type == COLUMN_ANY ? "ANY" : sql_type_name(column);
    fprintf(to, "| %s`%s`%s | %s | ", bold, column->name, bold, type);
    put_last_cell(to, column->help);
}

static void put_sql_table(FILE *to, const trace_table *shown) {
    fprintf(to, "\n## %s\n\n", shown->name);
    put_text(to, shown->purpose);
    fputs(".\n", to);

    if (shown->parameters) {
        fputs("\n| Argument | Type | Meaning |\n| --- | --- | --- |\n", to);
        for (const typed_column *at = shown->parameters; at->name; at++) put_column(to, at, false);
    }
    fputs("\n| Column | Type | Meaning |\n| --- | --- | --- |\n", to);
    column_choice chosen = choose_columns(&shown->view);
    for (size_t i = 0; i < chosen.count; i++)
        put_column(to, chosen.items[i], chosen.items[i]->key && !shown->parameters);
}

void fill_table_page(FILE *to) {
    fputs("| Table or function | Has |\n| --- | --- |\n", to);
    table_list tables = list_tables(NULL);
    for (size_t i = 0; i < tables.all.count; i++) {
        const trace_table *each = tables.all.items[i];
        fprintf(to, "| [`%s%s`](#%s) | ", each->name, each->parameters ? "()" : "", each->name);
        put_last_cell(to, each->purpose);
    }
    for (size_t i = 0; i < tables.all.count; i++) put_sql_table(to, tables.all.items[i]);
    table_list_free(&tables);
}

// ---- Diagnostics

void fill_diagnostic_page(FILE *to) {
    static const char *const stops_check[] = {
        [LOSES_NOTHING] = "no",
        [LOSES_SAMPLES] = "with `--kind`",
        [LOSES_EVENTS] = "yes",
    };
    fputs("| Diagnostic | Meaning | Stops `check` |\n| --- | --- | --- |\n", to);
    for (size_t i = 0; i < DIAGNOSTIC_KINDS; i++) {
        const diagnostic_definition *kind = &diagnostic_kinds[i];
        fprintf(to, "| `%s` | %s | %s |\n", kind->name, kind->meaning, stops_check[kind->loss]);
    }
}
