#include <errno.h>
#include <string.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/rewriting.h"
#include "formats/cut/excerpt.h"
#include "formats/export/export.h"
#include "os/files.h"
#include "os/processes.h"
#include "record/symbols/search.h"
#include "store/file/chunk.h"

typedef struct {
    text_list directories;
    const char *server, *output;
    bool force;
} symbolize_options;

static symbolize_options given;

// ---- Naming

static bool has_stacks(const trace *file, jd_error *error) {
    if (catalog_end(trace_catalog(file), TABLE_MODULES) > 1) return true;
    uint32_t version = 0;
    read_file_header(trace_descriptor(file), &version);
    if (version == 1)
        return jd_fail(error,
                       "%s is from Judder 1.0, which kept no addresses to find names by; record "
                       "it again with --sample",
                       trace_path(file));
    return jd_fail(error, "%s has no native stacks to name; 'judder record --sample' records them",
                   trace_path(file));
}

static void warn_of_search(const char *message) {
    show_progress(NULL, 0, 0);
    warn("%s", message);
}

static trace *with_found_names(trace *file, module_report_array *reports, jd_error *error) {
    if (!has_stacks(file, error)) return NULL;
    if (given.server) set_environment("DEBUGINFOD_URLS", given.server);
    const char *servers = getenv("DEBUGINFOD_URLS");
    search_options options = {given.directories.items, given.directories.count,
                              .asks_servers = servers && servers[strspn(servers, " ")],
                              .warn = warn_of_search, .progress = show_progress};
    better_names names = {0};
    trace *copy = NULL;
    if (search_for_names(trace_catalog(file), &options, &names, reports, error))
        copy = names.stacks.count ? rename_stacks(file, &names, show_progress, error) : file;
    better_names_free(&names);
    return copy;
}

// ---- Writing

static bool is_damaged(trace *file) {
    diagnostic_array found = {0};
    bool has_damage = false;
    for (size_t i = trace_diagnostics(file, &found); i < found.count; i++)
        if (strcmp(found.items[i].kind, diagnostic_kinds[DIAGNOSTIC_DAMAGED].name) == 0)
            has_damage = true;
    ARRAY_FREE(found);
    return has_damage;
}

// The copy would lack the damaged parts, and only making it is sure to find them.
static trace *rewrite_if_sound(trace *file, void *reports, jd_error *error) {
    trace *copy = with_found_names(file, reports, error);
    if (!copy || copy == file || !is_damaged(file)) return copy;
    trace_close(copy);
    jd_fail(error, "%s is damaged, and is left as it is; write a copy with -o", trace_path(file));
    return NULL;
}

static bool export_named(trace *file, const export_format *format, destination *out,
                         module_report_array *reports, jd_error *error) {
    trace *copy = with_found_names(file, reports, error);
    if (!copy) return false;
    query asking = query_start(copy, NULL);
    export_job job = {.asking = &asking, .out = out, .progress = show_progress};
    bool is_written = format->write(&job, error);
    query_end(&asking);
    if (copy != file) trace_close(copy);
    return is_written;
}

static bool write_copy(const char *input, module_report_array *reports, jd_error *error) {
    const export_format *format = format_for_path(".judder");
    if (!given.force && judge_content(given.output, format) == CONTENT_OTHER)
        return jd_fail(error,
                       "%s is not a Judder trace, and is left as it is; choose another file with "
                       "-o, or replace it with --force",
                       given.output);
    destination *out = destination_open(given.output, is_gzip_path(given.output), error);
    if (!out) return false;
    trace *file = trace_open(input, (trace_options){.verify = true}, error);
    bool is_written = file && export_named(file, format, out, reports, error);
    if (file) close_trace(file);
    if (is_written) return destination_commit(out, error);
    destination_abandon(out);
    return false;
}

// ---- The command

static table_cell text_or_null(const char *text) {
    return text && *text ? jd_text_cell(text) : (table_cell){0};
}

static table_cell report_cell(void *reports, size_t row, size_t column) {
    // In the order of search_outcome.
    static const char *const outcomes[] = {"complete",       "found",       "stripped",
                                           "not found",      "other build", "no build id",
                                           "needs the code", "unreadable"};
    const module_report *report = &((const module_report_array *)reports)->items[row];
    table_cell cells[] = {jd_text_cell(report->path),
                          text_or_null(report->build_id),
                          jd_number_cell(CELL_COUNT, report->addresses),
                          jd_number_cell(CELL_COUNT, report->improved),
                          jd_number_cell(CELL_COUNT, report->nameless),
                          jd_text_cell(outcomes[report->outcome]),
                          text_or_null(report->file)};
    return cells[column];
}

static void print_reports(module_report_array *reports) {
    static const table_column columns[] = {
        {"module", "module"},     {"build_id", NULL},       {"addresses", "addresses"},
        {"improved", "improved"}, {"nameless", "nameless"}, {"symbols", "symbols"},
        {"file", "file"}};
    table rows = {columns, COUNT_OF(columns), reports->count, report_cell, reports};
    jd_sink out = standard_sink();
    jd_begin_object(&out, NULL);
    jd_put_table(&out, "modules", &rows);
    jd_end(&out);
}

static const flag flags[] = {
    {"--symbols", FLAG_TEXTS, offsetof(symbolize_options, directories), "DIR",
     .help = "look through this for unstripped builds and debug files; repeatable"},
    {"--debuginfod", FLAG_TEXT, offsetof(symbolize_options, server), "URL",
     .help = "ask this server for the rest (default: those in DEBUGINFOD_URLS, if any)"},
    {"--output", FLAG_TEXT, offsetof(symbolize_options, output), "FILE",
     .help = "write this trace, and leave the first as it is", .alias = "-o"},
    {"--force", FLAG_SWITCH, offsetof(symbolize_options, force), NULL,
     .help = "replace that file even if it is no trace"},
    {0},
};

static bool is_trace_file(const char *path, jd_error *error) {
    file_facts facts = facts_of_path(path);
    if (!facts.exists) return jd_fail(error, "cannot read %s: %s", path, strerror(errno));
    return facts.is_regular || jd_fail(error, "%s is not a file; give a .judder trace", path);
}

static int run_symbolize(const command *self, char **words, int count) {
    (void)count;
    jd_error error = {"stdout is for the table of modules; give -o a file"};
    if (given.output &&
        (strcmp(given.output, "-") == 0 || strcmp(given.output, "/dev/stdout") == 0))
        return refuse_usage(self, &error);
    if (!is_trace_file(words[0], &error)) return refuse(&error);

    module_report_array reports = {0};
    bool is_done, is_replaced;
    if (given.output && !is_same_file(words[0], given.output, STANDARD_OUTPUT))
        is_done = write_copy(words[0], &reports, &error);
    else is_done = rewrite_trace(words[0], rewrite_if_sound, &reports, &is_replaced, &error);
    if (is_done) print_reports(&reports);
    module_reports_free(&reports);
    return is_done ? EXIT_OK : refuse(&error);
}

const command symbolize_command = {
    .name = "symbolize",
    .purpose = "Add the names and lines of stripped code to a trace",
    .usage = "TRACE [OPTIONS]",
    .details = "It replaces the trace by what recording the unstripped build would have given, "
               "and lists the modules. A file is used only if it has the build id of the one that "
               "ran.",
    .examples = {{"From the files that a release has kept", "run.judder --symbols build"},
                 {"From a server, into another trace",
                  "run.judder --debuginfod http://localhost:8002 -o named.judder"}},
    .groups = {{flags, &given}, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_symbolize,
};
