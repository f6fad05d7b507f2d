#include "analysis/event_search.h"

#include "analysis/text_search.h"
#include "analysis/tracks.h"

static int by_start(const void *left, const void *right) {
    const found_event *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->serial, b->serial);
}

static void keep_first(event_page *page, size_t limit) {
    ARRAY_SORT(page->events, by_start);
    while (page->events.count > limit ||
           (page->bytes > EVENT_PAGE_BYTES && page->events.count > 1)) {
        found_event *last = &page->events.items[--page->events.count];
        page->bytes -= last->size;
        free(last->row);
        page->has_more = true;
    }
}

// The ids are those of the trace that was asked, also where the cursor reads derived events.
static const char *text_in_column(query *asking, column_type type, event_value value) {
    const catalog *all = trace_catalog(asking->file);
    uint32_t id = (uint32_t)value.integer;
    switch (type) {
    case COLUMN_TEXT: return value.text;
    case COLUMN_STRING: return catalog_string(all, id);
    case COLUMN_SITE_NAME: return catalog_site_name(all, id);
    case COLUMN_STACK: return id ? catalog_stack_text(all, id, &asking->text) : "";
    default: return "";
    }
}

static bool has_text(query *asking, const event_cursor *cursor, const char *wanted) {
    const event_schema *schema = cursor->binding.schema;
    for (size_t i = 0; i < schema->width; i++) {
        const char *text = text_in_column(asking, schema->columns[i].type, cursor->values[i]);
        if (contains_in_any_case(text, wanted)) return true;
    }
    return false;
}

static bool passes(query *asking, const event_cursor *cursor, const event_filter *filter) {
    const event_schema *schema = cursor->binding.schema;
    uint32_t track = event_actor(schema, cursor->values);
    if (filter->tracks && track && !lists_track(filter->tracks, track)) return false;
    if ((uint64_t)event_tag(schema, cursor->values) < filter->least_choice) return false;
    return !filter->text || !*filter->text || has_text(asking, cursor, filter->text);
}

// Threads deliver their events in batches, so a later block may still hold an earlier event.
// A full page therefore narrows the range, and does not end the walk.
event_page search_events(query *asking, const event_kind *kind, event_filter filter, size_t limit) {
    event_page page = {0};
    uint64_t serial = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, kind, filter.range, WALK_FORWARD);
    for (const void *row; (row = event_cursor_next(&cursor));) {
        int64_t start = cursor.values[cursor.binding.schema->start].integer;
        if (!jd_overlaps(cursor.walk.range, start, start) || !passes(asking, &cursor, &filter))
            continue;
        if (filter.skip && start == filter.range.from) {
            filter.skip--;
            continue;
        }
        ARRAY_PUSH(page.events,
                   (found_event){start, serial++, event_copy(kind, row), event_size(kind, row)});
        page.bytes += ARRAY_LAST(page.events).size;
        if (page.events.count / 2 <= limit && page.bytes / 2 <= EVENT_PAGE_BYTES) continue;
        keep_first(&page, limit);
        if (page.has_more)
            cursor.walk.range.to = limit ? ARRAY_LAST(page.events).start : filter.range.from;
    }
    event_cursor_end(&cursor);
    keep_first(&page, limit);
    return page;
}

event_filter filter_after(event_filter filter, const event_page *page) {
    for (size_t i = 0; i < page->events.count; i++) {
        if (page->events.items[i].start != filter.range.from) filter.skip = 0;
        filter.range.from = page->events.items[i].start;
        filter.skip++;
    }
    return filter;
}

void event_page_free(event_page *page) {
    for (size_t i = 0; i < page->events.count; i++) free(page->events.items[i].row);
    ARRAY_FREE(page->events);
}
