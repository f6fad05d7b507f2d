// Keeps the process's tags in its dictionary. See event/tag_sites.h.
// It takes no lock once the process has its segment, so a signal handler may call it.
#ifndef JUDDER_CLIENT_TAGS_TAGS_H
#define JUDDER_CLIENT_TAGS_TAGS_H

#include <stdint.h>

// Returns the site of this change, 0 if it is not kept, or TAG_UNCHANGED. Neither text is NULL.
uint32_t jd_keep_tag(const char *key, const char *value);

#endif
