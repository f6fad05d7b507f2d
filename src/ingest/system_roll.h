// Finds the systems that were switched by name, but that no recorded process ever used.
#ifndef JUDDER_INGEST_SYSTEM_ROLL_H
#define JUDDER_INGEST_SYSTEM_ROLL_H

#include "base/error.h"
#include "store/catalog.h"

// A zeroed roll is empty. Names are strings of the catalog.
typedef struct {
    jd_map registered;
    jd_map is_listed;
    ARRAY(uint32_t) switched;
} system_roll;

// `event` is a system_event.
void system_roll_note(system_roll *roll, uint32_t name, uint32_t event);
// Adds a diagnostic for each such system, names them all in `warning`, and frees the roll.
void system_roll_finish(system_roll *roll, catalog *all, jd_error *warning);

#endif
