#include "features/tags/tags.h"

#include "answers/columns.h"
#include "base/hash.h"

const typed_column tag_columns[] = {
    {"key", COLUMN_STRING, FIELD(trace_tag, key), "its name", "tag", .in_cut = IN_CUT_IDENTIFIES},
    {"value", COLUMN_TEXT, FIELD(trace_tag, value), "its value from then on", .heading = "value"},
    {"process", COLUMN_STRING, FIELD(trace_tag, program),
     "the program that set it; null if 'record --tag' did", "process", .is_optional = true,
     .in_cut = IN_CUT_IDENTIFIES},
    {"pid", COLUMN_ID, FIELD(trace_tag, pid), "the id of that", "pid", .is_optional = true,
     .in_cut = IN_CUT_IDENTIFIES},
    {"time_ns", COLUMN_TIME, FIELD(trace_tag, time), "when it was set; 0 if before the trace",
     "since", .key = KEY_START},
    {0},
};

// Tags alone are no reason to replace an earlier recording, so they count as ambient.
const event_kind tag_events = {"tag",
                               "Facts about the run, with a row for each change",
                               tag_columns,
                               sizeof(trace_tag),
                               .cut = CUT_CARRIES,
                               .is_ambient = true};

tag_list list_tags(query *asking) {
    tag_list list = {0};
    jd_map places = {0}; // from a hash of a process and a key to 1 + an index
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &tag_events, ALL_TIME, WALK_FORWARD);
    for (const trace_tag *next; (next = event_cursor_next(&cursor));) {
        uint64_t subject = jd_hash_word(jd_pair(next->program, next->pid)) + next->key;
        size_t place = jd_map_get(&places, subject) - 1;
        if (place >= list.tags.count) {
            place = list.tags.count;
            list.has_more |= place == LISTED_TAG_LIMIT;
            if (place == LISTED_TAG_LIMIT) continue;
            ARRAY_PUSH(list.tags, (trace_tag){0});
            jd_map_put(&places, subject, list.tags.count);
        }
        trace_tag *last = &list.tags.items[place];
        if (next->time < last->time) continue;
        free((char *)last->value);
        *last = *next;
        last->value = jd_copy_text(next->value);
    }
    event_cursor_end(&cursor);
    jd_map_free(&places);
    return list;
}

void tag_list_free(tag_list *list) {
    for (size_t i = 0; i < list->tags.count; i++) free((char *)list->tags.items[i].value);
    ARRAY_FREE(list->tags);
}
