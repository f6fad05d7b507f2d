#include "cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/frames.h"
#include "base/units.h"

// ---- Messages and output
// -------------------------------------------------------------------------

void warn(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    fflush(stdout);
    jd_printer out = {.on_line = jd_line_to_file, .context = stderr};
    jd_print(&out, "judder: ");
    jd_print_plain(&out, text);
    jd_print(&out, "\n");
    jd_printer_free(&out);
}

int refuse(const jd_error *error) {
    warn("%s", error->message);
    return EXIT_UNUSABLE;
}

int refuse_usage(const command *self, const jd_error *error) {
    warn("%s", error->message);
    fprintf(stderr, "usage: judder %s %s\n'judder %s --help' lists the options.\n", self->name,
            self->usage, self->name);
    return EXIT_UNUSABLE;
}

jd_printer *standard_output(void) {
    static jd_printer out = {.on_line = jd_line_to_file};
    out.context = stdout;
    return &out;
}

int finish_output(int status) {
    bool incomplete = standard_output()->incomplete;
    jd_printer_free(standard_output());
    if (fflush(stdout) == 0 && !ferror(stdout) && !incomplete) return status;
    warn("cannot write the output: %s", strerror(incomplete ? ENOMEM : errno));
    return EXIT_UNUSABLE;
}

// ---- The command line
// ----------------------------------------------------------------------------

static void print_help(const command *self, const flag_group *groups) {
    jd_printer *out = standard_output();
    jd_print(out, "usage: judder %s %s\n\n%s.\n\nOptions:\n", self->name, self->usage,
             self->purpose);
    for (; groups->flags; groups++) jd_print_flags(out, groups->flags);
    jd_print(out, "\nExample:\n  judder %s %s\n", self->name, self->example);
}

int parse_command_line(const command *self, const flag_group *groups, char **words, int count,
                       int least, int most) {
    static const flag help_flags[] = {{"--help", FLAG_SWITCH, 0, NULL, "show this help", "-h"},
                                      {0}};
    bool wants_help = false;
    flag_group all[8] = {0};
    size_t known = 0;
    for (; groups[known].flags; known++) all[known] = groups[known];
    all[known] = (flag_group){help_flags, &wants_help};

    jd_error error;
    int left = jd_parse_flags(all, words, count, most < 0, &error);
    if (wants_help) {
        print_help(self, all);
        exit(finish_output(EXIT_OK));
    }
    if (left >= 0 && left < least) jd_fail(&error, "%s is missing an argument", self->name);
    else if (most >= 0 && left > most) jd_fail(&error, "unexpected argument '%s'", words[most]);
    else if (left >= 0) return left;
    exit(refuse_usage(self, &error));
}

// ---- Traces
// --------------------------------------------------------------------------------------

static void show_progress(uint64_t done, uint64_t total) {
    enum { CELLS = 30 };
    static _Atomic int shown = -1;
    int percent = (int)(done * 100 / total), filled = percent * CELLS / 100;
    if (done == total) fputs("\r\033[K", stderr);
    else if (percent != shown)
        fprintf(stderr, "\rjudder: scanning [%-*.*s] %2d%%", CELLS, filled,
                "##############################", percent);
    shown = percent;
}

trace *open_trace(const char *path, bool verify) {
    jd_error error;
    trace_options options = {.verify = verify,
                             .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    trace *file = trace_open(path, options, &error);
    if (!file) refuse(&error);
    return file;
}

void close_trace(trace *file) {
    diagnostic_array found = {0};
    for (size_t i = trace_diagnostics(file, &found); i < found.count; i++)
        warn("%s", found.items[i].message);
    ARRAY_FREE(found);
    char count[UNIT_TEXT_SIZE];
    uint64_t lost = trace_get_facts(file).lost_zones;
    if (lost)
        warn("%s lacks %s zones that the program made; 'judder info' says why", trace_path(file),
             jd_format_count(count, lost));
    trace_close(file);
}

const flag range_flags[] = {
    {"--from", FLAG_DURATION, offsetof(range_options, from), "T",
     "start at this time, such as 2s or 16.6ms", NULL},
    {"--to", FLAG_DURATION, offsetof(range_options, to), "T", "stop at this time", NULL},
    {"--frame", FLAG_COUNT, offsetof(range_options, frame), "N", "only this frame, counting from 0",
     NULL},
    {"--frame-set", FLAG_TEXT, offsetof(range_options, frame_set), "NAME",
     "the set of frames that is meant", NULL},
    {0},
};

static bool choose_frame(query *asking, uint32_t set, int64_t number, time_range *range,
                         jd_error *error) {
    const char *path = trace_path(asking->file);
    trace_zone frame;
    const extent *frames = trace_extent(asking->file, set);
    if (!frames) return jd_fail(error, "%s has no frames; mark them with JUDDER_FRAME()", path);
    if (!find_frame(asking, set, (uint64_t)number, &frame))
        return jd_fail(error, "%s has no frame %" PRId64 "; it has %" PRIu64 ", counting from 0",
                       path, number, frames->count);
    *range = (time_range){frame.start, frame.end};
    return true;
}

bool choose_range(query *asking, const range_options *options, time_range *range,
                  uint32_t *frame_set, jd_error *error) {
    *frame_set = find_frame_set(asking->file, options->frame_set);
    if (options->frame_set && !*frame_set)
        return jd_fail(error, "%s has no frame set '%s'; 'judder frames' lists its sets",
                       trace_path(asking->file), options->frame_set);
    if (options->frame.given && (options->from.given || options->to.given))
        return jd_fail(error, "give --frame, or --from and --to, not both");
    if (options->frame.given)
        return choose_frame(asking, *frame_set, options->frame.value, range, error);

    *range = ALL_TIME;
    if (options->from.given) range->from = options->from.value;
    if (options->to.given) range->to = options->to.value;
    return range->from <= range->to || jd_fail(error, "--from is after --to");
}
