// The arrows from one zone to another.
#include "analysis/notes.h"
#include "table/feature.h"

enum { FLOW_LIMIT = 200 }; // more arrows than this would only hide the zones

static const typed_column columns[] = {
    {"name", COLUMN_STRING, FIELD(trace_note, name), "its name"},
    {"from_track_id", COLUMN_TRACK, FIELD(trace_note, track), "the track that it leaves",
     .key = KEY_TRACK},
    {"from_ns", COLUMN_TIME, FIELD(trace_note, time), "when it leaves", .key = KEY_START},
    {"to_track_id", COLUMN_TRACK, FIELD(trace_note, end_track), "the track that it reaches"},
    {"to_ns", COLUMN_TIME, FIELD(trace_note, end), "when it arrives", .key = KEY_END},
    {0},
};

static bool holds_flows(track_kind kind) { return kind == TRACK_FLOWS; }

static const trace_table flow_table = {
    .name = "flow",
    .purpose = "Arrows from one zone to another",
    .view = {.columns = columns},
    .source = &stored_rows,
    .reads = holds_flows,
};

// Stops at one more than the limit, so that a wide window costs no more than a narrow one.
static bool give_flows(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {columns, .never_null = "name from_track_id to_track_id"};
    ARRAY(trace_note) flows = {0};
    note_cursor cursor;
    note_cursor_start(&cursor, asked->asking, TRACK_FLOWS, asked->range, WALK_FORWARD);
    for (const trace_note *flow; flows.count <= FLOW_LIMIT && (flow = note_cursor_next(&cursor));)
        ARRAY_PUSH(flows, *flow);
    note_cursor_end(&cursor);

    bool is_crowded = flows.count > FLOW_LIMIT;
    if (is_crowded) flows.count = 0;
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "crowded", boolean_cell(is_crowded));
    PUT_ARRAY(asked, "flows", &view, flows);
    jd_end(asked->out);
    ARRAY_FREE(flows);
    return true;
}

static const answer flows_route = {"flows", give_flows, .takes_range = true};

const feature flow_feature = {.tables = {&flow_table}, .routes = {&flows_route}};
