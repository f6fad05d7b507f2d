#include "features/fences/clues.h"

// Fences that waited for fences are followed so far.
enum { FENCE_CHAIN_LIMIT = 4 };

const clue_kind fence_clue = {"fence", .explains_sleep = true, .is_anywhere = true};

// The wait that stalled for most of those times, or NULL. `sum` is of all waits.
static const fence_event *worst_stall_in(const fence_index *fences, uint32_t track,
                                         const stretch_array *own, int64_t *sum) {
    const fence_event *worst = NULL;
    int64_t longest = 0;
    time_range hull = hull_of(own);
    *sum = 0;
    for (size_t i = first_fence_event(&fences->waits, hull.from - fences->longest_stall);
         i < fences->waits.count && fences->waits.items[i].time < hull.to; i++) {
        const fence_event *wait = &fences->waits.items[i];
        if (wait->track != track) continue;
        int64_t overlap =
            overlap_with(own, (time_range){wait->time, wait->time + stall_of(fences, wait)});
        *sum += overlap;
        if (overlap > longest) worst = wait, longest = overlap;
    }
    return worst;
}

void put_fence_chain(inquiry *self, clue *told, const fence_event *wait) {
    const fence_index *fences = trace_fences(self->asking->file);
    const catalog *all = self->catalog;
    told->name = wait->name;
    told->track = releasing_signal(fences, wait)->track;
    for (int links = 1;; links++) {
        const fence_event *signal = releasing_signal(fences, wait);
        time_range stall = {wait->time, signal->time};
        jd_put_format(&told->text, " for the fence \"%s\", which ",
                      catalog_string(all, wait->name));
        put_track_name(&told->text, all, signal->track);
        jd_put_format(&told->text, " signalled");

        wait = links < FENCE_CHAIN_LIMIT ? find_worst_stall(fences, signal->track, stall) : NULL;
        if (wait && LESSER(wait->time + stall_of(fences, wait), stall.to) -
                            GREATER(wait->time, stall.from) >
                        length_of_range(stall) / 2) {
            jd_put_format(&told->text, " after waiting %s", DURATION(stall_of(fences, wait)));
            continue;
        }
        stretch only = {.time = stall};
        track_kind kind = (track_kind)catalog_get_track(all, signal->track)->kind;
        activity doings =
            weigh_activity(self, signal->track, kind, &(path_times){.here = {&only, 1, 1}});
        int64_t weight;
        uint32_t path = heaviest_subtree(&doings.paths, &doings.excess, &weight);
        if (path) jd_put_format(&told->text, " after %s in ", DURATION(weight));
        put_path(&told->text, all, &doings.paths, path);
        jd_put_format(&told->text, ".");
        activity_free(&doings);
        return;
    }
}

static void find_fence(inquiry *self, cause *found, const path_times *times) {
    const fence_index *fences = trace_fences(self->asking->file);
    int64_t here, usual;
    const fence_event *wait = worst_stall_in(fences, found->thread, &times->here, &here);
    worst_stall_in(fences, found->thread, &times->usual, &usual);
    clue *told = wait ? account_for(found, &fence_clue, here - usual) : NULL;
    if (!told) return;
    jd_put_format(&told->text, " was a wait");
    put_fence_chain(self, told, wait);
}

const clue_finder fence_clues = {.find_wait = find_fence};
