// Tags: facts about a run, as keys and values. A trace has a row for each change of one.
#ifndef JUDDER_FEATURES_TAGS_TAGS_H
#define JUDDER_FEATURES_TAGS_TAGS_H

#include "store/events/cursor.h"

// Of two rows with one time, the later holds.
typedef struct {
    int64_t time;
    uint32_t program, pid; // a string and the system's id; both 0 if the recorder gave the tag
    uint32_t key;          // a string
    const char *value;
} trace_tag;

extern const typed_column tag_columns[];
extern const event_kind tag_events;

enum { LISTED_TAG_LIMIT = 1000 };

typedef struct {
    ARRAY(trace_tag) tags;
    bool has_more; // than LISTED_TAG_LIMIT
} tag_list;

// The last value of each key in each process, in the order in which they were first set.
tag_list list_tags(query *asking);
void tag_list_free(tag_list *list);

#endif
