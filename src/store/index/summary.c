#include "store/index/summary.h"

enum { SHORTEST_ROW = 12 }; // bytes

// These counts follow the rows, unless all are 0.
static void encode_untimed(const path_tree *tree, jd_buffer *out) {
    bool has_any = false;
    for (uint32_t i = 1; i < tree->count; i++) has_any |= tree->nodes[i].stats.untimed > 0;
    for (uint32_t i = 1; has_any && i < tree->count; i++)
        if (tree->nodes[i].stats.unfinished) jd_put_varint(out, tree->nodes[i].stats.untimed);
}

static void decode_untimed(jd_reader *in, path_tree *tree) {
    for (uint32_t i = 1; i < tree->count; i++) {
        path_stats *stats = &tree->nodes[i].stats;
        if (stats->unfinished) stats->untimed = jd_get_upto(in, stats->count);
        if (!jd_timed_calls(stats)) stats->min = NO_STATS.min;
    }
}

// Differences are taken modulo 2^64, so the decoder gets every value back whatever its sign.
void summary_encode(const path_tree *tree, jd_buffer *out) {
    jd_put_varint(out, tree->count ? tree->count - 1 : 0);
    int64_t first = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        const path_node *node = &tree->nodes[i];
        const path_stats *stats = &node->stats;
        bool counted = stats->count > 0, is_timed = jd_timed_calls(stats) > 0;
        jd_put_varint(out, i - 1 - node->parent);
        jd_put_varint(out, node->site);
        jd_put_varint(out, stats->self);
        jd_put_varint(out, stats->paused);
        jd_put_varint(out, stats->count);
        jd_put_varint(out, stats->unfinished);
        jd_put_signed(out, (int64_t)(stats->sum - stats->self));
        jd_put_varint(out, is_timed ? stats->min : 0);
        jd_put_varint(out, is_timed ? stats->max - stats->min : 0);
        jd_put_varint(out, stats->squares.low);
        jd_put_varint(out, stats->squares.high);
        jd_put_signed(out, counted ? stats->first - first : 0);
        if (counted) first = stats->first;
    }
    encode_untimed(tree, out);
}

static path_node decode_row(jd_reader *in, uint32_t index, int64_t *first) {
    path_node node = {.parent = index - 1 - (uint32_t)jd_get_upto(in, index - 1)};
    node.site = (uint32_t)jd_get_upto(in, UINT32_MAX - 1);
    path_stats *stats = &node.stats;
    stats->self = jd_get_varint(in);
    stats->paused = jd_get_varint(in);
    stats->count = jd_get_varint(in);
    stats->unfinished = jd_get_varint(in);
    stats->sum = stats->self + (uint64_t)jd_get_signed(in);
    stats->min = jd_get_upto(in, TIME_LIMIT);
    stats->max = stats->min + jd_get_upto(in, TIME_LIMIT);
    stats->squares.low = jd_get_varint(in);
    stats->squares.high = jd_get_varint(in);
    stats->first = *first = get_time(in, *first);
    if (!stats->count) {
        stats->min = NO_STATS.min;
        stats->first = NO_STATS.first;
    }
    return node;
}

bool summary_merge(path_tree *tree, jd_reader in) {
    uint32_t count = 1 + (uint32_t)jd_get_upto(&in, jd_left(&in) / SHORTEST_ROW);
    path_tree decoded = {.nodes = jd_alloc(count, sizeof(path_node)), .count = count};
    int64_t first = 0;
    for (uint32_t i = 1; i < count; i++) decoded.nodes[i] = decode_row(&in, i, &first);
    if (jd_left(&in)) decode_untimed(&in, &decoded);
    if (!in.failed) jd_paths_merge(tree, &decoded, NULL, NULL);
    free(decoded.nodes);
    return !in.failed;
}

void fold_block(fold *state, path_tree *tree, const block *content, time_range range) {
    if (!jd_fold_start(state, tree, content->previous)) return;
    for (size_t i = 0; i < content->inherited.count; i++)
        jd_fold_inherit(state, content->inherited.items[i].site, content->inherited.items[i].start);
    jd_fold_edges(state, content->edges.items, content->edges.count, range);
}
