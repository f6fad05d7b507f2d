#include "features/sampling/stack_excess.h"

#include "base/clock.h"
#include "base/hash.h"
#include "features/sampling/own_code.h"
#include "store/events/cursor.h"

// A sample or a wait. Those of usual frames count against the rest.
typedef struct {
    uint32_t stack;
    uint32_t own;  // its part in the program's own code, or all of it if it has none
    uint32_t path; // of the functions of that
    int64_t time, page_faults;
    int64_t grain; // the period of a sample
    bool is_in_kernel;
    thread_wait wait;
} share;

typedef ARRAY(share) share_array;

// ---- Reading

static void add_samples(inquiry *self, uint32_t thread, const stretch_array *during, int64_t parts,
                        share_array *shares) {
    // A sample is stored at its end. That of a long system call may lie past a cause that it is of.
    time_range hull = hull_of(during);
    hull.to += LESSER(length_of_range(hull), 5 * MILLISECONDS) + 1;
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &stack_sample_events, hull, WALK_FORWARD);
    for (const stack_sample *sample; (sample = event_cursor_next(&cursor));) {
        if (sample->thread != thread || sample->weight <= 0 || sample->weight >= TIME_LIMIT)
            continue;
        time_range span = {sample->time - sample->weight, sample->time};
        bool is_in_kernel = sample->mode == MODE_KERNEL;
        int64_t time = is_in_kernel ? overlap_with(during, span) : share_of_sample(during, span);
        if (time)
            ARRAY_PUSH(*shares, (share){sample->stack, .time = time / parts,
                                        .page_faults = (uint32_t)sample->page_faults / parts,
                                        .grain = is_in_kernel ? 0 : sample->weight,
                                        .is_in_kernel = is_in_kernel});
    }
    event_cursor_end(&cursor);
}

static void add_waits(inquiry *self, uint32_t thread, const stretch_array *during, int64_t parts,
                      bool is_for_processor, share_array *shares) {
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &wait_events, hull_of(during), WALK_FORWARD);
    for (const thread_wait *wait; (wait = event_cursor_next(&cursor));) {
        if (wait->thread != thread || (wait->kind == WAIT_PROCESSOR) != is_for_processor) continue;
        int64_t time = overlap_with(during, (time_range){wait->start, wait->end});
        int64_t omitted = LESSER(GREATER(wait->omitted, 0), length_of_range(hull_of(during)));
        if (time > 0)
            ARRAY_PUSH(*shares,
                       (share){wait->stack, .time = (time + omitted) / parts, .wait = *wait});
    }
    event_cursor_end(&cursor);
}

static void add_shares(inquiry *self, uint32_t thread, time_sort sort, const stretch_array *during,
                       int64_t parts, share_array *shares) {
    if (!during->count) return;
    if (sort == OF_WORK) add_samples(self, thread, during, parts, shares);
    else add_waits(self, thread, during, parts, false, shares);
}

// ---- The tree of functions

typedef ARRAY(uint32_t) stack_list;

// Lists the parts of a stack that end in each own frame, innermost first.
static void list_own_frames(const catalog *all, uint32_t own, stack_list *parts) {
    bool has_own = is_own_code(all, catalog_stack_location(all, own));
    parts->count = 0;
    for (size_t depth = 0; own && depth < DEPTH_LIMIT; depth++) {
        if (!has_own || is_own_code(all, catalog_stack_location(all, own))) ARRAY_PUSH(*parts, own);
        own = catalog_get_stack(all, own)->caller;
    }
}

static void place_shares(const catalog *all, share_array *shares, path_tree *paths) {
    jd_map placed = {0}; // from a stack to its `own` and `path`
    stack_list parts = {0};
    for (share *each = shares->items; each && each < shares->items + shares->count; each++) {
        uint64_t known = jd_map_get(&placed, each->stack);
        each->own = (uint32_t)(known >> 32);
        each->path = (uint32_t)known;
        if (known || !each->stack) continue;
        each->own = own_part_of_stack(all, each->stack);
        if (!each->own) each->own = each->stack;
        list_own_frames(all, each->own, &parts);
        for (size_t i = parts.count; i-- > 0;)
            each->path = jd_paths_child(paths, each->path,
                                        catalog_stack_location(all, parts.items[i])->site);
        jd_map_put(&placed, each->stack, jd_pair(each->own, each->path));
    }
    ARRAY_FREE(parts);
    jd_map_free(&placed);
}

static size_t depth_of(const path_tree *paths, uint32_t path) {
    size_t depth = 0;
    for (; path; path = paths->nodes[path].parent) depth++;
    return depth;
}

// How many calls lead from `outer` to `path`, or -1 if that does not lie under it.
static int64_t calls_between(const path_tree *paths, uint32_t outer, uint32_t path) {
    int64_t calls = 0;
    for (; path > outer; path = paths->nodes[path].parent) calls++;
    return path == outer ? calls : -1;
}

static uint32_t innermost_with_half(const path_tree *paths, const int64_t *sums, uint32_t outer) {
    uint32_t chosen = outer;
    for (uint32_t path = outer + 1; outer && path < paths->count; path++) {
        if (sums[path] <= sums[outer] / 2 || calls_between(paths, outer, path) < 0) continue;
        if (depth_of(paths, path) > depth_of(paths, chosen)) chosen = path;
    }
    return chosen;
}

// Its heaviest callee, if a few of those have three quarters of a function's excess; or 0.
static uint32_t heaviest_of_few(const path_tree *paths, const int64_t *sums, uint32_t caller) {
    uint32_t heaviest = 0;
    int64_t covered = 0;
    for (uint32_t path = caller + 1; path < paths->count; path++) {
        if (paths->nodes[path].parent != caller || sums[path] <= sums[caller] / 5) continue;
        covered += sums[path];
        if (!heaviest || sums[path] > sums[heaviest]) heaviest = path;
    }
    return covered >= sums[caller] - sums[caller] / 4 ? heaviest : 0;
}

// A frame that is paced sleeps less for a hitch, so a caller may have less excess than its callee.
// To name a function that `is_usual`, such as main(), says less than to name its callees in turn.
static uint32_t choose_path(const path_tree *paths, const share_array *shares, const bool *is_usual,
                            int64_t *excess) {
    int64_t *sums = jd_alloc(paths->count, sizeof *sums);
    for (size_t i = 0; i < shares->count; i++) sums[shares->items[i].path] += shares->items[i].time;
    uint32_t greatest = 0;
    for (uint32_t path = paths->count; path-- > 1;) {
        sums[paths->nodes[path].parent] += sums[path];
        if (!greatest || sums[path] > sums[greatest]) greatest = path;
    }
    uint32_t chosen = innermost_with_half(paths, sums, greatest);
    while (is_usual && is_usual[chosen] && sums[chosen] > 0) {
        uint32_t callee = heaviest_of_few(paths, sums, chosen);
        if (!callee) break;
        chosen = innermost_with_half(paths, sums, callee);
    }
    *excess = chosen ? GREATER(sums[chosen], 0) : 0;
    free(sums);
    return chosen;
}

// ---- What the chosen function did

typedef struct {
    int64_t sum, longest;
    size_t standing; // what the caller gave with the longest
} tally_row;

// Adds up time by a key, and keeps the share that stands for the heaviest.
typedef struct {
    jd_map places; // from a key to 1 + an index
    ARRAY(tally_row) rows;
} tally;

static void count_in(tally *counts, uint64_t key, int64_t time, size_t standing) {
    size_t place = jd_map_index(&counts->places, key, counts->rows.count);
    if (place == counts->rows.count) ARRAY_PUSH(counts->rows, (tally_row){0, 0, standing});
    tally_row *row = &counts->rows.items[place];
    row->sum += time;
    if (time > row->longest) *row = (tally_row){row->sum, time, standing};
}

// This frees it.
static tally_row heaviest_of(tally *counts) {
    tally_row heaviest = {0};
    for (size_t i = 0; i < counts->rows.count; i++)
        if (counts->rows.items[i].sum > heaviest.sum) heaviest = counts->rows.items[i];
    ARRAY_FREE(counts->rows);
    jd_map_free(&counts->places);
    return heaviest;
}

// What the own code has called, past any hook of ours.
static uint32_t foreign_callee(const catalog *all, const share *of) {
    uint32_t callee = 0;
    for (uint32_t at = of->stack; at && at != of->own; at = catalog_get_stack(all, at)->caller) {
        const char *module = catalog_site_system(all, catalog_stack_location(all, at)->site);
        if (strncmp(module, "libjudder", strlen("libjudder")) != 0) callee = at;
    }
    return callee;
}

static uint64_t sort_of_wait(const thread_wait *wait) {
    uint32_t parts[] = {wait->kind, wait->call, wait->object, wait->ended_by};
    return jd_hash_bytes(parts, sizeof parts);
}

static void describe(const catalog *all, const path_tree *paths, const share_array *shares,
                     uint32_t chosen, stack_excess *found) {
    tally lines = {0}, callees = {0}, waits = {0};
    stack_list parts = {0};
    for (size_t i = 0; i < shares->count; i++) {
        const share *each = &shares->items[i];
        int64_t calls = calls_between(paths, chosen, each->path);
        if (calls < 0) continue;
        list_own_frames(all, each->own, &parts);
        if ((size_t)calls >= parts.count) continue;
        uint32_t at = parts.items[calls], callee = foreign_callee(all, each);
        // Any line says more than none.
        uint32_t line = catalog_stack_location(all, at)->line;
        count_in(&lines, line, line ? each->time : each->time / 16, at);
        if (callee)
            count_in(&callees, catalog_stack_location(all, callee)->site, each->time, callee);
        count_in(&waits, sort_of_wait(&each->wait), each->time, i);
        if (each->time < 0) found->usual -= each->time;
        found->grain = GREATER(found->grain, each->grain);
        found->page_faults += each->page_faults;
        if (each->is_in_kernel) found->in_kernel += each->time;
    }
    ARRAY_FREE(parts);
    found->stack = (uint32_t)heaviest_of(&lines).standing;
    tally_row callee = heaviest_of(&callees);
    found->callee = (uint32_t)callee.standing;
    found->in_callee = callee.sum;
    found->wait = shares->items[heaviest_of(&waits).standing].wait;
}

stack_excess find_stack_excess(inquiry *self, uint32_t thread, time_sort sort,
                               const stretch_array *here, const stretch_array *usual,
                               size_t usual_count) {
    share_array shares = {0};
    add_shares(self, thread, sort, here, 1, &shares);
    for (size_t i = 0; shares.count && i < usual_count; i++)
        add_shares(self, thread, sort, &usual[i], -(int64_t)usual_count, &shares);
    path_tree paths = {0};
    stack_excess found = {.sort = sort};
    if (shares.count && jd_paths_ready(&paths)) {
        place_shares(self->catalog, &shares, &paths);
        uint32_t chosen = choose_path(&paths, &shares, NULL, &found.excess);
        if (found.excess) describe(self->catalog, &paths, &shares, chosen, &found);
    }
    jd_paths_free(&paths);
    ARRAY_FREE(shares);
    return found;
}

// ---- Several functions

enum { MOST_PARTS = 5 }; // of one sort

// Leaves the shares of all other functions.
static stack_excess take_part(const catalog *all, const path_tree *paths, share_array *shares,
                              const bool *is_usual, int64_t least) {
    stack_excess gain = {0};
    uint32_t chosen = choose_path(paths, shares, is_usual, &gain.excess);
    if (gain.excess < GREATER(least, 1)) return (stack_excess){0};
    describe(all, paths, shares, chosen, &gain);
    size_t kept = 0;
    for (size_t i = 0; i < shares->count; i++)
        if (calls_between(paths, chosen, shares->items[i].path) < 0)
            shares->items[kept++] = shares->items[i];
    shares->count = kept;
    return gain;
}

// One function is one cause, by whichever callers it was reached.
static void add_gain(const catalog *all, stack_parts *found, stack_excess gain) {
    uint32_t site = catalog_stack_location(all, gain.stack)->site;
    for (size_t i = 0; i < found->gains.count; i++) {
        stack_excess *known = &found->gains.items[i];
        if (known->sort != gain.sort || catalog_stack_location(all, known->stack)->site != site ||
            sort_of_wait(&known->wait) != sort_of_wait(&gain.wait))
            continue;
        known->excess += gain.excess;
        known->usual += gain.usual;
        known->in_kernel += gain.in_kernel;
        known->page_faults += gain.page_faults;
        if (catalog_stack_location(all, known->callee)->site ==
            catalog_stack_location(all, gain.callee)->site)
            known->in_callee += gain.in_callee;
        return;
    }
    ARRAY_PUSH(found->gains, gain);
}

static void mark_usual_paths(const path_tree *paths, const share_array *shares, bool *is_usual) {
    for (size_t i = 0; i < shares->count; i++) {
        uint32_t path = shares->items[i].time < 0 ? shares->items[i].path : 0;
        for (; path && !is_usual[path]; path = paths->nodes[path].parent) is_usual[path] = true;
    }
}

static int greatest_first(const void *a, const void *b) {
    return ORDER(((const stack_excess *)b)->excess, ((const stack_excess *)a)->excess);
}

stack_parts divide_stack_excess(inquiry *self, uint32_t thread, const stretch_array *here,
                                const stretch_array *usual, size_t usual_count, int64_t least) {
    stack_parts found = {0};
    path_tree paths = {0};
    if (!jd_paths_ready(&paths)) return found;
    share_array shares[OF_WAITS + 1] = {0};
    for (time_sort sort = OF_WORK; sort <= OF_WAITS; sort++) {
        add_shares(self, thread, sort, here, 1, &shares[sort]);
        for (size_t i = 0; i < usual_count; i++)
            add_shares(self, thread, sort, &usual[i], -(int64_t)usual_count, &shares[sort]);
        place_shares(self->catalog, &shares[sort], &paths);
    }
    bool *is_usual = jd_alloc(paths.count, sizeof *is_usual);
    mark_usual_paths(&paths, &shares[OF_WORK], is_usual);
    mark_usual_paths(&paths, &shares[OF_WAITS], is_usual);

    for (time_sort sort = OF_WORK; sort <= OF_WAITS; sort++) {
        share_array *rest = &shares[sort];
        for (size_t taken = 0; taken < MOST_PARTS; taken++) {
            stack_excess gain = take_part(self->catalog, &paths, rest, is_usual, least);
            if (!gain.excess) break;
            gain.sort = sort;
            add_gain(self->catalog, &found, gain);
        }
        for (size_t i = 0; i < rest->count; i++) rest->items[i].time = -rest->items[i].time;
        stack_excess saving = take_part(self->catalog, &paths, rest, NULL, least);
        saving.sort = sort;
        if (saving.excess > found.saving.excess) found.saving = saving;
        ARRAY_FREE(*rest);
    }
    ARRAY_SORT(found.gains, greatest_first);
    free(is_usual);
    jd_paths_free(&paths);
    return found;
}

// ---- Preemption

thread_wait find_preemption(inquiry *self, uint32_t thread, const stretch_array *here,
                            int64_t *sum) {
    share_array shares = {0};
    if (here->count) add_waits(self, thread, here, 1, true, &shares);
    tally rivals = {0};
    for (size_t i = 0; i < shares.count; i++) {
        const thread_wait *wait = &shares.items[i].wait;
        if (wait->object || wait->ended_by)
            count_in(&rivals, sort_of_wait(wait), shares.items[i].time, i);
    }
    tally_row heaviest = heaviest_of(&rivals);
    thread_wait found = heaviest.sum ? shares.items[heaviest.standing].wait : (thread_wait){0};
    *sum = heaviest.sum;
    ARRAY_FREE(shares);
    return found;
}
