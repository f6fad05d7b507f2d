#include "sql/plan.h"

#include "analysis/frames.h"
#include "store/events/cursor.h"
#include "store/events/derived.h"

table_size measure_table(query *asking, const trace_table *described, const track_list *tracks) {
    const trace *file = asking->file;
    const event_kind *events = described->events;
    uint64_t rows = 200;
    if (events) rows = trace_event_count(query_for_events(asking, events)->file, events);
    else if (described->source->count) rows = described->source->count(file, tracks);
    // A range of time in a join is most often a frame.
    uint64_t frames = frame_count(file, find_frame_set(file, NULL));
    return (table_size){(double)GREATER(rows, 1), (double)GREATER(tracks->count, 1),
                        (double)GREATER(frames, 100)};
}

// ---- Costs

// What the terms of a plan say about one key.
enum { HAS_LOWER = 1, HAS_UPPER = 2, HAS_BOTH = 3, HAS_VALUE = 4, HAS_LIST = 8 };

static unsigned bounds_of(plan_term term) {
    switch (term.relation) {
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE: return HAS_LOWER;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE: return HAS_UPPER;
    case SQLITE_INDEX_CONSTRAINT_EQ: return term.is_list ? HAS_LIST : HAS_VALUE;
    default: return HAS_LIST; // a pattern
    }
}

// The share of rows that is left, given what one value leaves and what a range leaves.
static double share_left(unsigned bounds, double by_value, double by_range) {
    if (bounds & HAS_VALUE) return by_value;
    if (bounds & HAS_LIST) return LESSER(4 * by_value, 0.9);
    return bounds == HAS_BOTH ? GREATER(by_range, by_value) : bounds ? 0.5 : 1;
}

// The unit is handing one row to SQLite. The figures need only be good enough to rank join orders.
static void estimate(const sql_plan *plan, table_size size, sqlite3_index_info *request) {
    enum { TRACK_COST = 10 }; // of walking down the index
    unsigned bounds[KEYS] = {0};
    for (int i = 0; i < plan->term_count; i++)
        bounds[plan->terms[i].key] |= bounds_of(plan->terms[i]);

    unsigned track = bounds[KEY_TRACK] | bounds[KEY_TRACK_NAME] | bounds[KEY_TRACK_SYSTEM];
    double tracks = size.tracks * share_left(track, 1 / size.tracks, 0.25);
    double per_track = GREATER(size.rows / size.tracks, 1);
    unsigned time = bounds[KEY_START] | bounds[KEY_END];
    double timely = tracks * per_track * share_left(time, 1 / per_track, 1 / size.windows);
    // Tracks with fewer rows than there are frames seldom meet one, and are passed over quickly.
    if (time == HAS_BOTH) timely = GREATER(tracks * per_track / size.windows, 1);
    double walked = time == HAS_BOTH ? LESSER(tracks, timely) : tracks;
    double read = timely * share_left(bounds[KEY_NUMBER], 1 / per_track, 0.01);
    double given = read * share_left(bounds[KEY_DURATION], 0.01, 0.25) *
                   share_left(bounds[KEY_NAME], 0.02, 1) * share_left(bounds[KEY_SYSTEM], 0.2, 1);
    request->estimatedRows = (sqlite3_int64)LESSER(given + 1, (double)TIME_LIMIT);
    request->estimatedCost = TRACK_COST * walked + (tracks - walked) + read / 4 + given;
}

// ---- Terms

// How a relation is written, or NULL if it is of no use on that key.
static const char *spell_relation(int relation, index_key key) {
    bool is_text = key >= FIRST_TEXT_KEY;
    switch (relation) {
    case SQLITE_INDEX_CONSTRAINT_EQ: return "=";
    case SQLITE_INDEX_CONSTRAINT_GT: return is_text ? NULL : ">";
    case SQLITE_INDEX_CONSTRAINT_GE: return is_text ? NULL : ">=";
    case SQLITE_INDEX_CONSTRAINT_LT: return is_text ? NULL : "<";
    case SQLITE_INDEX_CONSTRAINT_LE: return is_text ? NULL : "<=";
    case SQLITE_INDEX_CONSTRAINT_LIKE: return is_text ? " LIKE" : NULL;
    case SQLITE_INDEX_CONSTRAINT_GLOB: return is_text ? " GLOB" : NULL;
    default: return NULL;
    }
}

// `idxStr` only describes the plan, for EXPLAIN QUERY PLAN.
static void add_term(sql_plan *plan, sqlite3_index_info *request, int constraint, plan_term term,
                     const char *column) {
    plan->terms[plan->term_count++] = term;
    request->aConstraintUsage[constraint].argvIndex = plan->term_count;
    request->idxStr =
        sqlite3_mprintf("%z%s%s%s", request->idxStr, request->idxStr ? ", " : "", column,
                        term.is_list ? " IN" : spell_relation(term.relation, term.key));
    request->needToFreeIdxStr = true;
}

static void take_conditions(const column_choice *columns, sqlite3_index_info *request,
                            sql_plan *plan) {
    for (int i = 0; i < request->nConstraint && plan->term_count < PLAN_TERM_LIMIT; i++) {
        const struct sqlite3_index_constraint *condition = &request->aConstraint[i];
        if (!condition->usable || condition->iColumn < 0) continue;
        const typed_column *column = columns->items[condition->iColumn];
        plan_term term = {.key = column->key, .relation = condition->op};
        if (!term.key || !spell_relation(term.relation, term.key)) continue;
        // Otherwise each value of an IN gets a pass of its own, which pays if passes are short.
        if (term.key == KEY_TRACK || term.key == KEY_DURATION || term.key >= FIRST_TEXT_KEY)
            term.is_list = sqlite3_vtab_in(request, i, true);
        add_term(plan, request, i, term, column->name);
    }
}

// SQLite passes the arguments of a function as equalities on its hidden columns, from `first` on.
// Returns false if one comes from a table that this order of joining has not reached yet.
static bool take_arguments(const trace_table *described, int first, sqlite3_index_info *request,
                           sql_plan *plan) {
    for (int parameter = 0; described->parameters[parameter].name; parameter++) {
        bool is_given = false, is_taken = false;
        for (int i = 0; i < request->nConstraint && !is_taken; i++) {
            const struct sqlite3_index_constraint *condition = &request->aConstraint[i];
            if (condition->iColumn != first + parameter ||
                condition->op != SQLITE_INDEX_CONSTRAINT_EQ)
                continue;
            is_given = true;
            if (!condition->usable) continue;
            add_term(plan, request, i, (plan_term){KEY_NONE, parameter, condition->op, false},
                     described->parameters[parameter].name);
            request->aConstraintUsage[i].omit = is_taken = true;
        }
        if (is_given && !is_taken) return false;
    }
    return true;
}

int choose_plan(const trace_table *described, const column_choice *columns, table_size size,
                sqlite3_index_info *request, sql_plan *plan) {
    *plan = (sql_plan){0};
    if (!described->parameters) take_conditions(columns, request, plan);
    else if (!take_arguments(described, (int)columns->count, request, plan))
        return SQLITE_CONSTRAINT;
    estimate(plan, size, request);
    return SQLITE_OK;
}
