// One process's sampled script stacks, on their way into a flame chart for each thread and VM.
#include "ingest/flame_chart.h"
#include "ingest/records.h"

typedef struct {
    flame_chart chart;
    // The stack that is arriving in pieces.
    int64_t time;
    uint64_t frames_seen;
    ARRAY(uint32_t) sites;
} script_chart;

typedef struct {
    jd_map places; // from a track to 1 + an index
    ARRAY(script_chart) charts;
} script_charts;

static script_chart *chart_for(const record *event) {
    ingest *from = event->from;
    catalog_track entry = {.kind = TRACK_SCRIPT,
                           .parent = thread_of(event->stream)->own.track,
                           .name = string_in(event, 0)};
    entry.tid = catalog_get_track(from->catalog, entry.parent)->tid;
    uint32_t track = ingest_named_track(from, entry);
    script_charts *all = event->state;
    uint64_t place = jd_map_get(&all->places, track);
    if (!place) {
        ARRAY_PUSH(all->charts, (script_chart){.chart = {from->writer, .track = track}});
        jd_map_put(&all->places, track, place = all->charts.count);
    }
    return &all->charts.items[place - 1];
}

// A stack counts only if all of its pieces have come, one after the other.
static void take_stack(const record *event) {
    script_chart *into = chart_for(event);
    int64_t time = LESSER(time_in(event, 1), event->time), period = (int64_t)event->payload[2];
    uint64_t depth = event->payload[3], offset = event->payload[4];
    if (!offset) {
        into->frames_seen = into->sites.count = 0;
        into->time = (int64_t)event->payload[1];
    }
    if (offset != into->frames_seen || (int64_t)event->payload[1] != into->time ||
        depth > DEPTH_LIMIT || offset >= depth)
        return;
    for (int field = STACK_HEAD; field < (int)event->length; field++, into->frames_seen++)
        if (event->payload[field]) ARRAY_PUSH(into->sites, site_in(event, field));
    if (into->frames_seen == depth)
        flame_chart_add(&into->chart, time, period, into->sites.items, into->sites.count);
}

static void *start_charts(trace_writer *writer) {
    (void)writer;
    return jd_alloc(1, sizeof(script_charts));
}

// A VM may report on a call of native code only once that has returned, so this leaves it time.
static void settle_charts(void *state, int64_t time) {
    script_charts *all = state;
    enum { PATIENCE_NS = 1000000000 };
    for (size_t i = 0; i < all->charts.count; i++)
        flame_chart_settle(&all->charts.items[i].chart, time - PATIENCE_NS);
}

static size_t count_charts(const void *state) {
    return ((const script_charts *)state)->charts.count;
}

static void finish_charts(void *state, int64_t time) {
    (void)time;
    script_charts *all = state;
    for (size_t i = 0; i < all->charts.count; i++) {
        flame_chart_finish(&all->charts.items[i].chart);
        ARRAY_FREE(all->charts.items[i].sites);
    }
    ARRAY_FREE(all->charts);
    jd_map_free(&all->places);
    free(all);
}

const record_reader script_reader = {
    {[RECORD_STACK] = {take_stack, STACK_HEAD + 1}},
    .start = start_charts,
    .settle = settle_charts,
    .backlog = count_charts,
    .finish = finish_charts,
};
