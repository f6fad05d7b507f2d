// What `compare` and `check` both say of the runs.
#include "compare/print.h"

void print_subject(const document *to, const comparison *all) {
    if (all->process) print_foreign(to, all->process);
    else jd_print(to->out, "all processes");
    if (!all->frame_set) return;
    jd_print(to->out, ", frame set ");
    print_foreign(to, all->frame_set);
}

void put_problems(jd_sink *out, const comparison_list *list) {
    jd_begin_list(out, "problems");
    for (size_t i = 0; i < list->problems.count; i++)
        jd_put_value(out, NULL, jd_text_cell(list->problems.items[i]));
    jd_end(out);
}

void print_problems(const document *to, const comparison_list *list) {
    for (size_t i = 0; i < list->problems.count; i++) {
        jd_print(to->out, "- ");
        print_foreign(to, list->problems.items[i]);
        jd_print(to->out, "\n");
    }
}

static table_cell run_cell(void *context, size_t row, size_t column) {
    const compared_side *one = context;
    const run_facts *facts = &one->facts.items[row];
    const portion *whole = &one->runs.items[row];
    const table_cell cells[] = {
        jd_text_cell(facts->path),
        jd_number_cell(facts->pid ? CELL_INTEGER : CELL_NULL, facts->pid),
        jd_number_cell(CELL_INTEGER, whole->frames.count),
        jd_number_cell(CELL_INTEGER, (uint64_t)whole->duration),
    };
    return cells[column];
}

void put_runs(jd_sink *out, const comparison *all) {
    static const table_column columns[] = {
        {"trace", NULL}, {"pid", NULL}, {"frames", NULL}, {"duration_ns", NULL}};
    for (side which = BASE; which < SIDES; which++) {
        const compared_side *one = &all->sides[which];
        jd_put_table(out, side_names[which],
                     &(table){columns, COUNT_OF(columns), one->runs.count, run_cell, (void *)one});
    }
}

void print_run_counts(jd_printer *out, size_t base, size_t head) {
    if (base) jd_print(out, "%zu base and ", base);
    jd_print(out, "%zu head run%s", head, head == 1 ? "" : "s");
}
