// The parts of making an excerpt, which excerpt.c puts together.
#ifndef JUDDER_FORMATS_CUT_EXCERPT_PRIVATE_H
#define JUDDER_FORMATS_CUT_EXCERPT_PRIVATE_H

#include "record/symbols/better_names.h"
#include "store/query.h"
#include "store/writer.h"

// ---- excerpt_catalog.c

// Copies entries from one catalog to another, as they are asked for.
// Set the first two fields, and the third if the stacks are to get better names. Zero the rest.
typedef struct {
    const catalog *from;
    catalog *to;
    const better_names *better;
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

// ---- excerpt_events.c

void copy_events(query *asking, const event_schema *schema, time_range range, catalog_copier *names,
                 trace_writer *writer);
// One row, whether or not it lies in the range.
void copy_event(const event_schema *schema, const event_value *row, time_range range,
                catalog_copier *names, trace_writer *writer);

// ---- native_zones.c

// For a copy of the whole trace. Each track that it writes to becomes a key of `remade`.
void remake_native_zones(query *asking, catalog_copier *names, trace_writer *writer,
                         jd_map *remade);

// ---- derived_frames.c

// Adds frames to a whole copy of the trace, as the default set. In each process they come from the
// track that has the most. A name that ends in * matches all that start like it.
bool add_frames(query *asking, const char *name, trace_writer *copy, jd_error *error);

#endif
