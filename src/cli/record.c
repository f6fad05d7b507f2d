#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/live_page.h"
#include "record/recorder.h"

// The program shares the terminal. So the status stands at the right edge of the cursor's line, and
// the cursor goes back to where the program left it.
static void draw_status(const char *text) {
    enum { CELLS = 50 };
    size_t width = jd_terminal_width(STDERR_FILENO);
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (!isatty(STDERR_FILENO) || (foreground > 0 && foreground != getpgrp())) return;
    width = width ? width : 80;
    if (width > CELLS)
        fprintf(stderr, "\0337\033[%zuG\033[2m%*.*s\033[0m\0338", width - CELLS, CELLS, CELLS,
                text);
}

static void show_progress(const record_progress *progress) {
    char time[UNIT_TEXT_SIZE], zones[UNIT_TEXT_SIZE], size[UNIT_TEXT_SIZE], text[160] = "";
    static bool told_of_lingering;
    if (progress->lingering && !told_of_lingering && isatty(STDERR_FILENO)) {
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

static void print_summary(const char *path, const char *name, const record_result *result) {
    char time[UNIT_TEXT_SIZE], zones[UNIT_TEXT_SIZE], size[UNIT_TEXT_SIZE];
    const writer_status *file = &result->last.file;
    if (!result->is_written) {
        warn("%s ended with status %d before anything was recorded; %s was not written", name,
             result->status, path);
        return;
    }
    if (file->error) {
        warn("cannot write %s: %s; it holds only what came before that", path,
             strerror(file->error));
        return;
    }
    if (result->warning.message[0]) warn("%s", result->warning.message);
    const char *on_stacks = result->sampled.warning.message;
    if (*on_stacks) warn("%s", on_stacks);
    if (result->left_running) warn("%s is still running, and is no longer recorded", name);
    uint64_t samples = result->sampled.samples;
    bool is_empty = !file->zones && !samples;
    if (is_empty && !file->lost_zones && !result->last.processes)
        warn("%s made no zones. Is it linked with libjudder and built without JUDDER_DISABLE? "
             "A wrapper has to pass on JUDDER_RECORDER in the environment.",
             name);
    else if (is_empty && !file->diagnostics) warn("%s made no zones", name);
    char stacks[2 * UNIT_TEXT_SIZE] = "";
    if (samples) snprintf(stacks, sizeof stacks, " and %s stacks", jd_format_count(zones, samples));
    if (isatty(STDERR_FILENO))
        warn("recorded %s zones%s in %s to %s (%s)", jd_format_count(zones, file->zones), stacks,
             jd_format_duration(time, (double)result->last.duration), path,
             jd_format_bytes(size, file->bytes));
    if (file->lost_zones)
        warn("%s zones were lost; 'judder info %s' says why",
             jd_format_count(zones, file->lost_zones), path);
    else if (file->diagnostics > (*on_stacks != 0))
        warn("the trace has diagnostics; 'judder info %s' lists them", path);
}

typedef struct {
    const char *path, *systems;
    optional_number sample, frequency;
    bool no_switches;
    const char *sysfs;
    bool view;
    serving_options serving;
} record_flags;

static bool choose_clocks(const record_flags *given, clock_options *clocks, jd_error *error) {
    if (given->frequency.value > CLOCK_RATE_LIMIT)
        return jd_fail(error, "--frequency must be at most %d", CLOCK_RATE_LIMIT);
    if (given->sysfs && access(given->sysfs, R_OK | X_OK) != 0)
        return jd_fail(error, "cannot use %s as sysfs: %s", given->sysfs, strerror(errno));
    *clocks = (clock_options){.sysfs = given->sysfs, .rate = (int)given->frequency.value};
    if (given->frequency.given && !clocks->rate) clocks->why_off = "switched off by --frequency 0";
    return true;
}

static bool choose_sampling(const record_flags *given, sampler_options *sampling, jd_error *error) {
    if (given->sample.given && (given->sample.value < 1 || given->sample.value > SAMPLE_RATE_LIMIT))
        return jd_fail(error, "--sample takes 1 to %d samples a second", SAMPLE_RATE_LIMIT);
    *sampling = (sampler_options){(uint32_t)given->sample.value, given->no_switches};
    return true;
}

static bool check_view(const record_flags *given, jd_error *error) {
    if (!given->view && (given->serving.port.given || given->serving.no_open))
        return jd_fail(error, "--port and --no-open need --view");
    return check_serving_options(&given->serving, error);
}

static int run_record(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--output", FLAG_TEXT, offsetof(record_flags, path), "FILE",
         "the trace to write (default: trace.judder)", "-o"},
        {"--systems", FLAG_TEXT, offsetof(record_flags, systems), "LIST",
         "-audio,-ai switches those off; render,physics leaves only those on", NULL},
        {"--sample", FLAG_COUNT, offsetof(record_flags, sample), "HZ",
         "sample call stacks so often for each second that a thread runs, such as 1000", NULL},
        {"--no-switches", FLAG_SWITCH, offsetof(record_flags, no_switches), NULL,
         "leave out when threads ran, slept and were preempted", NULL},
        {"--frequency", FLAG_COUNT, offsetof(record_flags, frequency), "HZ",
         "read the clocks of GPUs so often, and of CPUs a fifth as often (default: 50; 0 is off)",
         NULL},
        {"--sysfs", FLAG_TEXT, offsetof(record_flags, sysfs), "DIR",
         "where to look for those clocks (default: /sys)", NULL},
        {"--view", FLAG_SWITCH, offsetof(record_flags, view), NULL,
         "show the trace in the browser as it grows, and afterwards", NULL},
        {0},
    };
    record_flags given = {.path = "trace.judder"};
    words[parse_command_line(self,
                             (flag_group[]){{flags, &given}, {serving_flags, &given.serving}, {0}},
                             words, count, 1, -1)] = NULL;
    if (given.systems) setenv("JUDDER_SYSTEMS", given.systems, 1);

    record_options options = {.path = given.path, .arguments = words, .on_progress = show_progress};
    jd_error error;
    record_result result;
    if (!choose_clocks(&given, &options.clocks, &error) ||
        !choose_sampling(&given, &options.sampling, &error) || !check_view(&given, &error))
        return refuse_usage(self, &error);
    if (given.view) live_page_prepare(&options, &given.serving);
    if (!record_program(&options, &result, &error)) {
        live_page_finish(NULL);
        return refuse(&error);
    }
    draw_status("");
    print_summary(options.path, words[0], &result);
    live_page_finish(&result);
    return result.status == 0 && result.last.file.error ? EXIT_UNUSABLE : result.status;
}

const command record_command = {
    "record",
    "Run a program and record it, with every process that it starts",
    "[-o FILE] [--view] [--sample HZ] -- PROGRAM [ARGS...]",
    "-o run.judder -- ./game --level 3",
    run_record,
};
