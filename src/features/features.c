#include "analysis/explain/inquiry.h"
#include "ingest/records.h"
#include "store/events/derived.h"
#include "table/feature.h"

#include <string.h>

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
    ROW(memory_feature)                                                                            \
    ROW(fiber_feature)                                                                             \
    ROW(image_feature)                                                                             \
    ROW(call_stack_feature)                                                                        \
    ROW(tag_feature)                                                                               \
    ROW(message_feature)                                                                           \
    ROW(event_feature)                                                                             \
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

const derivation *nth_derivation(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i]->derives && index-- == 0) return features[i]->derives;
    return NULL;
}

const clue_finder *nth_clue_finder(size_t index) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i]->clues && index-- == 0) return features[i]->clues;
    return NULL;
}

static void add_plain_table(table_list *tables, const event_kind *kind) {
    trace_table *plain = &tables->plain[tables->plain_count++];
    *plain = (trace_table){
        kind->name, kind->purpose, {.columns = kind->columns}, &stored_rows, .events = kind};
    ARRAY_PUSH(tables->all, plain);
}

static bool has_table(const table_list *tables, const char *name) {
    for (size_t i = 0; i < tables->all.count; i++)
        if (strcmp(tables->all.items[i]->name, name) == 0) return true;
    return false;
}

table_list list_tables(const catalog *all) {
    size_t most = COUNT_OF(features) * FEATURE_PART_LIMIT + (all ? all->schemas.count : 0);
    table_list tables = {.plain = jd_alloc(most, sizeof(trace_table))};
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        for (const trace_table *const *each = features[i]->tables; *each; each++)
            ARRAY_PUSH(tables.all, *each);
        for (const event_kind *const *each = features[i]->events; *each; each++)
            add_plain_table(&tables, *each);
    }
    for (size_t i = 0; all && i < all->schemas.count; i++) {
        const event_kind *kind = &all->schemas.items[i]->kind;
        if (!kind->is_internal && !has_table(&tables, kind->name)) add_plain_table(&tables, kind);
    }
    return tables;
}

void table_list_free(table_list *tables) {
    ARRAY_FREE(tables->all);
    free(tables->plain);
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
