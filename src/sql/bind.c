// Turns the values that SQLite supplies for the terms of a plan into a filter and arguments.
#include "sql/plan.h"

#include <math.h>

// The values of a term, one by one: those of its IN, or else the only one.
typedef struct {
    sqlite3_value *supplied, *value;
    bool is_list, failed;
} value_reader;

static bool next_value(value_reader *in) {
    if (!in->is_list) return (in->value = in->value ? NULL : in->supplied) != NULL;
    int status = in->value ? sqlite3_vtab_in_next(in->supplied, &in->value)
                           : sqlite3_vtab_in_first(in->supplied, &in->value);
    in->failed = status != SQLITE_OK && status != SQLITE_DONE;
    return status == SQLITE_OK;
}

static bool is_number(int type) { return type == SQLITE_INTEGER || type == SQLITE_FLOAT; }

// Rounds a number to an integer in [-1, TIME_LIMIT]. Every key lies strictly between those two.
static int64_t round_number(sqlite3_value *value, double (*rounding)(double)) {
    if (sqlite3_value_type(value) == SQLITE_INTEGER) {
        int64_t integer = sqlite3_value_int64(value);
        return GREATER(LESSER(integer, TIME_LIMIT), -1);
    }
    return (int64_t)fmax(fmin(rounding(sqlite3_value_double(value)), (double)TIME_LIMIT), -1);
}

// ---- Integer keys

// The keys that may stand in that relation to a value.
static time_range keys_allowed(int relation, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) return (time_range){0, 0};
    if (!is_number(type)) return (time_range){0, TIME_LIMIT};
    int64_t not_below = round_number(value, ceil), above = round_number(value, floor) + 1;
    switch (relation) {
    case SQLITE_INDEX_CONSTRAINT_GT: return (time_range){above, TIME_LIMIT};
    case SQLITE_INDEX_CONSTRAINT_GE: return (time_range){not_below, TIME_LIMIT};
    case SQLITE_INDEX_CONSTRAINT_LT: return (time_range){0, not_below};
    case SQLITE_INDEX_CONSTRAINT_LE: return (time_range){0, above};
    default: return (time_range){not_below, above};
    }
}

static int by_id(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void sort_distinct(track_list *tracks) {
    ARRAY_SORT(*tracks, by_id);
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++)
        if (!kept || tracks->items[kept - 1] != tracks->items[i])
            tracks->items[kept++] = tracks->items[i];
    tracks->count = kept;
}

// A list narrows its key to the range around its values. The first list of tracks is kept as well.
static void bind_integers(row_filter *filter, plan_term term, value_reader *in) {
    bool lists_tracks = term.is_list && term.key == KEY_TRACK && !filter->lists_tracks;
    time_range hull = {TIME_LIMIT, 0};
    if (lists_tracks) filter->tracks.count = 0;
    while (next_value(in)) {
        time_range keys = keys_allowed(term.relation, in->value);
        if (keys.from >= keys.to) continue;
        hull = (time_range){LESSER(hull.from, keys.from), GREATER(hull.to, keys.to)};
        lists_tracks &= keys.to == keys.from + 1;
        if (lists_tracks && keys.from > 0 && keys.from < TRACK_LIMIT)
            ARRAY_PUSH(filter->tracks, (uint32_t)keys.from);
    }
    if (in->failed) return;
    if (lists_tracks) sort_distinct(&filter->tracks);
    filter->lists_tracks |= lists_tracks;
    time_range *range = &filter->ranges[term.key];
    *range = (time_range){GREATER(range->from, hull.from), LESSER(range->to, hull.to)};
    filter->is_empty |= range->from >= range->to;
}

// ---- Text keys

// NULL unless it is compared as text for certain: under numeric affinity, '1.0' equals '1'.
static const char *plain_text(sqlite3_value *value) {
    if (sqlite3_value_type(value) != SQLITE_TEXT) return NULL;
    sqlite3_value *copy = sqlite3_value_dup(value); // since asking converts it
    bool is_plain = copy && sqlite3_value_numeric_type(copy) == SQLITE_TEXT;
    sqlite3_value_free(copy);
    return is_plain ? (const char *)sqlite3_value_text(value) : NULL;
}

static void bind_texts(row_filter *filter, plan_term term, value_reader *in) {
    text_condition condition = {.key = term.key,
                                .match = term.relation == SQLITE_INDEX_CONSTRAINT_LIKE ? MATCH_LIKE
                                         : term.relation == SQLITE_INDEX_CONSTRAINT_GLOB
                                             ? MATCH_GLOB
                                             : MATCH_EQUAL};
    bool is_understood = true;
    while (is_understood && next_value(in)) {
        if (sqlite3_value_type(in->value) == SQLITE_NULL) continue;
        const char *text = plain_text(in->value);
        if (text) ARRAY_PUSH(condition.choices, jd_copy_text(text));
        else is_understood = false;
    }
    if (!is_understood || in->failed) condition.key = KEY_NONE; // which nobody asks about
    ARRAY_PUSH(filter->texts, condition);
}

// ---- Arguments

static bool bind_argument(table_scan *scan, int index, sqlite3_value *value, jd_error *error) {
    const typed_column *parameter = &scan->table->parameters[index];
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) return true;
    if (parameter->type != COLUMN_TEXT && is_number(type)) {
        scan->arguments[index] = integer_cell(round_number(value, ceil));
        return true;
    }
    const unsigned char *text = type == SQLITE_TEXT ? sqlite3_value_text(value) : NULL;
    if (parameter->type == COLUMN_TEXT && text) {
        scan->arguments[index] = jd_text_cell(jd_copy_text((const char *)text));
        return true;
    }
    return jd_fail(error, "%s() needs %s or NULL for %s", scan->table->name,
                   parameter->type == COLUMN_TEXT ? "text" : "a number", parameter->name);
}

bool bind_scan(table_scan *scan, const sql_plan *plan, sqlite3_value **values, jd_error *error) {
    unbind_scan(scan);
    for (int i = 0; i < plan->term_count; i++) {
        plan_term term = plan->terms[i];
        value_reader in = {.supplied = values[i], .is_list = term.is_list};
        if (term.key >= FIRST_TEXT_KEY) bind_texts(&scan->filter, term, &in);
        else if (term.key) bind_integers(&scan->filter, term, &in);
        else if (!bind_argument(scan, term.parameter, values[i], error)) return false;
    }
    return true;
}

void unbind_scan(table_scan *scan) {
    filter_reset(&scan->filter);
    for (size_t i = 0; i < COUNT_OF(scan->arguments); i++) {
        if (scan->arguments[i].type == CELL_TEXT) free((char *)scan->arguments[i].text);
        scan->arguments[i] = NULL_CELL;
    }
}
