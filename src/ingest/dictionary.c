#include "ingest/dictionary.h"

#include <string.h>

static bool copy_site(void *context, uint32_t id, site_key *out) {
    const dictionary_view *view = context;
    if (!id || id >= view->site_count) return false;
    *out = view->sites[id].key;
    return true;
}

static bool copy_string(void *context, uint32_t id, char out[TEXT_LIMIT], uint32_t *size) {
    const dictionary_view *view = context;
    segment_string entry;
    if (id + sizeof entry > view->string_bytes) return false;
    memcpy(&entry, &view->strings[id], sizeof entry);
    if (entry.size > TEXT_LIMIT || entry.size > view->string_bytes - sizeof entry - id)
        return false;
    memcpy(out, &view->strings[id + sizeof entry], entry.size);
    *size = entry.size;
    return true;
}

static uint32_t count_sites(void *context) {
    return (uint32_t)((const dictionary_view *)context)->site_count;
}

ingest_dictionary dictionary_of(dictionary_view *view) {
    return (ingest_dictionary){copy_site, copy_string, count_sites, view};
}
