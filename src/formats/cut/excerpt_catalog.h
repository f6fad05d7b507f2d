// Copies entries from one catalog to another, as they are asked for.
#ifndef JUDDER_FORMATS_CUT_EXCERPT_CATALOG_H
#define JUDDER_FORMATS_CUT_EXCERPT_CATALOG_H

#include "store/trace.h"

// Set the first two fields and zero the rest.
typedef struct {
    const catalog *from;
    catalog *to;
    ARRAY(uint32_t) strings, sites, stacks; // the new ids, by the old
} catalog_copier;

uint32_t copy_string(catalog_copier *self, uint32_t id);
uint32_t copy_site(catalog_copier *self, uint32_t id);
uint32_t copy_module(catalog_copier *self, uint32_t id);
uint32_t copy_location(catalog_copier *self, uint32_t id);
uint32_t copy_stack(catalog_copier *self, uint32_t id);
// All processes, tracks and sources, under the same ids, and all that is wrong with the file.
void copy_tables(catalog_copier *self, time_range range);
void catalog_copier_free(catalog_copier *self);

#endif
