// Finds events of any kind in order of time, a page at a time.
#ifndef JUDDER_ANALYSIS_EVENT_SEARCH_H
#define JUDDER_ANALYSIS_EVENT_SEARCH_H

#include "analysis/range.h"
#include "store/events/cursor.h"

enum { EVENT_PAGE_LIMIT = 10000, EVENT_PAGE_BYTES = 32 << 20 };

// An event has to pass all of these.
typedef struct {
    time_range range;         // in which it starts
    const track_list *tracks; // in order of id, or NULL for all. An event with no track passes.
    uint32_t least_choice;    // of its first COLUMN_CHOICE, such as the level of a message
    const char *text;         // that a text, a name or a stack of it contains, in any case; or NULL
    uint64_t skip; // so many that pass the rest, at the very start of the range, are left out
} event_filter;

typedef struct {
    int64_t start;
    uint64_t serial; // orders those of one time as they were written
    void *row;       // a struct of the kind
    size_t size;     // with its texts
} found_event;

typedef struct {
    ARRAY(found_event) events; // in order of start
    size_t bytes;
    bool has_more; // later ones pass too
} event_page;

// The first `limit` events that pass, or fewer if those have over EVENT_PAGE_BYTES.
// Release them with event_page_free().
event_page search_events(query *asking, const event_kind *kind, event_filter filter, size_t limit);
// The filter that finds what follows a page.
event_filter filter_after(event_filter filter, const event_page *page);
void event_page_free(event_page *page);

#endif
