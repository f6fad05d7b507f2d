#include "features/fences/clues.h"

// Fences that waited for fences are followed so far.
enum { FENCE_CHAIN_LIMIT = 4 };
// What a signaller did is weighed up to so many of the frame's lengths before and after it.
enum { NEARBY_FRAMES = 8 };

const clue_kind fence_clue = {"fence", .explains_sleep = true, .is_anywhere = true};

// How much of those times a track stalled for. `worst` becomes the wait that stalled for most.
static int64_t weigh_stalls(query *asking, uint32_t track, const stretch_array *own,
                            fence_wait *worst) {
    int64_t sum = 0, longest = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fence_wait_events, hull_of(own), WALK_FORWARD);
    for (const fence_wait *wait; (wait = event_cursor_next(&cursor));) {
        if (wait->event.track != track || !stall_of(wait)) continue;
        int64_t overlap = overlap_with(own, (time_range){wait->event.time, wait->end});
        sum = LESSER(sum + overlap, TIME_LIMIT);
        if (overlap <= longest) continue;
        longest = overlap;
        *worst = *wait;
    }
    event_cursor_end(&cursor);
    return sum;
}

// A stall may last the whole run, and one frame's explanation must not read all of that.
static time_range part_near_frame(const inquiry *self, time_range stall) {
    time_range frame = self->around.frame.time;
    int64_t reach = NEARBY_FRAMES * LESSER(length_of_range(frame), TIME_LIMIT / NEARBY_FRAMES);
    time_range near = {GREATER(stall.from, frame.from - reach), LESSER(stall.to, frame.to + reach)};
    return near.from < near.to ? near : stall;
}

void put_fence_chain(inquiry *self, clue *told, fence_wait wait) {
    const catalog *all = self->catalog;
    told->name = wait.event.name;
    told->track = wait.signal.track;
    for (int links = 1;; links++) {
        uint32_t signaller = wait.signal.track;
        time_range stall = part_near_frame(self, (time_range){wait.event.time, wait.end});
        bool is_whole = length_of_range(stall) == wait.end - wait.event.time;
        jd_put_format(&told->text, " for the fence \"%s\", which ",
                      catalog_string(all, wait.event.name));
        put_track_name(&told->text, all, signaller);
        jd_put_format(&told->text, " signalled");

        path_times times = {.here = {&(stretch){.time = stall}, 1, 1}};
        if (links < FENCE_CHAIN_LIMIT &&
            weigh_stalls(self->asking, signaller, &times.here, &wait) &&
            overlap_with(&times.here, (time_range){wait.event.time, wait.end}) >
                length_of_range(stall) / 2) {
            jd_put_format(&told->text, " after waiting %s", DURATION(stall_of(&wait)));
            continue;
        }
        track_kind kind = (track_kind)catalog_get_track(all, signaller)->kind;
        activity doings = weigh_activity(self, signaller, kind, &times);
        int64_t weight;
        uint32_t path = heaviest_subtree(&doings.paths, &doings.excess, &weight);
        const char *lead = is_whole ? " after" : ". Around this frame it spent";
        if (path) jd_put_format(&told->text, "%s %s in ", lead, DURATION(weight));
        put_path(&told->text, all, &doings.paths, path);
        jd_put_format(&told->text, ".");
        activity_free(&doings);
        return;
    }
}

static void find_fence(inquiry *self, cause *found, const path_times *times) {
    fence_wait wait = {0}, usual_wait;
    int64_t here = weigh_stalls(self->asking, found->thread, &times->here, &wait);
    int64_t usual = weigh_stalls(self->asking, found->thread, &times->usual, &usual_wait);
    clue *told = account_for(found, &fence_clue, here - usual);
    if (!told) return;
    jd_put_format(&told->text, " was a wait");
    put_fence_chain(self, told, wait);
}

const clue_finder fence_clues = {.find_wait = find_fence};
