// The routes that find hitches and explain them.
#include <inttypes.h>

#include "analysis/explain/explain.h"
#include "server/answers.h"
#include "server/json.h"
#include "server/parameters.h"

enum { HITCHES_LISTED = 50 };

bool answer_explain(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    uint32_t set;
    int64_t number = -1;
    if (!get_frame_set(parameters, trace_catalog(asking->file), &set, error) ||
        (has_parameter(parameters, "frame") &&
         !get_number(parameters, "frame", 0, TIME_LIMIT - 1, &number, error)))
        return false;
    explanations found = number < 0 ? explain_hitches(asking, set, ALL_TIME, HITCHES_LISTED)
                                    : explain_frame(asking, set, (uint64_t)number);
    jd_printer json = json_printer(body);
    print_explanations(&json, trace_catalog(asking->file), &found, FORMAT_JSON, 0);
    jd_printer_free(&json);
    explanations_free(&found);
    return true;
}

// Past either end it starts over at the other.
bool answer_hitch(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    uint32_t set;
    int64_t time;
    bool goes_back = has_parameter(parameters, "before");
    if (!get_frame_set(parameters, trace_catalog(asking->file), &set, error) ||
        !get_number(parameters, goes_back ? "before" : "from", 0, TIME_LIMIT, &time, error))
        return false;
    rated_frames hitches = find_hitches(asking, set, ALL_TIME).hitches;
    size_t next = 0;
    while (next < hitches.count && hitches.items[next].time.from < time) next++;
    if (goes_back) next += hitches.count - 1;
    if (hitches.count)
        jd_put_format(body, "{\"number\": %" PRIu64 "}\n",
                      hitches.items[next % hitches.count].number);
    else jd_put_format(body, "null\n");
    ARRAY_FREE(hitches);
    return true;
}
