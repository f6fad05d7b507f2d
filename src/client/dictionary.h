// Interns strings and call sites by content, into the segment's dictionary.
// It takes no lock and allocates nothing, so a signal handler may interrupt it and call it.
#ifndef JUDDER_CLIENT_DICTIONARY_H
#define JUDDER_CLIENT_DICTIONARY_H

#include "event/segment.h"

// Starts the dictionary of a new segment: empty, or as a copy of `inherited`.
void jd_dictionary_prepare(segment *fresh, segment *inherited);

// See `runtime` for these two.
uint32_t jd_intern_string(const char *text);
uint32_t jd_intern_site(judder_site_ *site, const char *name, bool is_zone);

const char *jd_string_text(uint32_t id);

// Fills a ring that has just started. Later entries go into it as they are made.
void jd_dictionary_copy_to_ring(void);
// Whether every entry that had its room before this call is complete.
bool jd_dictionary_is_quiet(void);
// Copies memory that other threads may be writing to, for a caller that can tell what is sound.
void jd_copy_racing(void *into, const void *from, size_t size);

// The bytes of `text` that fit TEXT_LIMIT. Reports trouble if that is not all of it.
uint32_t jd_text_size(const char *text);

#endif
