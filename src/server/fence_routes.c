// The marks and arrows of fences.
#include <inttypes.h>

#include "analysis/fence_views.h"
#include "server/answers.h"
#include "server/json.h"
#include "server/parameters.h"

static void print_fence(jd_printer *json, const catalog *all, const fence_event *event) {
    json_text_field(json, "fence", catalog_string(all, event->name));
    jd_print(json, ", \"value\": %" PRIu64, event->value);
}

bool answer_fences(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    time_range window;
    if (!get_window(parameters, &window, error)) return false;
    const fence_index *fences = trace_fences(asking->file);
    fence_marks marks = {0};
    list_fence_marks(fences, window, &marks);

    jd_printer json = json_printer(body);
    jd_print(&json, "{\"marks\": [");
    for (size_t i = 0; i < marks.count; i++) {
        const fence_mark *mark = &marks.items[i];
        const fence_event *signal = releasing_signal(fences, mark->event);
        jd_print(&json,
                 "%s\n{\"track_id\": %u, \"kind\": \"%s\", \"count\": %" PRIu64
                 ", \"from_ns\": %" PRId64 ", \"to_ns\": %" PRId64 ", \"stalled_ns\": %" PRId64,
                 i ? "," : "", mark->event->track, mark->action == FENCE_WAIT ? "wait" : "signal",
                 mark->count, mark->covers.from, mark->covers.to, mark->stalled);
        print_fence(&json, trace_catalog(asking->file), mark->event);
        if (signal)
            jd_print(&json, ", \"signaler_track_id\": %u, \"stall_ns\": %" PRId64, signal->track,
                     stall_of(fences, mark->event));
        else jd_print(&json, ", \"signaler_track_id\": null, \"stall_ns\": null");
        jd_print(&json, "}");
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    ARRAY_FREE(marks);
    return true;
}

static void print_end(jd_printer *json, const fence_event *event, const trace_zone *anchor) {
    jd_print(json, "{\"track_id\": %u, \"time_ns\": %" PRId64, event->track, event->time);
    if (anchor->track)
        jd_print(json, ", \"anchor\": {\"track_id\": %u, \"depth\": %u}", anchor->track,
                 anchor->depth);
    else jd_print(json, ", \"anchor\": null");
    jd_print(json, "}");
}

bool answer_arrows(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    int64_t duration;
    trace_zone zone = {0};
    if (!get_track(parameters, "track", &zone.track, error) ||
        !get_number(parameters, "from", 0, TIME_LIMIT - 1, &zone.start, error) ||
        !get_number(parameters, "dur", 0, TIME_LIMIT - 1, &duration, error) ||
        !get_optional_number(parameters, "depth", DEPTH_LIMIT - 1, &zone.depth, error))
        return false;

    zone.end = zone.start + duration;
    fence_arrows arrows = {0};
    uint64_t count = list_fence_arrows(asking, &zone, &arrows);

    jd_printer json = json_printer(body);
    jd_print(&json, "{\"arrow_count\": %" PRIu64 ", \"arrows\": [", count);
    for (size_t i = 0; i < arrows.count; i++) {
        const fence_arrow *arrow = &arrows.items[i];
        jd_print(&json, "%s\n{\"signal\": ", i ? "," : "");
        print_end(&json, arrow->signal, &arrow->from);
        jd_print(&json, ", \"wait\": ");
        print_end(&json, arrow->wait, &arrow->to);
        print_fence(&json, trace_catalog(asking->file), arrow->wait);
        jd_print(&json, "}");
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    ARRAY_FREE(arrows);
    return true;
}
