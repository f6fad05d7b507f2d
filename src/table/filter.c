#include "table/filter.h"

#include <sqlite3.h>
#include <string.h>

#include "analysis/tracks.h"

void filter_reset(row_filter *filter) {
    for (size_t i = 0; i < filter->texts.count; i++) {
        text_condition *condition = &filter->texts.items[i];
        for (size_t k = 0; k < condition->choices.count; k++) free(condition->choices.items[k]);
        ARRAY_FREE(condition->choices);
    }
    filter->texts.count = filter->tracks.count = 0;
    filter->lists_tracks = filter->is_empty = false;
    for (size_t key = 0; key < COUNT_OF(filter->ranges); key++)
        filter->ranges[key] = (time_range){0, TIME_LIMIT};
}

void filter_free(row_filter *filter) {
    filter_reset(filter);
    ARRAY_FREE(filter->texts);
    ARRAY_FREE(filter->tracks);
}

bool filter_tests(const row_filter *filter, index_key key) {
    for (size_t i = 0; i < filter->texts.count; i++)
        if (filter->texts.items[i].key == key) return true;
    return false;
}

static size_t trimmed_length(const char *text) {
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ') length--;
    return length;
}

// Holds wherever BINARY, NOCASE or RTRIM would find them equal, so the collation does not matter.
static bool may_be_equal(const char *a, const char *b) {
    size_t length = trimmed_length(a);
    return length == trimmed_length(b) && sqlite3_strnicmp(a, b, (int)length) == 0;
}

static bool matches(const text_condition *condition, const char *text) {
    for (size_t i = 0; i < condition->choices.count; i++) {
        const char *choice = condition->choices.items[i];
        if (condition->match == MATCH_EQUAL  ? may_be_equal(choice, text)
            : condition->match == MATCH_LIKE ? sqlite3_strlike(choice, text, 0) == 0
                                             : sqlite3_strglob(choice, text) == 0)
            return true;
    }
    return false;
}

bool filter_allows_text(const row_filter *filter, index_key key, const char *text) {
    for (size_t i = 0; i < filter->texts.count; i++)
        if (filter->texts.items[i].key == key && !matches(&filter->texts.items[i], text))
            return false;
    return true;
}

bool filter_allows_track(const row_filter *filter, uint32_t track) {
    time_range range = filter->ranges[KEY_TRACK];
    if (track < range.from || track >= range.to) return false;
    return !filter->lists_tracks || lists_track(&filter->tracks, track);
}
