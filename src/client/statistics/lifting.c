#include "client/statistics/lifting.h"

#include <stdlib.h>

// Where a path goes in the new tree, and where what is below it goes.
typedef struct {
    uint32_t original; // the same path among all calls
    uint32_t lifted, holder;
} lifted_path;

static bool holds_later_zones(const path_tree *calls) {
    for (uint32_t i = 1; i < calls->count; i++)
        if (calls->nodes[calls->nodes[i].parent].stats.untimed) return true;
    return false;
}

// Where some calls ended and others leaked, their children cannot be told apart. Those stay, but
// for the next leak of the pile.
static lifted_path lift_path(path_tree *into, const path_tree *calls, uint32_t original,
                             const lifted_path *parent) {
    const path_node *node = &calls->nodes[original];
    const path_node *outer = &calls->nodes[parent->original];
    bool is_piled = outer->stats.untimed && into->nodes[parent->holder].site == node->site;
    uint32_t holder = is_piled ? into->nodes[parent->holder].parent : parent->holder;
    uint32_t lifted = jd_paths_child(into, holder, node->site);
    bool only_leaked = node->stats.untimed && node->stats.untimed == node->stats.count;
    return (lifted_path){original, lifted, only_leaked ? holder : lifted};
}

static bool lift_tree(path_tree *into, const path_tree *from, path_tree *calls) {
    lifted_path *paths = calloc(from->count + 1, sizeof *paths);
    bool has_room = paths && jd_paths_ready(into);
    for (uint32_t i = 1; has_room && i < from->count; i++) {
        path_node node = from->nodes[i];
        const lifted_path *parent = &paths[node.parent];
        uint32_t original = jd_paths_child(calls, parent->original, node.site);
        paths[i] = lift_path(into, calls, original, parent);
        path_stats *holder = &into->nodes[paths[i].holder].stats;
        holder->self += node.stats.self;
        holder->paused += node.stats.paused;
        node.stats.self = 0;
        node.stats.paused = 0;
        jd_stats_merge(&into->nodes[paths[i].lifted].stats, &node.stats);
    }
    free(paths);
    return has_room && !into->incomplete;
}

static void replace_tree(path_tree *old, path_tree fresh) {
    fresh.incomplete |= old->incomplete;
    jd_paths_free(old);
    *old = fresh;
}

bool jd_lift_out_of_leaks(path_tree *calls, path_tree *in_lap) {
    if (!holds_later_zones(calls)) return true;
    path_tree new_calls = {.allocate = calls->allocate};
    path_tree new_lap = {.allocate = in_lap->allocate};
    bool is_lifted = lift_tree(&new_calls, calls, calls) && lift_tree(&new_lap, in_lap, calls);
    replace_tree(calls, new_calls);
    replace_tree(in_lap, new_lap);
    return is_lifted;
}
