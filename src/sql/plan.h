// Plans: which of a query's conditions a pass over a table takes, and what that pass costs.
#ifndef JUDDER_SQL_PLAN_H
#define JUDDER_SQL_PLAN_H

#include <sqlite3.h>

#include "table/scan.h"

enum { PLAN_TERM_LIMIT = 16 }; // further conditions are left to SQLite

// A condition whose right-hand side SQLite supplies at the start of each pass.
typedef struct {
    index_key key; // KEY_NONE for an argument
    int parameter; // of an argument
    int relation;  // an SQLITE_INDEX_CONSTRAINT_
    bool is_list;  // an IN, with all of its values at once
} plan_term;

typedef struct {
    plan_term terms[PLAN_TERM_LIMIT];
    int term_count;
} sql_plan;

// Each is at least 1.
typedef struct {
    double rows, tracks;
    double windows; // how many times a typical range of time goes into the trace
} table_size;

table_size measure_table(query *asking, const trace_table *described, const track_list *tracks);
// Does the work of xBestIndex, but for `idxNum`, and returns its status.
int choose_plan(const trace_table *described, const column_choice *columns, table_size size,
                sqlite3_index_info *request, sql_plan *plan);

// ---- bind.c

// Fills in the filter and the arguments of a scan. Refuses an argument of the wrong type.
bool bind_scan(table_scan *scan, const sql_plan *plan, sqlite3_value **values, jd_error *error);
// Frees what binding holds. The scan can be bound again.
void unbind_scan(table_scan *scan);

#endif
