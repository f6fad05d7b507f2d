// The arrows from one zone to another.
#include "store/events/cursor.h"
#include "table/feature.h"

enum { FLOW_LIMIT = 200 }; // more arrows than this would only hide the zones

// Stops at one more than the limit, so that a wide window costs no more than a narrow one.
static bool give_flows(const question *asked, jd_error *error) {
    (void)error;
    const table_view view = {flow_events.columns, .never_null = "name from_track_id to_track_id"};
    ARRAY(trace_flow) flows = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &flow_events, asked->range, WALK_FORWARD);
    for (const trace_flow *flow; flows.count <= FLOW_LIMIT && (flow = event_cursor_next(&cursor));)
        ARRAY_PUSH(flows, *flow);
    event_cursor_end(&cursor);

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

const feature flow_feature = {.events = {&flow_events}, .routes = {&flows_route}};
