// What `judder compare` and `judder check` print. docs/ci.md gives the formats.
#ifndef JUDDER_COMPARE_PRINT_H
#define JUDDER_COMPARE_PRINT_H

#include "compare/document.h"
#include "compare/gate.h"

// It has no JUnit form.
void print_changes(const document *to, const change_report *report);
void print_gate(const document *to, const gate_report *report);

// ---- What the two share

// The `"base": [...], "head": [...]` that list the runs.
void print_runs_json(jd_printer *out, const comparison *all);
// "7 base and 7 head runs"
void print_run_counts(jd_printer *out, const comparison *all);
// An array of rows by path.
void print_zone_changes_json(jd_printer *out, const comparison *all, const zone_changes *rows);

#endif
