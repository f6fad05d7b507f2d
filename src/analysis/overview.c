#include "analysis/overview.h"

#include "analysis/frames.h"

trace_overview survey_trace(query *asking, const track_list *tracks) {
    const trace *file = asking->file;
    const catalog *all = trace_catalog(file);
    uint32_t main_set = catalog_get_track(all, find_frame_set(file, NULL))->name;
    trace_overview found = {.processes = catalog_end(all, TABLE_PROCESSES) - 1};
    track_list pauses = {0};
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        const extent *holds = trace_extent(file, id);
        if (track->exists && catalog_lane_owner(all, id) == id) found.tracks[track->kind]++;
        found.items[track->kind] += holds ? holds->count : 0;
        if (track->kind == TRACK_FRAMES && track->name == main_set)
            found.frames += frame_count(file, id);
        if (track->kind == TRACK_PAUSES) ARRAY_PUSH(pauses, id);
    }
    path_stats zones = range_stats(asking, tracks, ALL_TIME, NULL);
    found.zones = zones.count;
    found.unfinished = zones.unfinished;
    found.paused = range_stats(asking, &pauses, ALL_TIME, NULL).sum;
    ARRAY_FREE(pauses);
    return found;
}
