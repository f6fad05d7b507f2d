// Writes a trace of ten frames of 10 ms, in which every number that a panel shows is known.
//
//   staged_panels FILE [crowd]    with a second argument, it adds 10,000 idle threads
//
// Frame n on Main:    tick, of (n + 1) / 2 ms > step, 0.2 ms; then draw, 1 ms > step, 0.1 ms
// Frame n on Worker:  job, 2 ms > step, 0.3 ms
#include <stdio.h>

#include <judder/judder.h>

#include "stage.h"

#define FRAME (10 * MS)

enum { FRAMES = 10, CHATTER = 12000, IDLE_THREADS = 10000, ORANGE = 0xff8000 };

static uint32_t site(const char *system, const char *name, uint32_t color) {
    return catalog_add_site(all, (catalog_site){string(name), string(system), string("play"),
                                                string("src/stage.c"), 42, color});
}

// A zone with a step 0.1 ms into it.
static void add_call(uint32_t on, uint32_t outer, int64_t start, int64_t length, int64_t step) {
    uint32_t inner = site("physics", "step", 0);
    const edge edges[] = {{start, outer, EDGE_BEGIN},
                          {start + 100 * US, inner, EDGE_BEGIN},
                          {start + 100 * US + step, inner, EDGE_END},
                          {start + length, outer, EDGE_END}};
    writer_edges(writer, on, edges, COUNT_OF(edges));
}

static void stage_frames(uint32_t main_thread, uint32_t worker) {
    uint32_t frames = track(TRACK_FRAMES, "default", (catalog_track){0});
    catalog_track value = {.parent = main_thread, .system = string("net"), .width = 1};
    value.site = site("net", "serial", 0);
    uint32_t serial = track(TRACK_VALUES, "serial", value);
    for (int64_t n = 0, start = 0; n < FRAMES; n++, start += FRAME) {
        writer_zone(writer, frames, site("default", "frame", 0), start, start + FRAME);
        add_call(main_thread, site("physics", "tick", ORANGE), start, (n + 1) * 500 * US, 200 * US);
        add_call(main_thread, site("render", "draw", 0), start + 6 * MS, MS, 100 * US);
        add_call(worker, site("jobs", "job", 0), start + MS, 2 * MS, 300 * US);
        writer_sample(writer, serial, (trace_sample){start, .integer = INT64_MAX - 9 + n});
    }
    add_argument(
        (trace_argument){9 * FRAME, main_thread, .key = string("mask"), .integer = INT64_MAX});
}

// 10 for 10 ms, 100 for 10 ms, and then 20: a mean of 27 over time, and of 43.3 over samples.
static void stage_counter(void) {
    uint32_t load = track(TRACK_COUNTER, "load", (catalog_track){.system = string("jobs")});
    writer_sample(writer, load, (trace_sample){0, .value = 10});
    writer_sample(writer, load, (trace_sample){10 * MS, .value = 100});
    writer_sample(writer, load, (trace_sample){20 * MS, .value = 20});
}

static void stage_log(uint32_t main_thread, uint32_t worker) {
    add_message(main_thread, 5 * MS, JUDDER_LEVEL_INFO, "<img src=x onerror=alert(1)>");
    add_message(worker, 35 * MS, JUDDER_LEVEL_ERROR, "=SUM(1,\"2\")");
    char text[32];
    for (int i = 0; i < CHATTER; i++) {
        snprintf(text, sizeof text, "Chatter %d", i);
        add_message(worker, 80 * MS + i * US, JUDDER_LEVEL_DEBUG, text);
    }
}

int main(int argc, char **argv) {
    if (argc < 2 || !open_stage(argv[1], 7, (writer_options){0})) return 1;
    uint32_t main_thread = track(TRACK_THREAD, "Main", (catalog_track){.tid = 7});
    catalog_track facts = {.tid = 8, .group = string("Workers"), .cpu = 4, .stack_kib = 125};
    uint32_t worker = track(TRACK_THREAD, "Worker", facts);
    stage_frames(main_thread, worker);
    stage_counter();
    stage_log(main_thread, worker);
    for (int i = 0; argc > 2 && i < IDLE_THREADS; i++)
        track(TRACK_THREAD, "Idle", (catalog_track){0});
    catalog_add_diagnostic(all, "staged", 3, "the <b>stage</b> is not a program");
    return !close_stage(FRAMES * FRAME);
}
