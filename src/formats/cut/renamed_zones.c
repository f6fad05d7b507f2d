#include "formats/cut/renamed_zones.h"

#include "store/walk.h"

typedef struct {
    jd_map sites;    // from the number of a begin in the track
    uint64_t begins; // that have been mended or passed
} track_renames;

struct renamed_zones {
    ARRAY(track_renames) tracks;
};

typedef struct {
    uint64_t number;
    uint32_t site;
} numbered_begin;

// Returns false if a block is missing, since the numbers would then be wrong.
static bool find_in_track(track_renames *track, query *asking, uint32_t id) {
    const catalog *all = trace_catalog(asking->file);
    ARRAY(numbered_begin) open = {0};
    uint64_t begins = 0;
    bool is_sound = true;
    block *content = &asking->content;
    track_walk walk;
    walk_start(&walk, asking, id, ALL_TIME, WALK_FORWARD);
    while (is_sound && walk_read_block(&walk, content)) {
        is_sound = content->inherited.count == open.count;
        for (size_t i = 0; is_sound && i < content->edges.count; i++) {
            const edge *next = &content->edges.items[i];
            if (next->kind == EDGE_BEGIN) ARRAY_PUSH(open, (numbered_begin){++begins, next->site});
            if (next->kind == EDGE_BEGIN || next->kind == EDGE_PAUSE || !open.count) continue;
            numbered_begin begin = open.items[--open.count];
            if (begin.site != next->site &&
                catalog_get_site(all, begin.site)->name != catalog_get_site(all, next->site)->name)
                jd_map_put(&track->sites, begin.number, next->site);
        }
    }
    walk_end(&walk);
    ARRAY_FREE(open);
    return is_sound;
}

renamed_zones *renamed_zones_find(trace *file) {
    const catalog *all = trace_catalog(file);
    renamed_zones *renamed = jd_alloc(1, sizeof *renamed);
    ARRAY_COVER(renamed->tracks, catalog_end(all, TABLE_TRACKS) - 1);
    query asking = query_start(file, NULL);
    size_t count = 0;
    for (uint32_t id = 1; id < renamed->tracks.count; id++) {
        track_renames *track = &renamed->tracks.items[id];
        if (!holds_zones(catalog_get_track(all, id))) continue;
        if (!find_in_track(track, &asking, id)) jd_map_free(&track->sites);
        count += track->sites.count;
    }
    query_end(&asking);
    if (count) return renamed;
    renamed_zones_free(renamed);
    return NULL;
}

void renamed_zones_mend_block(renamed_zones *renamed, block *content) {
    track_renames *track = &renamed->tracks.items[content->track];
    for (size_t i = 0; track->sites.count && i < content->edges.count; i++) {
        edge *next = &content->edges.items[i];
        if (next->kind != EDGE_BEGIN) continue;
        uint64_t site = jd_map_get(&track->sites, ++track->begins);
        if (site) next->site = (uint32_t)site;
    }
}

void renamed_zones_free(renamed_zones *renamed) {
    for (size_t i = 0; i < renamed->tracks.count; i++) jd_map_free(&renamed->tracks.items[i].sites);
    ARRAY_FREE(renamed->tracks);
    free(renamed);
}
