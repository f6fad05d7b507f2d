#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/overview.h"
#include "analysis/trace_report.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/ending_tables.h"
#include "cli/input.h"
#include "cli/queue_table.h"

typedef struct {
    text_list kinds;
    bool verify;
    format_options format;
} info_options;

typedef struct {
    const char *key, *heading;
    table_cell value;
    bool is_optional; // in text, left out when it is zero
} fact;

typedef struct {
    trace *file;
    ARRAY(fact) facts;
    track_list threads;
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

static void gather(trace_info *info, const char *path, query *asking, const track_list *tracks,
                   bool has_other_kinds) {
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
        {"file_bytes", "file size in bytes", jd_number_cell(CELL_COUNT, input_size(path, &file)),
         false},
        {"complete", "complete", jd_number_cell(CELL_BOOLEAN, file.complete), false},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) ARRAY_PUSH(info->facts, facts[i]);

    const catalog *all = trace_catalog(info->file);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->exists && track->kind == TRACK_THREAD && !track->parent)
            ARRAY_PUSH(info->threads, id);
    }
    info->queues = list_queues(asking);
    // Finding the open zones takes a block of each thread.
    bool has_open_zones = seen.unfinished || has_other_kinds;
    info->endings = (ending_lists){
        all, find_endings(asking, has_open_zones ? &info->threads : &(track_list){0}), ""};
    info->has_loose_ends = info->endings.found.zones.count || !file.complete;
    trace_diagnostics(info->file, &info->diagnostics);
}

// ---- Tables

static const table_column thread_columns[] = {
    {"name", "thread"},       {"group", "group"}, {"tid", "tid"},       {"process", "process"},
    {"pid", "pid"},           {"clock", "clock"}, {"zones", "zones"},   {"started_ns", "started"},
    {"exited_ns", "exited"},  {"cpu", "cpu"},     {"priority", "nice"}, {"realtime_priority", NULL},
    {"stack_bytes", "stack"},
};

static table_cell thread_cell(void *context, size_t row, size_t column) {
    const trace_info *info = context;
    const catalog *all = trace_catalog(info->file);
    const catalog_track *track = catalog_get_track(all, info->threads.items[row]);
    const catalog_process *process = catalog_get_process(all, track->process);
    const extent *holds = trace_extent(info->file, info->threads.items[row]);
    thread_facts thread = catalog_thread_facts(track);
    const table_cell cells[COUNT_OF(thread_columns)] = {
        track->name ? jd_text_cell(catalog_string(all, track->name)) : (table_cell){0},
        track->group ? jd_text_cell(catalog_string(all, track->group)) : (table_cell){0},
        jd_number_cell(CELL_INTEGER, track->tid),
        jd_text_cell(catalog_string(all, process->name)),
        jd_number_cell(CELL_INTEGER, process->pid),
        jd_text_cell(catalog_string(all, process->clock)),
        jd_number_cell(CELL_COUNT, holds ? holds->count : 0),
        {thread.start >= 0 ? CELL_DURATION : CELL_NULL, .integer = thread.start},
        {thread.exit >= 0 ? CELL_DURATION : CELL_NULL, .integer = thread.exit},
        {thread.cpu >= 0 ? CELL_INTEGER : CELL_NULL, .integer = thread.cpu},
        {thread.has_nice ? CELL_INTEGER : CELL_NULL, .integer = thread.nice},
        jd_number_cell(track->realtime_priority ? CELL_INTEGER : CELL_NULL,
                       track->realtime_priority),
        {thread.stack_bytes ? CELL_COUNT : CELL_NULL, .integer = thread.stack_bytes},
    };
    return cells[column];
}

static const table_column process_columns[] = {
    {"name", "process"}, {"pid", "pid"}, {"host", "host"}, {"clock_error_ns", "clock error"}};

static table_cell process_cell(void *context, size_t row, size_t column) {
    const catalog *all = trace_catalog(((const trace_info *)context)->file);
    const catalog_process *process = catalog_get_process(all, (uint32_t)row + 1);
    const table_cell cells[COUNT_OF(process_columns)] = {
        jd_text_cell(catalog_string(all, process->name)),
        jd_number_cell(CELL_INTEGER, process->pid),
        process->host ? jd_text_cell(catalog_string(all, process->host)) : (table_cell){0},
        jd_number_cell(CELL_DURATION, process->clock_error),
    };
    return cells[column];
}

static bool has_hosts(const catalog *all) {
    uint32_t id = 1;
    while (id < catalog_end(all, TABLE_PROCESSES) && !catalog_get_process(all, id)->host) id++;
    return id < catalog_end(all, TABLE_PROCESSES);
}

static const table_column diagnostic_columns[] = {
    {"kind", "diagnostic"}, {"count", "count"}, {"message", "message"}};

static table_cell diagnostic_cell(void *context, size_t row, size_t column) {
    const trace_diagnostic *entry = &((const trace_info *)context)->diagnostics.items[row];
    return column == 1 ? jd_number_cell(CELL_COUNT, entry->count)
                       : jd_text_cell(column ? entry->message : entry->kind);
}

static const table_column source_columns[] = {
    {"name", "source"}, {"present", "present"}, {"devices", "devices"}, {"remark", "remark"}};

static table_cell source_cell(void *context, size_t row, size_t column) {
    const catalog *all = trace_catalog(((const trace_info *)context)->file);
    const catalog_source *source = catalog_get_source(all, (uint32_t)row + 1);
    const table_cell cells[COUNT_OF(source_columns)] = {
        jd_text_cell(catalog_string(all, source->name)),
        jd_number_cell(CELL_BOOLEAN, source->devices > 0),
        jd_number_cell(CELL_COUNT, source->devices),
        source->remark ? jd_text_cell(catalog_string(all, source->remark)) : (table_cell){0},
    };
    return cells[column];
}

static table_cell fact_cell(void *context, size_t row, size_t column) {
    (void)row;
    return ((const trace_info *)context)->facts.items[column].value;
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

#define TABLE_OF(columns, rows, cell) ((table){columns, COUNT_OF(columns), rows, cell, info})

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
    const info_section sections[] = {
        {"thread_list", TABLE_OF(thread_columns, info->threads.count, thread_cell), true,
         "threads"},
        {"process_list",
         TABLE_OF(process_columns, catalog_end(all, TABLE_PROCESSES) - 1, process_cell),
         has_hosts(all), "processes"},
        {"open_zones", open_zone_table(&info->endings), true, "open zones"},
        {"last_messages", last_message_table(&info->endings), info->has_loose_ends, "messages"},
        {"queues", queue_table(&info->queues), true, NULL},
        {"sources", TABLE_OF(source_columns, catalog_end(all, TABLE_SOURCES) - 1, source_cell),
         true, NULL},
        {"diagnostics", TABLE_OF(diagnostic_columns, info->diagnostics.count, diagnostic_cell),
         true, NULL},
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

static int run_info(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--kind", FLAG_TEXTS, offsetof(info_options, kinds), "KIND",
         "count zones on tracks of this kind (default: thread)", NULL},
        {"--verify", FLAG_SWITCH, offsetof(info_options, verify), NULL,
         "check every checksum, also in a file over 32 MB", NULL},
        {0},
    };
    info_options options = {0};
    parse_command_line(self,
                       (flag_group[]){{flags, &options}, {jd_format_flags, &options.format}, {0}},
                       words, count, 1, 1);
    jd_error error;

    trace_info info = {.file = open_trace(words[0], options.verify)};
    if (!info.file) return EXIT_UNUSABLE;

    track_list tracks = {0};
    bool chosen = select_tracks(info.file, &options.kinds, &(text_list){0}, &tracks, &error);
    if (chosen) {
        query asking = query_start(info.file, NULL);
        gather(&info, words[0], &asking, &tracks, options.kinds.count);
        query_end(&asking);
        print_info(&info, jd_chosen_format(options.format));
    }
    ARRAY_FREE(tracks);
    ARRAY_FREE(info.facts);
    ARRAY_FREE(info.threads);
    ARRAY_FREE(info.queues);
    endings_free(&info.endings.found);
    ARRAY_FREE(info.diagnostics);
    close_trace(info.file);
    return chosen ? EXIT_OK : refuse(&error);
}

const command info_command = {
    "info",
    "Show what a trace holds, and what went wrong while it was recorded",
    "TRACE [OPTIONS]",
    "run.judder --json",
    run_info,
};
