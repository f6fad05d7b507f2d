// Makes the zones of `native` tracks anew, from the samples with their new stacks.
#include "formats/cut/excerpt_private.h"
#include "ingest/flame_chart.h"
#include "store/events/cursor.h"

void remake_native_zones(query *asking, catalog_copier *names, trace_writer *writer,
                         jd_map *remade) {
    ARRAY(flame_chart) charts = {0};
    jd_map places = {0}; // from a thread to 1 + an index
    for (uint32_t id = 0; (id = catalog_next_track(names->from, TRACK_NATIVE, id));) {
        ARRAY_PUSH(charts, (flame_chart){.writer = writer, .track = id});
        jd_map_put(&places, catalog_get_track(names->from, id)->parent, charts.count);
    }
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &stack_sample_events, ALL_TIME, WALK_FORWARD);
    for (const stack_sample *next; (next = event_cursor_next(&cursor));) {
        uint64_t place = jd_map_get(&places, next->thread);
        if (!place) continue;
        stack_sample sample = *next;
        sample.stack = copy_stack(names, sample.stack);
        flame_chart_add_sample(&charts.items[place - 1], &sample);
    }
    event_cursor_end(&cursor);
    for (size_t i = 0; i < charts.count; i++) {
        flame_chart *chart = &charts.items[i];
        uint32_t thread = catalog_get_track(names->from, chart->track)->parent;
        // If a thread has several such tracks, the last has got all of its samples.
        if (charts.items[jd_map_get(&places, thread) - 1].last) jd_map_put(remade, chart->track, 1);
        flame_chart_finish(chart);
    }
    ARRAY_FREE(charts);
    jd_map_free(&places);
}
