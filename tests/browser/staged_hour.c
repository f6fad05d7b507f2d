// Writes a trace of one hour in which every time is known to the nanosecond.
//
//   staged_hour FILE
#include <stdio.h>

#include "stage.h"

#define SECOND (1000 * MS)
#define HOUR (3600 * SECOND)
#define TICK (100 * MS)

enum { RED = 0xff0000, GREEN = 0x00c000, BLUE = 0x0000ff, CROWD = 2000 };

static const char markup[] = "<img src=x onerror=alert(1)>";

static uint32_t site(const char *name, uint32_t color) {
    return catalog_add_site(all, (catalog_site){string(name), string("stage"), string("play"),
                                                string("stage.c"), 42, color});
}

static uint32_t thread(const char *name) { return track(TRACK_THREAD, name, (catalog_track){0}); }

static void add_edge(uint32_t on, int64_t time, uint32_t of_site, edge_kind kind) {
    writer_edges(writer, on, &(edge){time, of_site, kind}, 1);
}

// One zone of 50 ms at half time, and one of 3 ns in the last second.
static void stage_needles(void) {
    uint32_t on = thread("Needles");
    writer_zone(writer, on, site("needle", RED), HOUR / 2, HOUR / 2 + 50 * MS);
    int64_t start = HOUR - SECOND + 7;
    writer_zone(writer, on, site("blink", GREEN), start, start + 3);
    add_argument(
        (trace_argument){start, on, .key = string("id"), .integer = (INT64_C(1) << 53) + 1});
    add_argument(
        (trace_argument){start, on, .key = string("note"), .type = ARGUMENT_TEXT, .text = markup});
    writer_event(writer, &bookmark_events, &(trace_message){HOUR / 4, on, .text = "quarter past"});
}

// Frame 20000 takes five ticks, and the counter's spike comes with it.
static void stage_ticks(void) {
    uint32_t idle = thread("Idle"), busy = thread("Busy"), work = site("work", BLUE);
    uint32_t frames = track(TRACK_FRAMES, "default", (catalog_track){0});
    uint32_t heap = track(TRACK_COUNTER, "heap", (catalog_track){.unit = string("bytes")});
    for (int64_t tick = 0, time = 0; time < HOUR; tick++, time += TICK) {
        writer_zone(writer, idle, work, time, time + 1 * MS);
        writer_zone(writer, busy, work, time, time + 99 * MS);
        writer_sample(writer, heap, (trace_sample){time, .value = tick == 20000 ? 9e6 : 1e6});
        if (tick == 20000) writer_zone(writer, frames, work, time, time + 5 * TICK);
        else if (tick < 20000 || tick >= 20005)
            writer_zone(writer, frames, work, time, time + TICK);
    }
}

static void stage_trouble(void) {
    uint32_t on = thread(markup), stuck = site("stuck", GREEN);
    catalog_track under = {.parent = on};
    writer_zone(writer, on, site("sound", GREEN), 100 * SECOND, 500 * SECOND);
    writer_zone(writer, track(TRACK_GAPS, "", under), site("events lost", 0), 600 * SECOND,
                900 * SECOND);
    writer_zone(writer, track(TRACK_PAUSES, "", under), site("waiting for the recorder", 0),
                1000 * SECOND, 1300 * SECOND);
    add_edge(on, 2400 * SECOND, stuck, EDGE_BEGIN);
    add_edge(on, HOUR, stuck, EDGE_CUT);
    catalog_diagnose(all, DIAGNOSTIC_UNFINISHED, 1, "a zone was still open on %s", markup);
}

static void stage_spans(void) {
    uint32_t first = track(TRACK_ASYNC, "Loads", (catalog_track){0});
    uint32_t lane = track(TRACK_ASYNC, "Loads", (catalog_track){.parent = first});
    writer_zone(writer, first, site("first load", 0), 100 * SECOND, 900 * SECOND);
    writer_zone(writer, lane, site("second load", 0), 500 * SECOND, 1500 * SECOND);
}

// A second process, far below the first screen: a crowd of threads, and the deepest nesting.
static void stage_extremes(void) {
    process = catalog_add_process(all, (catalog_process){.pid = 2, .name = string("extremes")});
    char name[32];
    for (int i = 0; i < CROWD; i++) {
        snprintf(name, sizeof name, "Extra %d", i);
        uint32_t on = track(TRACK_THREAD, name, (catalog_track){.group = string("Crowd")});
        writer_zone(writer, on, site(name, 0), 0, HOUR);
    }
    uint32_t deep = track(TRACK_THREAD, "Deep", (catalog_track){.group = string("Well")});
    for (int step = 0; step < 2 * DEPTH_LIMIT; step++) {
        bool is_begin = step < DEPTH_LIMIT;
        int depth = is_begin ? step : 2 * DEPTH_LIMIT - 1 - step;
        snprintf(name, sizeof name, "depth %d", depth);
        add_edge(deep, is_begin ? depth : HOUR - depth, site(name, 0),
                 is_begin ? EDGE_BEGIN : EDGE_END);
    }
}

int main(int argc, char **argv) {
    // Small epochs, so that the tiles come from tiers as those of a large trace do.
    if (argc != 2 || !open_stage(argv[1], 1, (writer_options){.index.epoch_items = 20000}))
        return 1;
    stage_needles();
    stage_ticks();
    stage_trouble();
    stage_spans();
    stage_extremes();
    return !close_stage(HOUR);
}
