#include "analysis/states.h"

#include "analysis/tracks.h"

thread_state state_of_site(const catalog *all, uint32_t site) {
    thread_state state = 0;
    while (state < THREAD_STATES &&
           strcmp(catalog_site_name(all, site), thread_state_name(state)) != 0)
        state++;
    return state;
}

bool split_by_state(query *asking, uint32_t thread, time_range range,
                    int64_t times[THREAD_STATES]) {
    const catalog *all = trace_catalog(asking->file);
    track_list tracks = {0};
    list_tracks_under(all, thread, TRACK_STATES, &tracks);
    path_tree paths = {0};
    if (tracks.count) range_paths(asking, &tracks, range, &paths);
    memset(times, 0, THREAD_STATES * sizeof *times);
    bool is_known = false;
    for (uint32_t i = 1; i < paths.count; i++) {
        thread_state state = state_of_site(all, paths.nodes[i].site);
        if (state == THREAD_STATES || !paths.nodes[i].stats.self) continue;
        times[state] += (int64_t)paths.nodes[i].stats.self;
        is_known = true;
    }
    jd_paths_free(&paths);
    ARRAY_FREE(tracks);
    return is_known;
}
