// Writes the trace of a database's shell, which marks a frame before each statement. Most take
// 100 us. The slow ones step and read in turns, far faster than they are sampled.
//
//   staged_statements FILE
#include "ingest/flame_chart.h"
#include "stage.h"

enum { SCAN = 10, SAME_SCAN = 20, JOIN = 30, LAST = 40 };

static uint32_t thread;
static flame_chart stacks;
static int64_t now;

static uint32_t site(const char *name) {
    return catalog_add_site(all, (catalog_site){.name = string(name)});
}

// A third of the time is in `read`, and so is a third of the samples.
static void step_and_read(int samples) {
    for (int i = 0; i < samples; i++, now += MS) {
        for (int64_t at = now; at < now + MS; at += 100 * US)
            writer_zone(writer, thread, site("read"), at + 33 * US, at + 66 * US);
        bool is_reading = i % 3 == 0;
        const uint32_t stack[] = {site("main"), site(is_reading ? "pread" : "compare")};
        flame_chart_add(&stacks, now + MS - (is_reading ? 50 : 10) * US, MS, stack, 2);
    }
}

static void run_statement(const char *sql, int slow_ms) {
    writer_edges(writer, thread, &(edge){now, site("statement"), EDGE_BEGIN}, 1);
    add_argument(
        (trace_argument){now, thread, .key = string("sql"), .type = ARGUMENT_TEXT, .text = sql});
    now += 100 * US;
    step_and_read(slow_ms);
    writer_edges(writer, thread, &(edge){now, site("statement"), EDGE_END}, 1);
}

int main(int argc, char **argv) {
    if (argc != 2 || !open_stage(argv[1], 1, (writer_options){0})) return 1;
    thread = track(TRACK_THREAD, "Main", (catalog_track){.tid = 1});
    stacks = (flame_chart){
        writer, .track = track(TRACK_NATIVE, "Native", (catalog_track){.parent = thread})};
    uint32_t frames = track(TRACK_FRAMES, "default", (catalog_track){.tid = 1});
    for (int frame = 0; frame < LAST; frame++) {
        int64_t start = now;
        if (frame == SCAN || frame == SAME_SCAN)
            run_statement("SELECT *\r\n\t  FROM t", frame == SCAN ? 90 : 60);
        else if (frame == JOIN) run_statement("SELECT * FROM t, u", 30);
        else run_statement("SELECT 1", 0);
        writer_zone(writer, frames, site("default"), start, now);
    }
    run_statement("VACUUM", 20);
    flame_chart_finish(&stacks);
    return !close_stage(now + 1000 * MS);
}
