// Frames, and what held each up: `judder frames`, and their tables.
#include "analysis/frames.h"

#include <inttypes.h>

#include "features/frames/verdicts.h"
#include "table/feature.h"

// It starts with the frame, so that the columns of that alone also suit a trace_zone.
typedef struct {
    trace_zone frame;
    bool is_judged;
    frame_verdict found;
} judged_frame;

static judged_frame judged(frame_judge *judge, const trace_zone *frame) {
    judged_frame row = {*frame, .is_judged = judge != NULL};
    if (judge) row.found = judge_frame(judge, (time_range){frame->start, frame->end});
    return row;
}

static table_cell verdict_name(cell_reader *reader, const void *field) {
    verdict which = *(const verdict *)field;
    return lasting_text_cell(reader->for_people ? verdict_words(which) : verdict_key(which));
}

static table_cell stalling_fence(cell_reader *reader, const void *field) {
    const fence_event *wait = field;
    return wait->track ? jd_text_cell(catalog_string(reader->all, wait->name)) : NULL_CELL;
}

#define IF_JUDGED ONLY_WITH(judged_frame, is_judged)

static const typed_column frame_columns[] = {
    {"frame_set", COLUMN_STRING, OF_TRACK(judged_frame, frame.track, name), "the name of its set",
     .key = KEY_TRACK_NAME},
    {"number", COLUMN_INTEGER, FIELD(judged_frame, frame.number), "its number in that set, from 0",
     "frame", KEY_NUMBER},
    {"start_ns", COLUMN_TIME, FIELD(judged_frame, frame.start), "the time of its first mark",
     "start", KEY_START},
    {"dur_ns", COLUMN_DURATION, FIELD(judged_frame, frame), "the time until the next mark",
     "duration", KEY_DURATION, .compute = zone_duration},
    {"pid", COLUMN_ID, OF_PROCESS(judged_frame, frame.track, pid), "the id of its process"},
    {"end_ns", COLUMN_TIME, FIELD(judged_frame, frame.end), "start_ns + dur_ns", .key = KEY_END},
    {"verdict", COLUMN_TEXT, FIELD(judged_frame, found.is),
     "'cpu_bound', 'gpu_bound', 'fence' or 'unknown'", "verdict", IF_JUDGED,
     .compute = verdict_name},
    {"queue_track_id", COLUMN_TRACK, FIELD(judged_frame, found.queue),
     "the queue that decided; NULL if all were idle"},
    {"queue", COLUMN_STRING, OF_TRACK(judged_frame, found.queue, name), "its name", "queue"},
    {"busy_ns", COLUMN_DURATION, FIELD(judged_frame, found.busy),
     "for how much of the frame that queue worked", "busy", IF_JUDGED},
    {"stalled_ns", COLUMN_DURATION, FIELD(judged_frame, found.stalled),
     "for how much it stalled on fences", "stalled", IF_JUDGED},
    {"blocked_ns", COLUMN_DURATION, FIELD(judged_frame, found.blocked),
     "for how much the frame's thread waited on fences", "blocked", IF_JUDGED},
    {"fence", COLUMN_TEXT, FIELD(judged_frame, found.worst.event), "the fence that held it up most",
     "on fence", IF_JUDGED, .compute = stalling_fence},
    {"clock_error_ns", COLUMN_DURATION, FIELD(judged_frame, found.clock_error),
     "the greatest error bound of any queue's clock", IF_JUDGED},
    {0},
};

// ---- Tables

static bool is_frame_set(track_kind kind) { return kind == TRACK_FRAMES; }

static const trace_table frame_table = {
    .name = "frame",
    .purpose = "The frames of all frame sets",
    .view = {frame_columns, .names = "frame_set number start_ns dur_ns pid end_ns"},
    .source = &stored_rows,
    .reads = is_frame_set,
};

typedef struct {
    track_list sets;
    zone_cursor cursor;
    frame_judge *judge;
    judged_frame row;
} verdict_scan;

static bool start_verdicts(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    verdict_scan *self = state;
    zone_filter filter = ANY_ZONE;
    filter.numbers = scan->filter.ranges[KEY_NUMBER];
    filter.starts = scan->filter.ranges[KEY_START];
    filter.durations.from = scan->filter.ranges[KEY_DURATION].from;
    scan_tracks(scan, &self->sets);
    zone_cursor_start(&self->cursor, scan->asking, &self->sets, filter, WALK_FORWARD);
    return true;
}

static const void *next_verdict(void *state, int64_t *id) {
    verdict_scan *self = state;
    for (const trace_zone *frame; (frame = zone_cursor_next(&self->cursor));) {
        if (frame->track != self->row.frame.track) {
            judge_free(self->judge);
            self->judge = judge_create(self->cursor.asking, frame->track);
        }
        self->row = judged(self->judge, frame);
        *id = (int64_t)(frame->number * TRACK_LIMIT + frame->track);
        if (self->judge) return &self->row;
    }
    return NULL;
}

static void end_verdicts(void *state) {
    verdict_scan *self = state;
    judge_free(self->judge);
    zone_cursor_end(&self->cursor);
    ARRAY_FREE(self->sets);
}

static const trace_table frame_verdict_table = {
    .name = "frame_verdict",
    .purpose = "What held up each frame of a program with GPU queues",
    .view = {frame_columns, .names = "frame_set number start_ns dur_ns pid verdict queue_track_id "
                                     "busy_ns stalled_ns blocked_ns clock_error_ns"},
    .source = &(const row_source){sizeof(verdict_scan), start_verdicts, next_verdict, end_verdicts,
                                  .count = count_stored_rows},
    .reads = is_frame_set,
};

// ---- The command

typedef struct {
    optional_number budget, worst;
    bool lists_all;
} frames_options;

typedef struct {
    uint32_t track;
    int64_t budget;
    frame_summary summary;
    bool has_max;
} set_row;

#define OF_FRAMES(name, type, member, help, heading)                                               \
    { name, type, FIELD(set_row, summary.member), help, heading, ONLY_WITH(set_row, summary.count) }

static const typed_column set_columns[] = {
    {"frame_set", COLUMN_STRING, OF_TRACK(set_row, track, name), "the name of the set", "set"},
    {"pid", COLUMN_INTEGER, OF_PROCESS(set_row, track, pid), "the id of its process", "pid"},
    {"count", COLUMN_COUNT, FIELD(set_row, summary.count), "its frames in the range", "frames"},
    OF_FRAMES("mean_ns", COLUMN_MEAN_DURATION, mean, "their mean", "mean"),
    OF_FRAMES("p50_ns", COLUMN_DURATION, p50, "their median", "p50"),
    OF_FRAMES("p95_ns", COLUMN_DURATION, p95, "what 95% do not exceed", "p95"),
    OF_FRAMES("p99_ns", COLUMN_DURATION, p99, "what 99% do not exceed", "p99"),
    {"max_ns", COLUMN_DURATION, FIELD(set_row, summary.max), "the longest", "max",
     ONLY_WITH(set_row, has_max)},
    {"budget_ns", COLUMN_DURATION, FIELD(set_row, budget), "the budget", "budget"},
    {"over_budget", COLUMN_COUNT, FIELD(set_row, summary.over_budget), "frames that exceed it",
     "over budget"},
    {"unfinished_ns", COLUMN_DURATION, FIELD(set_row, summary.unfinished),
     "the frame in which its process died", "unfinished", ONLY_WITH(set_row, summary.unfinished),
     .is_optional = true},
    {0},
};

static void put_heading(const question *asked, const char *words, uint32_t set) {
    const catalog_track *track = catalog_get_track(asked->all, set);
    jd_put_words(asked->out, "\n%s of ", words);
    jd_put_name(asked->out, catalog_string(asked->all, track->name));
    jd_put_words(asked->out, " (process %u):\n",
                 catalog_get_process(asked->all, track->process)->pid);
}

static void put_verdict_counts(const question *asked, const set_row *set, frame_judge *judge) {
    jd_sink *out = asked->out;
    if (!judge) {
        jd_put_value(out, "verdicts", NULL_CELL);
        return;
    }
    uint64_t counts[VERDICTS] = {0};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asked->asking, ONE_TRACK(set->track),
                      zones_overlapping(asked->range), WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));)
        counts[judged(judge, frame).found.is]++;
    zone_cursor_end(&cursor);

    if (set->summary.count) put_heading(asked, "Verdicts", set->track);
    const char *separator = "";
    jd_begin_object(out, "verdicts");
    for (verdict each = 0; each < VERDICTS; each++) {
        jd_put_value(out, verdict_key(each), count_cell(counts[each]));
        if (!counts[each]) continue;
        jd_put_words(out, "%s%" PRIu64 " %s", separator, counts[each], verdict_words(each));
        separator = ", ";
    }
    jd_end(out);
    if (set->summary.count) jd_put_words(out, "\n");
}

static table_view view_of_frames(bool has_verdicts, bool is_main) {
    return (table_view){
        frame_columns,
        "number start_ns dur_ns verdict queue busy_ns stalled_ns blocked_ns fence clock_error_ns",
        .is_main = is_main,
        .not_in_text = has_verdicts ? NULL : "verdict queue busy_ns stalled_ns blocked_ns fence"};
}

static void put_frame(table_writer *writer, frame_judge *judge, const trace_zone *frame) {
    judged_frame row = judged(judge, frame);
    put_row(writer, &row, sizeof row);
}

static void put_frames_of_set(const question *asked, const set_row *set, bool is_first) {
    const frames_options *options = asked->options;
    const zone_array *worst = &set->summary.worst;
    frame_judge *judge = judge_create(asked->asking, set->track);
    put_verdict_counts(asked, set, judge);
    if (options->lists_all ? set->summary.count : worst->count)
        put_heading(asked, options->lists_all ? "Frames" : "Worst", set->track);

    table_view view = view_of_frames(judge, options->lists_all && is_first);
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, options->lists_all ? "frames" : "worst", &view);
    if (options->lists_all) {
        zone_cursor cursor;
        zone_cursor_start(&cursor, asked->asking, ONE_TRACK(set->track),
                          zones_overlapping(asked->range), WALK_FORWARD);
        for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));)
            put_frame(&writer, judge, frame);
        zone_cursor_end(&cursor);
    } else {
        for (size_t i = 0; i < worst->count; i++) put_frame(&writer, judge, &worst->items[i]);
    }
    end_table(&writer);
    judge_free(judge);
}

static set_row sum_up_set(const question *asked, uint32_t track) {
    const frames_options *options = asked->options;
    set_row row = {track, .budget = options->budget.value};
    row.summary = summarise_frames(asked->asking, track, asked->range, row.budget,
                                   (size_t)options->worst.value);
    row.has_max = row.summary.count || row.summary.max;
    return row;
}

typedef ARRAY(set_row) set_rows;

// The main set comes first.
static set_rows sum_up_sets(const question *asked) {
    set_rows sets = {0};
    if (!asked->frame_set) return sets;
    uint32_t name = catalog_get_track(asked->all, asked->frame_set)->name;
    ARRAY_PUSH(sets, sum_up_set(asked, asked->frame_set));
    for (uint32_t id = 0; (id = catalog_next_track(asked->all, TRACK_FRAMES, id));) {
        bool is_wanted = !asked->is_set_chosen || catalog_get_track(asked->all, id)->name == name;
        if (is_wanted && id != asked->frame_set) ARRAY_PUSH(sets, sum_up_set(asked, id));
    }
    return sets;
}

static bool has_several_processes(const catalog *all, const set_rows *sets) {
    for (size_t i = 1; i < sets->count; i++)
        if (catalog_get_track(all, sets->items[i].track)->process !=
            catalog_get_track(all, sets->items[0].track)->process)
            return true;
    return false;
}

// JSON has the frames of each set inside its row. The other formats have the sets first.
static bool give_frames(const question *asked, jd_error *error) {
    (void)error;
    const frames_options *options = asked->options;
    jd_sink *out = asked->out;
    set_rows sets = sum_up_sets(asked);
    table_view view = {set_columns, .never_null = "frame_set", .is_main = !options->lists_all,
                       .not_in_text = has_several_processes(asked->all, &sets) ? NULL : "pid"};
    if (out->format != FORMAT_JSON) PUT_ARRAY(asked, NULL, &view, sets);
    if (!sets.count) {
        jd_put_words(out, "No frames. A program that presents none marks them with JUDDER_FRAME(), "
                          "or is recorded with --frames-at FUNCTION.\n");
        jd_put_csv_header(out, view_of_frames(true, true).names);
    }
    jd_begin_object(out, NULL);
    jd_begin_list(out, "sets");
    for (size_t i = 0; i < sets.count; i++) {
        jd_begin_object(out, NULL);
        if (out->format == FORMAT_JSON) put_record(asked->asking, out, &view, &sets.items[i]);
        put_frames_of_set(asked, &sets.items[i], i == 0);
        jd_end(out);
        ARRAY_FREE(sets.items[i].summary.worst);
    }
    jd_end(out);
    jd_end(out);
    ARRAY_FREE(sets);
    return true;
}

static const flag parameters[] = {
    {"--budget", FLAG_DURATION, offsetof(frames_options, budget), "T",
     .help = "count frames longer than this (default: 1/60 s)"},
    {"--worst", FLAG_COUNT, offsetof(frames_options, worst), "N",
     .help = "list the N longest frames (default: 5)"},
    {"--all", FLAG_SWITCH, offsetof(frames_options, lists_all),
     .help = "list every frame instead, in order; with --csv, those of one set"},
    {0},
};

static const answer frames_command = {
    "frames",
    give_frames,
    PARAMETERS(parameters, frames_options, .budget.value = 16666667, .worst.value = 5),
    .takes_range = true,
    .purpose = "Show frame times, and whether the CPU or the GPU held frames up",
    .details =
        "For each set of frames it gives the count, the mean, exact percentiles, the frames over "
        "the budget and the worst frames. In a trace with GPU queues each frame has a verdict.",
    .examples = {{"Against a budget of 120 Hz", "run.judder --budget 8.3ms --worst 10"},
                 {"Every frame, for a spreadsheet", "run.judder --all --csv"}},
};

extern const struct clue_finder verdict_clues;

const feature frame_feature = {
    .clues = &verdict_clues,
    .tables = {&frame_table, &frame_verdict_table},
    .commands = {&frames_command},
};
