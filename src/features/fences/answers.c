// `judder fences`, the tables of waits and signals, and the marks and arrows of the timeline.
#include <inttypes.h>

#include "answers/columns.h"
#include "base/top.h"
#include "features/fences/views.h"

// A wait with the signal that released it, or a signal alone in the place of the wait.
typedef struct {
    fence_event event, signal;
    bool is_released;
    int64_t stall;
} resolved_wait;

static resolved_wait resolve(const fence_index *fences, const fence_event *wait) {
    const fence_event *signal = releasing_signal(fences, wait);
    return (resolved_wait){*wait, signal ? *signal : (fence_event){0}, signal != NULL,
                           stall_of(fences, wait)};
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

#define IF_RELEASED ONLY_WITH(resolved_wait, is_released)

static const typed_column columns[] = {
    {"fence", COLUMN_STRING, FIELD(resolved_wait, event.name), "the name of its fence", "fence"},
    {"fence_id", COLUMN_INTEGER, FIELD(resolved_wait, event.fence),
     "tells apart fences of one name", .compute = fence_id},
    {"value", COLUMN_UNSIGNED, FIELD(resolved_wait, event.value), "the value awaited, or set",
     "value"},
    {"track_id", COLUMN_TRACK, FIELD(resolved_wait, event.track),
     "the queue or the thread that signalled", .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(resolved_wait, event.time), "when", .key = KEY_START},
    {"waiter_track_id", COLUMN_TRACK, FIELD(resolved_wait, event.track),
     "the queue or the thread that waited", .key = KEY_TRACK},
    {"waiter", COLUMN_THREAD_NAME, FIELD(resolved_wait, event.track), "its name", "waiter"},
    {"wait_ns", COLUMN_TIME, FIELD(resolved_wait, event.time), "when that was ready to go on", "at",
     KEY_START},
    {"stall_ns", COLUMN_DURATION, FIELD(resolved_wait, stall),
     "signal_ns - wait_ns, but at least 0", "stall", IF_RELEASED},
    {"signaler_track_id", COLUMN_TRACK, FIELD(resolved_wait, signal.track),
     "who released it; NULL if nothing did"},
    {"signaler", COLUMN_THREAD_NAME, FIELD(resolved_wait, signal.track), "its name", "signaller"},
    {"signal_value", COLUMN_UNSIGNED, FIELD(resolved_wait, signal.value),
     "the value of that signal", IF_RELEASED},
    {"signal_ns", COLUMN_TIME, FIELD(resolved_wait, signal.time), "its time", IF_RELEASED},
    {"work", COLUMN_TEXT, FIELD(resolved_wait, signal), "what the signaller had been doing",
     "work before the signal", IF_RELEASED, .compute = work_name},
    {"work_start_ns", COLUMN_TIME, FIELD(resolved_wait, signal), "when that began", IF_RELEASED,
     .compute = work_start},
    {"work_dur_ns", COLUMN_DURATION, FIELD(resolved_wait, signal), "how long it took", "took",
     IF_RELEASED, .compute = work_duration},
    {0},
};

// ---- Tables

typedef struct {
    const table_scan *scan;
    const fence_index *fences;
    const fence_events *events;
    size_t next;
    resolved_wait row;
} fence_scan;

static const trace_table fence_wait_table;

static bool start_events(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    const fence_index *fences = trace_fences(scan->asking->file);
    const fence_events *events =
        scan->table == &fence_wait_table ? &fences->waits : &fences->signals;
    size_t first = first_fence_event(events, scan->filter.ranges[KEY_START].from);
    *(fence_scan *)state = (fence_scan){scan, fences, events, .next = first};
    return true;
}

static const void *next_event(void *state, int64_t *id) {
    fence_scan *self = state;
    const row_filter *filter = &self->scan->filter;
    while (self->next < self->events->count) {
        *id = (int64_t)self->next;
        const fence_event *event = &self->events->items[self->next++];
        if (event->time >= filter->ranges[KEY_START].to) break;
        if (!filter_allows_track(filter, event->track)) continue;
        self->row = resolve(self->fences, event);
        return &self->row;
    }
    return NULL;
}

static uint64_t count_events(const trace *file, const track_list *unused) {
    (void)unused;
    const extent *holds = trace_extent(file, trace_find_track(file, TRACK_FENCES));
    return holds ? holds->count / 2 : 0;
}

static const row_source fence_rows = {sizeof(fence_scan), start_events, next_event,
                                      .count = count_events};

static const trace_table fence_wait_table = {
    .name = "fence_wait",
    .purpose = "Waits on fences, each with the signal that released it",
    .view = {columns, .names = "fence value waiter_track_id wait_ns signaler_track_id signal_value "
                               "signal_ns stall_ns fence_id"},
    .source = &fence_rows,
};

static const trace_table fence_signal_table = {
    .name = "fence_signal",
    .purpose = "Signals of fences, awaited or not",
    .view = {columns, .names = "fence value track_id time_ns fence_id"},
    .source = &fence_rows,
};

// ---- The command

typedef ARRAY(resolved_wait) wait_list;

typedef struct {
    wait_list stalls, unreleased;
    // Before the lists were cut to the limit.
    uint64_t wait_count, stall_count, unreleased_count;
} fence_report;

static int longest_first(const void *left, const void *right) {
    const resolved_wait *a = left, *b = right;
    if (a->stall != b->stall) return ORDER(b->stall, a->stall);
    return a->event.time != b->event.time ? ORDER(a->event.time, b->event.time)
                                          : ORDER(a->event.track, b->event.track);
}

static fence_report gather(query *asking, time_range range, size_t limit) {
    const fence_index *fences = trace_fences(asking->file);
    fence_report report = {.wait_count = 0};
    for (size_t i = 0; i < fences->waits.count; i++) {
        resolved_wait found = resolve(fences, &fences->waits.items[i]);
        if (!jd_overlaps(range, found.event.time, found.event.time + found.stall)) continue;
        report.wait_count++;
        if (found.stall) report.stall_count++;
        if (!found.is_released && report.unreleased_count++ < limit)
            ARRAY_PUSH(report.unreleased, found);
        if (found.stall) TOP_OFFER(report.stalls, limit, longest_first, found);
    }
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
    const fence_index *fences = trace_fences(asked->asking->file);
    fence_marks marks = {0};
    list_fence_marks(fences, asked->range, &marks);
    table_writer fields;
    prepare_table(&fields, asked->asking, out, &view);
    jd_begin_object(out, NULL);
    jd_begin_list(out, "marks");
    for (size_t i = 0; i < marks.count; i++) {
        const fence_mark *mark = &marks.items[i];
        resolved_wait row = resolve(fences, mark->event);
        jd_begin_object(out, NULL);
        put_fields(&fields, &row);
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
        put_arrow_end(asked, "signal", arrow->signal, &arrow->from);
        put_arrow_end(asked, "wait", arrow->wait, &arrow->to);
        jd_put_value(out, "fence", jd_text_cell(catalog_string(asked->all, arrow->wait->name)));
        jd_put_value(out, "value", jd_number_cell(CELL_UNSIGNED, arrow->wait->value));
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
    .clues = &fence_clues,
    .describe_track = describe_track,
    .tables = {&fence_wait_table, &fence_signal_table},
    .commands = {&fences_command},
    .routes = {&marks_route, &arrows_route},
};
