// Writes 400 frames of 10 ms, of which some take longer, each for a known reason.
//
//   staged_hitches FILE
//
// In a usual frame, in milliseconds:
//
//   Main    update 0-6  >  physics 0-3 with 4 contacts of 0.5, ai 3-6
//           no zone 6-7, render 7-9  >  gather 8-9, present 9-10
//   Worker  skin 7-8.9, for which gather sleeps

#include <judder/judder.h>

#include "stage.h"
#include "store/state_track.h"

// The frames that run over.
enum {
    MORE_CONTACTS = 20, // and 120 and 220, by less
    SLOW_CONTACT = 40,
    COLLECTION = 60,
    UNZONED = 80,
    ASLEEP = 100,
    LOCKED = 140,
    SLOW_JOB = 160,
    BESIDE_BACKGROUND = 180,
    FENCED = 200,
    SCRIPTED = 240,
    PREEMPTED = 260,
    MISSED_REFRESH = 280,
    TRIFLE = 295,      // by too little to be a hitch
    SLOW_WAKING = 297, // likewise
    FRAMES = 400
};

static uint32_t main_thread, worker, background, queue, script, native, processor;
static state_track states;
static int64_t now;

static uint32_t site(const char *name) {
    return catalog_add_site(all, (catalog_site){.name = string(name), .system = string("game")});
}

static uint32_t function(const char *name, const char *file, uint32_t line) {
    return catalog_add_site(
        all, (catalog_site){.name = string(name), .file = string(file), .line = line});
}

static void mark(const char *name, edge_kind kind) {
    writer_edges(writer, main_thread, &(edge){now, site(name), kind}, 1);
}

static void leaf(const char *name, int64_t length) {
    writer_zone(writer, main_thread, site(name), now, now + length);
    now += length;
}

static void leave_processor(thread_state state, int64_t length) {
    state_track_enter(&states, state, now);
    state_track_enter(&states, STATE_RUNNING, now + length);
}

static void sample(uint32_t on, uint32_t caller, uint32_t callee, int64_t length) {
    const edge edges[] = {{now, caller, EDGE_BEGIN},
                          {now, callee, EDGE_BEGIN},
                          {now + length, callee, EDGE_END},
                          {now + length, caller, EDGE_END}};
    writer_edges(writer, on, edges, COUNT_OF(edges));
}

static void physics(int frame) {
    mark("physics", EDGE_BEGIN);
    int contacts = frame == MORE_CONTACTS ? 104 : frame == 120 ? 24 : frame == 220 ? 20 : 4;
    for (int i = 0; i < contacts; i++)
        leaf("contact", MS / 2 + (frame == SLOW_CONTACT && i == 2 ? 40 * MS : 0));
    now += MS;
    mark("physics", EDGE_END);
}

static int64_t delay_ai(int frame) {
    switch (frame) {
    case ASLEEP:
        leave_processor(STATE_SLEEPING, 24 * MS);
        writer_event(writer, &argument_events,
                     &(trace_argument){now, main_thread, .depth = 1, .key = string("file"),
                                       .type = ARGUMENT_TEXT, .text = "navmesh.bin"});
        writer_event(
            writer, &message_events,
            &(trace_message){now, main_thread, JUDDER_LEVEL_WARNING, "<b>cache</b> miss\033[2J"});
        return 24 * MS;
    case LOCKED:
        leave_processor(STATE_SLEEPING, 22 * MS);
        writer_zone(writer, background, site("save"), now - MS, now + 23 * MS);
        writer_event(writer, &lock_wait_events,
                     &(lock_wait){now, now + 22 * MS, string("world"), main_thread, background,
                                  .released = now + 22 * MS});
        return 22 * MS;
    case BESIDE_BACKGROUND:
        // It even ends just as `ai` does.
        writer_zone(writer, background, site("save"), now - 60 * MS, now + 21 * MS);
        return 18 * MS;
    case SCRIPTED:
        sample(script, function("think", "scripts/ai.lua", 3),
               function("plan", "scripts/ai.lua", 40), 14 * MS);
        return 14 * MS;
    case PREEMPTED:
        leave_processor(STATE_PREEMPTED, 12 * MS);
        writer_zone(writer, processor, site("indexer"), now, now + 12 * MS);
        return 12 * MS;
    case MISSED_REFRESH: return 3 * MS / 2;
    default: return 0;
    }
}

static void update(int frame) {
    mark("update", EDGE_BEGIN);
    physics(frame);
    leaf("ai", 3 * MS + delay_ai(frame));
    if (frame == COLLECTION) leaf("collect garbage", 35 * MS);
    mark("update", EDGE_END);
}

static void render(int frame) {
    int64_t late = frame == SLOW_JOB ? 20 * MS : frame == SLOW_WAKING ? 18 * MS / 10 : 0;
    writer_zone(writer, worker, site("skin"), now, now + 19 * MS / 10 + late);
    if (frame == SLOW_WAKING) late += MS / 100;
    mark("render", EDGE_BEGIN);
    now += MS;
    leave_processor(STATE_SLEEPING, MS + late);
    leaf("gather", MS + late);
    mark("render", EDGE_END);

    late = frame == FENCED ? 16 * MS : 0;
    if (late) {
        writer_zone(writer, queue, site("shadows"), now, now + late);
        writer_event(writer, &fence_actions,
                     &(fence_record){now, main_thread, FENCE_WAIT, .name = string("done")});
        writer_event(writer, &fence_actions,
                     &(fence_record){now + late, queue, FENCE_SIGNAL, .name = string("done")});
    }
    leaf("present", frame == MISSED_REFRESH ? 19 * MS / 2 : MS + late);
}

int main(int argc, char **argv) {
    if (argc != 2 || !open_stage(argv[1], 1, (writer_options){0})) return 1;
    main_thread = track(TRACK_THREAD, "Main", (catalog_track){.tid = 1});
    worker = track(TRACK_THREAD, "Worker", (catalog_track){.tid = 2});
    background = track(TRACK_THREAD, "Background", (catalog_track){.tid = 3});
    script = track(TRACK_SCRIPT, "Lua", (catalog_track){.parent = main_thread, .tid = 1});
    native = track(TRACK_NATIVE, "Native", (catalog_track){.parent = main_thread, .tid = 1});
    queue = track(TRACK_GPU, "Graphics", (catalog_track){0});
    processor = track(TRACK_CPU, "CPU 0", (catalog_track){0});
    uint32_t frames = track(TRACK_FRAMES, "default", (catalog_track){.tid = 1});
    states = (state_track){.writer = writer, .thread = main_thread};
    state_track_enter(&states, STATE_RUNNING, 0);

    for (int frame = 0; frame < FRAMES; frame++) {
        int64_t start = now;
        update(frame);
        if (frame == UNZONED || frame == TRIFLE) {
            int64_t extra = frame == UNZONED ? 30 * MS : MS / 50;
            sample(native, function("main", "src/main.c", 10), function("unzip", "src/zip.c", 77),
                   extra);
            now += extra;
        }
        now += MS;
        render(frame);
        writer_zone(writer, frames, site("default"), start, now);
    }
    state_track_leave(&states, now);
    return !close_stage(now);
}
