#include <errno.h>
#include <string.h>

#include "base/address.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/live_page.h"
#include "cli/record_status.h"
#include "cli/rewriting.h"
#include "event/stack_copies.h"
#include "features/tags/given.h"
#include "os/files.h"
#include "os/processes.h"

enum { USUAL_SAMPLE_RATE = 1000 };

typedef struct {
    const char *path, *systems, *listen, *token, *frames_at;
    optional_number pid, duration;
    bool once, force;
    optional_number sample, frequency;
    bool no_switches, no_usage, hooks, no_hooks, memory, screenshots;
    const char *sysfs;
    text_list tags;
    bool view;
    serving_options serving;
} record_flags;

static record_flags given = {.path = "trace.judder"};

static bool choose_subject(char **words, record_options *options, jd_error *error) {
    int subjects = 0;
    if (words[0]) subjects++;
    if (given.pid.given) subjects++;
    if (given.listen) subjects++;
    if (subjects != 1) return jd_fail(error, "give one of a program to run, --pid and --listen");
    if (given.pid.given && (given.pid.value < 1 || given.pid.value > INT32_MAX))
        return jd_fail(error, "--pid takes the id of a process");
    if (!given.listen && (given.once || given.token))
        return jd_fail(error, "--once and --token need --listen");
    if (given.duration.given && (words[0] || given.duration.value <= 0))
        return jd_fail(error, "--duration takes a time above 0, and needs --pid or --listen");
    if (!words[0] && given.systems)
        return jd_fail(error, "--systems needs a program to run; give others JUDDER_SYSTEMS");
    if (given.hooks && (!words[0] || given.no_hooks))
        return jd_fail(error, "--hooks needs a program to run, and excludes --no-hooks");
    if (given.memory && (!words[0] || given.no_hooks))
        return jd_fail(error, "--memory needs a program to run, and excludes --no-hooks");
    if (given.listen && (given.sample.value || given.frequency.value))
        return jd_fail(error, "--sample and --frequency cover this machine, and --listen any");
    options->arguments = words[0] ? words : NULL;
    options->pid = (uint32_t)given.pid.value;
    options->duration = given.duration.value;
    if (!given.listen) return true;

    host_and_port place;
    bool is_any_port = jd_parse_address(given.listen, &place) && strcmp(place.port, "0") == 0;
    options->listen = given.listen;
    options->token = given.token && *given.token ? given.token : jd_setting("JUDDER_TOKEN");
    options->once = given.once;
    options->on_listening = is_any_port ? print_address : tell_address;
    options->on_warning = tell_of_connection;
    options->sampling.no_switches = true;
    options->clocks.why_off = "the programs may run on another machine";
    return true;
}

static bool choose_clocks(clock_options *clocks, jd_error *error) {
    if (given.frequency.value > CLOCK_RATE_LIMIT)
        return jd_fail(error, "--frequency must be at most %d", CLOCK_RATE_LIMIT);
    if (given.sysfs && !directory_is_readable(given.sysfs))
        return jd_fail(error, "cannot use %s as sysfs: %s", given.sysfs, strerror(errno));
    *clocks = (clock_options){.sysfs = given.sysfs, .rate = (int)given.frequency.value};
    if (given.frequency.given && !clocks->rate) clocks->why_off = "switched off by --frequency 0";
    return true;
}

static bool choose_sampling(sampler_options *sampling, jd_error *error) {
    if (given.sample.value > SAMPLE_RATE_LIMIT)
        return jd_fail(error, "--sample takes 0 to %d samples a second", SAMPLE_RATE_LIMIT);
    *sampling = (sampler_options){(uint32_t)given.sample.value, .no_switches = given.no_switches};
    if (given.sample.given || given.no_hooks || given.pid.given || given.listen) return true;
    sampling->rate = USUAL_SAMPLE_RATE;
    sampling->is_for_unmarked = true;
    return true;
}

static bool choose_frames(char **words, record_options *options, jd_error *error) {
    if (!given.frames_at) return true;
    if (!words[0] || given.no_hooks)
        return jd_fail(error, "--frames-at needs a program to run, and excludes --no-hooks");
    if (!*given.frames_at || strlen(given.frames_at) >= FRAME_FUNCTION_SIZE)
        return jd_fail(error, "--frames-at takes the name of a function, of at most %d bytes",
                       FRAME_FUNCTION_SIZE - 1);
    set_environment(FRAMES_AT_VARIABLE, given.frames_at);
    options->frames_at = given.frames_at;
    options->marks_all = true;
    return true;
}

static bool choose_screenshots(char **words, record_options *options, jd_error *error) {
    if (!given.screenshots) return true;
    if (!words[0] || given.no_hooks)
        return jd_fail(error, "--screenshots needs a program to run, and excludes --no-hooks");
    set_environment(SCREENSHOTS_VARIABLE, "1");
    options->marks_all = true;
    return true;
}

static bool check_output(jd_error *error) {
    return strcmp(given.path, "-") != 0 ||
           jd_fail(error, "a recording needs a file; 'judder convert' writes one to stdout");
}

static bool check_view(jd_error *error) {
    if (!given.view && (given.serving.port.given || given.serving.no_open))
        return jd_fail(error, "--port and --no-open need --view");
    if (!given.view && given.serving.source) return jd_fail(error, "--source needs --view");
    return check_serving_options(&given.serving, error);
}

static const flag flags[] = {
    {"--output", FLAG_TEXT, offsetof(record_flags, path), "FILE",
     .help = "the trace to write (default: trace.judder)", .alias = "-o"},
    {"--force", FLAG_SWITCH, offsetof(record_flags, force), NULL,
     .help = "replace that file even if it is no trace"},
    {"--tag", FLAG_TEXTS, offsetof(record_flags, tags), "KEY=VALUE",
     .help = "note a fact about the run, such as its build; repeatable"},
    {"--pid", FLAG_COUNT, offsetof(record_flags, pid), "PID",
     .help = "attach to a running program, until Ctrl-C or its exit"},
    {"--listen", FLAG_TEXT, offsetof(record_flags, listen), "[HOST:]PORT",
     .help = "record the programs that have this address in JUDDER_CONNECT"},
    {"--once", FLAG_SWITCH, offsetof(record_flags, once), NULL,
     .help = "stop listening when the last program leaves"},
    {"--token", FLAG_TEXT, offsetof(record_flags, token), "TEXT",
     .help = "let in only programs that have this in JUDDER_TOKEN (default: that variable)"},
    {"--duration", FLAG_DURATION, offsetof(record_flags, duration), "T",
     .help = "detach, or stop listening, after so long"},
    {"--systems", FLAG_TEXT, offsetof(record_flags, systems), "LIST",
     .help = "-audio,-ai switches those off; render,physics leaves only those on"},
    {"--sample", FLAG_COUNT, offsetof(record_flags, sample), "HZ",
     .help = "sample call stacks so often for each second that a thread runs (default: 1000 if "
             "the program does not link the client; 0 is off)"},
    {"--memory", FLAG_SWITCH, offsetof(record_flags, memory), NULL,
     .help = "record every allocation with its stack; it implies --hooks"},
    {"--screenshots", FLAG_SWITCH, offsetof(record_flags, screenshots), NULL,
     .help = "keep small pictures of what OpenGL and Vulkan present; it implies --hooks"},
    {"--no-switches", FLAG_SWITCH, offsetof(record_flags, no_switches), NULL,
     .help = "leave out when threads ran, slept and were preempted"},
    {"--no-usage", FLAG_SWITCH, offsetof(record_flags, no_usage), NULL,
     .help = "leave out the counters of resident memory, page faults, reading and writing"},
    {"--frames-at", FLAG_TEXT, offsetof(record_flags, frames_at), "FUNCTION",
     .help = "begin a frame at each call of this function of a shared library, such as epoll_wait"},
    {"--hooks", FLAG_SWITCH, offsetof(record_flags, hooks), NULL,
     .help = "record frames and graphics calls also in a program that links the client"},
    {"--no-hooks", FLAG_SWITCH, offsetof(record_flags, no_hooks), NULL,
     .help = "do not preload libjudder_hooks.so into the program"},
    {"--frequency", FLAG_COUNT, offsetof(record_flags, frequency), "HZ",
     .help =
         "read the clocks of GPUs so often, and of CPUs a fifth as often (default: 50; 0 is off)"},
    {"--sysfs", FLAG_TEXT, offsetof(record_flags, sysfs), "DIR",
     .help = "where to look for those clocks (default: /sys)"},
    {"--view", FLAG_SWITCH, offsetof(record_flags, view), NULL,
     .help = "show the trace in the browser as it grows, and afterwards"},
    {0},
};

// A list that leaves only some systems on would make --memory record nothing.
static void choose_systems(void) {
    bool leaves_only_some = false, names_memory = false;
    char *list = jd_copy_text(given.systems);
    for (char *rest = list; rest;) {
        char *item = jd_take_field(&rest, ',');
        item += strspn(item, " \t");
        leaves_only_some |= *item && *item != '-';
        names_memory |= strcmp(item, "-memory") == 0;
    }
    free(list);
    bool needs_memory = given.memory && leaves_only_some && !names_memory;
    list = jd_make_text("%s%s", given.systems, needs_memory ? ",memory" : "");
    set_environment("JUDDER_SYSTEMS", list);
    free(list);
}

static void write_tags(trace_writer *writer) { write_given_tags(writer, &given.tags); }

static int run_record(const command *self, char **words, int count) {
    (void)count;
    if (given.systems) choose_systems();

    record_options options = {.path = given.path,
                              .is_forced = given.force,
                              .no_hooks = given.no_hooks,
                              .no_usage = given.no_usage,
                              .marks_all = given.hooks || given.memory,
                              .records_memory = given.memory,
                              .on_start = write_tags,
                              .on_progress = show_recording,
                              .on_endings = tell_endings};
    jd_error error;
    record_result result;
    if (!choose_clocks(&options.clocks, &error) || !choose_sampling(&options.sampling, &error) ||
        !check_output(&error) || !check_view(&error) || !choose_subject(words, &options, &error) ||
        !choose_frames(words, &options, &error) || !choose_screenshots(words, &options, &error))
        return refuse_usage(self, &error);
    if (!check_given_tags(&given.tags, &error)) return refuse_usage(self, &error);
    if (given.view) live_page_prepare(&options, &given.serving);
    if (!record_program(&options, &result, &error)) {
        live_page_finish(NULL);
        return refuse(&error);
    }
    const writer_status *file = &result.last.file;
    if (result.is_written && !file->error) name_recording(given.path, &result.sampled.late_names);
    better_names_free(&result.sampled.late_names);
    bool is_mended =
        result.is_written && !file->error && file->may_have_leaks && mend_recording(given.path);
    print_summary(&options, &result);
    if (is_mended && given.view)
        warn("the page still shows leaked or renamed zones as they came in; 'judder view %s' shows "
             "them mended",
             given.path);
    live_page_finish(&result);
    // A script must not go on to take the earlier trace for this run's.
    bool has_failed = file->error || result.keeps_earlier;
    return result.status == 0 && has_failed ? EXIT_UNUSABLE : result.status;
}

const command record_command = {
    .name = "record",
    .purpose = "Record a program: run it, attach to it, or let it connect",
    .usage = "[OPTIONS] (-- PROGRAM ARGS... | --pid PID | --listen PORT)",
    .details = "It records the program and every process that it starts, and passes on its exit "
               "status. Every command can read the trace while it grows.",
    .examples = {{"Run a program and record it", "-o run.judder -- ./game --level 3"},
                 {"Watch it live, with native call stacks", "--view --sample 1000 -- ./game"},
                 {"Attach to a running program for ten seconds", "--pid 4242 --duration 10s"},
                 {"Wait for one that has JUDDER_CONNECT=127.0.0.1:7700", "--listen 7700 --once"}},
    .groups = {{flags, &given}, {serving_flags, &given.serving}},
    .most_words = PROGRAM_WORDS,
    .run = run_record,
};
