#include "ingest/system_usage.h"

#include "event/word.h"

void system_usage_note(system_usage *usage, uint32_t name, uint32_t event) {
    if (event == SYSTEM_REGISTERED || event == SYSTEM_UNREGISTERED) {
        jd_map_put(&usage->registered, name, 1);
    } else if (!jd_map_get(&usage->is_listed, name)) {
        jd_map_put(&usage->is_listed, name, 1);
        ARRAY_PUSH(usage->switched, name);
    }
}

void system_usage_finish(system_usage *usage, catalog *all, jd_error *warning) {
    jd_buffer names = {0};
    for (size_t i = 0; i < usage->switched.count; i++) {
        if (jd_map_get(&usage->registered, usage->switched.items[i])) continue;
        const char *name = catalog_string(all, usage->switched.items[i]);
        jd_put_format(&names, "%s'%s'", names.count ? ", " : "", name);
        catalog_diagnose(all, DIAGNOSTIC_UNKNOWN_SYSTEM, 1,
                         "the system '%s' was switched on or off, but nothing used it", name);
    }
    if (names.count)
        jd_fail(warning, "nothing in the program used the system %.800s; is it misspelt?",
                (const char *)names.items);
    ARRAY_FREE(names);
    ARRAY_FREE(usage->switched);
    jd_map_free(&usage->registered);
    jd_map_free(&usage->is_listed);
}
