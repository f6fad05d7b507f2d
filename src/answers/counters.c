// The samples of counters, and their sums over a range.
#include "analysis/counters.h"

#include "table/feature.h"

static table_cell sample_value(cell_reader *reader, const void *field) {
    const track_sample *at = field;
    bool is_integer = track_kinds[catalog_get_track(reader->all, at->track)->kind].of_integers;
    return is_integer ? integer_cell(at->sample.integer) : real_cell(at->sample.value);
}

static const typed_column sample_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(track_sample, track), "the track of the counter",
     .key = KEY_TRACK},
    {"name", COLUMN_STRING, OF_TRACK(track_sample, track, name), "the name of the counter",
     .key = KEY_TRACK_NAME},
    {"time_ns", COLUMN_TIME, FIELD(track_sample, sample.time), "when it was sampled",
     .key = KEY_START},
    {"value", COLUMN_ANY, WHOLE_ROW, "a real, or NULL for a NaN; a register's is an exact integer",
     .compute = sample_value},
    {"system", COLUMN_STRING, OF_TRACK(track_sample, track, system), "the system of the counter",
     .key = KEY_TRACK_SYSTEM},
    {"unit", COLUMN_STRING, OF_TRACK(track_sample, track, unit), "the unit of the counter"},
    {0},
};

static bool has_samples(track_kind kind) { return track_kinds[kind].form == FORM_SAMPLES; }

static bool is_counter(track_kind kind) { return has_samples(kind) && track_kinds[kind].is_public; }

static const trace_table counter_table = {
    .name = "counter",
    .purpose = "The samples of all counters",
    .view = {.columns = sample_columns},
    .source = &stored_rows,
    .reads = is_counter,
};

typedef struct {
    track_sample min, max, last;
    double mean;
    uint64_t samples;
} counter_sums;

static const typed_column sum_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(counter_sums, last.track), "its track"},
    {"name", COLUMN_STRING, OF_TRACK(counter_sums, last.track, name), "its name"},
    {"label", COLUMN_STRING, OF_TRACK(counter_sums, last.track, label), "of a register's value"},
    {"system", COLUMN_STRING, OF_TRACK(counter_sums, last.track, system), "its system"},
    {"unit", COLUMN_STRING, OF_TRACK(counter_sums, last.track, unit), "its unit"},
    {"min", COLUMN_ANY, FIELD(counter_sums, min), "its least value", .compute = sample_value},
    {"max", COLUMN_ANY, FIELD(counter_sums, max), "its greatest value", .compute = sample_value},
    {"last", COLUMN_ANY, FIELD(counter_sums, last), "its last value", .compute = sample_value},
    {"mean", COLUMN_REAL, FIELD(counter_sums, mean), "weighted by how long each was held"},
    {"samples", COLUMN_COUNT, FIELD(counter_sums, samples), "in the range"},
    {"min_time_ns", COLUMN_TIME, FIELD(counter_sums, min.sample.time), "when it was least"},
    {"max_time_ns", COLUMN_TIME, FIELD(counter_sums, max.sample.time), "when it was greatest"},
    {0},
};

static bool give_counters(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {sum_columns, .never_null = "name label system unit"};
    table_writer writer;
    jd_begin_object(asked->out, NULL);
    begin_table(&writer, asked->asking, asked->out, "counters", &view);
    for (size_t i = 0; i < asked->tracks.count; i++) {
        uint32_t id = asked->tracks.items[i];
        counter_summary found = summarise_counter(asked->asking, id, asked->range);
        counter_sums row = {
            {id, found.min}, {id, found.max}, {id, found.last}, found.mean, found.samples};
        if (found.has_value) put_row(&writer, &row, sizeof row);
    }
    end_table(&writer);
    jd_end(asked->out);
    return true;
}

static const answer counters_route = {"counters", give_counters, .takes_range = true,
                                      .suits = has_samples, .is_slow = true};

const feature counter_feature = {.tables = {&counter_table}, .routes = {&counters_route}};
