// Copies the events of any kind into an excerpt, by the rules that their schema gives.
#ifndef JUDDER_FORMATS_CUT_EXCERPT_EVENTS_H
#define JUDDER_FORMATS_CUT_EXCERPT_EVENTS_H

#include "formats/cut/excerpt_catalog.h"
#include "store/query.h"
#include "store/writer.h"

void copy_events(query *asking, const event_schema *schema, time_range range, catalog_copier *names,
                 trace_writer *writer);

#endif
