// Finds the systems that were switched by name, but that no recorded process ever used.
#ifndef JUDDER_INGEST_SYSTEM_USAGE_H
#define JUDDER_INGEST_SYSTEM_USAGE_H

#include "base/error.h"
#include "store/catalog.h"

// A zeroed one is empty. Names are strings of the catalog.
typedef struct {
    jd_map registered;
    jd_map is_listed;
    ARRAY(uint32_t) switched;
} system_usage;

// `event` is a system_event.
void system_usage_note(system_usage *usage, uint32_t name, uint32_t event);
// Adds a diagnostic for each such system, names them all in `warning`, and frees `usage`.
void system_usage_finish(system_usage *usage, catalog *all, jd_error *warning);

#endif
