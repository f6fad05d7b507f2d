// What ten times the fences, locks, counters, messages or threads cost a query. Over a fixed range
// it may take twice the time and memory, and over the whole trace twelve times the time.
#include <stdio.h>
#include <string.h>

#include "harness.h"

enum { WORD_LIMIT = 6, QUERY_LIMIT = 10, TRIES = 3 };

// Both traces have the same in this frame.
#define FRAME "--frame", "50"
#define IN_FRAME(table, time)                                                                      \
    "SELECT count(*) FROM frame f JOIN " table " t ON t." time " >= f.start_ns AND t." time        \
    " < f.end_ns WHERE f.number = 50"

typedef struct {
    const char *name;
    const char *words[WORD_LIMIT]; // a command, and what follows its trace
} scaled_query;

// Each list ends with a zeroed query.
static const struct {
    const char *kind;
    scaled_query in_range[QUERY_LIMIT], whole[QUERY_LIMIT];
} loads[] = {
    {"fences",
     {{"fences", {"fences", FRAME}},
      {"frames", {"frames", FRAME}},
      {"explain", {"explain", FRAME}},
      {"SQL", {"sql", IN_FRAME("fence_wait", "wait_ns")}}},
     {{"fences", {"fences"}},
      {"frames --all", {"frames", "--all"}},
      {"SQL", {"sql", "SELECT sum(stall_ns) FROM fence_wait"}}}},
    {"locks",
     {{"locks", {"locks", FRAME}},
      {"explain", {"explain", FRAME}},
      {"SQL", {"sql", IN_FRAME("lock_wait", "start_ns")}}},
     {{"locks", {"locks"}}, {"SQL", {"sql", "SELECT sum(dur_ns) FROM lock_wait"}}}},
    {"counters",
     {{"registers", {"registers", FRAME}}, {"SQL", {"sql", IN_FRAME("counter", "time_ns")}}},
     {{"registers --series", {"registers", "--series", "steps"}},
      {"SQL", {"sql", "SELECT sum(value) FROM counter"}}}},
    {"messages",
     {{"explain", {"explain", FRAME}},
      {"events", {"events", FRAME, "--kind", "message"}},
      {"SQL", {"sql", IN_FRAME("message", "time_ns")}}},
     {{"events", {"events", "--kind", "message", "--csv"}},
      {"SQL", {"sql", "SELECT count(*) FROM message WHERE text LIKE '%77%'"}}}},
    {"threads",
     {{"report", {"report", FRAME}},
      {"registers", {"registers", FRAME}},
      {"locks", {"locks", FRAME}},
      {"explain", {"explain", FRAME}},
      {"SQL", {"sql", IN_FRAME("zone", "start_ns")}}},
     {{"report --per-thread", {"report", "--per-thread"}},
      {"registers", {"registers"}},
      {"a zone's series", {"registers", "--series", "job"}},
      {"a value's series", {"registers", "--series", "number", "--points", "50"}},
      {"locks", {"locks"}},
      {"a join by thread",
       {"sql", "SELECT sum(r.calls) FROM track t CROSS JOIN time_register r ON r.track_id = t.id "
               "AND r.frame = 50 WHERE t.kind = 'thread'"}},
      {"info", {"info"}},
      {"SQL", {"sql", "SELECT sum(dur_ns) FROM zone"}}}},
};

typedef struct {
    double cpu_ms, peak_mb;
} cost;

// Other work on the machine only ever adds to a cost, so the least of some tries counts.
static void try_once(const scaled_query *asked, const char *path, cost *least) {
    const char *words[WORD_LIMIT + 3] = {JUDDER, asked->words[0], path};
    memcpy(words + 3, asked->words + 1, (WORD_LIMIT - 1) * sizeof *words);
    outcome measured = run_measured(words);
    least->cpu_ms = LESSER(least->cpu_ms, number_in(&measured, "cpu_ms"));
    least->peak_mb = LESSER(least->peak_mb, number_in(&measured, "peak_mb"));
}

static void compare(const char *kind, const scaled_query *asked, bool is_whole,
                    const char *const paths[2]) {
    cost small = {1e9, 1e9}, large = small;
    for (int i = 0; i < TRIES; i++) {
        try_once(asked, paths[0], &small);
        try_once(asked, paths[1], &large);
    }
    figure(large.cpu_ms / small.cpu_ms, "x", is_whole ? 12 : 2, "%s: %s, %s: time (%.1f ms)", kind,
           asked->name, is_whole ? "all" : "one frame", large.cpu_ms);
    if (!is_whole)
        figure(large.peak_mb / small.peak_mb, "x", 2, "%s: %s, one frame: memory (%.1f MB)", kind,
               asked->name, large.peak_mb);
}

void bench_scale(void) {
    const char *const paths[] = {scratch_file("scale-1.judder"), scratch_file("scale-10.judder")};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        const char *kind = loads[i].kind;
        run_program(
            WORDS(JUDDER, "record", "-o", paths[0], "--", PROGRAM("scale_load"), kind, "100"));
        run_program(
            WORDS(JUDDER, "record", "-o", paths[1], "--", PROGRAM("scale_load"), kind, "1000"));
        for (const scaled_query *asked = loads[i].in_range; asked->name; asked++)
            compare(kind, asked, false, paths);
        for (const scaled_query *asked = loads[i].whole; asked->name; asked++)
            compare(kind, asked, true, paths);
    }
}
