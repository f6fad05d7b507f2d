// How a program keeps its tags: as sites of its dictionary. The dictionary outlasts recordings and
// goes wherever the events go, so a recording that lacks a tag's record still finds its value.
//
// Each change of a tag is a site with SITE_OF_TAG. Its name is the key and its unit the value. Its
// system is the count of the key's changes, so that no two are taken for one. Its line and its
// colour have the ticks of the change, without their lowest bits.
#ifndef JUDDER_EVENT_TAG_SITES_H
#define JUDDER_EVENT_TAG_SITES_H

#include "event/segment.h"

// In a site's flags. The second says that the dictionary has no more values of this key.
#define SITE_OF_TAG 0x80u
#define SITE_ENDS_TAG 0x40u

// They leave the dictionary to the names of zones. Past them a tag has only its records.
enum { KEPT_TAG_KEYS = 256, KEPT_TAG_CHANGES = 1000 };

// In place of a site: the tag has that value already.
#define TAG_UNCHANGED UINT32_MAX

static inline void jd_stamp_tag_site(judder_site_ *site, uint64_t ticks) {
    site->line = (uint32_t)(ticks >> 32);
    site->color = (uint32_t)ticks >> 8;
}

static inline uint64_t jd_ticks_of_tag_site(const site_key *key) {
    return (uint64_t)key->line << 32 | (uint64_t)(key->look & 0xffffff) << 8;
}

#endif
