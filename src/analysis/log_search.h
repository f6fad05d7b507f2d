// Finds logged messages.
#ifndef JUDDER_ANALYSIS_LOG_SEARCH_H
#define JUDDER_ANALYSIS_LOG_SEARCH_H

#include "analysis/range.h"
#include "store/events/builtin.h"

// A message has to pass all of these.
typedef struct {
    time_range range;
    const track_list *threads; // NULL for all. A message with no thread always passes.
    uint32_t least_level;      // a judder_level
    const char *text;          // that it contains, in any case; or NULL
    uint32_t skip; // so many that pass the rest, at the very start of the range, are left out
} log_filter;

typedef struct {
    int64_t time;
    uint32_t thread, level;
    char *text;      // valid UTF-8
    uint64_t serial; // orders those of one time as they were written
} log_message;

typedef struct {
    ARRAY(log_message) messages; // in order of time
    bool has_more;               // later ones pass too
} log_page;

// With a copy of its text, for a page to own.
log_message log_message_of(const trace_message *stored);
// The first `limit` messages that pass. Release them with log_page_free().
log_page search_log(query *asking, log_filter filter, size_t limit);
void log_page_free(log_page *page);

#endif
