
#include "analysis/tracks.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"
#include "formats/cut/excerpt.h"
#include "formats/export/export.h"
#include "os/files.h"

typedef struct {
    int format; // -1 for the one that the extension says
    text_list kinds, threads;
    bool force;
} convert_options;

static convert_options given = {.format = -1};

static const export_format *choose_format(const char *output, jd_error *error) {
    const export_format *format =
        given.format < 0 ? format_for_path(output) : &export_formats[given.format];
    if (!format)
        jd_fail(error,
                "cannot tell a format from the name '%s'; end it in .judder, .json, .pftrace, "
                ".folded or .csv, or give --format",
                output);
    else if ((given.kinds.count || given.threads.count) && !format->holds_zones_alone)
        jd_fail(error, "--kind and --thread are for folded stacks and CSV; %s has every track",
                format->name);
    else return format;
    return NULL;
}

static bool is_whole(void) {
    return !range_choices.from.given && !range_choices.to.given && !range_choices.frame.given;
}

// A pattern such as k?.judder that matches two traces reads as a copy of one over the other.
static bool is_plain_copy(const char *input, const export_format *format) {
    return is_whole() && !input_choices.frames_from &&
           (format_for_path(input) == format || judge_content(input, format) == CONTENT_OF_FORMAT);
}

static bool may_replace(const char *input, const char *output, const export_format *format,
                        jd_error *error) {
    if (given.force || strcmp(output, "-") == 0) return true;
    file_content content = judge_content(output, format);
    if (content == CONTENT_OTHER)
        return jd_fail(error,
                       "%s is not a %s file that Judder wrote, and is left as it is; choose "
                       "another name, or replace it with --force",
                       output, format->name);
    if (content == CONTENT_OF_FORMAT && is_plain_copy(input, format))
        return jd_fail(error,
                       "%s holds a trace, which a plain copy of %s would replace; choose another "
                       "name, or give --force",
                       output, input);
    return true;
}

static bool has_events(const trace *file) {
    const catalog *all = trace_catalog(file);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++)
        if (trace_extent(file, id) && catalog_get_track(all, id)->kind != TRACK_SYSTEMS)
            return true;
    return false;
}

static bool is_worth_replacing(const trace *file, const char *output, const export_format *format,
                               jd_error *error) {
    if (given.force || has_events(file) || strcmp(output, "-") == 0) return true;
    return judge_content(output, format) == CONTENT_NONE ||
           jd_fail(error, "%s has no events, so %s is left as it is; --force replaces it",
                   trace_path(file), output);
}

// Returns the trace itself if no stretch is asked for, or NULL if it fails.
static trace *choose_stretch(trace *file, jd_error *error) {
    time_range range;
    uint32_t frame_set;
    query asking = query_start(file, NULL);
    bool is_chosen = choose_range(&asking, &range, &frame_set, error);
    query_end(&asking);
    if (!is_chosen) return NULL;
    if (is_whole()) return file;

    char length[UNIT_TEXT_SIZE];
    int64_t duration = trace_get_facts(file).duration;
    if (range.from > duration)
        jd_fail(error, "--from is after the end of %s, which lasts %s", trace_path(file),
                jd_format_duration(length, (double)duration));
    else if (GREATER(range.from, 0) == range.to) jd_fail(error, "the range is empty");
    else return make_excerpt(file, (excerpt_options){range, NULL, show_progress}, error);
    return NULL;
}

static bool convert(trace *file, const export_format *format, destination *out, jd_error *error) {
    trace *chosen = choose_stretch(file, error);
    if (!chosen) return false;
    query asking = query_start(chosen, NULL);
    track_list tracks = {0};
    export_job job = {&asking, out, &tracks, chosen != file, show_progress};
    bool is_written = select_tracks(chosen, &given.kinds, &given.threads, &tracks, error) &&
                      format->write(&job, error);
    show_progress(NULL, 0, 0);
    ARRAY_FREE(tracks);
    query_end(&asking);
    if (chosen != file) trace_close(chosen);
    return is_written;
}

static const flag flags[] = {
    {"--format", FLAG_CHOICE, offsetof(convert_options, format), EXPORT_FORMAT_NAMES,
     .help = "what to write (default: by the extension, which .gz may follow)"},
    {"--kind", FLAG_TEXTS, offsetof(convert_options, kinds), "KIND",
     .help = "for folded stacks and CSV: tracks of this kind (default: thread); repeatable"},
    {"--thread", FLAG_TEXTS, offsetof(convert_options, threads), "NAME",
     .help = "for folded stacks and CSV: only threads of this name, group or id; repeatable"},
    {"--force", FLAG_SWITCH, offsetof(convert_options, force), NULL,
     .help = "replace a file of another kind, or a trace by a plain copy of another"},
    {0},
};

static int run_convert(const command *self, char **words, int count) {
    (void)count;
    jd_error error;
    const export_format *format = choose_format(words[1], &error);
    if (!format) return refuse_usage(self, &error);
    // If that is a file, the shell has opened it, and may go on writing to it.
    static char standard_output_name[] = "-";
    if (strcmp(words[1], "/dev/stdout") == 0) words[1] = standard_output_name;
    if (is_same_file(words[0], words[1], STANDARD_OUTPUT)) {
        jd_fail(&error, "%s is the input itself; give the output another name", words[1]);
        return refuse(&error);
    }
    // Before the import, which may take minutes.
    destination *out = destination_open(words[1], is_gzip_path(words[1]), &error);
    if (!out) return refuse(&error);
    if (!may_replace(words[0], words[1], format, &error)) {
        destination_abandon(out);
        return refuse(&error);
    }

    // The whole of a .judder file is copied without being read, so any damage has to be found
    // first.
    trace *file = open_trace(words[0], is_whole());
    bool is_written = file && is_worth_replacing(file, words[1], format, &error) &&
                      convert(file, format, out, &error);
    if (is_written) is_written = destination_commit(out, &error);
    else destination_abandon(out);
    if (!file) return EXIT_UNUSABLE;
    close_trace(file);
    return is_written ? EXIT_OK : refuse(&error);
}

const command convert_command = {
    .name = "convert",
    .purpose = "Save a trace, or a stretch of it, in another format",
    .usage = "TRACE OUTPUT [OPTIONS]",
    .details = "The format follows the extension of OUTPUT: .judder, .json for Chrome's, .pftrace "
               "for Perfetto's, .folded for flame graph tools, or .csv. OUTPUT may be - for "
               "stdout. A file is written whole or not at all.",
    .examples = {{"Cut one frame out, for a bug report", "run.judder hitch.judder --frame 12"},
                 {"The first second, for Chrome's tools", "run.judder start.json.gz --to 1s"}},
    .groups = {{flags, &given}, RANGE_FLAGS, INPUT_FLAGS},
    .least_words = 2,
    .most_words = 2,
    .run = run_convert,
};
