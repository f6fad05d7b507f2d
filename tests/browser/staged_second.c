// Writes one second of a small game, in ten frames that are all alike.
//
//   staged_second FILE WORKERS
#include <stdio.h>
#include <stdlib.h>

#include <judder/judder.h>

#include "stage.h"

#define FRAME (100 * MS)
#define SECOND (10 * FRAME)

enum { RED = 0xff0000, CROWD_OF_FLOWS = 300 };

static uint32_t site(const char *system, const char *name, uint32_t color) {
    return catalog_add_site(
        all, (catalog_site){.name = string(name), .system = string(system), .color = color});
}

// In each frame:  update 0-80 ms  >  physics 5-35, draw 40-75  >  submit 50-60
static uint32_t stage_main(void) {
    uint32_t on = track(TRACK_THREAD, "Main", (catalog_track){0});
    uint32_t update = site("sim", "update", RED), physics = site("sim", "physics", 0);
    uint32_t draw = site("render", "draw", 0), submit = site("render", "submit", 0);
    const edge script[] = {{0, update, EDGE_BEGIN},       {5 * MS, physics, EDGE_BEGIN},
                           {35 * MS, physics, EDGE_END},  {40 * MS, draw, EDGE_BEGIN},
                           {50 * MS, submit, EDGE_BEGIN}, {60 * MS, submit, EDGE_END},
                           {75 * MS, draw, EDGE_END},     {80 * MS, update, EDGE_END}};
    for (int64_t time = 0; time < SECOND; time += FRAME) {
        for (size_t i = 0; i < COUNT_OF(script); i++)
            writer_edges(writer, on, &(edge){time + script[i].time, script[i].site, script[i].kind},
                         1);
    }
    return on;
}

static void stage_frames(const char *name, int64_t period) {
    uint32_t set = track(TRACK_FRAMES, name, (catalog_track){0});
    for (int64_t time = 0; time < SECOND; time += period)
        writer_zone(writer, set, site("", name, 0), time, time + period);
}

// The first value is one that a double cannot hold.
static void stage_register(uint32_t thread) {
    catalog_track value = {.parent = thread, .label = string("serial"), .width = 2};
    value.parent = track(TRACK_VALUES, "drawn", value);
    value.label = string("triangles");
    writer_sample(writer, value.parent, (trace_sample){0, .integer = (INT64_C(1) << 53) + 1});
    writer_sample(writer, track(TRACK_VALUES, "drawn", value), (trace_sample){0, .integer = -7});
}

static void add_flow(uint32_t from, int64_t start, uint32_t to, int64_t end) {
    writer_event(writer, &flow_events, &(trace_flow){start, end, from, to, string("job")});
}

// The first has a job, with a flow to it, in every frame, and the others only in the first frame.
// The last frame has more flows than are drawn.
static void stage_workers(uint32_t main_thread, long count) {
    for (long i = 1; i <= count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Worker %ld", i);
        uint32_t on = track(TRACK_THREAD, name, (catalog_track){.group = string("Workers")});
        for (int64_t time = 0; time < (i == 1 ? SECOND : FRAME); time += FRAME) {
            writer_zone(writer, on, site("sim", "job", 0), time + 30 * MS, time + 45 * MS);
            if (i == 1) add_flow(main_thread, time + 10 * MS, on, time + 30 * MS);
        }
        for (int64_t n = 0; i == 1 && n < CROWD_OF_FLOWS; n++)
            add_flow(main_thread, 910 * MS + n, on, 930 * MS);
    }
}

static void stage_loader(const char *name, const char *system) {
    uint32_t on = track(TRACK_THREAD, name, (catalog_track){.group = string("Streaming")});
    uint32_t spans = track(TRACK_ASYNC, system, (catalog_track){.parent = on});
    writer_zone(writer, on, site(system, "read", 0), 0, FRAME);
    writer_zone(writer, spans, site(system, "asset", 0), 0, 2 * FRAME);
}

int main(int argc, char **argv) {
    if (argc != 3 || !open_stage(argv[1], 1, (writer_options){0})) return 1;
    uint32_t unnamed = track(TRACK_THREAD, "", (catalog_track){.tid = 77});
    writer_zone(writer, unnamed, site("sim", "idle", 0), 0, SECOND);
    uint32_t main_thread = stage_main();
    stage_register(main_thread);
    stage_workers(main_thread, strtol(argv[2], NULL, 10));
    stage_loader("Loader", "loading");
    stage_loader("Mixer", "audio");
    stage_frames("default", FRAME);
    stage_frames("physics", FRAME / 2);
    writer_sample(writer, track(TRACK_COUNTER, "heap", (catalog_track){0}),
                  (trace_sample){0, .value = 5});
    add_message(main_thread, 650 * MS, JUDDER_LEVEL_INFO, "saving");
    add_message(main_thread, 650 * MS + 1, JUDDER_LEVEL_ERROR, "<b>disk full</b>");
    return !close_stage(SECOND);
}
