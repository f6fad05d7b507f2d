// `judder fences`, the tables of waits and signals, and the marks and arrows of the timeline.
#include <inttypes.h>

#include "answers/columns.h"
#include "base/top.h"
#include "features/fences/views.h"

static table_cell stall_length(cell_reader *reader, const void *wait) {
    (void)reader;
    return time_cell(stall_of(wait));
}

static table_cell fence_id(cell_reader *reader, const void *fence) {
    (void)reader;
    return integer_cell(*(const uint32_t *)fence + INT64_C(1));
}

static signal_cause cause_of(cell_reader *reader, const void *signal) {
    signal_cause cause = find_signal_cause(reader->asking, signal);
    if (!cause.work.track) cause.work = cause.zone;
    return cause;
}

static table_cell work_name(cell_reader *reader, const void *signal) {
    trace_zone zone = cause_of(reader, signal).zone;
    return zone.track ? jd_text_cell(catalog_site_name(reader->all, zone.site)) : NULL_CELL;
}

static table_cell work_start(cell_reader *reader, const void *signal) {
    trace_zone work = cause_of(reader, signal).work;
    return work.track ? time_cell(work.start) : NULL_CELL;
}

static table_cell work_duration(cell_reader *reader, const void *signal) {
    trace_zone work = cause_of(reader, signal).work;
    return work.track ? zone_duration(reader, &work) : NULL_CELL;
}

#define IF_RELEASED ONLY_WITH(fence_wait, signal.track)

// Those of `event` alone also suit a fence_signal.
static const typed_column columns[] = {
    {"fence", COLUMN_STRING, FIELD(fence_wait, event.name), "the name of its fence", "fence"},
    {"fence_id", COLUMN_INTEGER, FIELD(fence_wait, event.fence), "tells apart fences of one name",
     .compute = fence_id},
    {"value", COLUMN_UNSIGNED, FIELD(fence_wait, event.value), "the value awaited, or set",
     "value"},
    {"track_id", COLUMN_TRACK, FIELD(fence_wait, event.track),
     "the queue or the thread that signalled", .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(fence_wait, event.time), "when", .key = KEY_START},
    {"waiter_track_id", COLUMN_TRACK, FIELD(fence_wait, event.track),
     "the queue or the thread that waited", .key = KEY_TRACK},
    {"waiter", COLUMN_THREAD_NAME, FIELD(fence_wait, event.track), "its name", "waiter"},
    {"wait_ns", COLUMN_TIME, FIELD(fence_wait, event.time), "when that was ready to go on", "at",
     KEY_START},
    {"stall_ns", COLUMN_DURATION, WHOLE_ROW, "signal_ns - wait_ns, but at least 0", "stall",
     IF_RELEASED, .compute = stall_length},
    {"signaler_track_id", COLUMN_TRACK, FIELD(fence_wait, signal.track),
     "who released it; NULL if nothing did"},
    {"signaler", COLUMN_THREAD_NAME, FIELD(fence_wait, signal.track), "its name", "signaller"},
    {"signal_value", COLUMN_UNSIGNED, FIELD(fence_wait, signal.value), "the value of that signal",
     IF_RELEASED},
    {"signal_ns", COLUMN_TIME, FIELD(fence_wait, signal.time), "its time", IF_RELEASED},
    {"work", COLUMN_TEXT, FIELD(fence_wait, signal), "what the signaller had been doing",
     "work before the signal", IF_RELEASED, .compute = work_name},
    {"work_start_ns", COLUMN_TIME, FIELD(fence_wait, signal), "when that began", IF_RELEASED,
     .compute = work_start},
    {"work_dur_ns", COLUMN_DURATION, FIELD(fence_wait, signal), "how long it took", "took",
     IF_RELEASED, .compute = work_duration},
    {0},
};

// ---- Tables

static const trace_table fence_wait_table = {
    .name = "fence_wait",
    .purpose = "Waits on fences, each with the signal that released it",
    .view = {columns, .names = "fence value waiter_track_id wait_ns signaler_track_id signal_value "
                               "signal_ns stall_ns fence_id"},
    .source = &stored_rows,
    .events = &fence_wait_events,
};

static const trace_table fence_signal_table = {
    .name = "fence_signal",
    .purpose = "Signals of fences, awaited or not",
    .view = {columns, .names = "fence value track_id time_ns fence_id"},
    .source = &stored_rows,
    .events = &fence_signal_events,
};

// ---- The command

typedef ARRAY(fence_wait) wait_list;

typedef struct {
    wait_list stalls, unreleased;
    // Before the lists were cut to the limit.
    uint64_t wait_count, stall_count, unreleased_count;
} fence_report;

static int longest_first(const void *left, const void *right) {
    const fence_wait *a = left, *b = right;
    if (stall_of(a) != stall_of(b)) return ORDER(stall_of(b), stall_of(a));
    if (a->event.time != b->event.time) return ORDER(a->event.time, b->event.time);
    return ORDER(jd_pair(a->event.track, a->event.fence), jd_pair(b->event.track, b->event.fence));
}

static fence_report gather(query *asking, time_range range, size_t limit) {
    fence_report report = {.wait_count = 0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &fence_wait_events, range, WALK_FORWARD);
    for (const fence_wait *wait; (wait = event_cursor_next(&cursor));) {
        if (!jd_overlaps(range, wait->event.time, wait->end)) continue;
        report.wait_count++;
        if (!wait->signal.track && report.unreleased_count++ < limit)
            ARRAY_PUSH(report.unreleased, *wait);
        if (!stall_of(wait)) continue;
        report.stall_count++;
        TOP_OFFER(report.stalls, limit, longest_first, *wait);
    }
    event_cursor_end(&cursor);
    ARRAY_SORT(report.stalls, longest_first);
    return report;
}

#define STALL_NAMES                                                                                \
    "fence value waiter waiter_track_id wait_ns stall_ns signaler signaler_track_id signal_value " \
    "signal_ns work work_start_ns work_dur_ns"

static void put_stalls(const question *asked, const fence_report *report) {
    static const table_view view = {columns, STALL_NAMES, "fence", .is_main = true};
    jd_sink *out = asked->out;
    size_t listed = report->stalls.count;
    if (report->wait_count) {
        jd_put_words(out, "%" PRIu64 " of %" PRIu64 " waits stalled", report->stall_count,
                     report->wait_count);
        if (listed && listed < report->stall_count) jd_put_words(out, "; the %zu longest", listed);
        jd_put_words(out, listed ? ":\n" : ".\n");
    } else {
        jd_put_words(out, "No waits on fences. A program reports them with judder_gpu_wait(), or "
                          "through an adapter.\n");
    }
    PUT_ARRAY(asked, "stalls", &view, report->stalls);
}

static void put_unreleased(const question *asked, const fence_report *report) {
    static const table_view view = {columns, "fence value waiter waiter_track_id wait_ns", "fence",
                                    .is_main = true, .csv_names = STALL_NAMES};
    jd_sink *out = asked->out;
    size_t listed = report->unreleased.count;
    if (listed) {
        jd_put_words(out, "\n%" PRIu64 " had no signal in the trace", report->unreleased_count);
        if (listed < report->unreleased_count) jd_put_words(out, "; the first %zu", listed);
        jd_put_words(out, ":\n");
    }
    PUT_ARRAY(asked, "unreleased", &view, report->unreleased);
}

static bool give_fences(const question *asked, jd_error *error) {
    (void)error;
    const optional_number *worst = asked->options;
    fence_report report = gather(asked->asking, asked->range, (size_t)worst->value);
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "wait_count", count_cell(report.wait_count));
    jd_put_value(asked->out, "stall_count", count_cell(report.stall_count));
    jd_put_value(asked->out, "unreleased_count", count_cell(report.unreleased_count));
    put_stalls(asked, &report);
    put_unreleased(asked, &report);
    jd_end(asked->out);
    ARRAY_FREE(report.stalls);
    ARRAY_FREE(report.unreleased);
    return true;
}

static const flag parameters[] = {
    {"--worst", FLAG_COUNT, 0, "N", .help = "list the N longest stalls (default: 20)"},
    {0},
};

static const answer fences_command = {
    "fences",
    give_fences,
    PARAMETERS(parameters, optional_number, .value = 20),
    .takes_range = true,
    .purpose = "List the longest stalls on GPU fences, and who ended each",
    .details = "A stall lasts from a wait to the first signal that reaches the awaited value. Each "
               "comes with its waiter, its signaller and the work before the signal. Waits that "
               "were never released are listed apart.",
    .examples = {{"The longest stalls", "run.judder"},
                 {"Those of one frame", "run.judder --frame 12"}},
};

// ---- Routes

static bool give_marks(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {columns, "track_id fence value signaler_track_id stall_ns",
                                    .never_null = "track_id fence"};
    jd_sink *out = asked->out;
    fence_marks marks = {0};
    list_fence_marks(asked->asking, asked->range, &marks);
    table_writer fields;
    prepare_table(&fields, asked->asking, out, &view);
    jd_begin_object(out, NULL);
    jd_begin_list(out, "marks");
    for (size_t i = 0; i < marks.count; i++) {
        const fence_mark *mark = &marks.items[i];
        jd_begin_object(out, NULL);
        put_fields(&fields, &mark->shown);
        jd_put_value(out, "kind", jd_text_cell(mark->action == FENCE_WAIT ? "wait" : "signal"));
        jd_put_value(out, "count", count_cell(mark->count));
        jd_put_value(out, "from_ns", time_cell(mark->covers.from));
        jd_put_value(out, "to_ns", time_cell(mark->covers.to));
        jd_put_value(out, "stalled_ns", time_cell(mark->stalled));
        jd_end(out);
    }
    jd_end(out);
    jd_end(out);
    ARRAY_FREE(marks);
    return true;
}

static const answer marks_route = {"fences", give_marks, .takes_range = true, .is_slow = true};

static void put_arrow_end(const question *asked, const char *key, const fence_event *event,
                          const trace_zone *anchor) {
    static const table_view anchor_view = {zone_columns, .names = "track_id depth"};
    jd_begin_object(asked->out, key);
    jd_put_value(asked->out, "track_id", integer_cell(event->track));
    jd_put_value(asked->out, "time_ns", time_cell(event->time));
    put_object(asked, "anchor", &anchor_view, anchor->track ? anchor : NULL);
    jd_end(asked->out);
}

typedef struct {
    optional_number track, from, duration, depth;
} arrow_options;

static const flag arrow_parameters[] = {
    {"--track", FLAG_COUNT, offsetof(arrow_options, track), .least = 1, .most = TRACK_LIMIT,
     .is_required = true},
    {"--from", FLAG_COUNT, offsetof(arrow_options, from), .most = TIME_LIMIT - 1,
     .is_required = true},
    {"--dur", FLAG_COUNT, offsetof(arrow_options, duration), .most = TIME_LIMIT - 1,
     .is_required = true},
    {"--depth", FLAG_COUNT, offsetof(arrow_options, depth), .most = DEPTH_LIMIT - 1},
    {0},
};

static bool give_arrows(const question *asked, jd_error *error) {
    (void)error;
    const arrow_options *options = asked->options;
    jd_sink *out = asked->out;
    trace_zone zone = {options->from.value, options->from.value + options->duration.value,
                       .track = (uint32_t)options->track.value,
                       .depth = (uint32_t)options->depth.value};
    fence_arrows arrows = {0};
    jd_begin_object(out, NULL);
    jd_put_value(out, "arrow_count", count_cell(list_fence_arrows(asked->asking, &zone, &arrows)));
    jd_begin_list(out, "arrows");
    for (size_t i = 0; i < arrows.count; i++) {
        const fence_arrow *arrow = &arrows.items[i];
        jd_begin_object(out, NULL);
        put_arrow_end(asked, "signal", &arrow->wait.signal, &arrow->from);
        put_arrow_end(asked, "wait", &arrow->wait.event, &arrow->to);
        jd_put_value(out, "fence",
                     jd_text_cell(catalog_string(asked->all, arrow->wait.event.name)));
        jd_put_value(out, "value", jd_number_cell(CELL_UNSIGNED, arrow->wait.event.value));
        jd_end(out);
    }
    jd_end(out);
    jd_end(out);
    ARRAY_FREE(arrows);
    return true;
}

static const answer arrows_route = {"arrows", give_arrows,
                                    PARAMETERS(arrow_parameters, arrow_options, .depth.value = 0),
                                    .is_slow = true};

static void describe_track(const question *asked, uint32_t id) {
    jd_put_value(asked->out, "has_fences",
                 boolean_cell(catalog_get_track(asked->all, id)->has_fences));
}

extern const struct record_reader fence_reader;
extern const struct clue_finder fence_clues;

const feature fence_feature = {
    .records = &fence_reader,
    .derives = &fence_resolution,
    .clues = &fence_clues,
    .describe_track = describe_track,
    .tables = {&fence_wait_table, &fence_signal_table},
    .commands = {&fences_command},
    .routes = {&marks_route, &arrows_route},
};
