#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/address.h"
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

static void explain_absence(const record_options *options, const char *name, int status) {
    if (options->listen) warn("no program connected; %s was not written", options->path);
    else if (options->pid)
        warn("%s made no events meanwhile; %s was not written", name, options->path);
    else
        warn("%s ended with status %d before anything was recorded; %s was not written", name,
             status, options->path);
}

static void print_summary(const record_options *options, const record_result *result) {
    const char *path = options->path;
    char process[32];
    snprintf(process, sizeof process, "process %u", options->pid);
    const char *name = options->arguments ? options->arguments[0]
                       : options->pid     ? process
                                          : "the program";
    char time[UNIT_TEXT_SIZE], zones[UNIT_TEXT_SIZE], size[UNIT_TEXT_SIZE];
    const writer_status *file = &result->last.file;
    if (!result->is_written) {
        explain_absence(options, name, result->status);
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
    bool is_empty = !file->zones && !file->has_other_zones && !samples;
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
    const char *path, *systems, *listen, *token;
    optional_number pid, duration;
    bool once;
    optional_number sample, frequency;
    bool no_switches;
    const char *sysfs;
    bool view;
    serving_options serving;
} record_flags;

static void tell_address(const char *address) {
    if (isatty(STDERR_FILENO)) warn("listening; run a program with JUDDER_CONNECT=%s", address);
}

// Whoever asks for any free port needs to learn which it is.
static void print_address(const char *address) {
    printf("%s\n", address);
    fflush(stdout);
    tell_address(address);
}

static void tell_of_connection(const char *message) {
    draw_status("");
    warn("%s", message);
}

static bool choose_subject(const record_flags *given, char **words, record_options *options,
                           jd_error *error) {
    if ((words[0] != NULL) + given->pid.given + (given->listen != NULL) != 1)
        return jd_fail(error, "give one of a program to run, --pid and --listen");
    if (given->pid.given && (given->pid.value < 1 || given->pid.value > INT32_MAX))
        return jd_fail(error, "--pid takes the id of a process");
    if (!given->listen && (given->once || given->token))
        return jd_fail(error, "--once and --token need --listen");
    if (given->duration.given && (words[0] || given->duration.value <= 0))
        return jd_fail(error, "--duration takes a time above 0, and needs --pid or --listen");
    if (!words[0] && given->systems)
        return jd_fail(error, "--systems needs a program to run; give others JUDDER_SYSTEMS");
    if (given->listen && (given->sample.given || given->frequency.value))
        return jd_fail(error, "--sample and --frequency cover this machine, and --listen any");
    options->arguments = words[0] ? words : NULL;
    options->pid = (uint32_t)given->pid.value;
    options->duration = given->duration.value;
    if (!given->listen) return true;

    host_and_port place;
    bool is_any_port = jd_parse_address(given->listen, &place) && strcmp(place.port, "0") == 0;
    options->listen = given->listen;
    options->token = given->token && *given->token ? given->token : jd_setting("JUDDER_TOKEN");
    options->once = given->once;
    options->on_listening = is_any_port ? print_address : tell_address;
    options->on_warning = tell_of_connection;
    options->sampling.no_switches = true;
    options->clocks.why_off = "the programs may run on another machine";
    return true;
}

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
        {"--pid", FLAG_COUNT, offsetof(record_flags, pid), "PID",
         "attach to a running program, until Ctrl-C or its exit", NULL},
        {"--listen", FLAG_TEXT, offsetof(record_flags, listen), "[HOST:]PORT",
         "record the programs that have this address in JUDDER_CONNECT", NULL},
        {"--once", FLAG_SWITCH, offsetof(record_flags, once), NULL,
         "stop listening when the last program leaves", NULL},
        {"--token", FLAG_TEXT, offsetof(record_flags, token), "TEXT",
         "let in only programs that have this in JUDDER_TOKEN (default: that variable)", NULL},
        {"--duration", FLAG_DURATION, offsetof(record_flags, duration), "T",
         "detach, or stop listening, after so long", NULL},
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
                             words, count, 0, -1)] = NULL;
    if (given.systems) setenv("JUDDER_SYSTEMS", given.systems, 1);

    record_options options = {.path = given.path, .on_progress = show_progress};
    jd_error error;
    record_result result;
    if (!choose_clocks(&given, &options.clocks, &error) ||
        !choose_sampling(&given, &options.sampling, &error) || !check_view(&given, &error) ||
        !choose_subject(&given, words, &options, &error))
        return refuse_usage(self, &error);
    if (given.view) live_page_prepare(&options, &given.serving);
    if (!record_program(&options, &result, &error)) {
        live_page_finish(NULL);
        return refuse(&error);
    }
    draw_status("");
    print_summary(&options, &result);
    live_page_finish(&result);
    return result.status == 0 && result.last.file.error ? EXIT_UNUSABLE : result.status;
}

const command record_command = {
    "record",
    "Record a program: run it, attach to it, or let it connect",
    "[-o FILE] [--view] [--sample HZ] (-- PROGRAM [ARGS...] | --pid PID | --listen [HOST:]PORT)",
    "-o run.judder -- ./game --level 3",
    run_record,
};
