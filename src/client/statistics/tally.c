#include "client/statistics/tally.h"

#include "base/assert.h"
#include "base/macros.h"
#include "client/os.h"
#include "client/process.h"
#include "event/fold.h"
#include "event/nesting.h"

// Edges are folded into `recent`. When they pass the start or the end of the worst lap, or the
// start of the running one, `recent` moves into `earlier`, and is kept if it is the worst lap.
// Laps that have lost that race need no cut, so a block costs three cuts at most.
struct tally {
    path_tree earlier, recent, worst;
    int64_t recent_from, worst_from;
    lap_state laps;    // as last seen
    bool is_finishing; // the cuts that come are of zones which may still be running
    nesting nest;
    fold folding;
};

static void fold_edges(tally *sums, const edge *edges, size_t count) {
    jd_fold_edges(&sums->folding, edges, count, ALL_TIME);
}

static void charge_until(tally *sums, int64_t time) {
    if (time > sums->folding.last) fold_edges(sums, &(edge){time, 0, EDGE_PAUSE}, 1);
}

// `recent` never gives up its memory, so this cannot fail, and the fold stays in step with the
// nesting.
static void restart_recent(tally *sums, int64_t from) {
    jd_paths_clear(&sums->recent);
    sums->recent_from = from;
    jd_fold_move(&sums->folding, &sums->recent);
}

// The next time at which `recent` has to be cut, or INT64_MAX.
static int64_t next_cut(const tally *sums) {
    const int64_t cuts[] = {sums->laps.worst.from, sums->laps.worst.to, sums->laps.running.from};
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        if (cuts[i] > sums->recent_from) return cuts[i];
    return INT64_MAX;
}

// As in a range of a trace, the zones that reach beyond the lap count in it too.
static void keep_recent_as_worst(tally *sums) {
    path_tree spare = sums->worst;
    if (!jd_paths_ready(&spare)) {
        sums->earlier.incomplete = true;
        return;
    }
    for (uint32_t depth = 1; depth <= sums->folding.depth; depth++)
        sums->recent.nodes[sums->folding.open[depth].node].stats.count++;
    sums->worst = sums->recent;
    sums->recent = spare;
    sums->worst_from = sums->laps.worst.from;
}

static void cut_recent(tally *sums, int64_t time) {
    charge_until(sums, time);
    jd_paths_merge(&sums->earlier, &sums->recent, NULL, NULL);
    if (time == sums->laps.worst.to) keep_recent_as_worst(sums);
    restart_recent(sums, time);
}

// ---- Leaked zones
//
// What has been summed cannot be moved here, so later zones stay below a leaked one. But it gets no
// length, by which lifting.h knows it.

static bool site_leaks(const nesting *nest, uint32_t site) {
    uint32_t repeats = 0;
    for (uint32_t depth = 0; depth < nest->depth && repeats < PILED_REPEATS; depth++) {
        if (nest->open[depth].site != site) continue;
        if (nest->open[depth].was_left) return true;
        repeats++;
    }
    return repeats == PILED_REPEATS;
}

// `open` is the tally's fold or a copy of it, whose zones are about to be cut off at `time`.
static void untime_leaked_zones(const tally *sums, fold *open, int64_t time) {
    for (uint32_t depth = 1; depth <= open->depth; depth++)
        if (site_leaks(&sums->nest, sums->nest.open[depth - 1].site))
            open->open[depth].start = time;
}

// ---- Renamed zones

static bool lies_in(const path_tree *tree, uint32_t node, uint32_t top) {
    while (node > top) node = tree->nodes[node].parent;
    return node == top;
}

// The path that lies in `to` as `node` does in `from`.
static uint32_t counterpart(path_tree *tree, uint32_t node, uint32_t from, uint32_t to) {
    if (node == from) return to;
    uint32_t parent = counterpart(tree, tree->nodes[node].parent, from, to);
    return jd_paths_child(tree, parent, tree->nodes[node].site);
}

static void move_sums(path_tree *tree, uint32_t from, uint32_t to) {
    for (uint32_t node = from, end = tree->count; node < end; node++) {
        path_stats moved = tree->nodes[node].stats;
        if ((!moved.count && !moved.self) || !lies_in(tree, node, from)) continue;
        tree->nodes[node].stats = NO_STATS;
        uint32_t target = counterpart(tree, node, from, to);
        jd_stats_merge(&tree->nodes[target].stats, &moved);
    }
}

// What the zone has summed so far goes with it, unless that is mixed with the sums of other calls,
// which ended under the old name.
static void rename_zone(tally *sums, uint32_t site, uint32_t renamed) {
    fold *folding = &sums->folding;
    uint32_t depth = (uint32_t)(jd_nesting_find(&sums->nest, site) + 1);
    if (!depth || folding->open[depth].site == renamed) return;
    uint32_t old = folding->open[depth].node;
    folding->open[depth].site = renamed;
    jd_fold_move(folding, &sums->recent);
    bool has_sums = folding->last > folding->open[depth].start;
    if (has_sums && !sums->recent.incomplete && !sums->recent.nodes[old].stats.count)
        move_sums(&sums->recent, old, folding->open[depth].node);
}

// ---- The hooks of the nesting

static void take_edges(void *context, edge *edges, size_t count) {
    tally *sums = context;
    // A report or a cut may have charged time past an event that was being written just then.
    for (size_t i = 0; i < count && edges[i].time < sums->folding.last; i++)
        edges[i].time = sums->folding.last;
    for (int64_t cut; (cut = next_cut(sums)) <= edges[count - 1].time;) {
        size_t before = 0;
        while (edges[before].time < cut) before++;
        fold_edges(sums, edges, before);
        cut_recent(sums, cut);
        edges += before;
        count -= before;
    }
    // The nesting delivers a cut by itself.
    if (edges[0].kind == EDGE_CUT && !sums->is_finishing)
        sums->folding.open[sums->folding.depth].start = edges[0].time;
    fold_edges(sums, edges, count);
}

static bool tally_record(void *context, unsigned type, uint64_t ticks, const uint64_t *payload,
                         uint32_t length) {
    tally *sums = context;
    if (type == RECORD_ZONE_NAME && length >= 2)
        rename_zone(sums, (uint32_t)payload[0], (uint32_t)payload[1]);
    if (type != RECORD_PAUSE || length < 1) return true;
    for (int64_t since = GREATER((int64_t)payload[0], sums->folding.last);
         since < (int64_t)ticks;) {
        edge pause = jd_pause_edge(since, (int64_t)ticks);
        since = pause.time;
        take_edges(sums, &pause, 1);
    }
    return true;
}

// A missing end shows as a cut. Surplus ones are usual here: they belong to zones that began before
// the start.
static void take_mistake(void *context, nesting_mistake mistake, uint32_t site, uint64_t count) {
    (void)context;
    (void)mistake;
    (void)site;
    (void)count;
}

static uint32_t flags_of_site(void *context, uint32_t site) {
    (void)context;
    if (site >= SEGMENT_SITES) return JUDDER_SITE_MANUAL_;
    return jd_process.shared->sites[site].key.look >> 24;
}

// ---- The tally

tally *jd_tally_create(void) {
    static const nesting_hooks hooks = {take_edges, tally_record, take_mistake, flags_of_site};
    tally *sums = jd_os_map(sizeof *sums);
    if (!sums) return NULL;
    sums->earlier.allocate = sums->recent.allocate = sums->worst.allocate = jd_os_remap;
    sums->recent.times_only_ended = sums->worst.times_only_ended = true;
    jd_nesting_start(&sums->nest, &hooks, sums);
    if (jd_fold_start(&sums->folding, &sums->recent, 0)) return sums;
    jd_tally_free(sums);
    return NULL;
}

void jd_tally_free(tally *sums) {
    if (!sums) return;
    jd_paths_free(&sums->earlier);
    jd_paths_free(&sums->recent);
    jd_paths_free(&sums->worst);
    jd_os_unmap(sums, sizeof *sums);
}

void jd_tally_add(tally *sums, const lap_state *laps, const uint64_t *words, size_t count,
                  uint64_t base) {
    sums->laps = *laps;
    jd_nesting_read(&sums->nest, words, count, base);
    for (int64_t cut; (cut = next_cut(sums)) != INT64_MAX;) cut_recent(sums, cut);
}

void jd_tally_cut(tally *sums, int64_t now) {
    untime_leaked_zones(sums, &sums->folding, GREATER(now, sums->folding.last));
    sums->is_finishing = true;
    jd_nesting_finish(&sums->nest, (uint64_t)now);
    sums->is_finishing = false;
}

void jd_tally_clear(tally *sums, int64_t now) {
    jd_paths_free(&sums->earlier);
    jd_paths_free(&sums->worst);
    sums->laps = (lap_state){.running.from = now};
    sums->folding.last = GREATER(sums->folding.last, now);
    for (uint32_t depth = 1; depth <= sums->folding.depth; depth++)
        sums->folding.open[depth].start = sums->folding.last;
    restart_recent(sums, now);
}

void jd_tally_exclude(tally *sums, int64_t from, int64_t to) {
    fold *folding = &sums->folding;
    charge_until(sums, from);
    int64_t length = GREATER(to - folding->last, 0);
    folding->last += length;
    for (uint32_t depth = 1; depth <= folding->depth; depth++) folding->open[depth].start += length;
}

void jd_tally_absorb(tally *into, const tally *from) {
    JD_ASSERT(from->folding.depth == 0);
    jd_paths_merge(&into->earlier, &from->earlier, NULL, NULL);
    jd_paths_merge(&into->recent, &from->recent, NULL, NULL);
    if (into->worst_from == from->worst_from)
        jd_paths_merge(&into->worst, &from->worst, NULL, NULL);
}

static void add_open_zones(const tally *sums, int64_t now, path_tree *into) {
    const fold *folding = &sums->folding;
    into->times_only_ended = true;
    fold *copy = folding->depth ? jd_os_map(sizeof *copy) : NULL;
    if (copy && jd_fold_start(copy, into, folding->last)) {
        for (uint32_t depth = 1; depth <= folding->depth; depth++)
            jd_fold_inherit(copy, folding->open[depth].site, folding->open[depth].start);
        untime_leaked_zones(sums, copy, GREATER(now, folding->last));
        while (copy->depth)
            jd_fold_edges(copy, &(edge){GREATER(now, folding->last), 0, EDGE_CUT}, 1, ALL_TIME);
    }
    into->incomplete |= folding->depth && !copy;
    if (copy) jd_os_unmap(copy, sizeof *copy);
}

void jd_tally_read(const tally *sums, int64_t now, const lap *which, path_tree *calls,
                   path_tree *in_lap) {
    jd_paths_merge(calls, &sums->earlier, NULL, NULL);
    jd_paths_merge(calls, &sums->recent, NULL, NULL);
    add_open_zones(sums, now, calls);
    if (which && which->from == sums->worst_from) {
        jd_paths_merge(in_lap, &sums->worst, NULL, NULL);
    } else if (which && which->from == sums->recent_from) {
        jd_paths_merge(in_lap, &sums->recent, NULL, NULL);
        add_open_zones(sums, now, in_lap);
    }
}
