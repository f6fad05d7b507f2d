// A tally: the statistics of one stream, summed up from its event words by the same nesting and the
// same fold as a trace's. Its memory follows the number of call paths, and comes straight from the
// system, so that a signal handler may add to it. Times are ticks.
#ifndef JUDDER_CLIENT_STATISTICS_TALLY_H
#define JUDDER_CLIENT_STATISTICS_TALLY_H

#include "client/statistics/laps.h"
#include "event/paths.h"

typedef struct tally tally;

// NULL if there is no memory.
tally *jd_tally_create(void);
void jd_tally_free(tally *sums);

// Takes words, which may be none, and closes the laps that have ended.
void jd_tally_add(tally *sums, const lap_state *laps, const uint64_t *words, size_t count,
                  uint64_t base);
// Ends the open zones, as unfinished.
void jd_tally_cut(tally *sums, int64_t now);
// Forgets the sums. Open zones stay open, and count from now.
void jd_tally_clear(tally *sums, int64_t now);
// Takes a stretch in which the stream had no events out of its open zones.
void jd_tally_exclude(tally *sums, int64_t from, int64_t to);
// Adds the sums of a tally with no open zones to another. Both must be up to date with the laps.
void jd_tally_absorb(tally *into, const tally *from);

// Adds the sums to `calls`, with open zones as if they were cut off now, and adds the part that
// lies in a lap to `in_lap`. That lap is the worst, the running one or NULL.
void jd_tally_read(const tally *sums, int64_t now, const lap *which, path_tree *calls,
                   path_tree *in_lap);

#endif
