// What the program got wrong about its zones, as diagnostics that name the line.
#include "ingest/ingest_private.h"
#include "store/zone_mistakes.h"

static uint32_t blame(ingest *from, diagnostic_kind kind, uint32_t site, uint64_t count,
                      const char *problem) {
    char subject[ZONE_SUBJECT_SIZE];
    return catalog_diagnose(from->catalog, kind, count, "%s%s",
                            zone_subject(from->catalog, site, subject), problem);
}

uint32_t ingest_blame_zone(ingest *from, diagnostic_kind kind, uint32_t site, const char *problem) {
    return blame(from, kind, site, 1, problem);
}

// ---- Fibers that the program has not told of

static bool is_scoped_site(const ingest *from, uint32_t site) {
    site_key key;
    return from->dictionary.site(from->dictionary.context, site, &key) &&
           !(key.look >> 24 & (JUDDER_SITE_MANUAL_ | SITE_OF_SCRIPT));
}

static bool is_in_fiber(const ingest *from, uint32_t site) {
    return jd_map_get(&from->mistakes, jd_pair(MISTAKE_SURPLUS_END, site)) &&
           is_scoped_site(from, site);
}

// Its ends have seemed to be missing, and have now turned up elsewhere.
static void put_down_to_fiber(ingest *from, uint32_t site) {
    uint64_t told = jd_map_get(&from->mistakes, jd_pair(MISTAKE_MISSING_END, site));
    if (!told) return;
    char subject[ZONE_SUBJECT_SIZE];
    zone_subject(from->catalog, ingest_site(from, site), subject);
    catalog_reword(from->catalog, (uint32_t)(told - 1), subject, FIBER_PROBLEM);
}

// ---- Begins and ends that do not pair

void ingest_take_mistake(void *context, nesting_mistake mistake, uint32_t site, uint64_t count) {
    static const struct {
        diagnostic_kind kind;
        const char *problem;
    } wording[] = {
        [MISTAKE_MISSING_END] = {DIAGNOSTIC_MISSING_END, MISSING_END_PROBLEM},
        [MISTAKE_SURPLUS_END] = {DIAGNOSTIC_SURPLUS_END,
                                 "was ended while not open: twice, out of order, or on another "
                                 "thread, as in a fiber without judder_fiber_switch()"},
        [MISTAKE_TOO_DEEP] = {DIAGNOSTIC_TOO_DEEP,
                              "nests too deep, and its inner calls are unfinished"},
    };
    ingest_stream *stream = context;
    ingest *from = stream->from;
    if (!stream->track) return;
    if (mistake == MISTAKE_SURPLUS_END && misses_begins(stream) && !stream->nest.depth) return;
    if (mistake == MISTAKE_MISSING_END) writer_suspect_leaks(from->writer);

    uint64_t key = jd_pair(mistake, site), known = jd_map_get(&from->mistakes, key);
    if (known) {
        catalog_recount(from->catalog, (uint32_t)(known - 1), count);
        return;
    }
    bool shows_fiber = mistake == MISTAKE_SURPLUS_END && is_scoped_site(from, site);
    if (shows_fiber) put_down_to_fiber(from, site);
    shows_fiber |= mistake == MISTAKE_MISSING_END && is_in_fiber(from, site);
    uint32_t told = blame(from, wording[mistake].kind, ingest_site(from, site), count,
                          shows_fiber ? FIBER_PROBLEM : wording[mistake].problem);
    jd_map_put(&from->mistakes, key, 1 + (uint64_t)told);
}

// ---- Zones that are open at the end

void ingest_blame_open_zones(ingest_stream *stream, bool is_expected) {
    static const char once[] = STILL_OPEN_PROBLEM,
                      repeated[] = "was still open, within itself, when its thread or the "
                                   "recording ended; unless it recurses, look for a longjmp or a "
                                   "skipped end";
    ingest *from = stream->from;
    const nesting *nest = &stream->nest;
    jd_map counts = {0};
    for (size_t i = 0; i < stream->open.count; i++) {
        uint32_t site = stream->open.items[i].site;
        jd_map_put(&counts, site, jd_map_get(&counts, site) + 1);
    }
    if (counts.count < stream->open.count || nest->evicted_sites)
        writer_suspect_leaks(from->writer);
    for (size_t i = 0; i < stream->open.count && !is_expected; i++) {
        uint32_t site = stream->open.items[i].site;
        // One that has no place in a source is the hooks', and no mistake of the program's.
        if (!catalog_get_site(from->catalog, site)->file) continue;
        if (is_in_fiber(from, nest->open[i].site) && !nest->open[i].was_left)
            ingest_take_mistake(stream, MISTAKE_MISSING_END, nest->open[i].site, 1);
        else if (!is_in_fiber(from, nest->open[i].site))
            blame(from, DIAGNOSTIC_UNFINISHED, site, 1,
                  jd_map_get(&counts, site) == 1 ? once : repeated);
    }
    for (uint32_t i = 0; i < nest->evicted_sites && !is_expected; i++)
        blame(from, DIAGNOSTIC_UNFINISHED, ingest_site(from, nest->evicted[i].site),
              nest->evicted[i].count, repeated);
    jd_map_free(&counts);
}
