#include "client/tags/tags.h"

#include "client/dictionary.h"
#include "client/readers.h"
#include "event/tag_sites.h"

typedef struct {
    _Atomic uint32_t key;   // a string, or 0 while the place is free
    _Atomic uint32_t value; // 1 + a string
    _Atomic uint32_t changes;
} kept_tag;

static kept_tag kept_tags[KEPT_TAG_KEYS];

// NULL if all places are taken by other keys.
static kept_tag *find_kept_tag(uint32_t key) {
    for (kept_tag *tag = kept_tags; tag < kept_tags + KEPT_TAG_KEYS; tag++) {
        uint32_t owner = tag->key;
        if (!owner && atomic_compare_exchange_strong(&tag->key, &owner, key)) return tag;
        if (owner == key) return tag;
    }
    return NULL;
}

static uint32_t add_tag_site(const char *key, const char *value, uint32_t change, uint32_t flags) {
    char count[sizeof "4294967295"] = "";
    char *first = count + sizeof count - 1;
    for (; change; change /= 10) *--first = (char)('0' + change % 10);
    judder_site_ site = {.name = key, .system = first, .unit = value, .flags = SITE_OF_TAG | flags};
    jd_stamp_tag_site(&site, jd_now());
    return jd_intern_site(&site, NULL, false);
}

uint32_t jd_keep_tag(const char *key, const char *value) {
    uint32_t key_string = jd_process_ensure_segment() ? jd_intern_string(key) : 0;
    kept_tag *tag = key_string ? find_kept_tag(key_string) : NULL;
    if (!tag || tag->changes > KEPT_TAG_CHANGES) return 0;

    // Both strings are complete before the ticks are read, which a reader relies on.
    uint32_t value_string = jd_intern_string(value);
    bool has_room = value_string || !*value;
    if (has_room && atomic_exchange(&tag->value, 1 + value_string) == 1 + value_string)
        return TAG_UNCHANGED;
    if (!has_room) tag->changes = KEPT_TAG_CHANGES;
    uint32_t change = ++tag->changes;
    if (change <= KEPT_TAG_CHANGES) return add_tag_site(key, value, change, 0);
    add_tag_site(key, NULL, 0, SITE_ENDS_TAG);
    return 0;
}
