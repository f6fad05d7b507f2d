#include "event/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/assert.h"
#include "base/hash.h"
#include "base/macros.h"

wide jd_wide_product(uint64_t a, uint64_t b) {
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    wide product = {a0 * b0, a1 * b1};
    jd_wide_add(&product, (wide){a0 * b1 << 32, a0 * b1 >> 32});
    jd_wide_add(&product, (wide){a1 * b0 << 32, a1 * b0 >> 32});
    return product;
}

void jd_stats_merge(path_stats *into, const path_stats *from) {
    into->self += from->self;
    into->paused += from->paused;
    into->count += from->count;
    into->unfinished += from->unfinished;
    into->untimed += from->untimed;
    into->left_out += from->left_out;
    into->left_out_sum += from->left_out_sum;
    into->sum += from->sum;
    into->min = LESSER(into->min, from->min);
    into->max = GREATER(into->max, from->max);
    jd_wide_add(&into->squares, from->squares);
    into->first = LESSER(into->first, from->first);
}

// With sum = count * q + r, the squared deviations add up to squares - q * (sum + r) - r * r /
// count. The large terms cancel in integers, where nothing is lost.
double jd_stats_deviation(const path_stats *stats) {
    uint64_t calls = jd_timed_calls(stats);
    if (calls < 2) return 0;
    uint64_t quotient = stats->sum / calls, remainder = stats->sum % calls;
    wide product = jd_wide_product(quotient, stats->sum + remainder), excess = stats->squares;
    jd_wide_add(&excess, (wide){~product.low, ~product.high});
    jd_wide_add(&excess, (wide){1, 0});
    double count = (double)calls;
    double spread = ldexp((double)excess.high, 64) + (double)excess.low -
                    (double)remainder * (double)remainder / count;
    return spread > 0 ? sqrt(spread / count) : 0;
}

static void *resize(const path_tree *tree, void *memory, size_t old_size, size_t new_size) {
    return tree->allocate ? tree->allocate(memory, old_size, new_size) : realloc(memory, new_size);
}

static void release(const path_tree *tree, void *memory, size_t size) {
    if (tree->allocate) tree->allocate(memory, size, 0);
    else free(memory);
}

// The table lies behind the nodes, in the same allocation.
static size_t bytes_for(uint32_t capacity) {
    return capacity * (sizeof(path_node) + 2 * sizeof(uint32_t));
}

static uint32_t *slot_of(const path_tree *tree, uint32_t parent, uint32_t site) {
    size_t mask = 2 * (size_t)tree->capacity - 1;
    for (size_t at = jd_hash_word((uint64_t)parent << 32 | site);; at++) {
        uint32_t *slot = &tree->table[at & mask];
        if (!*slot || (tree->nodes[*slot].parent == parent && tree->nodes[*slot].site == site))
            return slot;
    }
}

static bool enlarge(path_tree *tree) {
    uint32_t capacity = GREATER(4, tree->capacity * 2);
    path_node *nodes =
        tree->incomplete || tree->capacity >= UINT32_C(1) << 24
            ? NULL
            : resize(tree, tree->nodes, bytes_for(tree->capacity), bytes_for(capacity));
    if (!nodes) {
        tree->incomplete = true;
        return false;
    }
    tree->nodes = nodes;
    tree->capacity = capacity;
    tree->table = memset(nodes + capacity, 0, 2 * (size_t)capacity * sizeof *tree->table);
    for (uint32_t i = 1; i < tree->count; i++) *slot_of(tree, nodes[i].parent, nodes[i].site) = i;
    return true;
}

static uint32_t add_node(path_tree *tree, uint32_t parent, uint32_t site) {
    tree->nodes[tree->count] = (path_node){parent, site, 0, UINT32_MAX, NO_STATS};
    return tree->count++;
}

bool jd_paths_ready(path_tree *tree) {
    if (!tree->count && (tree->capacity || enlarge(tree))) add_node(tree, 0, 0);
    return tree->count > 0;
}

uint32_t jd_paths_child(path_tree *tree, uint32_t parent, uint32_t site) {
    JD_ASSERT(parent < tree->count);
    uint32_t child = *slot_of(tree, parent, site);
    if (!child) {
        if (tree->count == tree->capacity && !enlarge(tree)) return parent;
        child = add_node(tree, parent, site);
        *slot_of(tree, parent, site) = child;
    }
    tree->nodes[parent].recent_child = child;
    tree->nodes[parent].recent_site = site;
    return child;
}

void jd_paths_merge(path_tree *into, const path_tree *from,
                    uint32_t (*rename)(void *context, uint32_t site), void *context) {
    JD_ASSERT(into != from);
    into->incomplete |= from->incomplete;
    if (!from->count || !jd_paths_ready(into)) return;
    size_t size = from->count * sizeof(uint32_t);
    uint32_t *twins = resize(into, NULL, 0, size);
    if (!twins) {
        into->incomplete = true;
        return;
    }
    twins[0] = 0;
    for (uint32_t i = 1; i < from->count; i++) {
        const path_node *node = &from->nodes[i];
        uint32_t site = rename ? rename(context, node->site) : node->site;
        twins[i] = jd_paths_child(into, twins[node->parent], site);
        jd_stats_merge(&into->nodes[twins[i]].stats, &node->stats);
    }
    release(into, twins, size);
}

void jd_paths_clear(path_tree *tree) {
    if (tree->table) memset(tree->table, 0, 2 * (size_t)tree->capacity * sizeof *tree->table);
    tree->count = 0;
    tree->incomplete = false;
}

void jd_paths_free(path_tree *tree) {
    if (tree->nodes) release(tree, tree->nodes, bytes_for(tree->capacity));
    *tree = (path_tree){.allocate = tree->allocate, .times_only_ended = tree->times_only_ended};
}
