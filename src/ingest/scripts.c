#include "ingest/scripts.h"

#include "ingest/records.h"

static script_chart *chart_for(const record *event) {
    ingest *from = event->from;
    catalog_track entry = {.kind = TRACK_SCRIPT,
                           .parent = thread_of(event->stream)->own.track,
                           .name = string_in(event, 0)};
    entry.tid = catalog_get_track(from->catalog, entry.parent)->tid;
    uint32_t track = ingest_named_track(from, entry);
    script_charts *all = &from->scripts;
    uint64_t place = jd_map_get(&all->places, track);
    if (!place) {
        ARRAY_PUSH(all->charts, (script_chart){.chart = {from->writer, .track = track}});
        jd_map_put(&all->places, track, place = all->charts.count);
    }
    return &all->charts.items[place - 1];
}

// A stack counts only if all of its pieces have come, one after the other.
void take_stack(const record *event) {
    script_chart *into = chart_for(event);
    int64_t time = LESSER(time_in(event, 1), event->time), period = (int64_t)event->payload[2];
    uint64_t depth = event->payload[3], offset = event->payload[4];
    if (!offset) into->frames_seen = into->sites.count = 0, into->time = (int64_t)event->payload[1];
    if (offset != into->frames_seen || (int64_t)event->payload[1] != into->time ||
        depth > DEPTH_LIMIT || offset >= depth)
        return;
    for (int field = STACK_HEAD; field < (int)event->length; field++, into->frames_seen++)
        if (event->payload[field]) ARRAY_PUSH(into->sites, site_in(event, field));
    if (into->frames_seen == depth)
        flame_chart_add(&into->chart, time, period, into->sites.items, into->sites.count);
}

// A VM may report on a call of native code only once that has returned, so this leaves it time.
void scripts_settle(script_charts *all, int64_t time) {
    enum { PATIENCE_NS = 1000000000 };
    for (size_t i = 0; i < all->charts.count; i++)
        flame_chart_settle(&all->charts.items[i].chart, time - PATIENCE_NS);
}

void scripts_finish(script_charts *all) {
    for (size_t i = 0; i < all->charts.count; i++) {
        flame_chart_finish(&all->charts.items[i].chart);
        ARRAY_FREE(all->charts.items[i].sites);
    }
    ARRAY_FREE(all->charts);
    jd_map_free(&all->places);
}
