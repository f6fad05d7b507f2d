// The notes that the timeline shows beside its tiles: flows, and the text of a log marker.
#include <inttypes.h>

#include "server/json.h"
#include "server/replies.h"
#include "store/walk.h"

enum { MESSAGE_TEXT_SIZE = 1024 };

// Stops at one more than the limit, so that a wide window costs no more than a narrow one.
static size_t gather_flows(query *asking, time_range window, trace_note flows[FLOW_LIMIT + 1]) {
    block *content = &asking->content;
    size_t count = 0;
    track_walk walk;
    walk_start(&walk, asking, trace_find_track(asking->file, TRACK_FLOWS), window, WALK_FORWARD);
    while (count <= FLOW_LIMIT && walk_read_block(&walk, content)) {
        for (size_t i = 0; i < content->notes.count && count <= FLOW_LIMIT; i++) {
            const trace_note *flow = &content->notes.items[i];
            if (LESSER(flow->time, flow->end) < window.to &&
                GREATER(flow->time, flow->end) >= window.from)
                flows[count++] = *flow;
        }
    }
    walk_end(&walk);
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
    block *content = &asking->content;
    const trace_note *found = NULL;
    track_walk walk;
    walk_start(&walk, asking, trace_find_track(asking->file, TRACK_LOG), window, WALK_FORWARD);
    while (!found && walk_read_block(&walk, content)) {
        for (size_t i = 0; i < content->notes.count && !found; i++) {
            const trace_note *note = &content->notes.items[i];
            if (note->time >= window.from && note->time < window.to && note->tag >= level)
                found = note;
        }
    }

    jd_printer json = json_printer(out);
    if (found) {
        jd_print(&json, "{\"time_ns\": %" PRId64 ", \"track_id\": %u", found->time, found->track);
        json_text_field(&json, "level", level_name(found->tag));
        jd_print(&json, ", \"text\": ");
        json_bytes(&json, found->text, LESSER(found->text_size, MESSAGE_TEXT_SIZE));
    }
    jd_print(&json, found ? "}\n" : "null\n");
    jd_printer_free(&json);
    walk_end(&walk);
}
