#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/trace_report.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"
#include "formats/excerpt.h"
#include "formats/export.h"

typedef struct {
    int format; // -1 for the one that the extension says
    text_list kinds, threads;
    range_options stretch;
} convert_options;

static bool is_same_file(const char *input, const char *output) {
    struct stat read, written;
    return (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
           (strcmp(output, "-") == 0 ? fstat(STDOUT_FILENO, &written) : stat(output, &written)) ==
               0 &&
           S_ISREG(read.st_mode) && read.st_dev == written.st_dev && read.st_ino == written.st_ino;
}

static const output_format_row *choose_format(const convert_options *options, const char *output,
                                              jd_error *error) {
    const output_format_row *format =
        options->format < 0 ? format_for_path(output) : &output_formats[options->format];
    if (!format)
        jd_fail(error,
                "cannot tell a format from the name '%s'; end it in .judder, .json, .pftrace, "
                ".folded or .csv, or give --format",
                output);
    else if ((options->kinds.count || options->threads.count) && !format->holds_zones_alone)
        jd_fail(error, "--kind and --thread are for folded stacks and CSV; %s has every track",
                format->name);
    else return format;
    return NULL;
}

static bool is_whole(const range_options *stretch) {
    return !stretch->from.given && !stretch->to.given && !stretch->frame.given;
}

// Returns the trace itself if no stretch is asked for, or NULL if it fails.
static trace *choose_stretch(trace *file, const range_options *stretch, jd_error *error) {
    time_range range;
    uint32_t frame_set;
    query asking = query_start(file, NULL);
    bool is_chosen = choose_range(&asking, stretch, &range, &frame_set, error);
    query_end(&asking);
    if (!is_chosen) return NULL;
    if (is_whole(stretch)) return file;

    char length[UNIT_TEXT_SIZE];
    int64_t duration = trace_get_facts(file).duration;
    if (range.from > duration)
        jd_fail(error, "--from is after the end of %s, which lasts %s", trace_path(file),
                jd_format_duration(length, (double)duration));
    else if (GREATER(range.from, 0) == range.to) jd_fail(error, "the range is empty");
    else return make_excerpt(file, (excerpt_options){range, NULL, show_progress}, error);
    return NULL;
}

static bool convert(trace *file, const convert_options *options, const output_format_row *format,
                    destination *out, jd_error *error) {
    trace *chosen = choose_stretch(file, &options->stretch, error);
    if (!chosen) return false;
    query asking = query_start(chosen, NULL);
    track_list tracks = {0};
    export_job job = {&asking, out, &tracks, chosen != file, show_progress};
    bool is_written = select_tracks(chosen, &options->kinds, &options->threads, &tracks, error) &&
                      format->write(&job, error);
    show_progress(NULL, 0, 0);
    ARRAY_FREE(tracks);
    query_end(&asking);
    if (chosen != file) trace_close(chosen);
    return is_written;
}

static int run_convert(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--format", FLAG_CHOICE, offsetof(convert_options, format), OUTPUT_FORMAT_NAMES,
         "what to write (default: by the extension, which .gz may follow)", NULL},
        {"--kind", FLAG_TEXTS, offsetof(convert_options, kinds), "KIND",
         "for folded stacks and CSV: tracks of this kind (default: thread)", NULL},
        {"--thread", FLAG_TEXTS, offsetof(convert_options, threads), "NAME",
         "for folded stacks and CSV: only this thread or group", NULL},
        {0},
    };
    convert_options options = {.format = -1};
    parse_command_line(self,
                       (flag_group[]){{flags, &options}, {range_flags, &options.stretch}, {0}},
                       words, count, 2, 2);
    jd_error error;
    const output_format_row *format = choose_format(&options, words[1], &error);
    if (!format) return refuse_usage(self, &error);
    if (is_same_file(words[0], words[1])) {
        jd_fail(&error, "%s is the input itself; give the output another name", words[1]);
        return refuse(&error);
    }
    // Before the import, which may take minutes.
    destination *out = destination_open(words[1], is_gzip_path(words[1]), &error);
    if (!out) return refuse(&error);

    // The whole of a .judder file is copied without being read, so any damage has to be found
    // first.
    trace *file = open_trace(words[0], is_whole(&options.stretch));
    bool is_written = file && convert(file, &options, format, out, &error);
    if (is_written) is_written = destination_commit(out, &error);
    else destination_abandon(out);
    if (!file) return EXIT_UNUSABLE;
    close_trace(file);
    return is_written ? EXIT_OK : refuse(&error);
}

const command convert_command = {
    "convert",
    "Save a trace, or a stretch of it, as .judder, Chrome JSON, Perfetto, folded stacks or CSV",
    "TRACE OUTPUT [OPTIONS]",
    "run.judder hitch.json.gz --from 12.5s --to 13s",
    run_convert,
};
