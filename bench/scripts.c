// What sampling costs a Lua script and how well it measures one, and what marking costs a lock.
#include <math.h>

#include "harness.h"

#define LUA_HOST BUILD_DIRECTORY "/examples/lua_host"

static double script_total(const char *path, const char *query) {
    outcome answer = run_program(WORDS(JUDDER, "sql", path, query, "--json"));
    return number_in(&answer, "total");
}

#define TOTAL_WHERE(condition)                                                                     \
    "SELECT total(dur_ns) AS total FROM zone JOIN track ON id = track_id "                         \
    "WHERE kind = 'script' AND " condition

// The unprofiled host is the same program under JUDDER_DISABLE.
static void measure_sampling(const char *mode, const char *description) {
    const char *path = scratch_file("lua.judder"), *script = PROGRAM("entities.lua");
    samples added = {0};
    for (int round = 0; round < 2 * bench.rounds; round++) {
        outcome bare = run_program(WORDS(PROGRAM("lua_host_bare"), script, mode));
        outcome sampled =
            run_program(WORDS(JUDDER, "record", "-o", path, "--", LUA_HOST, script, mode));
        double ns = number_in(&sampled, "cpu_ns");
        if (script_total(path, TOTAL_WHERE("depth = 0")) < 0.8 * ns)
            give_up("the samples in %s do not cover the script", path);
        ARRAY_PUSH(added, 100 * (ns / number_in(&bare, "cpu_ns") - 1));
    }
    figure(settle(&added), "%", 3, "Lua at 1 kHz, %s: CPU added", description);
}

static void measure_split(void) {
    const char *path = scratch_file("split.judder");
    run_program(WORDS(JUDDER, "record", "-o", path, "--", LUA_HOST, PROGRAM("split.lua")));
    double larger = script_total(path, TOTAL_WHERE("zone.name = 'larger'")),
           smaller = script_total(path, TOTAL_WHERE("zone.name = 'smaller'"));
    figure(fabs(100 * larger / (larger + smaller) - 75), "points", 5,
           "Lua split 3:1, the larger part in a coroutine: error");
}

void bench_scripts(void) {
    measure_sampling("game", "game logic");
    measure_sampling("switches", "only switching coroutines");
    measure_split();
}

void bench_locks(void) {
    const char *path = scratch_file("locks.judder");
    samples wrapped = {0}, marked = {0}, whole = {0}, unrecorded = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome on = run_program(WORDS(JUDDER, "record", "-o", path, "--", PROGRAM("lock_loop")));
        outcome off = run_program(WORDS(PROGRAM("lock_loop")));
        double bare = number_in(&on, "bare_ns"), zone = number_in(&on, "zone_ns");
        ARRAY_PUSH(wrapped, (number_in(&on, "wrapped_ns") - bare) / zone);
        ARRAY_PUSH(whole, number_in(&on, "wrapped_ns") / zone);
        ARRAY_PUSH(marked, (number_in(&on, "marked_ns") - bare) / zone);
        ARRAY_PUSH(unrecorded, (number_in(&off, "wrapped_ns") - number_in(&off, "bare_ns")) / zone);
    }
    outcome listed = run_program(WORDS(JUDDER, "locks", path, "--json"));
    if (number_in(&listed, "holds") != 4e6) give_up("%s does not have every hold", path);
    figure(settle(&wrapped), "x zone", 2, "judder_mutex: CPU added to a lock and an unlock");
    figure(settle(&whole), "x zone", 0, "the same with the mutex's own cost");
    figure(settle(&marked), "x zone", 2, "a lock that marks a wait each time: CPU added");
    figure(settle(&unrecorded), "x zone", 0, "judder_mutex while nothing records: CPU added");
}
