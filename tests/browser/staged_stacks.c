// Writes a trace with samples, waits and a crash. tests/support/stacks.mjs has its source.
//
//     staged_stacks TRACE [PATH...]          each path gets a function: probe0, probe1 and so on
//     staged_stacks TRACE random SEED COUNT  so many samples of random stacks, and some waits
#include <stdio.h>
#include <stdlib.h>

#include "ingest/flame_chart.h"
#include "stage.h"
#include "store/events/stacks.h"
#include "store/process_end.h"

#define GAME_SOURCE "/build/game/src/game.c"
#define RECORDED_AT (INT64_C(1600000000) * 1000 * MS)

static uint32_t game, libc, main_thread, worker;
static flame_chart chart;

// Its line is its first, until call() gives it another.
static catalog_location function(uint32_t module, const char *name, const char *signature,
                                 const char *file, uint32_t line) {
    catalog_site site = {string(name), string(module == libc ? "libc.so.6" : "game"),
                         string(signature), string(file), .line = line};
    return (catalog_location){catalog_add_site(all, site), site.file, line, .module = module};
}

static uint32_t call(uint32_t caller, catalog_location place, uint32_t line) {
    place.line = line;
    return catalog_add_stack(all, caller, catalog_add_location(all, place));
}

// One for each millisecond from `from` to `to`.
static void work(uint32_t stack, int from, int to) {
    enum { DEEPEST = 8 };
    uint32_t sites[DEEPEST];
    size_t first = DEEPEST;
    for (uint32_t at = stack; at; at = catalog_get_stack(all, at)->caller)
        sites[--first] = catalog_stack_location(all, at)->site;
    for (int64_t time = (from + 1) * MS; time <= to * MS; time += MS) {
        writer_event(writer, &stack_sample_events,
                     &(stack_sample){time, MS, .thread = main_thread, .stack = stack});
        flame_chart_add(&chart, time, MS, sites + first, DEEPEST - first);
    }
}

static void add_states(void) {
    static const struct {
        const char *name;
        int from, to;
    } states[] = {{"running", 0, 20},  {"sleeping", 20, 50}, {"preempted", 50, 60},
                  {"running", 60, 80}, {"sleeping", 80, 90}, {"running", 90, 100}};
    uint32_t band = track(TRACK_STATES, "", (catalog_track){.parent = main_thread});
    for (size_t i = 0; i < COUNT_OF(states); i++)
        writer_zone(writer, band, catalog_add_named_site(all, states[i].name), states[i].from * MS,
                    states[i].to * MS);
}

static void add_frames(void) {
    uint32_t set = track(TRACK_FRAMES, "default", (catalog_track){.tid = 7});
    uint32_t site = catalog_add_named_site(all, "frame");
    writer_zone(writer, set, site, 0, 60 * MS);
    for (int64_t start = 60 * MS; start < 100 * MS; start += 2 * MS)
        writer_zone(writer, set, site, start, start + 2 * MS);
}

static void add_zone(const char *name, const char *in, uint32_t line, int from, int to) {
    catalog_site site = {string(name), .function = string(in), .file = string("../src/game.c"),
                         .line = line};
    writer_zone(writer, main_thread, catalog_add_site(all, site), from * MS, to * MS);
}

static void add_wait(thread_wait wait) { writer_event(writer, &wait_events, &wait); }

static void stage_game(void) {
    catalog_location fib = function(game, "fib", "", GAME_SOURCE, 3);
    catalog_location square = function(game, "square", "", GAME_SOURCE, 8);
    catalog_location load_save = function(game, "load_save", "", GAME_SOURCE, 10);
    catalog_location start = function(game, "main", "", GAME_SOURCE, 18);
    catalog_location helper = function(game, "helper", "", "/build/game/src/a/util.c", 1);
    square.is_inlined = 1;
    uint32_t loading = call(0, start, 19);
    uint32_t drawing = call(0, start, 20);
    uint32_t outer_fib = call(call(loading, load_save, 14), fib, 5);
    uint32_t reading =
        call(call(loading, load_save, 12), function(libc, "read", "", "io/game.c", 1), 2);
    uint32_t locking = call(drawing, function(libc, "pthread_mutex_lock", "", "", 0), 0);

    chart = (flame_chart){
        writer, .track = track(TRACK_NATIVE, "Native", (catalog_track){.parent = main_thread})};
    work(call(loading, load_save, 13), 0, 2);
    work(call(call(loading, load_save, 13), square, 8), 2, 8);
    work(call(call(outer_fib, fib, 5), fib, 5), 8, 17);
    work(call(outer_fib, fib, 4), 17, 20);
    work(call(drawing, helper, 2), 60, 61);
    work(call(drawing, function(game, "helper", "", "/build/game/src/b/util.c", 1), 2), 61, 64);
    work(call(drawing, function(game, "ui::draw", "ui::draw(int)", "/build/game/ui.cpp", 1), 1), 64,
         66);
    work(call(drawing, function(game, "ui::draw", "ui::draw(float)", "/build/game/ui.cpp", 2), 2),
         66, 70);
    work(call(call(0, (catalog_location){.site = catalog_add_named_site(all, "[unknown callers]")},
                   0),
              function(game, "stripped", "", "", 0), 0),
         70, 80);
    flame_chart_finish(&chart);

    add_wait((thread_wait){20 * MS, 50 * MS, 2 * MS, main_thread, reading, WAIT_FILE,
                           string("read"), .object = string("/home/p/slot1.sav")});
    add_wait((thread_wait){50 * MS, 60 * MS, 0, main_thread, reading, WAIT_PROCESSOR,
                           .object = string("compiler")});
    add_wait((thread_wait){80 * MS, 90 * MS, 0, main_thread, locking, WAIT_LOCK, string("futex"),
                           .ended_by = worker});
    add_wait((thread_wait){0, 75 * MS, 0, worker, call(0, function(game, "idle", "", "", 0), 0),
                           .kind = WAIT_CONDITION});
    writer_event(writer, &stack_sample_events,
                 &(stack_sample){91 * MS, MS, .thread = worker, .stack = call(0, helper, 0),
                                 .mode = MODE_KERNEL});
    add_states();
    add_frames();
    add_zone("loading", "load_save", 11, 0, 60);
    add_zone("overload", "fib", 25, 90, 90);
    add_zone("saving", "save", 25, 90, 95);
    writer_zone(writer, worker, catalog_add_named_site(all, "job"), 75 * MS, 90 * MS);

    uint32_t crashed = call(call(loading, load_save, 15), function(libc, "puts", "", "", 0), 0);
    writer_event(writer, &crash_events,
                 &(thread_crash){99 * MS, 0x10, main_thread, crashed, string("SIGSEGV")});
    catalog_set_process_end(all, process, (process_end){END_SIGNAL, 11, 99 * MS});
}

static uint32_t below(uint32_t limit) { return (uint32_t)random() % limit; }

// Returns the duration. A stack of a few functions is often recursive.
static int64_t stage_random(long count) {
    uint32_t function_count = 4 + (uint32_t)(count / 5000);
    uint32_t stack_count = 1 + (uint32_t)(count / 10);
    uint32_t *stacks = jd_alloc(stack_count + 1, sizeof *stacks);
    for (uint32_t i = 1; i <= stack_count; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%u", below(function_count));
        uint32_t caller = stacks[i - 1 - below(i / 2 + 1)];
        stacks[i] = call(caller, function(game, name, "", "random.c", 1), below(5));
    }
    int64_t time = 0;
    for (long i = 0; i < count; i++) {
        uint32_t thread = below(2) ? main_thread : worker;
        uint32_t stack = stacks[below(stack_count + 1)];
        time += 1 + below(MS);
        writer_event(writer, &stack_sample_events,
                     &(stack_sample){time, 1 + below(MS), .thread = thread, .stack = stack});
        if (below(4) == 0)
            add_wait((thread_wait){time, time + below(9 * MS), below(MS), thread,
                                   stacks[below(stack_count + 1)], .kind = below(WAIT_KINDS)});
    }
    free(stacks);
    return time + 9 * MS;
}

int main(int argc, char **argv) {
    if (argc < 2 || !open_stage(argv[1], 7, (writer_options){0})) return 1;
    catalog_set_calendar_time(all, RECORDED_AT);
    game = catalog_add_module(all, (catalog_module){string("/opt/game"), .is_program = 1});
    libc = catalog_add_module(all, (catalog_module){.path = string("/usr/lib/libc.so.6")});
    main_thread = track(TRACK_THREAD, "Main", (catalog_track){.tid = 7});
    worker = track(TRACK_THREAD, "Worker", (catalog_track){.tid = 8});
    if (argc == 5 && strcmp(argv[2], "random") == 0) {
        srandom((unsigned)strtoul(argv[3], NULL, 10));
        return !close_stage(stage_random(strtol(argv[4], NULL, 10)));
    }
    stage_game();
    for (int i = 2; i < argc; i++) {
        char name[16];
        snprintf(name, sizeof name, "probe%d", i - 2);
        call(0, function(game, name, "", argv[i], 1), 1);
    }
    return !close_stage(100 * MS);
}
