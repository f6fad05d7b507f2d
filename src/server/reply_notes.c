// The notes that the timeline shows beside its tiles: flows, and the text of a log marker.
#include <inttypes.h>

#include "analysis/notes.h"
#include "server/json.h"
#include "server/replies.h"

enum { MESSAGE_TEXT_SIZE = 1024 };

// Stops at one more than the limit, so that a wide window costs no more than a narrow one.
static size_t gather_flows(query *asking, time_range window, trace_note flows[FLOW_LIMIT + 1]) {
    size_t count = 0;
    note_cursor cursor;
    note_cursor_start(&cursor, asking, TRACK_FLOWS, window, WALK_FORWARD);
    for (const trace_note *flow; count <= FLOW_LIMIT && (flow = note_cursor_next(&cursor));)
        flows[count++] = *flow;
    note_cursor_end(&cursor);
    return count;
}

void reply_flows(query *asking, time_range window, jd_buffer *out) {
    trace_note flows[FLOW_LIMIT + 1];
    size_t count = gather_flows(asking, window, flows);
    bool is_crowded = count > FLOW_LIMIT;
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"crowded\": %s, \"flows\": [", is_crowded ? "true" : "false");
    for (size_t i = 0; i < count && !is_crowded; i++) {
        jd_print(&json,
                 "%s\n{\"from_track_id\": %u, \"from_ns\": %" PRId64
                 ", \"to_track_id\": %u, \"to_ns\": %" PRId64,
                 i ? "," : "", flows[i].track, flows[i].time, flows[i].end_track, flows[i].end);
        json_text_field(&json, "name", catalog_string(trace_catalog(asking->file), flows[i].name));
        jd_print(&json, "}");
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
}

void reply_message(query *asking, time_range window, uint32_t level, jd_buffer *out) {
    note_cursor cursor;
    note_cursor_start(&cursor, asking, TRACK_LOG, window, WALK_FORWARD);
    const trace_note *found = note_cursor_next(&cursor);
    while (found && found->tag < level) found = note_cursor_next(&cursor);

    jd_printer json = json_printer(out);
    if (found) {
        jd_print(&json, "{\"time_ns\": %" PRId64 ", \"track_id\": %u", found->time, found->track);
        json_text_field(&json, "level", level_name(found->tag));
        jd_print(&json, ", \"text\": ");
        json_bytes(&json, found->text, LESSER(found->text_size, MESSAGE_TEXT_SIZE));
    }
    jd_print(&json, found ? "}\n" : "null\n");
    jd_printer_free(&json);
    note_cursor_end(&cursor);
}
