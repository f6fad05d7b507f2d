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
    bool *wanted; // by track. It is cleared below a node whose summary has answered for the track.
    uint32_t track_end;
    epoch_walk epochs; // only for range_epochs()
    fold folding;
} range_sum;

static bool is_wanted(const range_sum *sum, const node_row *row) {
    return row->track < sum->track_end && sum->wanted[row->track];
}

static track_kind kind_of(const range_sum *sum, const node_row *row) {
    return (track_kind)catalog_get_track(trace_catalog(sum->asking->file), row->track)->kind;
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
        const node_row *below = steps < WALK_DEPTH ? node_find_row(child, row->track) : NULL;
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

// Takes from the node's summaries what it can, and lists the tracks that they have answered for.
static void use_summaries(range_sum *sum, const node *index, track_list *answered) {
    bool some_unwanted[TRACK_KINDS] = {0}, some_uncovered[TRACK_KINDS] = {0},
         kind_done[TRACK_KINDS];
    const node_row *end = index->rows.items + index->rows.count;
    for (const node_row *row = index->rows.items; row < end; row++) {
        some_unwanted[kind_of(sum, row)] |= !is_wanted(sum, row);
        some_uncovered[kind_of(sum, row)] |= !is_covered(sum, row);
    }
    for (int kind = 0; kind < TRACK_KINDS; kind++)
        kind_done[kind] = !some_unwanted[kind] && !some_uncovered[kind] &&
                          query_summary(sum->asking, index->summaries[kind], sum->into);

    for (const node_row *row = index->rows.items; row < end; row++) {
        if (!is_wanted(sum, row)) continue;
        track_kind kind = kind_of(sum, row);
        // Answering for one track here would spoil the shared summaries further down for the rest.
        bool go_alone = (some_unwanted[kind] || index->level == 0) && is_covered(sum, row);
        if (!kind_done[kind] && !(go_alone && query_summary(sum->asking, row->summary, sum->into)))
            continue;
        trim_lead(sum, index, row);
        for (const part *at = row_parts(index, row); at < row_parts(index, row) + row->stragglers;
             at++)
            if (extent_meets(&at->holds, sum->range)) sum_block(sum, row->track, at);
        ARRAY_PUSH(*answered, row->track);
    }
}

static int by_offset(const void *a, const void *b) {
    return ORDER(((const node_place *)a)->offset, ((const node_place *)b)->offset);
}

typedef void node_action(range_sum *sum, const node *index, int depth);

// Acts on each child in which a wanted track meets the range. In an epoch it sums the blocks.
static void descend(range_sum *sum, const node *index, time_range range, int depth,
                    node_action *act) {
    ARRAY(node_place) children = {0};
    for (const node_row *row = index->rows.items;
         row && row < index->rows.items + index->rows.count; row++) {
        if (!is_wanted(sum, row)) continue;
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
        act(sum, child, depth + 1);
        query_release(sum->asking, child);
    }

    ARRAY_FREE(children);
}

static void sum_node(range_sum *sum, const node *index, int depth) {
    track_list answered = {0};
    use_summaries(sum, index, &answered);
    for (size_t i = 0; i < answered.count; i++) sum->wanted[answered.items[i]] = false;
    descend(sum, index, sum->range, depth, sum_node);
    for (size_t i = 0; i < answered.count; i++) sum->wanted[answered.items[i]] = true;
    ARRAY_FREE(answered);
}

static range_sum *start_sum(query *asking, const track_list *tracks, time_range range,
                            path_tree *into) {
    range_sum *sum = jd_alloc_uncleared(sizeof *sum);
    sum->asking = asking;
    sum->range = range;
    sum->into = into;
    sum->track_end = catalog_end(trace_catalog(asking->file), TABLE_TRACKS);
    sum->wanted = jd_alloc(sum->track_end, sizeof *sum->wanted);
    for (size_t i = 0; i < tracks->count; i++)
        if (tracks->items[i] < sum->track_end) sum->wanted[tracks->items[i]] = true;
    return sum;
}

static void end_sum(range_sum *sum) {
    free(sum->wanted);
    free(sum);
}

void range_paths(query *asking, const track_list *tracks, time_range range, path_tree *into) {
    if (!jd_paths_ready(into) || range.from >= range.to) return;
    range_sum *sum = start_sum(asking, tracks, range, into);
    sum_node(sum, query_top(asking), 0);
    end_sum(sum);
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

static void visit_epochs(range_sum *sum, const node *index, int depth) {
    time_range stretch = {INT64_MAX, 0};
    for (size_t i = 0; i < index->rows.count; i++) {
        const node_row *row = &index->rows.items[i];
        if (is_wanted(sum, row))
            stretch = (time_range){LESSER(stretch.from, row->summarised.first),
                                   GREATER(stretch.to, row->holds.last + 1)};
    }
    if (stretch.from >= stretch.to) return;
    if (index->level && stretch.to - stretch.from > sum->epochs.longest) {
        descend(sum, index, sum->epochs.range, depth, visit_epochs);
        return;
    }
    jd_paths_clear(sum->into);
    if (!jd_paths_ready(sum->into)) return;
    sum_node(sum, index, depth);
    sum->epochs.visit(sum->epochs.context, stretch, sum->into);
}

void range_epochs(query *asking, const track_list *tracks, time_range range, int64_t longest,
                  epoch_visitor *visit, void *context) {
    path_tree paths = {0};
    range_sum *sum = start_sum(asking, tracks, ALL_TIME, &paths);
    sum->epochs = (epoch_walk){range, longest, visit, context};
    visit_epochs(sum, query_top(asking), 0);
    end_sum(sum);
    jd_paths_free(&paths);
}
