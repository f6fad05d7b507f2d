// Frames for a trace that marks none: its zones of one name, or the stretches between its instants.
#include "analysis/zones.h"
#include "formats/cut/excerpt_private.h"
#include "formats/text.h"
#include "store/events/cursor.h"

typedef struct {
    uint32_t track;
    int64_t start, end;
} found_frame;

typedef ARRAY(found_frame) frame_list;

static bool matches(text_view text, const char *name) {
    size_t size = strlen(name);
    if (!size || name[size - 1] != '*') return text_is(text, name);
    return text.size >= size - 1 && (size == 1 || memcmp(text.at, name, size - 1) == 0);
}

static void find_zones(query *asking, const char *name, bool are_estimated, frame_list *found) {
    const catalog *all = trace_catalog(asking->file);
    site_set sites = {0};
    for (uint32_t id = 0; id < catalog_end(all, TABLE_SITES); id++)
        ARRAY_PUSH(sites, id && matches(text_of(catalog_site_name(all, id)), name));
    track_list tracks = {0};
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const track_kind_info *kind = &track_kinds[catalog_get_track(all, id)->kind];
        if (kind->form == FORM_ZONES && kind->is_public && kind->is_estimated == are_estimated)
            ARRAY_PUSH(tracks, id);
    }
    zone_filter filter = ANY_ZONE;
    filter.sites = &sites;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, filter, WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));)
        if (!zone->unfinished)
            ARRAY_PUSH(*found,
                       (found_frame){catalog_lane_owner(all, zone->track), zone->start, zone->end});
    zone_cursor_end(&cursor);
    ARRAY_FREE(tracks);
    ARRAY_FREE(sites);
}

// The text of an imported instant is its name, and then its arguments in braces.
static void find_instants(query *asking, const event_kind *kind, const char *name,
                          frame_list *found) {
    event_cursor cursor;
    event_cursor_start(&cursor, asking, kind, ALL_TIME, WALK_FORWARD);
    for (const trace_message *next; (next = event_cursor_next(&cursor));) {
        text_view whole = text_of(next->text), rest = whole;
        if (matches(whole, name) || matches(text_split(&rest, " {"), name))
            ARRAY_PUSH(*found, (found_frame){next->thread, next->time, next->time});
    }
    event_cursor_end(&cursor);
}

static int by_track_then_time(const void *left, const void *right) {
    const found_frame *a = left, *b = right;
    if (a->track != b->track) return ORDER(a->track, b->track);
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(b->end, a->end);
}

typedef struct {
    const found_frame *first;
    size_t count;
} frame_run;

// A zone that starts before the last has ended is a recursion, or overlaps it, and is no frame.
static void write_set(trace_writer *copy, frame_run marks, bool are_instants, const char *name) {
    catalog *all = writer_catalog(copy);
    const catalog_track *input = catalog_get_track(all, marks.first->track);
    catalog_track facts = {.kind = TRACK_FRAMES, .process = input->process, .tid = input->tid};
    facts.name = catalog_add_string(all, "default");
    uint32_t set = catalog_add_track(all, facts);
    uint32_t site = catalog_add_named_site(all, name);
    int64_t last = 0;
    for (const found_frame *at = marks.first; at + are_instants < marks.first + marks.count; at++)
        if (at->start >= last)
            writer_zone(copy, set, site, at->start, last = are_instants ? at[1].start : at->end);
}

static void rename_default_sets(catalog *all) {
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_FRAMES, id));) {
        catalog_track set = *catalog_get_track(all, id);
        if (strcmp(catalog_string(all, set.name), "default") != 0) continue;
        set.name = catalog_add_string(all, "recorded");
        catalog_set_track(all, id, set);
    }
}

static bool refuse_name(query *asking, const char *name, jd_error *error) {
    frame_list sampled = {0};
    find_zones(asking, name, true, &sampled);
    bool is_sampled = sampled.count > 0;
    ARRAY_FREE(sampled);
    if (is_sampled)
        return jd_fail(error,
                       "%s has only samples of '%s', which do not tell when it was called; record "
                       "with '--frames-at FUNCTION' for a function of a shared library, or mark "
                       "the frames",
                       trace_path(asking->file), name);
    return jd_fail(error,
                   "%s has no finished zone and no instant '%s' to take frames from; 'judder "
                   "report' lists its zones, and a * at the end matches any ending",
                   trace_path(asking->file), name);
}

bool add_frames(query *asking, const char *name, trace_writer *copy, jd_error *error) {
    const catalog *all = trace_catalog(asking->file);
    frame_list found = {0};
    find_zones(asking, name, false, &found);
    bool are_instants = !found.count;
    if (are_instants) find_instants(asking, &message_events, name, &found);
    if (are_instants) find_instants(asking, &bookmark_events, name, &found);
    if (!found.count) return refuse_name(asking, name, error);
    ARRAY_SORT(found, by_track_then_time);

    uint32_t processes = catalog_end(all, TABLE_PROCESSES);
    frame_run *longest = jd_alloc(processes, sizeof *longest);
    for (size_t first = 0, end = 0; first < found.count; first = end) {
        while (end < found.count && found.items[end].track == found.items[first].track) end++;
        uint32_t process = catalog_get_track(all, found.items[first].track)->process;
        frame_run *best = &longest[process < processes ? process : 0];
        if (end - first > best->count) *best = (frame_run){&found.items[first], end - first};
    }
    rename_default_sets(writer_catalog(copy));
    for (uint32_t process = 0; process < processes; process++)
        if (longest[process].count) write_set(copy, longest[process], are_instants, name);
    free(longest);
    ARRAY_FREE(found);
    return true;
}
