#include "compare/unfinished.h"

#include "analysis/range.h"

typedef struct {
    double total;
    double nested; // in the calls of the same site below it
} path_sums;

static bool has_unfinished_call(const path_tree *paths) {
    for (uint32_t i = 1; i < paths->count; i++)
        if (paths->nodes[i].stats.left_out) return true;
    return false;
}

unfinished_time *find_unfinished_time(const path_tree *paths) {
    unfinished_time *found = jd_alloc(paths->count + 1, sizeof *found);
    if (!has_unfinished_call(paths)) return found;
    path_sums *sums = jd_alloc(paths->count, sizeof *sums);
    jd_map ended_sites = {0};
    for (uint32_t i = 1; i < paths->count; i++)
        if (jd_timed_calls(&paths->nodes[i].stats))
            jd_map_put(&ended_sites, paths->nodes[i].site, 1);
    for (uint32_t i = paths->count; i-- > 1;) {
        const path_stats *stats = &paths->nodes[i].stats;
        path_sums *own = &sums[i];
        own->total += (double)stats->self;
        bool has_ended_call = jd_map_get(&ended_sites, paths->nodes[i].site);
        if (stats->left_out && !has_ended_call) {
            found[i].longest = (double)stats->left_out_sum / (double)stats->left_out;
        } else if (stats->left_out) {
            found[i].excess_total = GREATER(own->total - (double)stats->sum - own->nested, 0);
            found[i].excess_self = GREATER((double)stats->self - (double)stats->sum, 0);
        }
        sums[paths->nodes[i].parent].total += own->total;
        path_sums *namesake = &sums[namesake_of(paths, i)];
        namesake->nested += own->total - found[i].excess_total;
    }
    jd_map_free(&ended_sites);
    free(sums);
    return found;
}
