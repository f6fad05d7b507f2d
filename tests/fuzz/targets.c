// One executable has all targets: fuzz --target=NAME [OPTIONS OF LIBFUZZER] DIRECTORIES or FILES
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <judder/judder.h>

#include "base/hash.h"
#include "compare/print.h"
#include "formats/import/import.h"
#include "fuzz.h"
#include "server/settings.h"
#include "sql/statement.h"

static char *as_text(const uint8_t *data, size_t size) {
    return memcpy(jd_alloc(size + 1, 1), data, size);
}

static void ignore_line(void *context, const char *line) { (void)context, (void)line; }

// For the targets whose input is a question.
static trace *sample_trace(void) {
    static trace *file;
    jd_error error = {""};
    if (!file)
        file = trace_open(FUZZ_INPUTS "/trace/every-kind.judder", (trace_options){0}, &error);
    expect(file, "the sample opens", error.message);
    return file;
}

// ---- Traces

// It is opened lazily, like a large file, so the routes meet damage that opening has not seen.
static void run_trace(const uint8_t *data, size_t size) {
    int memory = memfd_create("input", MFD_CLOEXEC);
    expect(write(memory, data, size) == (ssize_t)size, "the input can be stored", "");
    trace *file = trace_open_file(memory, "input", (trace_options){.lazy = true}, &(jd_error){0});
    if (!file) return;
    use_trace(file, jd_hash_bytes(data, size));
    trace_close(file);
}

static void expect_no_damage(trace *file) {
    diagnostic_array found = {0};
    size_t of_importer = trace_diagnostics(file, &found);
    if (of_importer < found.count)
        expect(false, "an import can be read back", found.items[of_importer].message);
    ARRAY_FREE(found);
}

static void run_import(const uint8_t *data, size_t size) {
    enum { LITTLE = 4096 }; // so that sorts spill into files
    uint64_t luck = jd_hash_bytes(data, size);
    import_options options = {.sort_memory = size % 4 ? 0 : LITTLE};
    input_stream *source = bytes_from_memory("input", data, size);
    jd_reader head = bytes_peek(source, FILE_HEADER_SIZE);
    bool is_foreign = judge_file_header(head, &(uint32_t){0}) == HEADER_FOREIGN;
    jd_error error = {""};
    trace *file = import_bytes(source, &options, &error);
    bytes_close(source);
    expect(file || *error.message, "a refusal has a reason", "");
    if (!file) return;
    if (does_everything || luck % 4 == 0) use_trace(file, luck / 4);
    if (is_foreign) expect_no_damage(file);
    trace_close(file);
}

// ---- Rules

static const comparison_list *sample_builds(void) {
    static comparison_list compared;
    static build_runs all = {.options.run_counts = {FEWEST_RUNS, FEWEST_RUNS}};
    if (compared.runs) return &compared;
    rule_array counters = {0};
    static const char wanted[] = "counter energy max budget 1";
    jd_error error = {""};
    expect(parse_rules(wanted, strlen(wanted), "", &counters, &error), wanted, error.message);
    all.options.wants_counter = rules_want_counter;
    all.options.context = &counters;
    query asking = query_start(sample_trace(), NULL);
    for (unsigned i = 0; i < SIDES * FEWEST_RUNS; i++)
        expect(add_run(&all, i % SIDES, &asking, &error), "runs are read", error.message);
    query_end(&asking);
    rules_free(&counters);
    // The sides are one trace, and no rule would be tested if that were noticed.
    for (size_t i = 0; i < FEWEST_RUNS; i++) all.sides[HEAD].items[i].fingerprint++;
    expect(compare_runs(&all, &compared, &error), "runs are matched", error.message);
    return &compared;
}

static void run_rules(const uint8_t *data, size_t size) {
    rule_array rules = {0};
    parse_rules(data, size, "input", &rules, &(jd_error){0});
    if (rules.count) {
        gate_report result = check_rules(sample_builds(), &rules);
        jd_printer out = {.on_line = ignore_line};
        for (document_format format = AS_TEXT; format <= AS_JUNIT; format++) {
            jd_sink sink = {&out,
                            format == AS_JSON  ? FORMAT_JSON
                            : format == AS_CSV ? FORMAT_CSV
                                               : FORMAT_TEXT,
                            .width = size % 200};
            print_gate(&(document){&out, format, &sink}, &result);
        }
        jd_printer_free(&out);
        gate_report_free(&result);
    }
    rules_free(&rules);
}

// ---- The console

static void ignore_row(void *context, const judder_stats_row *row) { (void)context, (void)row; }

static void recurse(int depth) {
    JUDDER_ZONE_IN("physics", "step");
    if (depth) recurse(depth - 1);
}

static void make_laps(void) {
    for (int lap = 0; lap < 2; lap++) {
        judder_stats_console(lap ? "start" : "restart", ignore_line, NULL);
        JUDDER_ZONE("frame \"é\"");
        recurse(2);
    }
}

// The input is tried as the value of JUDDER_STATS too. A line of it is a line of the console.
static void run_console(const uint8_t *data, size_t size) {
    char *text = as_text(data, size);
    judder_thread_name("Main", "Game");
    make_laps();
    judder_stats_print_at_exit(text);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        judder_stats_console(line, ignore_line, NULL);
        judder_stats_visit(line, ignore_row, NULL);
    }
    free(text);
}

// ---- The server

static void run_http(const uint8_t *data, size_t size) {
    char *text = as_text(data, size);
    jd_error error;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        ask_server(sample_trace(), line, &error);
    settings_look_sound(&(jd_buffer){(uint8_t *)data, size, size});
    free(text);
}

// ---- The table

typedef struct {
    const char *name;
    void (*run)(const uint8_t *data, size_t size);
    mutator *mutate;
} target;

static const target targets[] = {
    {"trace", run_trace, mutate_chunks},       {"wire", run_import, mutate_packets},
    {"ring", run_import, mutate_ring},         {"chrome", run_import, mutate_text},
    {"perfetto", run_import, mutate_protobuf}, {"ftrace", run_import, mutate_text},
    {"rules", run_rules, mutate_text},         {"console", run_console, mutate_text},
    {"http", run_http, mutate_text},           {"unwind", run_unwind, LLVMFuzzerMutate},
};

static const target *chosen;

// libFuzzer leaves alone a flag with two dashes.
int LLVMFuzzerInitialize(int *count, char ***words) {
    static const char prefix[] = "--target=";
    const char *word = *count > 1 ? (*words)[1] : "";
    for (size_t i = 0; i < COUNT_OF(targets) && strncmp(word, prefix, strlen(prefix)) == 0; i++)
        if (strcmp(word + strlen(prefix), targets[i].name) == 0) chosen = &targets[i];
    if (!chosen) {
        fprintf(stderr, "fuzz: give --target=NAME first, with a directory of %s\n", FUZZ_INPUTS);
        exit(2);
    }
    // Commands print to these. The sanitizers, libFuzzer and expect() use the descriptors.
    stdout = stderr = fopen("/dev/null", "w");
    sql_limit_memory(256);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    chosen->run(data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    seed_mutators(seed);
    return (seed % 16 && size ? chosen->mutate : LLVMFuzzerMutate)(data, size, room);
}
