#include "analysis/explain/inquiry.h"
#include "analysis/states.h"
#include "analysis/tracks.h"

typedef struct {
    inquiry *self;
    uint32_t track;
    time_range range;
    path_tree *paths;
    int64_t covered; // up to here
    ARRAY(stretch) open;
    stretch_array found;
} stretch_reader;

uint32_t common_site(inquiry *self, uint32_t site) {
    const catalog_site *entry = catalog_get_site(self->catalog, site);
    uint64_t key = jd_pair(entry->name, entry->system), known = jd_map_get(&self->namesakes, key);
    if (!known) jd_map_put(&self->namesakes, key, known = 1 + (uint64_t)site);
    return (uint32_t)(known - 1);
}

static void cover(stretch_reader *reader, int64_t until) {
    until = LESSER(until, reader->range.to);
    if (until <= reader->covered) return;
    stretch next = reader->open.count ? ARRAY_LAST(reader->open) : (stretch){0};
    next.time = (time_range){reader->covered, until};
    next.track = reader->track;
    ARRAY_PUSH(reader->found, next);
    reader->covered = until;
}

static void enter(stretch_reader *reader, uint32_t site, int64_t start) {
    uint32_t parent = reader->open.count ? ARRAY_LAST(reader->open).path : 0;
    stretch zone = {.zone_start = start, .depth = (uint32_t)reader->open.count};
    zone.path = jd_paths_child(reader->paths, parent, common_site(reader->self, site));
    ARRAY_PUSH(reader->open, zone);
}

static void read_block(stretch_reader *reader, const block *content) {
    reader->open.count = 0;
    cover(reader, content->previous);
    for (size_t i = 0; i < content->inherited.count; i++)
        enter(reader, content->inherited.items[i].site, content->inherited.items[i].start);
    for (size_t i = 0; i < content->edges.count && reader->covered < reader->range.to; i++) {
        const edge *at = &content->edges.items[i];
        if (at->kind == EDGE_PAUSE) continue;
        cover(reader, at->time);
        if (at->kind == EDGE_BEGIN) enter(reader, at->site, at->time);
        else if (reader->open.count) reader->open.count--;
    }
    cover(reader, ARRAY_LAST(content->edges).time);
}

stretch_array read_own_stretches(inquiry *self, uint32_t track, time_range range,
                                 path_tree *paths) {
    stretch_reader reader = {
        .self = self, .track = track, .range = range, .paths = paths, .covered = range.from};
    if (range.from >= range.to || !jd_paths_ready(paths)) return reader.found;
    track_walk walk;
    walk_start(&walk, self->asking, track, range, WALK_FORWARD);
    while (reader.covered < range.to && reader.found.count < STRETCH_LIMIT &&
           walk_read_block(&walk, &self->asking->content))
        read_block(&reader, &self->asking->content);
    walk_end(&walk);
    if (reader.found.count < STRETCH_LIMIT) cover(&reader, range.to);
    ARRAY_FREE(reader.open);
    return reader.found;
}

static bool adds_inner_zones(const inquiry *self, const clue_finder *finder) {
    return finder->has_inner_zones && finder->has_inner_zones(self);
}

bool has_inner_zones(const inquiry *self) {
    for (size_t i = 0; nth_clue_finder(i); i++)
        if (adds_inner_zones(self, nth_clue_finder(i))) return true;
    return false;
}

stretch_array read_stretches(inquiry *self, uint32_t track, time_range range, path_tree *paths) {
    stretch_array found = read_own_stretches(self, track, range, paths);
    if (catalog_track_kind(self->catalog, track) != TRACK_THREAD) return found;
    for (size_t i = 0; nth_clue_finder(i); i++)
        if (adds_inner_zones(self, nth_clue_finder(i)))
            nth_clue_finder(i)->add_inner_zones(self, track, paths, &found);
    return found;
}

stretch_array stretches_of_path(inquiry *self, uint32_t track, time_range range, path_tree *paths,
                                uint32_t path) {
    stretch_array all = read_stretches(self, track, range, paths);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++) {
        stretch next = all.items[i], *last = kept ? &all.items[kept - 1] : NULL;
        if (next.path != path) continue;
        // The end of a block parts a stretch in two.
        if (last && last->time.to == next.time.from && last->zone_start == next.zone_start)
            last->time.to = next.time.to;
        else all.items[kept++] = next;
    }
    all.count = kept;
    return all;
}

stretch_array stretches_of_cause(inquiry *self, const cause *found, time_range range) {
    path_tree paths = {0};
    uint32_t path = 0;
    for (size_t i = 0; i < found->path.count && jd_paths_ready(&paths); i++)
        path = jd_paths_child(&paths, path, found->path.items[i]);
    stretch_array own = stretches_of_path(self, found->thread, range, &paths, path);
    jd_paths_free(&paths);
    return own;
}

int64_t overlap_with(const stretch_array *stretches, time_range range) {
    size_t at;
    BISECT(at, stretches->count, stretches->items[at].time.to <= range.from);
    int64_t overlap = 0;
    for (; at < stretches->count && stretches->items[at].time.from < range.to; at++)
        overlap += LESSER(stretches->items[at].time.to, range.to) -
                   GREATER(stretches->items[at].time.from, range.from);
    return overlap;
}

time_range hull_of(const stretch_array *stretches) {
    return stretches->count
               ? (time_range){stretches->items[0].time.from, ARRAY_LAST(*stretches).time.to}
               : (time_range){0, 0};
}

// A native sample is drawn over the period before it, through which zones of microseconds come and
// go. Shared out among them, it would give each the functions of all. But it was taken at its end,
// so it counts whole for the zone that was open then. One that is a large part of the whole would
// make that a gamble, and the end of the last is cut off.
int64_t share_of_sample(const stretch_array *during, time_range sample) {
    time_range hull = hull_of(during);
    int64_t length = length_of_range(sample);
    if (length > length_of_range(hull) / 8 || sample.to == hull.to)
        return overlap_with(during, sample);
    return length * overlap_with(during, (time_range){sample.to - 1, sample.to});
}

static void weigh(inquiry *self, uint32_t track, const stretch_array *during, int sign,
                  activity *into) {
    stretch_array doings = read_stretches(self, track, hull_of(during), &into->paths);
    bool is_sampled = track_kinds[catalog_get_track(self->catalog, track)->kind].is_sampled_at_ends;
    for (size_t i = 0; i < doings.count; i++) {
        const stretch *doing = &doings.items[i];
        ARRAY_COVER(into->excess, doing->path);
        into->excess.items[doing->path] +=
            sign * (is_sampled && doing->path ? share_of_sample(during, doing->time)
                                              : overlap_with(during, doing->time));
    }
    ARRAY_FREE(doings);
}

activity weigh_activity(inquiry *self, uint32_t owner, track_kind kind, const path_times *times) {
    activity found = {0};
    track_list tracks = {0};
    list_tracks_under(self->catalog, owner, kind, &tracks);
    for (size_t i = 0; i < tracks.count; i++) {
        weigh(self, tracks.items[i], &times->here, 1, &found);
        weigh(self, tracks.items[i], &times->usual, -1, &found);
    }
    ARRAY_FREE(tracks);
    return found;
}

activity weigh_zones(inquiry *self, uint32_t track, const path_times *times) {
    if (catalog_track_kind(self->catalog, track) == TRACK_THREAD)
        return weigh_activity(self, track, TRACK_THREAD, times);
    activity found = {0};
    weigh(self, track, &times->here, 1, &found);
    weigh(self, track, &times->usual, -1, &found);
    return found;
}

void activity_free(activity *found) {
    jd_paths_free(&found->paths);
    ARRAY_FREE(found->excess);
}

void weigh_states(inquiry *self, uint32_t thread, const path_times *times,
                  int64_t excess[THREAD_STATES]) {
    activity states = weigh_activity(self, thread, TRACK_STATES, times);
    memset(excess, 0, THREAD_STATES * sizeof *excess);
    for (uint32_t i = 1; i < states.excess.count; i++) {
        thread_state state = state_of_site(self->catalog, states.paths.nodes[i].site);
        if (state < THREAD_STATES) excess[state] += states.excess.items[i];
    }
    activity_free(&states);
}
