// JSON that is printed into the body of a reply.
#ifndef JUDDER_SERVER_JSON_H
#define JUDDER_SERVER_JSON_H

#include "base/bytes.h"
#include "base/printer.h"

// A printer that appends each line to `body`. The caller ends the last line, and frees it.
jd_printer json_printer(jd_buffer *body);
// Prints `, "key": "text"`, so it cannot be the first field of an object.
void json_text_field(jd_printer *out, const char *key, const char *text);
// An infinity reads back as one, and NaN is null.
void json_number(jd_printer *out, double value);
// The same with a key, as for a text.
void json_number_field(jd_printer *out, const char *key, double value);
// Prints a string from bytes that need not be UTF-8, nor end with a zero.
void json_bytes(jd_printer *out, const char *text, size_t size);

#endif
