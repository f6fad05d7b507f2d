// The routes behind the panel of registers.
#include "analysis/tracks.h"
#include "features/registers/columns.h"

// ---- The registers of some threads, over the frames that overlap a range

// Returns false if it had to leave some out.
static bool put_times(const question *asked, frame_span frames) {
    static const table_view view = {
        time_register_columns,
        "track_id site_id name system file line spent_ns self_ns calls total_spent_ns total_calls",
        .never_null = "system file line"};
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, "time_registers", &view);
    register_totals totals = {0};
    size_t found = 0, threads = frames.count ? asked->tracks.count : 0;
    for (size_t t = 0; t < threads && found <= REPLY_ROW_LIMIT && !asked->asking->cancelled; t++) {
        total_registers(asked->asking, asked->tracks.items[t], frames.time, &totals);
        for (size_t i = 0; i < totals.count && ++found <= REPLY_ROW_LIMIT; i++) {
            const register_total *total = &totals.items[i];
            time_register_row row = {asked->tracks.items[t],
                                     .sums = {total->site, total->so_far, .step = total->within}};
            put_row(&writer, &row, sizeof row);
        }
    }
    ARRAY_FREE(totals);
    end_table(&writer);
    return found <= REPLY_ROW_LIMIT;
}

static void put_values(const question *asked, frame_span frames) {
    static const table_view view = {
        value_columns, "track_id thread_track_id name system file line label index value change",
        .never_null = "system file line label"};
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, "value_registers", &view);
    for (uint32_t id = 0;
         frames.count && (id = catalog_next_track(asked->all, TRACK_VALUES, id));) {
        value_row row = make_value_row(asked->all, id, frames, 0, 0);
        if (!lists_track(&asked->tracks, row.thread)) continue;
        value_reader reader = {asked->asking, .track = id};
        row.change = read_change(&reader, frames.time);
        row.state = reader.state;
        if (reader.is_used) put_row(&writer, &row, sizeof row);
        block_free(&reader.content);
    }
    end_table(&writer);
}

static bool give_registers(const question *asked, jd_error *error) {
    (void)error;
    static const table_view span_view = {value_columns, .names = "frame frames start_ns dur_ns"};
    value_row whole = {.frames = frames_over(asked->asking, asked->frame_set, asked->range)};
    jd_begin_object(asked->out, NULL);
    put_record(asked->asking, asked->out, &span_view, &whole);
    bool is_whole = put_times(asked, whole.frames);
    put_values(asked, whole.frames);
    jd_put_value(asked->out, "more", boolean_cell(!is_whole));
    jd_end(asked->out);
    return true;
}

const answer registers_route = {"registers", give_registers, .takes_range = true,
                                .suits = is_thread_kind, .is_slow = true};

// ---- One register over some frames

typedef struct {
    optional_number track, site, first, count, points;
} series_options;

static const flag series_parameters[] = {
    {"--track", FLAG_COUNT, offsetof(series_options, track), .least = 1, .most = TRACK_LIMIT,
     .is_required = true},
    {"--site", FLAG_COUNT, offsetof(series_options, site), .most = SITE_LIMIT},
    {"--frame", FLAG_COUNT, offsetof(series_options, first), .most = TIME_LIMIT,
     .is_required = true},
    {"--frames", FLAG_COUNT, offsetof(series_options, count), .least = 1, .most = TIME_LIMIT,
     .is_required = true},
    {"--points", FLAG_COUNT, offsetof(series_options, points), .least = 1,
     .most = SERIES_WIDTH_LIMIT, .is_required = true},
    {0},
};

static bool give_series(const question *asked, jd_error *error) {
    static const table_view time_view = {.columns = time_point_columns};
    static const table_view value_view = {value_columns,
                                          .names = "frame frames start_ns dur_ns value change"};
    const series_options *options = asked->options;
    series_request request = {asked->frame_set,
                              {options->first.value, options->first.value + options->count.value},
                              .width = (uint32_t)options->points.value};
    uint32_t id = (uint32_t)options->track.value, site = (uint32_t)options->site.value;
    const catalog_track *track = catalog_get_track(asked->all, id);
    if (track->kind == TRACK_VALUES) {
        put_value_series(asked, ONE_TRACK(id), request, &value_view);
        return true;
    }
    if (!track->exists || track->kind != TRACK_THREAD)
        return jd_fail(error, "track %u is neither a thread nor a register's value", id);
    if (!options->site.given) return jd_fail(error, "'site' must be given for a thread");
    site_set sites = {0};
    ARRAY_COVER(sites, GREATER(site, catalog_end(asked->all, TABLE_SITES)));
    sites.items[site] = true;
    put_time_series(asked, ONE_TRACK(id), &sites, request, &time_view);
    ARRAY_FREE(sites);
    return true;
}

const answer series_route = {"series", give_series,
                             PARAMETERS(series_parameters, series_options, .site.value = 0),
                             .is_slow = true};
