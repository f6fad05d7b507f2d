#ifndef JUDDER_ANSWERS_EVENTS_H
#define JUDDER_ANSWERS_EVENTS_H

#include "analysis/event_search.h"
#include "table/feature.h"

// Adds to the open object the first page of the events that pass, and whether there are "more".
void put_event_page(const question *asked, const char *key, const event_kind *kind,
                    const table_view *view, event_filter filter);

#endif
