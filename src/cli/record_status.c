#include "cli/record_status.h"

#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "cli/command.h"
#include "event/stack_copies.h"
#include "features/sampling/crashes.h"
#include "os/files.h"
#include "os/terminal.h"
#include "store/process_end.h"

enum { MOST_TOLD = 5 }; // endings, and likewise crashes

static bool has_crashes;

static const char LINKING_ADVICE[] =
    "Is it linked with libjudder and built without JUDDER_DISABLE? A wrapper has to pass on "
    "JUDDER_RECORDER in the environment.";

// The program shares the terminal. So the status stands at the right edge of the cursor's line, and
// the cursor goes back to where the program left it.
static void draw_status(const char *text) {
    enum { CELLS = 50 };
    size_t width = jd_terminal_width(stderr);
    if (!is_terminal(stderr) || is_in_background(stderr)) return;
    width = width ? width : 80;
    if (width > CELLS)
        fprintf(stderr, "\0337\033[%zuG\033[2m%*.*s\033[0m\0338", width - CELLS, CELLS, CELLS,
                text);
}

void show_recording(const record_progress *progress) {
    char time[UNIT_TEXT_SIZE], zones[UNIT_TEXT_SIZE], size[UNIT_TEXT_SIZE], text[160] = "";
    static bool told_of_lingering;
    if (progress->lingering && !told_of_lingering && is_terminal(stderr)) {
        told_of_lingering = true;
        draw_status("");
        warn("the program has exited, but left recorded processes running; Ctrl-C ends the "
             "recording");
    }
    if (!progress->file.error)
        snprintf(text, sizeof text, "recording %s, %s zones, %s%s",
                 jd_format_duration(time, (double)progress->duration),
                 jd_format_count(zones, progress->file.zones),
                 jd_format_bytes(size, progress->file.bytes),
                 progress->file.lost_zones ? ", LOSS" : "");
    draw_status(text);
    if (progress->file.error)
        warn("the trace cannot be written (%s); the program runs on unrecorded",
             strerror(progress->file.error));
}

// The status of `record` tells a script how one process ended, but not that it was by a signal, and
// nothing of any others.
static bool is_worth_telling(process_end end, uint32_t process_count) {
    if (process_count > 1) return process_failed(end);
    return process_died(end) || (end.kind == END_EXIT && is_terminal(stderr));
}

void tell_endings(const catalog *all) {
    has_crashes = catalog_find_schema(all, crash_events.name) != NULL;
    draw_status("");
    uint32_t count = catalog_end(all, TABLE_PROCESSES) - 1, told = 0, successes = 0;
    for (uint32_t id = 1; id <= count; id++) {
        const catalog_process *process = catalog_get_process(all, id);
        process_end end = catalog_process_end(process);
        char text[PROCESS_END_TEXT_SIZE];
        if (end.kind == END_EXIT && !end.code) successes++;
        if (is_worth_telling(end, count) && !repeats_ending(all, id) && told++ < MOST_TOLD)
            warn("%s (process %u) %s", catalog_string(all, process->name), process->pid,
                 process_end_text(end, text));
    }
    if (told > MOST_TOLD)
        warn("%u more processes failed; 'judder info' lists them", told - MOST_TOLD);
    if (count > 1 && is_terminal(stderr))
        warn("%u of %u processes exited with status 0", successes, count);
}

// Crashes are events, which only the closed file gives back.
static void tell_crashes(const char *path) {
    jd_error error;
    trace *file = facts_of_path(path).is_regular
                      ? trace_open(path, (trace_options){.lazy = true}, &error)
                      : NULL;
    if (!file) return;
    query asking = query_start(file, NULL);
    crash_list crashes = list_crashes(&asking, MOST_TOLD);
    for (size_t i = 0; i < crashes.count; i++) {
        char *sentence = describe_crash(trace_catalog(file), &crashes.items[i]);
        warn("%s; 'judder info %s' has the stack", sentence, path);
        free(sentence);
    }
    ARRAY_FREE(crashes);
    query_end(&asking);
    trace_close(file);
}

static void explain_absence(const record_options *options, const char *name,
                            const record_result *result) {
    const char *path = options->path;
    const char *outcome = result->keeps_earlier ? "is left as it was" : "was not written";
    int failure = result->last.file.error;
    if (failure) warn("cannot write %s: %s; it %s", path, strerror(failure), outcome);
    else if (options->listen && !result->last.processes)
        warn("no program connected; %s %s", path, outcome);
    else if (options->pid) warn("%s made no events meanwhile; %s %s", name, path, outcome);
    else if (result->status)
        warn("%s ended with status %d before anything was recorded; %s %s", name, result->status,
             path, outcome);
    else if (result->last.processes) warn("%s made no events; %s %s", name, path, outcome);
    else warn("%s made no events; %s %s. %s", name, path, outcome, LINKING_ADVICE);
}

static void explain_missing_frames(const char *function, const char *name, uint32_t flags) {
    if (flags & FRAME_FUNCTION_CALLED) return;
    if (flags & FRAME_FUNCTION_IMPORTED)
        warn("%s imports '%s', but never called it, so that made no frames", name, function);
    else
        warn("found no import of '%s' in %s or its libraries, so that made no frames; 'nm -D' "
             "lists the names that --frames-at takes",
             function, name);
}

void print_summary(const record_options *options, const record_result *result) {
    draw_status("");
    const char *path = options->path;
    char process[32];
    snprintf(process, sizeof process, "process %u", options->pid);
    const char *name = options->arguments ? options->arguments[0]
                       : options->pid     ? process
                                          : "the program";
    char time[UNIT_TEXT_SIZE], zones[UNIT_TEXT_SIZE], size[UNIT_TEXT_SIZE];
    const writer_status *file = &result->last.file;
    bool has_run = result->is_written || result->status == 0;
    if (options->frames_at && has_run && !result->without_hooks)
        explain_missing_frames(options->frames_at, name, result->frame_function);
    if (*result->out_of_reach.message) warn("%s", result->out_of_reach.message);
    if (!result->is_written) {
        explain_absence(options, name, result);
        return;
    }
    if (file->error) {
        warn("cannot write %s: %s; it holds only what came before that", path,
             strerror(file->error));
        return;
    }
    if (has_crashes) tell_crashes(path);
    if (result->warning.message[0]) warn("%s", result->warning.message);
    if (result->without_hooks) warn("%s", result->without_hooks);
    const char *on_stacks = result->sampled.warning.message;
    if (*on_stacks) warn("%s", on_stacks);
    if (result->left_running) warn("%s is still running, and is no longer recorded", name);
    uint64_t samples = result->sampled.samples;
    bool is_empty = !file->zones && !file->has_other_zones && !samples && !options->records_memory;
    if (is_empty && !file->lost_zones && !result->last.processes)
        warn("%s made no zones. %s", name, LINKING_ADVICE);
    else if (is_empty && !file->diagnostics) warn("%s made no zones", name);
    char stacks[2 * UNIT_TEXT_SIZE] = "";
    if (samples) snprintf(stacks, sizeof stacks, " and %s stacks", jd_format_count(zones, samples));
    if (is_terminal(stderr))
        warn("recorded %s zones%s in %s to %s (%s)", jd_format_count(zones, file->zones), stacks,
             jd_format_duration(time, (double)result->last.duration), path,
             jd_format_bytes(size, file->bytes));
    if (file->lost_zones)
        warn("%s zones were lost; 'judder info %s' says why",
             jd_format_count(zones, file->lost_zones), path);
    else if (file->diagnostics > (*on_stacks != 0))
        warn("the trace has diagnostics; 'judder info %s' lists them", path);
}

void tell_address(const char *address) {
    if (is_terminal(stderr)) warn("listening; run a program with JUDDER_CONNECT=%s", address);
}

// Whoever asks for any free port needs to learn which it is.
void print_address(const char *address) {
    printf("%s\n", address);
    fflush(stdout);
    tell_address(address);
}

void tell_of_connection(const char *message) {
    draw_status("");
    warn("%s", message);
}
