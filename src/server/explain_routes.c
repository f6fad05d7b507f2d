// The routes that find hitches and explain them.
#include <inttypes.h>

#include "analysis/explain/explain.h"
#include "server/answers.h"
#include "server/json.h"
#include "server/parameters.h"

enum { HITCHES_LISTED = 50, STRIP_COLUMNS = 4096 };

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

// Of the hitches that start in one column of the widest strip, only the longest can be seen.
static void keep_longest_of_columns(rated_frames *hitches, int64_t duration) {
    int64_t column = duration / STRIP_COLUMNS + 1;
    size_t kept = 0;
    for (size_t i = 0; i < hitches->count; i++) {
        rated_frame next = hitches->items[i];
        if (!kept || next.time.from / column != hitches->items[kept - 1].time.from / column)
            hitches->items[kept++] = next;
        else if (length_of_range(next.time) > length_of_range(hitches->items[kept - 1].time))
            hitches->items[kept - 1] = next;
    }
    hitches->count = kept;
}

bool answer_hitches(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    uint32_t set;
    if (!get_frame_set(parameters, trace_catalog(asking->file), &set, error)) return false;
    rated_frames hitches = find_hitches(asking, set, ALL_TIME).hitches;
    jd_put_format(body, "{\"hitch_count\": %zu, \"hitches\": [", hitches.count);
    keep_longest_of_columns(&hitches, trace_get_facts(asking->file).duration);
    for (size_t i = 0; i < hitches.count; i++) {
        const rated_frame *one = &hitches.items[i];
        jd_put_format(
            body, "%s{\"number\": %" PRIu64 ", \"start_ns\": %" PRId64 ", \"dur_ns\": %" PRId64 "}",
            i ? ",\n" : "", one->number, one->time.from, length_of_range(one->time));
    }
    jd_put_format(body, "]}\n");
    ARRAY_FREE(hitches);
    return true;
}
