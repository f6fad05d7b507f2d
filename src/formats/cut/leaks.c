#include "formats/cut/leaks.h"

#include <string.h>

#include "analysis/arguments.h"
#include "analysis/zones.h"
#include "event/nesting.h"
#include "store/process_end.h"
#include "store/zone_mistakes.h"

typedef struct {
    int64_t start;
    uint64_t begin; // how many zones of the track began before it
    uint32_t site;
    uint32_t instants; // zones of no length with its start, that ended before it began
    uint16_t depth;
    bool is_at_end; // it was cut off at the end of its track
} cut_zone;

typedef struct {
    int64_t time;
    uint32_t instants; // zones of no length that had ended at that time
} cut_end;

typedef struct {
    // At first all that were cut, in order of end. Then only the leaked, in order of begin.
    ARRAY(cut_zone) zones;
    ARRAY(cut_end) ends; // of the same zones, always in order of time

    // How far mending has come.
    uint64_t begins;
    size_t next;
    ARRAY(bool) is_leaked; // of each zone that is open in the original
} track_leaks;

typedef struct {
    bool was_cut, leaks;
    bool recurses; // a call has ended within another that ended too
    uint64_t mended, spared;
} site_facts;

struct leak_list {
    const catalog *all;
    ARRAY(track_leaks) tracks;
    ARRAY(site_facts) sites;
    ARRAY(char *) messages;
    ARRAY(edge) scratch;
};

// ---- Reading the threads

typedef struct {
    cut_zone zone;
    uint32_t namesake;   // 1 + the depth of the next zone of its site further out, or 0
    bool holds_own_call; // one of its site has ended within it
} read_zone;

typedef struct {
    ARRAY(read_zone) open;
    ARRAY(uint32_t) innermost; // by site: 1 + the depth of its innermost open zone, or 0
    uint64_t begins;
    int64_t instants_at; // the time of the latest zone of no length
    uint32_t instants;   // how many there were then
} track_reader;

static uint32_t count_instants(const track_reader *reader, int64_t time) {
    return reader->instants_at == time ? reader->instants : 0;
}

static void read_begin(leak_list *leaks, track_reader *reader, const edge *begin) {
    ARRAY_COVER(leaks->sites, begin->site);
    ARRAY_COVER(reader->innermost, begin->site);
    cut_zone zone = {.start = begin->time,
                     .begin = reader->begins++,
                     .site = begin->site,
                     .instants = count_instants(reader, begin->time),
                     .depth = (uint16_t)reader->open.count};
    ARRAY_PUSH(reader->open, (read_zone){zone, reader->innermost.items[begin->site], false});
    reader->innermost.items[begin->site] = (uint32_t)reader->open.count;
}

static void read_end(leak_list *leaks, track_reader *reader, track_leaks *track, const edge *end) {
    const read_zone *ended = &reader->open.items[--reader->open.count];
    reader->innermost.items[ended->zone.site] = ended->namesake;
    if (ended->zone.start == end->time) {
        reader->instants = count_instants(reader, end->time) + 1;
        reader->instants_at = end->time;
    }
    if (end->kind == EDGE_CUT) {
        leaks->sites.items[ended->zone.site].was_cut = true;
        ARRAY_PUSH(track->zones, ended->zone);
        ARRAY_PUSH(track->ends, (cut_end){end->time, count_instants(reader, end->time)});
        return;
    }
    site_facts *site = &leaks->sites.items[ended->zone.site];
    if (ended->holds_own_call) site->recurses = true;
    if (ended->namesake) reader->open.items[ended->namesake - 1].holds_own_call = true;
}

// Returns false if a block is missing.
static bool read_track(leak_list *leaks, query *asking, uint32_t id) {
    track_leaks *track = &leaks->tracks.items[id];
    track_reader reader = {0};
    size_t cut_early = 0;
    bool is_sound = true;
    block *content = &asking->content;
    track_walk walk;
    walk_start(&walk, asking, id, ALL_TIME, WALK_FORWARD);
    while (is_sound && walk_read_block(&walk, content)) {
        is_sound = content->inherited.count == reader.open.count;
        for (size_t i = 0; is_sound && i < content->edges.count; i++) {
            const edge *next = &content->edges.items[i];
            if (next->kind == EDGE_BEGIN) read_begin(leaks, &reader, next);
            else if (next->kind != EDGE_PAUSE && reader.open.count)
                read_end(leaks, &reader, track, next);
            if (next->kind != EDGE_CUT) cut_early = track->zones.count;
        }
    }
    walk_end(&walk);
    for (size_t i = cut_early; i < track->zones.count; i++) track->zones.items[i].is_at_end = true;
    ARRAY_FREE(reader.open);
    ARRAY_FREE(reader.innermost);
    return is_sound;
}

// ---- Which sites leak

static process_end end_of(const catalog *all, uint32_t track) {
    return catalog_process_end(catalog_get_process(all, catalog_get_track(all, track)->process));
}

// With no other evidence, only a huge pile is told from a recursion in which the program stopped.
static bool is_leaked_pile(process_end end, const site_facts *site, uint64_t repeats) {
    if (repeats < PILED_REPEATS || process_crashed(end) || end.kind == END_ABRUPT) return false;
    return !site->recurses || (end.kind == END_EXIT && end.code == 0);
}

static void judge_track(leak_list *leaks, uint32_t id) {
    const track_leaks *track = &leaks->tracks.items[id];
    jd_map repeats = {0};
    for (size_t i = 0; i < track->zones.count; i++) {
        const cut_zone *zone = &track->zones.items[i];
        site_facts *site = &leaks->sites.items[zone->site];
        // Deeper ones may have been evicted from a sound recursion.
        if (!zone->is_at_end && zone->depth < EVICTION_DEPTH) site->leaks = true;
        if (!zone->is_at_end) continue;
        uint64_t count = jd_map_get(&repeats, zone->site) + 1;
        jd_map_put(&repeats, zone->site, count);
        if (is_leaked_pile(end_of(leaks->all, id), site, count)) site->leaks = true;
    }
    jd_map_free(&repeats);
}

static bool is_about(const trace_diagnostic *one, const char *kind, const char *subject) {
    return strcmp(one->kind, kind) == 0 && strncmp(one->message, subject, strlen(subject)) == 0;
}

// The recorder knows more than the trace shows: which evicted zones never ended, and which zones a
// jump or their place on the stack showed to have been left.
static void heed_diagnostics(leak_list *leaks, trace *file) {
    diagnostic_array told = {0};
    trace_diagnostics(file, &told);
    for (uint32_t id = 1; id < leaks->sites.count; id++) {
        site_facts *site = &leaks->sites.items[id];
        if (site->leaks || !site->was_cut) continue;
        char subject[ZONE_SUBJECT_SIZE];
        zone_subject(leaks->all, id, subject);
        for (size_t i = 0; i < told.count && !site->leaks; i++)
            site->leaks = is_about(&told.items[i], "missing_end", subject);
    }
    ARRAY_FREE(told);
}

// ---- Which zones were leaked

static int by_begin(const void *left, const void *right) {
    return ORDER(((const cut_zone *)left)->begin, ((const cut_zone *)right)->begin);
}

// A program may have died in a call of a site that also leaks. That call is the innermost of those
// at the end, and it stays open to show where. Returns how many zones are to be mended.
static size_t choose_zones(leak_list *leaks, uint32_t id) {
    track_leaks *track = &leaks->tracks.items[id];
    bool may_spare = process_crashed(end_of(leaks->all, id));
    jd_map seen_at_end = {0};
    size_t kept = 0;
    for (size_t i = 0; i < track->zones.count; i++) {
        const cut_zone *zone = &track->zones.items[i];
        site_facts *site = &leaks->sites.items[zone->site];
        if (!site->leaks) continue;
        if (may_spare && zone->is_at_end && !jd_map_get(&seen_at_end, zone->site)) {
            jd_map_put(&seen_at_end, zone->site, 1);
            site->spared++;
            continue;
        }
        site->mended++;
        if (zone->start == track->ends.items[i].time) continue;
        track->ends.items[kept] = track->ends.items[i];
        track->zones.items[kept++] = *zone;
    }
    track->zones.count = track->ends.count = kept;
    ARRAY_SORT(track->zones, by_begin);
    jd_map_free(&seen_at_end);
    return kept;
}

leak_list *leaks_find(trace *file) {
    leak_list *leaks = jd_alloc(1, sizeof *leaks);
    leaks->all = trace_catalog(file);
    ARRAY_COVER(leaks->tracks, catalog_end(leaks->all, TABLE_TRACKS) - 1);
    query asking = query_start(file, NULL);
    bool is_sound = true;
    for (uint32_t id = 1; is_sound && id < leaks->tracks.count; id++)
        if (catalog_has_track(leaks->all, id) &&
            track_kinds[catalog_track_kind(leaks->all, id)].is_marked)
            is_sound = read_track(leaks, &asking, id);
    for (uint32_t id = 1; id < leaks->tracks.count; id++) judge_track(leaks, id);
    query_end(&asking);
    heed_diagnostics(leaks, file);

    size_t count = 0;
    for (uint32_t id = 1; id < leaks->tracks.count; id++) count += choose_zones(leaks, id);
    if (is_sound && count) return leaks;
    leaks_free(leaks);
    return NULL;
}

// ---- Mending

static void drop_inherited(const track_leaks *track, block *content) {
    size_t kept = 0;
    for (size_t depth = 0; depth < content->inherited.count; depth++)
        if (depth >= track->is_leaked.count || !track->is_leaked.items[depth])
            content->inherited.items[kept++] = content->inherited.items[depth];
    content->inherited.count = kept;
}

static void mend_edge(leak_list *leaks, track_leaks *track, edge next) {
    if (next.kind == EDGE_BEGIN) {
        bool is_leaked = track->next < track->zones.count &&
                         track->zones.items[track->next].begin == track->begins;
        track->begins++;
        ARRAY_PUSH(track->is_leaked, is_leaked);
        ARRAY_PUSH(leaks->scratch, next);
        if (!is_leaked) return;
        track->next++;
        ARRAY_PUSH(leaks->scratch, (edge){next.time, next.site, EDGE_CUT});
        return;
    }
    bool is_end = next.kind != EDGE_PAUSE && track->is_leaked.count;
    if (is_end && track->is_leaked.items[--track->is_leaked.count]) return;
    ARRAY_PUSH(leaks->scratch, next);
}

void leaks_mend_block(leak_list *leaks, block *content) {
    track_leaks *track = &leaks->tracks.items[content->track];
    if (!track->zones.count) return;
    drop_inherited(track, content);
    leaks->scratch.count = 0;
    for (size_t i = 0; i < content->edges.count; i++)
        mend_edge(leaks, track, content->edges.items[i]);
    content->edges.count = 0;
    for (size_t i = 0; i < leaks->scratch.count; i++)
        ARRAY_PUSH(content->edges, leaks->scratch.items[i]);
}

static bool began_before_owner(const cut_zone *zone, const trace_argument *argument) {
    if (zone->start != argument->start) return zone->start < argument->start;
    return zone->depth < argument->depth &&
           (argument->owner == OWNER_UNKNOWN || zone->instants <= instants_before(argument));
}

static bool ended_before_owner(const cut_end *end, const trace_argument *argument) {
    if (end->time != argument->start) return end->time < argument->start;
    return argument->owner == OWNER_UNKNOWN || end->instants <= instants_before(argument);
}

static bool is_owner(const cut_zone *zone, const trace_argument *argument) {
    return zone->start == argument->start && zone->depth == argument->depth &&
           zone->instants <= instants_before(argument);
}

// The leaked zones around its owner no longer count for its depth. Those that start with the owner
// have become zones of no length before it.
void leaks_mend_argument(const leak_list *leaks, trace_argument *argument) {
    if (argument->track >= leaks->tracks.count) return;
    const track_leaks *track = &leaks->tracks.items[argument->track];
    const cut_zone *zones = track->zones.items;
    size_t earlier, before, ended;
    BISECT(earlier, track->zones.count, zones[earlier].start < argument->start);
    BISECT(before, track->zones.count, began_before_owner(&zones[before], argument));
    BISECT(ended, track->ends.count, ended_before_owner(&track->ends.items[ended], argument));
    if (before < track->zones.count && is_owner(&zones[before], argument) &&
        argument->owner != OWNER_UNKNOWN)
        argument->owner = OWNER_AFTER_INSTANTS + zones[before].instants;
    if (argument->owner >= OWNER_AFTER_INSTANTS) argument->owner += (uint32_t)(before - earlier);
    argument->depth -= (uint32_t)LESSER(before - ended, argument->depth);
}

// ---- Diagnostics

static void withdraw(diagnostic_array *diagnostics, const char *subject) {
    size_t kept = 0;
    for (size_t i = 0; i < diagnostics->count; i++) {
        const trace_diagnostic *one = &diagnostics->items[i];
        if (!is_about(one, "missing_end", subject) && !is_about(one, "unfinished", subject))
            diagnostics->items[kept++] = *one;
    }
    diagnostics->count = kept;
}

static bool is_in_fiber(const diagnostic_array *diagnostics, const char *subject) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        const trace_diagnostic *one = &diagnostics->items[i];
        if (is_about(one, "surplus_end", subject) && strstr(one->message, FIBER_PROBLEM))
            return true;
    }
    return false;
}

static void state(leak_list *leaks, diagnostic_array *into, const char *kind, uint64_t count,
                  const char *subject, const char *problem) {
    if (!count) return;
    ARRAY_PUSH(leaks->messages, jd_make_text("%s%s", subject, problem));
    ARRAY_PUSH(*into, (trace_diagnostic){kind, ARRAY_LAST(leaks->messages), count});
}

void leaks_restate(leak_list *leaks, diagnostic_array *diagnostics) {
    diagnostic_array added = {0};
    for (uint32_t id = 1; id < leaks->sites.count; id++) {
        const site_facts *site = &leaks->sites.items[id];
        if (!site->mended) continue;
        char subject[ZONE_SUBJECT_SIZE];
        zone_subject(leaks->all, id, subject);
        withdraw(diagnostics, subject);
        state(leaks, &added, "missing_end", site->mended, subject,
              is_in_fiber(diagnostics, subject) ? FIBER_PROBLEM : MISSING_END_PROBLEM);
        state(leaks, &added, "unfinished", site->spared, subject, STILL_OPEN_PROBLEM);
    }
    for (size_t i = 0; i < added.count; i++) ARRAY_PUSH(*diagnostics, added.items[i]);
    ARRAY_FREE(added);
}

void leaks_free(leak_list *leaks) {
    for (size_t i = 0; i < leaks->tracks.count; i++) {
        ARRAY_FREE(leaks->tracks.items[i].zones);
        ARRAY_FREE(leaks->tracks.items[i].ends);
        ARRAY_FREE(leaks->tracks.items[i].is_leaked);
    }
    for (size_t i = 0; i < leaks->messages.count; i++) free(leaks->messages.items[i]);
    ARRAY_FREE(leaks->tracks);
    ARRAY_FREE(leaks->sites);
    ARRAY_FREE(leaks->messages);
    ARRAY_FREE(leaks->scratch);
    free(leaks);
}
