#include "analysis/explain/inquiry.h"
#include "ingest/records.h"
#include "table/feature.h"

#define FEATURES(ROW)                                                                              \
    ROW(overview_feature)                                                                          \
    ROW(track_feature)                                                                             \
    ROW(zone_feature)                                                                              \
    ROW(zone_lookup_feature)                                                                       \
    ROW(tile_feature)                                                                              \
    ROW(highlight_feature)                                                                         \
    ROW(argument_feature)                                                                          \
    ROW(report_feature)                                                                            \
    ROW(frame_feature)                                                                             \
    ROW(explain_feature)                                                                           \
    ROW(counter_feature)                                                                           \
    ROW(register_feature)                                                                          \
    ROW(flow_feature)                                                                              \
    ROW(fence_feature)                                                                             \
    ROW(lock_feature)                                                                              \
    ROW(queue_feature)                                                                             \
    ROW(frequency_feature)                                                                         \
    ROW(sampling_feature)                                                                          \
    ROW(message_feature)                                                                           \
    ROW(thread_feature)                                                                            \
    ROW(compare_feature)                                                                           \
    ROW(sql_feature)

#define DECLARE(name) extern const feature name;
FEATURES(DECLARE)

#define ADDRESS(name) &(name),
static const feature *const features[] = {FEATURES(ADDRESS)};

const feature *nth_feature(size_t index) {
    return index < COUNT_OF(features) ? features[index] : NULL;
}

const record_reader *nth_record_reader(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i]->records && index-- == 0) return features[i]->records;
    return NULL;
}

const clue_finder *nth_clue_finder(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i]->clues && index-- == 0) return features[i]->clues;
    return NULL;
}

const trace_table *nth_table(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        for (const trace_table *const *each = features[i]->tables; *each; each++)
            if (index-- == 0) return *each;
    return NULL;
}

const answer *nth_command(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        for (const answer *const *each = features[i]->commands; *each; each++)
            if (index-- == 0) return *each;
    return NULL;
}

const answer *nth_route(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        for (const answer *const *each = features[i]->routes; *each; each++)
            if (index-- == 0) return *each;
    return NULL;
}
