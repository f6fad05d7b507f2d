// The arguments of an event, packed one after the other. Two lists are joined by joining their
// bytes.
#ifndef JUDDER_FORMATS_IMPORT_DRAFT_ARGUMENTS_H
#define JUDDER_FORMATS_IMPORT_DRAFT_ARGUMENTS_H

#include "formats/text.h"
#include "store/events/builtin.h"

typedef struct {
    uint32_t key; // a string of the catalog
    argument_type type;
    union {
        int64_t integer;
        double real;
    };
    text_view text;
} argument;

void argument_put(jd_buffer *list, argument added);
// Returns false at the end of the list.
bool argument_next(jd_reader *list, argument *next);
// Returns false if there is none with that key.
bool argument_find(jd_reader list, const catalog *all, const char *key, argument *found);
// A number, or text that spells one.
bool argument_to_double(const argument *one, double *value);
// Appends " {key=value, key=value}", or nothing for an empty list.
void arguments_spell(jd_buffer *out, jd_reader list, const catalog *all);

#endif
