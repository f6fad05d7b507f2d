// Looks ids up in a segment's dictionary, or in a copy of its start. Any of it may be nonsense.
#ifndef JUDDER_INGEST_DICTIONARY_H
#define JUDDER_INGEST_DICTIONARY_H

#include "event/segment.h"

// Copies entries out of a process's dictionary. The first two return false for an id that has none.
typedef struct {
    bool (*site)(void *context, uint32_t id, site_key *out);
    bool (*string)(void *context, uint32_t id, char out[TEXT_LIMIT], uint32_t *size);
    uint32_t (*site_end)(void *context); // the sites that it holds have lower ids
    void *context;
} ingest_dictionary;

typedef struct {
    const segment_site *sites;
    size_t site_count;
    const char *strings;
    size_t string_bytes;
} dictionary_view;

// The view has to last, and may change meanwhile.
ingest_dictionary dictionary_of(dictionary_view *view);

#endif
