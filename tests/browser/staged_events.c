// staged_events TRACE [COUNT] writes a trace with a kind of event that judder does not know, as a
// later release might. It has a column of every type.
#include <stdlib.h>

#include "stage.h"

typedef struct {
    int64_t start, end, first_byte, waited;
    uint32_t thread, host, stack, site, state;
    uint64_t bytes, id;
    double ratio;
    bool is_cached;
    const char *path;
} download;

static const typed_column columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(download, thread), "who asked", .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(download, start), "when", .key = KEY_START},
    {"end_ns", COLUMN_TIME, FIELD(download, end), "until when", .key = KEY_END},
    {"first_byte_ns", COLUMN_TIME, FIELD(download, first_byte), .help = "when data came"},
    {"waited_ns", COLUMN_DURATION, FIELD(download, waited), "in a queue", .is_summed = true},
    {"host", COLUMN_STRING, FIELD(download, host), .help = "the server"},
    {"path", COLUMN_TEXT, FIELD(download, path), .help = "the file"},
    {"stack", COLUMN_STACK, FIELD(download, stack), .help = "what asked"},
    {"zone", COLUMN_SITE_NAME, FIELD(download, site), .help = "the zone that asked"},
    {"state", COLUMN_CHOICE, FIELD(download, state), "how it ended",
     .choices = CHOICES("done", "failed", "unfinished"), .in_cut = IN_CUT_MARKS_END},
    {"bytes", COLUMN_COUNT, FIELD(download, bytes), "its size", .is_summed = true},
    {"id", COLUMN_UNSIGNED, FIELD(download, id), .help = "its hash"},
    {"ratio", COLUMN_REAL, FIELD(download, ratio), .help = "of its compression"},
    {"cached", COLUMN_BOOLEAN, FIELD(download, is_cached), .help = "whether it was kept"},
    {0},
};

static const event_kind downloads = {"download", "Files fetched from a server", columns,
                                     sizeof(download), .cut = CUT_CLIPS};

int main(int argc, char **argv) {
    if (argc < 2 || !open_stage(argv[1], 1, (writer_options){0})) return 1;
    int64_t count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    uint32_t thread = track(TRACK_THREAD, "Main", (catalog_track){.tid = 1});
    uint32_t outer = catalog_add_named_site(all, "main");
    uint32_t inner = catalog_add_named_site(all, "fetch");
    uint32_t stack = catalog_add_stack(all, 0, catalog_add_named_location(all, "main"));
    stack = catalog_add_stack(all, stack, catalog_add_named_location(all, "fetch"));
    writer_zone(writer, thread, outer, 0, 100 * MS);
    writer_event(writer, &downloads,
                 &(download){10 * MS, 30 * MS, 15 * MS, 2 * MS, thread, string("assets"), stack,
                             inner, .bytes = 4096, .id = UINT64_MAX, .ratio = 0.5,
                             .is_cached = true, .path = "<img src=x onerror=alert(1)>"});
    writer_event(
        writer, &downloads,
        &(download){40 * MS, 45 * MS, -1, MS, thread, .state = 1, .bytes = 1, .path = "a\033[2J"});
    // Three share each time, and they are written from the last time to the first.
    for (int64_t i = count; i-- > 0;)
        writer_event(
            writer, &downloads,
            &(download){50 * MS + i / 3, 60 * MS, -1, .thread = thread, .id = (uint64_t)i});
    add_message(thread, 5 * MS, 1, "hello");
    return !close_stage(100 * MS);
}
