// Call sites that a C++ program describes by the signature of their function.
#ifndef JUDDER_INGEST_SIGNATURES_H
#define JUDDER_INGEST_SIGNATURES_H

#include "event/function_names.h"
#include "store/catalog.h"

// Replaces the signature with the function's name, also where it is the site's name.
static inline void shorten_signature(catalog *all, catalog_site *site) {
    char name[FUNCTION_NAME_SIZE];
    if (jd_function_name(name, catalog_string(all, site->function), site->line) != name) return;
    uint32_t shortened = catalog_add_string(all, name);
    if (site->name == site->function) site->name = shortened;
    site->function = shortened;
}

#endif
