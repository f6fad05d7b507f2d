// Exact statistics by call path, for any range of time and any set of tracks.
#ifndef JUDDER_ANALYSIS_RANGE_H
#define JUDDER_ANALYSIS_RANGE_H

#include "store/query.h"

typedef ARRAY(uint32_t) track_list;
// A pointer to a list of one, which lasts to the end of the enclosing block.
#define ONE_TRACK(id) (&(const track_list){&(uint32_t){id}, 1, 1})

// For each call site, whether it is wanted.
typedef ARRAY(bool) site_set;

// NULL has every site. A site that the catalog has lost reads as site 0.
static inline bool site_set_has(const site_set *sites, uint32_t site) {
    return !sites || sites->items[site < sites->count ? site : 0];
}

// Adds to `into` what folding every block of those tracks would, but takes it from summaries
// wherever the range covers one. The tracks must hold zones.
void range_paths(query *asking, const track_list *tracks, time_range range, path_tree *into);

// The nearest path further out that ends in the same site, or 0.
uint32_t namesake_of(const path_tree *paths, uint32_t path);

// The sum of those paths that end in one of the sites.
path_stats range_stats(query *asking, const track_list *tracks, time_range range,
                       const site_set *sites);

// Takes the paths of one stretch of time. The stretch is approximate, and may overlap others.
typedef void epoch_visitor(void *context, time_range stretch, const path_tree *paths);
// Visits each epoch that meets the range, whole, or a node above it if that lasts at most
// `longest`.
void range_epochs(query *asking, const track_list *tracks, time_range range, int64_t longest,
                  epoch_visitor *visit, void *context);

#endif
