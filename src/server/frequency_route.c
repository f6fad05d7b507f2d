// The time that each GPU spent at each of its frequencies.
#include <inttypes.h>

#include "analysis/residency.h"
#include "server/answers.h"
#include "server/json.h"
#include "server/parameters.h"

static void print_times(jd_printer *json, const char *key, time_statistics times, uint64_t count) {
    jd_print(json, ", \"%s\": ", key);
    if (!count) {
        jd_print(json, "null");
        return;
    }
    jd_print(json,
             "{\"count\": %" PRIu64 ", \"total_ns\": %" PRId64 ", \"min_ns\": %" PRId64
             ", \"max_ns\": %" PRId64,
             count, times.total, times.min, times.max);
    json_number_field(json, "mean_ns", (double)times.total / (double)count);
    jd_print(json, "}");
}

static void print_levels(jd_printer *json, uint32_t gpu, const level_summaries *levels,
                         size_t *listed) {
    double whole = 0;
    for (size_t i = 0; i < levels->count; i++) whole += (double)levels->items[i].time.total;
    for (size_t i = 0; i < levels->count; i++) {
        const level_summary *level = &levels->items[i];
        jd_print(json, "%s\n{\"track_id\": %u, \"frequency_hz\": %" PRIu64, (*listed)++ ? "," : "",
                 gpu, level->khz * UINT64_C(1000));
        json_number_field(json, "total_percent", 100 * (double)level->time.total / whole);
        print_times(json, "time", level->time, level->windows);
        print_times(json, "run", level->run, level->measured);
        print_times(json, "idle", level->idle, level->measured);
        jd_print(json, "}");
    }
}

bool answer_frequency(query *asking, const char *parameters, jd_buffer *body, jd_error *error) {
    time_range range;
    if (!get_optional_window(parameters, &range, error)) return false;

    const catalog *all = trace_catalog(asking->file);
    jd_printer json = json_printer(body);
    level_summaries levels = {0};
    size_t listed = 0;
    jd_print(&json, "{\"levels\": [");
    for (uint32_t gpu = 1; gpu < catalog_end(all, TABLE_TRACKS); gpu++) {
        if (catalog_get_track(all, gpu)->kind != TRACK_RESIDENCY) continue;
        summarise_residency(asking, gpu, range, &levels);
        print_levels(&json, gpu, &levels, &listed);
    }
    jd_print(&json, "]}\n");
    jd_printer_free(&json);
    ARRAY_FREE(levels);
    return true;
}
