#include "features/registers/columns.h"

#include <math.h>

#include "analysis/frames.h"
#include "answers/columns.h"

// ---- Time

static table_cell children_time(cell_reader *reader, const void *field) {
    (void)reader;
    const time_sums *sums = field;
    return time_cell((int64_t)(sums->time - sums->self));
}

static table_cell owning_thread(cell_reader *reader, const void *track) {
    uint32_t thread = catalog_lane_owner(reader->all, *(const uint32_t *)track);
    return jd_text_cell(catalog_thread_label(reader->all, thread, reader->text));
}

#define OF_SUMS(member) FIELD(time_register_row, sums.member)

const typed_column time_register_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(time_register_row, track), "the thread", .key = KEY_TRACK},
    {"thread", COLUMN_TEXT, FIELD(time_register_row, track), "its name", "thread",
     .compute = owning_thread},
    {"tid", COLUMN_INTEGER, OF_TRACK(time_register_row, track, tid), "its id"},
    {"site_id", COLUMN_INTEGER, OF_SUMS(site), "the call site"},
    SITE_COLUMNS(time_register_row, sums.site, "zone"),
    {"frame", COLUMN_INTEGER, FIELD(time_register_row, frame.number), "the number of the frame",
     .key = KEY_NUMBER},
    {"spent_ns", COLUMN_DURATION, OF_SUMS(step.time), "the time in the zone during this frame",
     "time"},
    {"self_ns", COLUMN_DURATION, OF_SUMS(step.self), "the part of that spent in no other zone"},
    {"children_ns", COLUMN_DURATION, OF_SUMS(step), "the part of that spent in other zones",
     "children", .compute = children_time},
    {"calls", COLUMN_COUNT, OF_SUMS(step.calls), "the calls that began in this frame", "calls"},
    {"children_calls", COLUMN_COUNT, OF_SUMS(step.children_calls),
     "the calls that those made directly", "child calls"},
    {"last_parent", COLUMN_SITE_NAME, OF_SUMS(last_parent),
     "the zone around its last call in this frame", "last parent",
     ONLY_WITH(time_register_row, sums.last_parent)},
    {"total_spent_ns", COLUMN_DURATION, OF_SUMS(so_far.time),
     "spent_ns since the start of the trace", "total time"},
    {"total_children_ns", COLUMN_DURATION, OF_SUMS(so_far), "children_ns, likewise",
     .compute = children_time},
    {"total_calls", COLUMN_COUNT, OF_SUMS(so_far.calls), "calls, likewise", "total calls"},
    {"total_children_calls", COLUMN_COUNT, OF_SUMS(so_far.children_calls),
     "children_calls, likewise"},
    {0},
};

// clang-format off
#define SPAN_COLUMNS(row)                                                                          \
    {"frame", COLUMN_INTEGER, FIELD(row, frames.first), "the first of its frames", "frame"},       \
    {"frames", COLUMN_COUNT, FIELD(row, frames.count), "how many it has", "frames"},               \
    {"start_ns", COLUMN_TIME, FIELD(row, frames.time.from), "when they start", "start"},           \
    {"dur_ns", COLUMN_DURATION, FIELD(row, frames.time), "how long they last",                     \
     .compute = range_duration}
// clang-format on

static table_cell in_hundredths(cell_reader *reader, const void *real) {
    double value = *(const double *)real;
    return real_cell(reader->for_people ? round(value * 100) / 100 : value);
}

static table_cell whole_duration(cell_reader *reader, const void *real) {
    (void)reader;
    return time_cell(llround(*(const double *)real));
}

static table_cell whole_count(cell_reader *reader, const void *real) {
    (void)reader;
    return count_cell((uint64_t)llround(*(const double *)real));
}

const typed_column time_point_columns[] = {
    SPAN_COLUMNS(time_point),
    {"spent_ns", COLUMN_MEAN_DURATION, FIELD(time_point, time), "the mean time a frame", "time"},
    {"self_ns", COLUMN_MEAN_DURATION, FIELD(time_point, self), "that in no other zone", "self"},
    {"calls", COLUMN_REAL, FIELD(time_point, calls), "the mean calls a frame", "calls",
     .compute = in_hundredths},
    {"max_ns", COLUMN_DURATION, FIELD(time_point, longest), "the longest call", "longest call"},
    {"total_spent_ns", COLUMN_DURATION, FIELD(time_point, total_time),
     "the time since the start of the trace", "total time", .compute = whole_duration},
    {"total_calls", COLUMN_COUNT, FIELD(time_point, total_calls), "the calls, likewise",
     "total calls", .compute = whole_count},
    {0},
};

// ---- Values

const typed_column value_columns[] = {
    SPAN_COLUMNS(value_row),
    {"track_id", COLUMN_TRACK, FIELD(value_row, track), "the track of the value"},
    {"thread_track_id", COLUMN_TRACK, FIELD(value_row, thread), "that of its thread"},
    {"thread", COLUMN_TEXT, FIELD(value_row, thread), "the name of its thread", "thread",
     .compute = owning_thread},
    {"tid", COLUMN_INTEGER, OF_TRACK(value_row, thread, tid), "the id of its thread", "tid"},
    SITE_COLUMNS(value_row, site, "register"),
    {"index", COLUMN_INTEGER, FIELD(value_row, index), "which of the register's values, from 1"},
    {"label", COLUMN_STRING, OF_TRACK(value_row, track, label), "its label", "label"},
    {"value", COLUMN_INTEGER, FIELD(value_row, state), "at the end of the frames", "value"},
    {"change", COLUMN_INTEGER, FIELD(value_row, change), "since their start", "change"},
    {0},
};

value_row make_value_row(const catalog *all, uint32_t track, frame_span frames, int64_t state,
                         int64_t change) {
    uint32_t first = catalog_lane_owner(all, track);
    const catalog_track *owner = catalog_get_track(all, first);
    return (value_row){frames, track, owner->parent, owner->site, track - first + 1, state, change};
}

// ---- Series

void put_time_series(const question *asked, const track_list *threads, const site_set *sites,
                     series_request request, const table_view *view) {
    time_series series = series_of_time(asked->asking, threads, sites, request);
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "exact", boolean_cell(series.is_exact));
    PUT_ARRAY(asked, "points", view, series.points);
    jd_end(asked->out);
    if (!series.is_exact)
        jd_put_words(asked->out, "\nThese are estimates, from means over about a million zones "
                                 "each. A shorter range is exact.\n");
    ARRAY_FREE(series.points);
}

void put_value_series(const question *asked, const track_list *values, series_request request,
                      const table_view *view) {
    table_writer writer;
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "exact", boolean_cell(true));
    begin_table(&writer, asked->asking, asked->out, "points", view);
    series_request own = request;
    span_array spans = {0}; // of `own`
    for (size_t i = 0; i < values->count; i++) {
        uint32_t set = own_frame_set(asked->asking->file, request.frame_set, values->items[i]);
        if (!i || set != own.frame_set) {
            own.frame_set = set;
            ARRAY_FREE(spans);
            spans = divide_frames(asked->asking, own);
        }
        value_series series = series_of_value(asked->asking, values->items[i], &spans);
        for (size_t k = 0; k < series.count; k++) {
            const value_point *at = &series.items[k];
            value_row row =
                make_value_row(asked->all, values->items[i], at->frames, at->state, at->change);
            if (at->is_used) put_row(&writer, &row, sizeof row);
        }
        ARRAY_FREE(series);
    }
    ARRAY_FREE(spans);
    end_table(&writer);
    jd_end(asked->out);
}
