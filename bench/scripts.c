// What sampling costs a Lua script and how well it measures one.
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
        double ns = number_in(&sampled, "cpu_ns"), bare_ns = number_in(&bare, "cpu_ns");
        double covered = script_total(path, TOTAL_WHERE("depth = 0"));
        if (covered < 0.8 * ns)
            give_up("samples cover %.0f of the script's %.0f ms, which were %.0f without them",
                    covered / 1e6, ns / 1e6, bare_ns / 1e6);
        ARRAY_PUSH(added, 100 * (ns / bare_ns - 1));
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
