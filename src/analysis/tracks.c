#include "analysis/tracks.h"

#include <stdio.h>
#include <string.h>

#include "report/options.h"
#include "store/events/cursor.h"
#include "store/events/fiber_runs.h"

void list_tracks_under(const catalog *all, uint32_t owner, track_kind kind, track_list *out) {
    uint32_t highest = owner; // of the tracks that can be the parent of one more
    for (uint32_t id = owner - 1; owner && (id = catalog_next_track(all, kind, id));) {
        if (id != owner && !catalog_may_lie_under(all, id, highest)) continue;
        uint32_t first = catalog_lane_owner(all, id);
        if (first != owner && catalog_get_track(all, first)->parent != owner) continue;
        ARRAY_PUSH(*out, id);
        highest = id;
    }
}

bool lists_track(const track_list *tracks, uint32_t track) {
    size_t at;
    BISECT(at, tracks->count, tracks->items[at] < track);
    return at < tracks->count && tracks->items[at] == track;
}

// ---- By name

static bool choose_kind(const char *name, size_t length, bool chosen[TRACK_KINDS],
                        jd_error *error) {
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)length, name);
    suggestion nearest = {.typed = typed};
    jd_buffer known = {0};
    bool found = false;
    for (int kind = 0; kind < TRACK_KINDS; kind++) {
        const track_kind_info *info = &track_kinds[kind];
        if (!info->is_public || info->form != FORM_ZONES) continue;
        bool is_listed = kind && strcmp(info->name, info[-1].name) == 0;
        if (!is_listed) jd_put_format(&known, "%s%s", known.count ? ", " : "", info->name);
        jd_consider(&nearest, info->name, strlen(info->name));
        if (strcmp(info->name, typed) == 0) found = chosen[kind] = true;
    }
    if (!found)
        jd_fail(error, "'%s' is no kind of track with zones; there are %s%s", typed, known.items,
                nearest.hint);
    ARRAY_FREE(known);
    return found;
}

bool is_under_threads(const catalog *all, uint32_t id, const text_list *names) {
    if (!names->count) return true;
    for (; id; id = catalog_get_track(all, id)->parent) {
        const catalog_track *track = catalog_get_track(all, id);
        if (jd_thread_matches(names, catalog_string(all, track->name),
                              catalog_string(all, track->group), track->tid))
            return true;
    }
    return false;
}

static bool is_system_used(const catalog *all, const char *name) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES); id++)
        if (strcmp(catalog_site_system(all, id), name) == 0) return true;
    return false;
}

bool check_systems(const trace *file, const text_list *systems, jd_error *error) {
    for (size_t i = 0; i < systems->count; i++)
        if (!is_system_used(trace_catalog(file), systems->items[i]))
            return jd_fail(error,
                           "%s has no zones or registers of the system '%s'; 'judder report --by "
                           "system' lists its systems",
                           trace_path(file), systems->items[i]);
    return true;
}

typedef enum { RUN_BY_CHOSEN = 1, RUN_BY_OTHERS = 2 } runners;

// From each track of fibers to its runners.
static jd_map find_runners(trace *file, const text_list *threads) {
    const catalog *all = trace_catalog(file);
    jd_map found = {0}, of_threads = {0};
    query asking = query_start(file, NULL);
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &fiber_runs, ALL_TIME, WALK_FORWARD);
    for (const fiber_run *turn; (turn = event_cursor_next(&cursor));) {
        uint64_t own = jd_map_get(&of_threads, turn->thread);
        if (!own)
            own = is_under_threads(all, turn->thread, threads) ? RUN_BY_CHOSEN : RUN_BY_OTHERS;
        jd_map_put(&of_threads, turn->thread, own);
        jd_map_put(&found, turn->fiber, jd_map_get(&found, turn->fiber) | own);
    }
    event_cursor_end(&cursor);
    query_end(&asking);
    jd_map_free(&of_threads);
    return found;
}

// A track is chosen whole, so one that other threads have had a hand in cannot be.
static bool list_chosen(trace *file, const bool chosen[TRACK_KINDS], const text_list *threads,
                        track_list *out, jd_error *error) {
    const catalog *all = trace_catalog(file);
    jd_map by_fiber = {0};
    if (threads->count && chosen[TRACK_FIBER]) by_fiber = find_runners(file, threads);
    uint32_t shared = 0;
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        if (!chosen[catalog_track_kind(all, id)] || !catalog_has_track(all, id)) continue;
        uint64_t run_by = jd_map_get(&by_fiber, id);
        if (run_by == RUN_BY_CHOSEN || is_under_threads(all, id, threads)) ARRAY_PUSH(*out, id);
        else if (run_by & RUN_BY_CHOSEN) shared = id;
    }
    jd_map_free(&by_fiber);
    if (!shared) return true;
    ARRAY_FREE(*out);
    return jd_fail(error,
                   "the fibers '%.200s' in %s ran on other threads too; name them with --thread as "
                   "well, or leave fibers out with --kind thread",
                   catalog_track_name(all, shared), trace_path(file));
}

bool select_tracks(trace *file, const text_list *kinds, const text_list *threads, track_list *out,
                   jd_error *error) {
    bool chosen[TRACK_KINDS];
    for (int kind = 0; kind < TRACK_KINDS; kind++)
        chosen[kind] = !kinds->count && track_kinds[kind].is_marked;
    for (size_t i = 0; i < kinds->count; i++)
        for (const char *name = kinds->items[i];; name += strcspn(name, ",") + 1) {
            if (!choose_kind(name, strcspn(name, ","), chosen, error)) return false;
            if (!strchr(name, ',')) break;
        }

    const catalog *all = trace_catalog(file);
    uint32_t end = catalog_end(all, TABLE_TRACKS);
    for (size_t i = 0; i < threads->count; i++) {
        text_list one = {{threads->items[i]}, 1};
        uint32_t id = 1;
        while (id < end && !is_under_threads(all, id, &one)) id++;
        if (id == end)
            return jd_fail(
                error,
                "%s has no thread with the name, group or id '%s'; 'judder info' lists its threads",
                trace_path(file), threads->items[i]);
    }
    return list_chosen(file, chosen, threads, out, error);
}
