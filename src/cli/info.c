#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/overview.h"
#include "analysis/tracks.h"
#include "base/units.h"
#include "cli/catalog_tables.h"
#include "cli/command.h"
#include "cli/ending_tables.h"
#include "cli/input.h"
#include "cli/queue_table.h"

typedef struct {
    const char *path;
    text_list kinds;
    bool verify;
} info_options;

static info_options given;

typedef struct {
    const char *key, *heading;
    table_cell value;
    bool is_optional; // in text, left out when it is zero
} fact;

typedef struct {
    trace *file;
    ARRAY(fact) facts;
    thread_listing threads;
    queue_list queues;
    ending_lists endings;
    bool has_loose_ends; // zones are open at its end, or it was cut short
    diagnostic_array diagnostics;
} trace_info;

// What has been imported lies in a temporary file, whose size is not that of the input.
static uint64_t input_size(const char *path, const trace_facts *facts) {
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_file ? (uint64_t)status.st_size : facts->file_size;
}

static void gather(trace_info *info, query *asking, const track_list *tracks) {
    trace_overview seen = survey_trace(asking, tracks);
    trace_facts file = trace_get_facts(info->file);
    const fact facts[] = {
        {"duration_ns", "duration", jd_number_cell(CELL_DURATION, (uint64_t)file.duration), false},
        {"zones", "zones", jd_number_cell(CELL_COUNT, seen.zones), false},
        {"unfinished_zones", "unfinished zones", jd_number_cell(CELL_COUNT, seen.unfinished), true},
        {"lost_zones", "lost zones", jd_number_cell(CELL_COUNT, file.lost_zones), false},
        {"frames", "frames", jd_number_cell(CELL_COUNT, seen.frames), false},
        {"processes", "processes", jd_number_cell(CELL_COUNT, seen.processes), false},
        {"threads", "threads", jd_number_cell(CELL_COUNT, seen.tracks[TRACK_THREAD]), false},
        {"spans", "async spans", jd_number_cell(CELL_COUNT, seen.items[TRACK_ASYNC]), true},
        {"flows", "flows", jd_number_cell(CELL_COUNT, seen.items[TRACK_FLOWS]), true},
        {"counters", "counters", jd_number_cell(CELL_COUNT, seen.tracks[TRACK_COUNTER]), true},
        {"value_registers", "value registers",
         jd_number_cell(CELL_COUNT, seen.tracks[TRACK_VALUES]), true},
        {"messages", "messages", jd_number_cell(CELL_COUNT, seen.items[TRACK_LOG]), true},
        {"bookmarks", "bookmarks", jd_number_cell(CELL_COUNT, seen.items[TRACK_BOOKMARKS]), true},
        {"paused_ns", "paused by the profiler", jd_number_cell(CELL_DURATION, seen.paused), true},
        {"file_bytes", "file size in bytes",
         jd_number_cell(CELL_COUNT, input_size(given.path, &file)), false},
        {"complete", "complete", jd_number_cell(CELL_BOOLEAN, file.complete), false},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) ARRAY_PUSH(info->facts, facts[i]);

    const catalog *all = trace_catalog(info->file);
    info->threads = list_threads(info->file);
    info->queues = list_queues(asking);
    // Finding the open zones takes a block of each thread.
    bool has_open_zones = seen.unfinished || given.kinds.count;
    info->endings = (ending_lists){
        all, find_endings(asking, has_open_zones ? &info->threads.tracks : &(track_list){0}), ""};
    info->has_loose_ends = info->endings.found.zones.count || !file.complete;
    trace_diagnostics(info->file, &info->diagnostics);
}

// ---- Printing

static const table_column diagnostic_columns[] = {
    {"kind", "diagnostic"}, {"count", "count"}, {"message", "message"}};

static table_cell diagnostic_cell(void *context, size_t row, size_t column) {
    const trace_diagnostic *entry = &((const trace_info *)context)->diagnostics.items[row];
    return column == 1 ? jd_number_cell(CELL_COUNT, entry->count)
                       : jd_text_cell(column ? entry->message : entry->kind);
}

static table_cell fact_cell(void *context, size_t row, size_t column) {
    (void)row;
    return ((const trace_info *)context)->facts.items[column].value;
}

// The table of threads has all else that there is to say of a process.
static bool has_hosts_or_endings(const catalog *all) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_PROCESSES); id++)
        if (catalog_get_process(all, id)->host || catalog_get_process(all, id)->end_kind)
            return true;
    return false;
}

// One of the tables that follow the facts.
typedef struct {
    const char *key;
    table rows;
    bool is_in_text;
    const char *plural; // if the text has only its first rows, and fits them to the terminal
} info_section;

static void print_section(jd_printer *out, const info_section *section) {
    enum { ROWS_IN_TEXT = 64 };
    table shown = section->rows;
    if (!section->is_in_text || !shown.row_count) return;
    if (section->plural) shown.row_count = LESSER(shown.row_count, ROWS_IN_TEXT);
    jd_print(out, "\n");
    jd_table_text(out, &shown,
                  (table_layout){section->plural ? jd_terminal_width(STDOUT_FILENO) : 0, 0});
    if (shown.row_count < section->rows.row_count)
        jd_print(out, "and %zu more %s, which --json lists\n",
                 section->rows.row_count - shown.row_count, section->plural);
}

static void print_info(trace_info *info, output_format format) {
    jd_printer *out = standard_output();
    const catalog *all = trace_catalog(info->file);
    table_column *columns = jd_alloc(info->facts.count, sizeof *columns);
    for (size_t i = 0; i < info->facts.count; i++) {
        const fact *entry = &info->facts.items[i];
        columns[i] = (table_column){
            entry->key, entry->is_optional && !entry->value.integer ? NULL : entry->heading};
    }
    table facts = {columns, info->facts.count, 1, fact_cell, info};
    table diagnostics = {diagnostic_columns, COUNT_OF(diagnostic_columns), info->diagnostics.count,
                         diagnostic_cell, info};
    process_listing processes = {.all = all};
    const info_section sections[] = {
        {"thread_list", thread_table(&info->threads), true, "threads"},
        {"process_list", process_table(&processes), has_hosts_or_endings(all), "processes"},
        {"open_zones", open_zone_table(&info->endings), true, "open zones"},
        {"last_messages", last_message_table(&info->endings), info->has_loose_ends, "messages"},
        {"queues", queue_table(&info->queues), true, NULL},
        {"sources", source_table(info->file), true, NULL},
        {"diagnostics", diagnostics, true, NULL},
    };

    if (format == FORMAT_CSV) {
        jd_table_csv(out, &facts);
    } else if (format == FORMAT_JSON) {
        jd_print(out, "{");
        jd_table_json_fields(out, &facts, 0);
        for (size_t i = COUNT_OF(sections); i-- > 0;) {
            jd_print(out, ",\n\"%s\": ", sections[i].key);
            jd_table_json(out, &sections[i].rows);
        }
        jd_print(out, "}\n");
    } else {
        jd_print_plain(out, trace_path(info->file));
        jd_print(out, "\n");
        jd_table_fields(out, &facts, 0, 0, 0);
        for (size_t i = 0; i < COUNT_OF(sections); i++) print_section(out, &sections[i]);
    }
    free(columns);
}

static bool answer(const question *asked, jd_error *error) {
    trace_info info = {.file = asked->asking->file};
    track_list tracks = {0};
    if (!select_tracks(info.file, &given.kinds, &(text_list){0}, &tracks, error)) return false;
    gather(&info, asked->asking, &tracks);
    print_info(&info, asked->format);
    ARRAY_FREE(tracks);
    ARRAY_FREE(info.facts);
    ARRAY_FREE(info.threads.tracks);
    ARRAY_FREE(info.queues);
    endings_free(&info.endings.found);
    ARRAY_FREE(info.diagnostics);
    return true;
}

static const flag flags[] = {
    {"--kind", FLAG_TEXTS, offsetof(info_options, kinds), "KIND",
     "count zones on tracks of this kind (default: thread); repeatable", NULL},
    {"--verify", FLAG_SWITCH, offsetof(info_options, verify), NULL,
     "check every checksum, also in a file over 32 MB", NULL},
    {0},
};

static int run_info(const command *self, char **words, int count) {
    (void)self, (void)count;
    given.path = words[0];
    return answer_question(words[0], given.verify, answer);
}

const command info_command = {
    .name = "info",
    .purpose = "Show what a trace holds, and what went wrong while recording it",
    .usage = "TRACE [OPTIONS]",
    .details = "It gives the totals, the threads, processes and GPU queues, and the diagnostics: "
               "mistakes of instrumentation, losses and damage. After a crash it shows the zones "
               "that each thread was in, and its last messages.",
    .examples = {{"What is in a trace", "run.judder"},
                 {"The same for a script, with every checksum checked",
                  "run.judder --verify --json"}},
    .groups = {{flags, &given}, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_info,
};
