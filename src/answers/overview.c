// `judder info`, and the diagnostics.
#include "analysis/overview.h"

#include <string.h>

#include "analysis/endings.h"
#include "analysis/tracks.h"
#include "answers/columns.h"
#include "os/files.h"

// ---- Diagnostics

static const typed_column diagnostic_columns[] = {
    {"kind", COLUMN_TEXT, FIELD(trace_diagnostic, kind), "such as 'unfinished' or 'damaged'",
     "diagnostic"},
    {"count", COLUMN_COUNT, FIELD(trace_diagnostic, count), "how often it happened", "count"},
    {"message", COLUMN_TEXT, FIELD(trace_diagnostic, message), "what happened", "message"},
    {0},
};

typedef struct {
    diagnostic_array found;
    size_t next;
} diagnostic_scan;

static bool start_diagnostics(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    query_verify(scan->asking);
    trace_diagnostics(scan->asking->file, &((diagnostic_scan *)state)->found);
    return true;
}

static const void *next_diagnostic(void *state, int64_t *id) {
    diagnostic_scan *self = state;
    *id = (int64_t)self->next;
    return self->next < self->found.count ? &self->found.items[self->next++] : NULL;
}

static void end_diagnostics(void *state) { ARRAY_FREE(((diagnostic_scan *)state)->found); }

static const trace_table diagnostic_table = {
    .name = "diagnostic",
    .purpose = "Mistakes of instrumentation, losses and damage",
    .view = {diagnostic_columns, .title = "", .is_never_cut = true},
    .source = &(const row_source){sizeof(diagnostic_scan), start_diagnostics, next_diagnostic,
                                  .end = end_diagnostics},
};

static void put_diagnostics(const question *asked) {
    diagnostic_array found = {0};
    trace_diagnostics(asked->asking->file, &found);
    PUT_ARRAY(asked, "diagnostics", &diagnostic_table.view, found);
    ARRAY_FREE(found);
}

// It grows as queries come upon damage.
static bool give_diagnostics(const question *asked, jd_error *error) {
    (void)error;
    jd_begin_object(asked->out, NULL);
    put_diagnostics(asked);
    jd_end(asked->out);
    return true;
}

static const answer diagnostics_route = {"diagnostics", .give = give_diagnostics};

// ---- Totals

typedef struct {
    trace_overview seen;
    trace_facts file;
} totals;

#define ANY_OF(name, member, heading)                                                              \
    { name, COLUMN_COUNT, FIELD(totals, seen.member), heading, heading, .is_optional = true }

static const typed_column total_columns[] = {
    {"duration_ns", COLUMN_DURATION, FIELD(totals, file.duration), "of the trace", "duration"},
    {"zones", COLUMN_COUNT, FIELD(totals, seen.zones), "on the chosen tracks", "zones"},
    ANY_OF("unfinished_zones", unfinished, "unfinished zones"),
    {"lost_zones", COLUMN_COUNT, FIELD(totals, file.lost_zones), "that it lacks", "lost zones"},
    {"frames", COLUMN_COUNT, FIELD(totals, seen.frames), "of the default set", "frames"},
    {"processes", COLUMN_COUNT, FIELD(totals, seen.processes), "processes", "processes"},
    {"threads", COLUMN_COUNT, FIELD(totals, seen.tracks[TRACK_THREAD]), "threads", "threads"},
    ANY_OF("spans", items[TRACK_ASYNC], "async spans"),
    ANY_OF("flows", items[TRACK_FLOWS], "flows"),
    ANY_OF("counters", tracks[TRACK_COUNTER], "counters"),
    ANY_OF("value_registers", tracks[TRACK_VALUES], "value registers"),
    ANY_OF("messages", items[TRACK_LOG], "messages"),
    ANY_OF("bookmarks", items[TRACK_BOOKMARKS], "bookmarks"),
    {"paused_ns", COLUMN_DURATION, FIELD(totals, seen.paused), "for which threads were held up",
     "paused by the profiler", .is_optional = true},
    {"file_bytes", COLUMN_COUNT, FIELD(totals, file.file_size), "the size of the input",
     "file size in bytes"},
    {"complete", COLUMN_BOOLEAN, FIELD(totals, file.complete),
     "whether it was closed, and no damage has been found", "complete"},
    {0},
};

// What has been imported lies in a temporary file, whose size is not that of the input.
static totals sum_up(query *asking, const track_list *tracks) {
    totals found = {.seen = survey_trace(asking, tracks)};
    found.file = trace_get_facts(asking->file);
    const char *path = trace_path(asking->file);
    file_facts on_disk = facts_of_path(path);
    if (strcmp(path, "stdin") != 0 && on_disk.is_regular) found.file.file_size = on_disk.size;
    return found;
}

// ---- Lists

static const table_view thread_view = {
    track_columns,
    "name group_name tid process pid clock zones started_ns exited_ns cpu priority "
    "realtime_priority stack_bytes",
    .never_null = "tid process pid clock", .title = "", .most_in_text = ROWS_IN_OVERVIEW};

static const typed_column open_zone_columns[] = {
    THREAD_COLUMNS(open_at_end, zone.track),
    {"depth", COLUMN_INTEGER, FIELD(open_at_end, zone.depth), "how many are around it", "depth"},
    {"name", COLUMN_SITE_NAME, FIELD(open_at_end, zone.site), "its name", "open zone"},
    {"system", COLUMN_STRING, OF_SITE(open_at_end, zone.site, system), "its system"},
    {"start_ns", COLUMN_TIME, FIELD(open_at_end, zone.start), "when it began"},
    {"open_ns", COLUMN_DURATION, FIELD(open_at_end, open_for), "its age", "open for"},
    {"file", COLUMN_STRING, OF_SITE(open_at_end, zone.site, file), "of its call site", "file"},
    {"line", COLUMN_ID, OF_SITE(open_at_end, zone.site, line), "in that file", "line"},
    {0},
};

static const typed_column source_columns[] = {
    {"name", COLUMN_STRING, FIELD(catalog_source, name), "what the recorder tried", "source"},
    {"present", COLUMN_BOOLEAN, FIELD(catalog_source, devices), "whether it was there", "present"},
    {"devices", COLUMN_COUNT, FIELD(catalog_source, devices), "that it read", "devices"},
    {"remark", COLUMN_STRING, FIELD(catalog_source, remark), "what is missing, and why", "remark"},
    {0},
};

static track_list list_threads(const catalog *all) {
    track_list threads = {0};
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_THREAD, id));)
        if (!catalog_get_track(all, id)->parent) ARRAY_PUSH(threads, id);
    return threads;
}

static const typed_column message_columns[] = {
    {"time_ns", COLUMN_TIME, FIELD(trace_message, time), "when it was made", .heading = "time"},
    {"level", COLUMN_TEXT, FIELD(trace_message, level), "its level", "level",
     .name_of = level_name},
    {"text", COLUMN_TEXT, FIELD(trace_message, text), "what it says", .heading = "last messages"},
    THREAD_COLUMNS(trace_message, thread),
    {0},
};

// The text has the messages only where something went wrong.
static void put_last_moments(const question *asked, const track_list *threads, bool is_complete) {
    static const table_view zone_view = {open_zone_columns, .never_null = "system", .title = "",
                                         .most_in_text = ROWS_IN_OVERVIEW};
    static const table_view message_view = {message_columns, "thread tid time_ns level text",
                                            .title = "", .most_in_text = ROWS_IN_OVERVIEW};
    thread_endings found = find_endings(asked->asking, threads);
    PUT_ARRAY(asked, "open_zones", &zone_view, found.zones);
    if (asked->out->format != FORMAT_TEXT || found.zones.count || !is_complete)
        PUT_ARRAY(asked, "last_messages", &message_view, found.messages);
    endings_free(&found);
}

static void put_sources(const question *asked) {
    static const table_view view = {source_columns, .title = "", .is_never_cut = true};
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, "sources", &view);
    for (uint32_t id = 1; id < catalog_end(asked->all, TABLE_SOURCES); id++)
        put_row(&writer, catalog_get_source(asked->all, id), sizeof(catalog_source));
    end_table(&writer);
}

static bool give_info(const question *asked, jd_error *error) {
    const text_list *kinds = asked->options;
    trace *file = asked->asking->file;
    track_list tracks = {0};
    if (!select_tracks(file, kinds, &(text_list){0}, &tracks, error)) return false;
    totals found = sum_up(asked->asking, &tracks);
    track_list threads = list_threads(asked->all);

    jd_put_name(asked->out, trace_path(file));
    jd_put_words(asked->out, "\n");
    jd_begin_object(asked->out, NULL);
    put_record(asked->asking, asked->out, &(table_view){total_columns, .is_main = true}, &found);
    PUT_ARRAY(asked, "thread_list", &thread_view, threads);
    put_processes(asked, "process_list");
    for (size_t i = 0; nth_feature(i); i++)
        if (nth_feature(i)->add_to_info) nth_feature(i)->add_to_info(asked);
    // Finding the open zones takes a block of each thread.
    if (!found.seen.unfinished && !kinds->count) threads.count = 0;
    put_last_moments(asked, &threads, found.file.complete);
    put_queues(asked, "queues");
    put_sources(asked);
    put_diagnostics(asked);
    jd_end(asked->out);
    ARRAY_FREE(threads);
    ARRAY_FREE(tracks);
    return true;
}

static const flag parameters[] = {
    {"--kind", FLAG_TEXTS, 0, "KIND",
     .help = "count zones on tracks of this kind (default: thread); repeatable"},
    {0},
};

static const answer info_command = {
    "info",
    give_info,
    PARAMETERS(parameters, text_list, .count = 0),
    .purpose = "Show what a trace holds, and what went wrong while recording it",
    .details = "It gives the totals, the threads, processes and GPU queues, and the diagnostics: "
               "mistakes of instrumentation, losses and damage. After a crash it shows its stack, "
               "the zones "
               "that each thread was in, and their last messages.",
    .examples = {{"What is in a trace", "run.judder"},
                 {"The same for a script, with every checksum checked",
                  "run.judder --verify --json"}},
    .offers_verify = true,
};

const feature overview_feature = {
    .tables = {&diagnostic_table},
    .commands = {&info_command},
    .routes = {&diagnostics_route},
};
