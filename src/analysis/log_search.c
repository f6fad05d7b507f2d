#include "analysis/log_search.h"

#include "analysis/text_search.h"
#include "store/events/cursor.h"

static int by_time(const void *left, const void *right) {
    const log_message *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->serial, b->serial);
}

static void keep_first(log_page *page, size_t limit) {
    ARRAY_SORT(page->messages, by_time);
    for (; page->messages.count > limit; page->messages.count--) {
        free(ARRAY_LAST(page->messages).text);
        page->has_more = true;
    }
}

log_message log_message_of(const trace_message *stored) {
    return (log_message){stored->time, stored->thread, stored->level,
                         .text = jd_copy_text(stored->text)};
}

// Counts down the filter's `skip`.
static void add_if_wanted(log_page *page, log_message message, log_filter *filter) {
    bool is_wanted = !filter->text || contains_in_any_case(message.text, filter->text);
    if (is_wanted && filter->skip && message.time == filter->range.from) {
        filter->skip--;
        is_wanted = false;
    }
    if (is_wanted) ARRAY_PUSH(page->messages, message);
    else free(message.text);
}

// Threads deliver their messages in batches, so a later block may still hold an earlier message.
// A full page therefore narrows the range, and does not end the walk.
log_page search_log(query *asking, log_filter filter, size_t limit) {
    jd_map threads = {0};
    for (size_t i = 0; filter.threads && i < filter.threads->count; i++)
        jd_map_put(&threads, filter.threads->items[i], 1);

    log_page page = {0};
    uint64_t serial = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &message_events, filter.range, WALK_FORWARD);
    for (const trace_message *next; (next = event_cursor_next(&cursor));) {
        if (next->level >= filter.least_level &&
            (!filter.threads || !next->thread || jd_map_get(&threads, next->thread))) {
            log_message message = log_message_of(next);
            message.serial = serial++;
            add_if_wanted(&page, message, &filter);
        }
        if (page.messages.count / 2 <= limit) continue;
        keep_first(&page, limit);
        cursor.walk.range.to = limit ? ARRAY_LAST(page.messages).time + 1 : filter.range.from;
    }
    event_cursor_end(&cursor);
    keep_first(&page, limit);
    jd_map_free(&threads);
    return page;
}

void log_page_free(log_page *page) {
    for (size_t i = 0; i < page->messages.count; i++) free(page->messages.items[i].text);
    ARRAY_FREE(page->messages);
}
