#include "cli/input.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/frames.h"
#include "base/units.h"
#include "cli/command.h"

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
