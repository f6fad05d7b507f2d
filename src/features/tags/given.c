#include "features/tags/given.h"

#include <string.h>

#include "event/word.h"
#include "features/tags/tags.h"

bool check_given_tags(const text_list *tags, jd_error *error) {
    for (size_t i = 0; i < tags->count; i++) {
        const char *tag = tags->items[i];
        size_t key_size = strcspn(tag, "=");
        if (!key_size || !tag[key_size])
            return jd_fail(error, "--tag takes KEY=VALUE, such as build=1234, not '%.200s'", tag);
        if (key_size > TEXT_LIMIT || strlen(tag + key_size + 1) > TEXT_LIMIT)
            return jd_fail(error, "--tag takes a key and a value of at most %d bytes each",
                           TEXT_LIMIT);
    }
    return true;
}

void write_given_tags(trace_writer *writer, const text_list *tags) {
    for (size_t i = 0; i < tags->count; i++) {
        const char *tag = tags->items[i];
        size_t key_size = strcspn(tag, "=");
        const char *value = tag + key_size + 1;
        trace_tag row = {.key = catalog_add_text(writer_catalog(writer), tag, key_size),
                         .value = writer_text(writer, value, strlen(value))};
        writer_event(writer, &tag_events, &row);
    }
}
