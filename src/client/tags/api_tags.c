// The public function for tags. The record gives a change its exact time, and the dictionary has it
// for a recording that begins later.
#include "client/api.h"
#include "event/tag_sites.h"

void judder_tag(const char *key, const char *value) {
    const runtime *host = key && *key ? started() : NULL;
    if (!host) return;
    uint32_t site = host->keep_tag(key, or_empty(value));
    if (site != TAG_UNCHANGED && recording(NULL))
        WRITE_RECORD(host, RECORD_TAG, or_empty(value), host->string(key), site);
}
