// What `judder compare` and `judder check` print. docs/reference/ci.md gives the formats.
#ifndef JUDDER_COMPARE_PRINT_H
#define JUDDER_COMPARE_PRINT_H

#include "compare/document.h"
#include "compare/gate.h"
#include "compare/tags.h"

// It has no JUnit form.
void print_changes(const document *to, const change_list *changes, const build_tags *tags);
void print_gate(const document *to, const gate_report *report);

// ---- What the two share

// "game, frame set default"
void print_subject(const document *to, const comparison *all);
// The `"problems": [...]` of the runs.
void put_problems(jd_sink *out, const comparison_list *list);
// A list for people, with a line for each.
void print_problems(const document *to, const comparison_list *list);
// The `"base": [...], "head": [...]` that list the runs.
void put_runs(jd_sink *out, const comparison *all);
// "7 base and 7 head runs"
void print_run_counts(jd_printer *out, size_t base, size_t head);
// A list of rows by path.
void put_zone_changes(const document *to, const char *key, const comparison *all,
                      const zone_changes *rows);
// A table under "memory".
void print_memory_changes(const document *to, const change_report *report);

#endif
