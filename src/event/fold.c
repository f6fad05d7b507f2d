#include "event/fold.h"

#include "base/assert.h"
#include "base/macros.h"

bool jd_fold_start(fold *state, path_tree *tree, int64_t since) {
    state->tree = tree;
    state->last = since;
    state->depth = 0;
    state->open[0].node = 0;
    return jd_paths_ready(tree);
}

void jd_fold_inherit(fold *state, uint32_t site, int64_t start) {
    JD_ASSERT(state->depth < DEPTH_LIMIT);
    uint32_t node = jd_paths_child(state->tree, state->open[state->depth].node, site);
    state->depth++;
    state->open[state->depth].node = node;
    state->open[state->depth].site = site;
    state->open[state->depth].start = start;
}

bool jd_fold_move(fold *state, path_tree *tree) {
    if (!jd_paths_ready(tree)) return false;
    state->tree = tree;
    for (uint32_t depth = 1; depth <= state->depth; depth++)
        state->open[depth].node =
            jd_paths_child(tree, state->open[depth - 1].node, state->open[depth].site);
    return true;
}

static inline void count_zone(path_stats *stats, int64_t start, int64_t end) {
    uint64_t length = (uint64_t)(end - start);
    stats->count++;
    stats->sum += length;
    if (UNLIKELY(length < stats->min)) stats->min = length;
    if (UNLIKELY(length > stats->max)) stats->max = length;
    if (UNLIKELY(start < stats->first)) stats->first = start;
    jd_wide_add(&stats->squares, LIKELY(length <= UINT32_MAX) ? (wide){length * length, 0}
                                                              : jd_wide_product(length, length));
}

static void count_unfinished(const path_tree *tree, path_stats *stats, int64_t start, int64_t end) {
    stats->unfinished++;
    if (end > start && !tree->times_only_ended) {
        count_zone(stats, start, end);
        return;
    }
    stats->count++;
    if (end > start) stats->left_out++;
    else stats->untimed++;
    stats->left_out_sum += (uint64_t)(end - start);
    stats->first = LESSER(stats->first, start);
}

// High rates of zones come from loops. This sums a series of leaves of one site in registers, and
// returns the last edge that it took.
static inline const edge *fold_leaves(const edge *at, const edge *end, path_stats *leaf,
                                      path_stats *parent) {
    const edge *first = at;
    uint64_t sum = 0, squares = 0, min = leaf->min, max = leaf->max;
    // Below this, no square and no sum of squares can overflow.
    int64_t horizon = first->time + UINT32_MAX;
    if (UNLIKELY(at[1].time > horizon)) {
        leaf->self += (uint64_t)(at[1].time - at->time);
        count_zone(leaf, at->time, at[1].time);
        return at + 1;
    }
    do {
        uint64_t length = (uint64_t)(at[1].time - at->time);
        sum += length;
        squares += length * length;
        min = LESSER(min, length);
        max = GREATER(max, length);
        at += 2;
    } while (jd_repeats_leaf(at, end) && at[1].time <= horizon);

    parent->self += (uint64_t)(at[-1].time - first->time) - sum;
    leaf->self += sum;
    leaf->count += (uint64_t)(at - first) / 2;
    leaf->sum += sum;
    leaf->min = min;
    leaf->max = max;
    leaf->first = LESSER(leaf->first, first->time);
    jd_wide_add(&leaf->squares, (wide){squares, 0});
    return at - 1;
}

static inline int64_t clamp(int64_t time, time_range range) {
    return LESSER(GREATER(time, range.from), range.to);
}

// `clipping` is a constant, so that the compiler makes a loop without the checks as well.
ALWAYS_INLINE static inline void fold_loop(fold *state, const edge *edges, size_t count,
                                           time_range range, bool clipping) {
    path_node *nodes = state->tree->nodes;
    uint32_t depth = state->depth, node = state->open[depth].node;
    int64_t charged = clipping ? clamp(state->last, range) : state->last;

    for (const edge *at = edges, *end = edges + count; at < end; at++) {
        int64_t time = clipping ? clamp(at->time, range) : at->time;
        path_stats *stats = &nodes[node].stats;
        uint64_t slice = (uint64_t)(time - charged);
        stats->self += slice;
        charged = time;

        if (at->kind == EDGE_BEGIN) {
            uint32_t child = nodes[node].recent_child;
            if (UNLIKELY(nodes[node].recent_site != at->site)) {
                child = jd_paths_child(state->tree, node, at->site);
                nodes = state->tree->nodes;
            }
            if (!clipping && jd_is_leaf(at, end)) {
                at = fold_leaves(at, end, &nodes[child].stats, &nodes[node].stats);
                charged = at->time;
            } else {
                depth++;
                state->open[depth].node = node = child;
                state->open[depth].site = at->site;
                state->open[depth].start = at->time;
            }
        } else if (LIKELY(at->kind != EDGE_PAUSE)) {
            int64_t start = state->open[depth].start;
            if (!clipping || jd_overlaps(range, start, at->time)) {
                if (UNLIKELY(at->kind == EDGE_CUT))
                    count_unfinished(state->tree, stats, start, at->time);
                else count_zone(stats, start, at->time);
            }
            node = state->open[--depth].node;
        } else {
            uint64_t paused = (uint64_t)(time - clamp(at->time - at->site, range));
            stats->paused += LESSER(paused, slice);
        }
    }
    state->depth = depth;
    state->last = edges[count - 1].time;
}

void jd_fold_edges(fold *state, const edge *edges, size_t count, time_range range) {
    JD_ASSERT(state->depth <= DEPTH_LIMIT);
    if (!count) return;
    if (state->last > range.from && edges[count - 1].time < range.to)
        fold_loop(state, edges, count, range, false);
    else fold_loop(state, edges, count, range, true);
}
