// `judder source`, and the route behind the Source panel: the lines of a function with their times.
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "features/sampling/line_times.h"
#include "features/sampling/source_extent.h"
#include "os/files.h"
#include "store/events/cursor.h"
#include "table/answer.h"

enum { FUNCTIONS_LISTED = 32, EXTENT_LIMIT = 10000 }; // the second in lines

typedef struct {
    const char *function, *file, *directory;
    optional_number line;
} source_options;

// ---- Rows

// Of a line, or of a whole function.
typedef struct {
    uint32_t name, signature, module, file, line;
    place_time time;
    time_spent whole; // of which the percentages are
    bool is_newer;
    const char *text;          // of a line
    const char *path, *remark; // of a function
} source_row;

// In text, a line without time has a blank margin.
static table_cell margin_cell(const cell_reader *reader, int64_t time, table_cell cell) {
    return reader->for_people && !time ? (table_cell){CELL_FIGURE, .text = ""} : cell;
}

static table_cell duration_cell(cell_reader *reader, const void *field) {
    int64_t time = *(const int64_t *)field;
    return margin_cell(reader, time, time_cell(time));
}

static double percent_of(int64_t share, int64_t whole) {
    return whole ? 100 * (double)share / (double)whole : 0;
}

static table_cell percent_cell(const cell_reader *reader, int64_t share, int64_t whole) {
    return margin_cell(reader, share, (table_cell){CELL_PERCENT, .real = percent_of(share, whole)});
}

static table_cell work_percent(cell_reader *reader, const void *field) {
    const source_row *row = field;
    return percent_cell(reader, row->time.total.work, row->whole.work);
}

static table_cell wait_percent(cell_reader *reader, const void *field) {
    const source_row *row = field;
    return percent_cell(reader, row->time.total.wait, row->whole.wait);
}

static const typed_column columns[] = {
    {"function", COLUMN_STRING, FIELD(source_row, name), .help = "its name"},
    {"signature", COLUMN_STRING, FIELD(source_row, signature), .help = "with its parameters"},
    {"module", COLUMN_STRING, FIELD(source_row, module), .help = "its executable or library"},
    {"file", COLUMN_STRING, FIELD(source_row, file), .help = "its source, as the trace names it"},
    {"path", COLUMN_TEXT, FIELD(source_row, path), .help = "what was found for that"},
    {"newer", COLUMN_BOOLEAN, FIELD(source_row, is_newer), .help = "than the recording"},
    {"remark", COLUMN_TEXT, FIELD(source_row, remark), .help = "what is wrong with the file"},
    {"work_ns", COLUMN_DURATION, FIELD(source_row, time.total.work), "with callees", "work",
     .compute = duration_cell},
    {"work_percent", COLUMN_REAL, WHOLE_ROW, "its share", "work %", .compute = work_percent},
    {"self_work_ns", COLUMN_DURATION, FIELD(source_row, time.self.work), "without callees",
     "self work", .compute = duration_cell},
    {"wait_ns", COLUMN_DURATION, FIELD(source_row, time.total.wait), "with callees", "wait",
     .compute = duration_cell},
    {"wait_percent", COLUMN_REAL, WHOLE_ROW, "its share", "wait %", .compute = wait_percent},
    {"self_wait_ns", COLUMN_DURATION, FIELD(source_row, time.self.wait),
     "without the program's own callees", "self wait", .compute = duration_cell},
    {"line", COLUMN_ID, FIELD(source_row, line), "its number", .heading = "line"},
    {"text", COLUMN_TEXT, FIELD(source_row, text), "of the line", .heading = "source"},
    {0},
};

#define WORK_NAMES "work_ns work_percent self_work_ns "
#define WAIT_NAMES "wait_ns wait_percent self_wait_ns "

// ---- One function

// A trace that does not say when it was recorded is at least as old as its file.
static int64_t time_of_recording(const trace *file) {
    int64_t began = catalog_calendar_time(trace_catalog(file));
    if (began >= 0) return began;
    file_facts on_disk = facts_of_path(trace_path(file));
    return on_disk.is_regular ? on_disk.modified : INT64_MAX;
}

// A function's first line is in the file of its site, and not in one that it includes.
static source_row row_of_function(const catalog *all, const timed_function *function) {
    const catalog_site *site = catalog_get_site(all, function->site);
    bool has_signature = strchr(catalog_string(all, site->function), '(') != NULL;
    bool is_zone_in_function = !function->is_function && site->function && !has_signature;
    return (source_row){.name = is_zone_in_function ? site->function : site->name,
                        .signature = has_signature ? site->function : 0,
                        .module = function->is_function ? site->system : 0,
                        .file = function->file,
                        .line = function->file == site->file ? site->line : 0,
                        .time = function->time};
}

// A file of the program may well have the name of one of the C library's, but not its folder too.
static source_file read_source(const catalog *all, const timed_function *function) {
    if (!function->file)
        return (source_file){
            .problem = jd_copy_text(function->is_function
                                        ? "The trace has no lines for it. Was it built with -g?"
                                        : "The trace does not say where it is.")};
    return source_file_read(catalog_string(all, function->file), function->is_foreign ? 2 : 1);
}

// The caller frees it. NULL if there is nothing to say.
static char *remark_on(const catalog *all, const timed_function *function, const source_row *head,
                       const source_file *source) {
    const char *name = catalog_site_name(all, function->site);
    if (source->problem) return jd_copy_text(source->problem);
    if (head->is_newer)
        return jd_make_text("%s is newer than the recording, so its lines may have moved.",
                            source->path);
    bool fits = function->is_function ? may_start_at(source, name, head->line)
                                      : source_line(source, head->line) != NULL;
    if (fits || !head->line) return NULL;
    return jd_make_text("%s does not have %s at line %u, so it may not be the file that was built.",
                        source->path, name, head->line);
}

static line_span extent_of(const catalog *all, const timed_function *function,
                           const source_row *head, const source_file *source) {
    line_span known = {head->line, GREATER(head->line, function->last_line)};
    line_span span = function->is_function
                         ? extent_of_function(source, known)
                         : extent_around(source, catalog_string(all, head->name), head->line);
    span.last = LESSER(span.last, span.first + EXTENT_LIMIT - 1);
    return span;
}

static void put_share(jd_sink *out, int64_t share, int64_t whole, const char *of_what) {
    char time[UNIT_TEXT_SIZE];
    char percent[UNIT_TEXT_SIZE];
    if (!share) jd_put_words(out, "no %s", of_what);
    else
        jd_put_words(out, "%s of %s (%s%% of all)", jd_format_duration(time, (double)share),
                     of_what, jd_format_decimal(percent, percent_of(share, whole), 1));
}

static void put_heading(const question *asked, const source_row *head, bool is_sampled) {
    jd_sink *out = asked->out;
    jd_put_name(out, catalog_string(asked->all, head->signature ? head->signature : head->name));
    if (head->module) jd_put_words(out, " in ");
    jd_put_name(out, catalog_string(asked->all, head->module));
    if (head->file) jd_put_words(out, ", ");
    jd_put_name(out, head->path ? head->path : catalog_string(asked->all, head->file));
    if (head->file && head->line) jd_put_words(out, ":%u", head->line);
    jd_put_words(out, "\n");
    if (is_sampled) {
        put_share(out, head->time.total.work, head->whole.work, "work");
        jd_put_words(out, ", ");
        put_share(out, head->time.total.wait, head->whole.wait, "waiting");
        jd_put_words(out, "\n");
    }
    if (!head->remark) return;
    jd_put_name(out, head->remark);
    jd_put_words(out, "\n");
}

// Those of the extent, and any others that have time.
static void put_lines(const question *asked, const timed_function *function, source_row row,
                      const source_file *source) {
    line_span span = extent_of(asked->all, function, &row, source);
    row.whole = function->time.total;
    char unused[128];
    snprintf(unused, sizeof unused, "%s%s%s", row.whole.work ? "" : WORK_NAMES,
             row.whole.wait ? "" : WAIT_NAMES, source->starts.count ? "" : "text");
    table_view view = {columns,
                       "function signature module file newer " WORK_NAMES WAIT_NAMES "line text",
                       .is_main = true, .not_in_text = unused, .title = ""};
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, "lines", &view);
    uint32_t plain = span.first; // the next line of the extent
    size_t timed = 0;
    for (;;) {
        bool has_plain = plain && plain <= span.last;
        bool has_timed = timed < function->lines.count;
        if (!has_plain && !has_timed) break;
        timed_line line = {.number = plain};
        if (has_timed && (!has_plain || function->lines.items[timed].number <= plain))
            line = function->lines.items[timed++];
        if (has_plain && line.number == plain) plain++;
        row.line = line.number;
        row.time = line.time;
        row.text = source_line(source, line.number);
        if (!line.number && asked->out->format == FORMAT_TEXT) row.text = "(at an unknown line)";
        put_row(&writer, &row, sizeof row);
    }
    end_table(&writer);
}

static void put_function(const question *asked, const timed_function *function, time_spent whole,
                         bool is_sampled) {
    static const table_view view = {
        columns,
        .names = "function signature module file line path newer remark " WORK_NAMES WAIT_NAMES};
    source_file source = read_source(asked->all, function);
    source_row head = row_of_function(asked->all, function);
    head.whole = whole;
    head.path = source.problem ? NULL : source.path;
    head.is_newer = head.path && source.modified > time_of_recording(asked->asking->file);
    char *remark = remark_on(asked->all, function, &head, &source);
    head.remark = remark;

    jd_begin_object(asked->out, NULL);
    if (asked->out->format == FORMAT_TEXT) put_heading(asked, &head, is_sampled);
    else put_record(asked->asking, asked->out, &view, &head);
    put_lines(asked, function, head, &source);
    jd_end(asked->out);
    free(remark);
    source_file_free(&source);
}

// ---- The answer

static void put_functions(const question *asked, const timed_functions *functions,
                          time_spent whole) {
    jd_sink *out = asked->out;
    const trace *file = asked->asking->file;
    bool is_sampled =
        trace_event_count(file, &stack_sample_events) || trace_event_count(file, &wait_events);
    size_t listed = 0;
    jd_begin_object(out, NULL);
    jd_put_value(out, "sampled", boolean_cell(is_sampled));
    jd_put_value(out, "work_ns", time_cell(whole.work));
    jd_put_value(out, "wait_ns", time_cell(whole.wait));
    jd_put_value(out, "function_count", count_cell(functions->count));
    jd_begin_list(out, "functions");
    for (; listed < LESSER(functions->count, FUNCTIONS_LISTED) && has_room(asked); listed++) {
        if (listed) jd_put_words(out, "\n");
        put_function(asked, &functions->items[listed], whole, is_sampled);
    }
    jd_end(out);
    jd_end(out);
    if (listed < functions->count)
        jd_put_words(out, "\nand %zu more, which --file or a signature chooses among\n",
                     functions->count - listed);
    if (!is_sampled)
        jd_put_words(out, "\nThe trace has no times of lines. 'judder record --sample 1000' "
                          "records them.\n");
}

static bool put_source(const question *asked, const char *name, jd_error *error) {
    const source_options *options = asked->options;
    function_request wanted = {name, options->file, (uint32_t)options->line.value};
    site_list sites = {0};
    if (!find_functions(asked->asking->file, wanted, &sites, error)) return false;
    stack_times stacks = {0};
    sum_work(asked->asking, &asked->tracks, asked->range, &stacks);
    sum_waits(asked->asking, &asked->tracks, asked->range, &stacks);
    time_spent whole = {0};
    for (size_t i = 0; i < stacks.count; i++) add_spent(&whole, stacks.items[i].spent);
    timed_functions functions = time_lines(asked->asking, &sites, &stacks);
    put_functions(asked, &functions, whole);
    timed_functions_free(&functions);
    ARRAY_FREE(stacks);
    ARRAY_FREE(sites);
    return true;
}

static const flag command_parameters[] = {
    {"--source", FLAG_TEXT, offsetof(source_options, directory), "DIR", .help = SOURCE_FLAG_HELP},
    {"--file", FLAG_TEXT, offsetof(source_options, file), "FILE",
     .help = "only functions in a file whose path ends so"},
    {0},
};

static bool give_to_command(const question *asked, jd_error *error) {
    const source_options *options = asked->options;
    return choose_source_directory(options->directory, error) &&
           put_source(asked, asked->operand, error);
}

const answer source_command = {
    "source",
    give_to_command,
    PARAMETERS(command_parameters, source_options, 0),
    .takes_range = true,
    .suits = is_thread_kind,
    .purpose = "Show the work and the waiting of each line of a function",
    .operand = "FUNCTION",
    .details = "FUNCTION is the name of a function, with or without its scope or parameters, or of "
               "a zone in it. All that match are shown, the one with the most time first. The "
               "times need a recording with --sample.",
    .examples = {{"Where a function spends its time", "run.judder physics"},
                 {"The same in one frame, with the sources elsewhere",
                  "run.judder physics --frame 12 --source .."}},
};

// A request chooses among the functions of the trace, and has no say in the directory.
static const flag route_parameters[] = {
    {"--function", FLAG_TEXT, offsetof(source_options, function), .is_required = true},
    {"--file", FLAG_TEXT, .field = offsetof(source_options, file)},
    {"--line", FLAG_COUNT, offsetof(source_options, line), .most = UINT32_MAX},
    {0},
};

static bool give_to_route(const question *asked, jd_error *error) {
    const source_options *options = asked->options;
    return put_source(asked, options->function, error);
}

const answer source_route = {
    "source",
    give_to_route,
    PARAMETERS(route_parameters, source_options, 0),
    .takes_range = true,
    .suits = is_thread_kind,
    .is_slow = true,
};
