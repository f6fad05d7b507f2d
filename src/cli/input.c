#include "cli/input.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/frames.h"
#include "base/units.h"
#include "cli/command.h"
#include "formats/cut/excerpt.h"
#include "formats/import/import.h"
#include "os/files.h"
#include "os/terminal.h"

void show_progress(const char *activity, uint64_t done, uint64_t total) {
    enum { CELLS = 30, STEP_BYTES = 4 << 20 };
    static _Atomic int64_t shown = -1;
    int64_t step = !activity ? -1 : (int64_t)(total ? done * 100 / total : done / STEP_BYTES);
    if (step == shown || !is_terminal(stderr)) return;
    shown = step;
    char size[UNIT_TEXT_SIZE];
    if (!activity) fputs("\r\033[K", stderr);
    else if (!total)
        fprintf(stderr, "\rjudder: %s %s\033[K", activity, jd_format_bytes(size, done));
    else
        fprintf(stderr, "\rjudder: %s [%-*.*s] %2d%%\033[K", activity, CELLS,
                (int)step * CELLS / 100, "##############################", (int)step);
}

static void show_scanning(uint64_t done, uint64_t total) {
    show_progress(done < total ? "scanning" : NULL, done, total);
}

static void warn_of_import(const char *message) {
    show_progress(NULL, 0, 0);
    warn("%s", message);
}

static void warn_of_damage(trace *file) {
    diagnostic_array found = {0};
    for (size_t i = trace_diagnostics(file, &found); i < found.count; i++)
        warn("%s", found.items[i].message);
    ARRAY_FREE(found);
}

// ---- The trace

const flag input_flags[] = {
    {"--frames-from", FLAG_TEXT, offsetof(input_options, frames_from), "NAME",
     .help = "take frames from the zones or instants of this name, or of NAME*"},
    {0},
};

input_options input_choices;

trace *open_trace(const char *path, bool verify) {
    jd_error error;
    import_options options = {.trace = {.verify = verify, .progress = show_scanning},
                              .progress = show_progress,
                              .warn = warn_of_import};
    trace *file = import_path(path, &options, &error);
    if (file && input_choices.frames_from) {
        trace *plain = file;
        file = make_excerpt(
            plain, (excerpt_options){ALL_TIME, input_choices.frames_from, show_progress}, &error);
        warn_of_damage(plain);
        trace_close(plain);
    }
    if (!file) refuse(&error);
    return file;
}

void close_trace(trace *file) {
    warn_of_damage(file);
    char count[UNIT_TEXT_SIZE];
    uint64_t lost = trace_get_facts(file).lost_zones;
    if (lost)
        warn("%s lacks %s zones that the program made; 'judder info' says why", trace_path(file),
             jd_format_count(count, lost));
    trace_close(file);
}

static file_facts look_at(const char *path, int stream) {
    return strcmp(path, "-") == 0 ? facts_of_file(stream) : facts_of_path(path);
}

bool is_same_file(const char *first, const char *second, int second_stream) {
    file_facts a = look_at(first, STANDARD_INPUT), b = look_at(second, second_stream);
    return a.is_regular && b.is_regular && a.device == b.device && a.inode == b.inode;
}

// ---- The stretch

const flag range_flags[] = {
    {"--from", FLAG_DURATION, offsetof(range_options, from), "T",
     .help = "start at this time, such as 2s or 16.6ms"},
    {"--to", FLAG_DURATION, offsetof(range_options, to), "T", .help = "stop at this time"},
    {"--frame", FLAG_COUNT, offsetof(range_options, frame), "N",
     .help = "only this frame, counting from 0"},
    {"--frame-set", FLAG_TEXT, offsetof(range_options, frame_set), "NAME",
     .help = "go by this set of frames (default: the one named default)"},
    {0},
};

range_options range_choices;

static bool choose_frame(query *asking, uint32_t set, int64_t number, time_range *range,
                         jd_error *error) {
    const char *path = trace_path(asking->file);
    trace_zone frame;
    const extent *frames = trace_extent(asking->file, set);
    if (!frames) return refuse_frameless(asking->file, error);
    if (!find_frame(asking, set, (uint64_t)number, &frame))
        return jd_fail(error, "%s has no frame %" PRId64 "; it has %" PRIu64 ", counting from 0",
                       path, number, frames->count);
    *range = (time_range){frame.start, frame.end};
    return true;
}

bool choose_range(query *asking, time_range *range, uint32_t *frame_set, jd_error *error) {
    const range_options *options = &range_choices;
    *frame_set = find_frame_set(asking->file, options->frame_set);
    if (options->frame_set && !*frame_set)
        return jd_fail(error, "%s has no frame set '%s'; 'judder frames' lists its sets",
                       trace_path(asking->file), options->frame_set);
    if (options->process && *frame_set) {
        *frame_set = find_frame_set_in(asking->file, options->frame_set, options->process);
        if (!*frame_set)
            return jd_fail(
                error, "%s has no such frames in a process '%s'; 'judder frames' lists its sets",
                trace_path(asking->file), options->process);
    }
    if (options->frame.given && (options->from.given || options->to.given))
        return jd_fail(error, "give --frame, or --from and --to, not both");
    if (options->frame.given)
        return choose_frame(asking, *frame_set, options->frame.value, range, error);

    *range = ALL_TIME;
    if (options->from.given) range->from = options->from.value;
    if (options->to.given) range->to = options->to.value;
    return range->from <= range->to || jd_fail(error, "--from is after --to");
}
