#include "ingest/system_roll.h"

#include "event/word.h"

void system_roll_note(system_roll *roll, uint32_t name, uint32_t event) {
    if (event == SYSTEM_REGISTERED || event == SYSTEM_UNREGISTERED) {
        jd_map_put(&roll->registered, name, 1);
    } else if (!jd_map_get(&roll->is_listed, name)) {
        jd_map_put(&roll->is_listed, name, 1);
        ARRAY_PUSH(roll->switched, name);
    }
}

void system_roll_finish(system_roll *roll, catalog *all, jd_error *warning) {
    jd_buffer names = {0};
    for (size_t i = 0; i < roll->switched.count; i++) {
        if (jd_map_get(&roll->registered, roll->switched.items[i])) continue;
        const char *name = catalog_string(all, roll->switched.items[i]);
        jd_put_format(&names, "%s'%s'", names.count ? ", " : "", name);
        catalog_diagnose(all, "unknown_system", 1,
                         "the system '%s' was switched on or off, but nothing used it", name);
    }
    if (names.count)
        jd_fail(warning, "nothing in the program used the system %.800s; is it misspelt?",
                (const char *)names.items);
    ARRAY_FREE(names);
    ARRAY_FREE(roll->switched);
    jd_map_free(&roll->registered);
    jd_map_free(&roll->is_listed);
}
