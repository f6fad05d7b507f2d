#include "analysis/range.h"

#include "store/index/summary.h"
#include "store/walk.h"

typedef struct {
    time_range range;
    int64_t longest;
    epoch_visitor *visit;
    void *context;
} epoch_walk;

typedef struct {
    query *asking;
    time_range range;
    path_tree *into;
    epoch_walk epochs; // only for range_epochs()
    fold folding;
} range_sum;

// The rows of a node that are wanted, in their order.
typedef ARRAY(const node_row *) row_list;

static track_kind kind_of(const range_sum *sum, const node_row *row) {
    return catalog_track_kind(trace_catalog(sum->asking->file), row->track);
}

static bool is_covered(const range_sum *sum, const node_row *row) {
    return row->stragglers == row->part_count ||
           (row->summarised.first > sum->range.from && row->summarised.last < sum->range.to);
}

// A summary charges the time from the track's previous edge to its own first one to the zone that
// was open then. If the range starts in between, this takes back what lies before it.
static void trim_lead(range_sum *sum, const node *index, const node_row *row) {
    if (row->stragglers == row->part_count || row->summarised.earliest >= sum->range.from) return;
    part first = row_parts(index, row)[row->stragglers];
    for (uint32_t level = index->level, steps = 0; level > 0; steps++) {
        const node *child = query_node(sum->asking, first.place, level);
        const node_row *below =
            steps < WALK_DEPTH ? node_find_row(child, row->track, ALL_TIME) : NULL;
        if (below) first = row_parts(child, below)[0];
        level = child->level;
        query_release(sum->asking, child);
        if (!below) return;
    }
    block *content = &sum->asking->content;
    if (!query_block(sum->asking, row->track, &first, READ_OUTER_ENDS, content) ||
        content->previous >= sum->range.from)
        return;
    uint32_t path = 0;
    for (size_t i = 0; i < content->inherited.count; i++)
        path = jd_paths_child(sum->into, path, content->inherited.items[i].site);
    path_stats *stats = &sum->into->nodes[path].stats;
    int64_t paused_since =
        GREATER(content->edges.items[0].time - content->edges.items[0].site, content->previous);
    stats->self -= (uint64_t)(sum->range.from - content->previous);
    stats->paused -= (uint64_t)GREATER(sum->range.from - paused_since, 0);
}

static void sum_block(range_sum *sum, uint32_t track, const part *where) {
    block *content = &sum->asking->content;
    bool is_later = where->holds.first >= sum->range.to && !sum->asking->ignore_derived;
    if (!query_block(sum->asking, track, where, is_later ? READ_OUTER_ENDS : READ_WHOLE, content))
        return;
    fold_block(&sum->folding, sum->into, content, sum->range);
}

// Whether a node has more than `count` rows of the same kind as this one. The search starts there
// and goes round, so that asking for each track in turn takes one pass over the rows in all.
static bool has_more_of_kind(const range_sum *sum, const node *index, const node_row *row,
                             size_t count) {
    size_t first = (size_t)(row - index->rows.items), found = 0;
    for (size_t i = 0; i < index->rows.count && found <= count; i++)
        if (kind_of(sum, node_row_at(index, (first + i) % index->rows.count)) == kind_of(sum, row))
            found++;
    return found > count;
}

static bool has_timed_unfinished(const path_tree *paths) {
    for (uint32_t i = 1; i < paths->count; i++)
        if (paths->nodes[i].stats.unfinished > paths->nodes[i].stats.untimed) return true;
    return false;
}

// Summaries time unfinished zones too. Where that is not wanted, the blocks have to answer.
static bool add_summary(range_sum *sum, uint64_t place) {
    if (!sum->into->times_only_ended) return query_summary(sum->asking, place, sum->into);
    path_tree paths = {0};
    bool serves = query_summary(sum->asking, place, &paths) && !has_timed_unfinished(&paths);
    if (serves) jd_paths_merge(sum->into, &paths, NULL, NULL);
    jd_paths_free(&paths);
    return serves;
}

// Takes from the node's summaries what it can, and drops the rows that they have answered for.
static void use_summaries(range_sum *sum, const node *index, row_list *rows) {
    struct {
        const node_row *first;
        size_t wanted;
        bool has_own_summary, some_unwanted, some_uncovered, is_done;
    } kinds[TRACK_KINDS] = {0};
    for (size_t i = 0; i < rows->count; i++) {
        track_kind kind = kind_of(sum, rows->items[i]);
        if (!kinds[kind].wanted++) kinds[kind].first = rows->items[i];
        if (!is_covered(sum, rows->items[i])) kinds[kind].some_uncovered = true;
        else if (rows->items[i]->summary) kinds[kind].has_own_summary = true;
    }
    for (int kind = 0; kind < TRACK_KINDS; kind++) {
        bool may_share =
            kinds[kind].wanted && !kinds[kind].some_uncovered && index->summaries[kind];
        if (!may_share && !(kinds[kind].has_own_summary && index->level)) continue;
        kinds[kind].some_unwanted =
            has_more_of_kind(sum, index, kinds[kind].first, kinds[kind].wanted);
        kinds[kind].is_done =
            may_share && !kinds[kind].some_unwanted && add_summary(sum, index->summaries[kind]);
    }

    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const node_row *row = rows->items[i];
        track_kind kind = kind_of(sum, row);
        // Answering for one track here would spoil the shared summaries further down for the rest.
        bool go_alone = (kinds[kind].some_unwanted || index->level == 0) && is_covered(sum, row);
        if (!kinds[kind].is_done && !(go_alone && add_summary(sum, row->summary))) {
            rows->items[kept++] = row;
            continue;
        }
        trim_lead(sum, index, row);
        for (const part *at = row_parts(index, row); at < row_parts(index, row) + row->stragglers;
             at++)
            if (extent_meets(&at->holds, sum->range)) sum_block(sum, row->track, at);
    }
    rows->count = kept;
}

static int by_offset(const void *a, const void *b) {
    return ORDER(((const node_place *)a)->offset, ((const node_place *)b)->offset);
}

// It may drop rows from the list.
typedef void node_action(range_sum *sum, const node *index, row_list *rows, int depth);

// Acts on each child in which one of the rows meets the range. In an epoch it sums the blocks.
static void descend(range_sum *sum, const node *index, const row_list *rows, time_range range,
                    int depth, node_action *act) {
    ARRAY(node_place) children = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const node_row *row = rows->items[i];
        for (const part *at = row_parts(index, row); at < row_parts(index, row) + row->part_count;
             at++) {
            if (!extent_meets(&at->holds, range) || query_is_cancelled(sum->asking)) continue;
            if (index->level) ARRAY_PUSH(children, at->place);
            else sum_block(sum, row->track, at);
        }
    }
    ARRAY_SORT(children, by_offset);
    for (size_t i = 0; i < children.count && depth < WALK_DEPTH; i++) {
        if (i && children.items[i].offset == children.items[i - 1].offset) continue;
        const node *child = query_node(sum->asking, children.items[i], index->level);
        row_list below = {0};
        for (size_t k = 0; k < rows->count; k++) {
            const node_row *row = node_find_row(child, rows->items[k]->track, sum->range);
            if (row) ARRAY_PUSH(below, row);
        }
        act(sum, child, &below, depth + 1);
        ARRAY_FREE(below);
        query_release(sum->asking, child);
    }

    ARRAY_FREE(children);
}

static void sum_node(range_sum *sum, const node *index, row_list *rows, int depth) {
    use_summaries(sum, index, rows);
    descend(sum, index, rows, sum->range, depth, sum_node);
}

static int by_address(const void *a, const void *b) {
    return ORDER(*(const node_row *const *)a, *(const node_row *const *)b);
}

// Acts on the top of the index. The work follows the tracks that are given, and not all there are.
static void start_at_top(query *asking, const track_list *tracks, time_range range, path_tree *into,
                         epoch_walk epochs, node_action *act) {
    row_list rows = {0};
    for (size_t i = 0; i < tracks->count; i++) {
        const node_row *row = node_find_row(query_top(asking), tracks->items[i], range);
        if (row) ARRAY_PUSH(rows, row);
    }
    ARRAY_SORT(rows, by_address);
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (!kept || rows.items[i] != rows.items[kept - 1]) rows.items[kept++] = rows.items[i];
    rows.count = kept;

    range_sum *sum = jd_alloc_uncleared(sizeof *sum);
    sum->asking = asking;
    sum->range = range;
    sum->into = into;
    sum->epochs = epochs;
    act(sum, query_top(asking), &rows, 0);
    free(sum);
    ARRAY_FREE(rows);
}

void range_paths(query *asking, const track_list *tracks, time_range range, path_tree *into) {
    if (jd_paths_ready(into) && range.from < range.to)
        start_at_top(asking, tracks, range, into, (epoch_walk){.visit = NULL}, sum_node);
}

uint32_t namesake_of(const path_tree *paths, uint32_t path) {
    uint32_t outer = paths->nodes[path].parent;
    while (outer && paths->nodes[outer].site != paths->nodes[path].site)
        outer = paths->nodes[outer].parent;
    return outer;
}

path_stats range_stats(query *asking, const track_list *tracks, time_range range,
                       const site_set *sites) {
    path_tree paths = {0};
    path_stats sum = NO_STATS;
    range_paths(asking, tracks, range, &paths);
    for (uint32_t i = 1; i < paths.count; i++)
        if (site_set_has(sites, paths.nodes[i].site)) jd_stats_merge(&sum, &paths.nodes[i].stats);
    jd_paths_free(&paths);
    return sum;
}

static void visit_epochs(range_sum *sum, const node *index, row_list *rows, int depth) {
    time_range stretch = {INT64_MAX, 0};
    for (size_t i = 0; i < rows->count; i++)
        stretch = (time_range){LESSER(stretch.from, rows->items[i]->summarised.first),
                               GREATER(stretch.to, rows->items[i]->holds.last + 1)};
    if (stretch.from >= stretch.to) return;
    if (index->level && stretch.to - stretch.from > sum->epochs.longest) {
        descend(sum, index, rows, sum->epochs.range, depth, visit_epochs);
        return;
    }
    jd_paths_clear(sum->into);
    if (!jd_paths_ready(sum->into)) return;
    sum_node(sum, index, rows, depth);
    sum->epochs.visit(sum->epochs.context, stretch, sum->into);
}

void range_epochs(query *asking, const track_list *tracks, time_range range, int64_t longest,
                  epoch_visitor *visit, void *context) {
    path_tree paths = {0};
    start_at_top(asking, tracks, ALL_TIME, &paths, (epoch_walk){range, longest, visit, context},
                 visit_epochs);
    jd_paths_free(&paths);
}
