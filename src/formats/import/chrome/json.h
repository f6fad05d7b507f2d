// Scans JSON as tools really write it, in a window of a byte source.
//
// It takes comments, stray commas, any bare word as a value, control characters in strings, and
// backslashes and quotes that were not escaped. After a fault every call does nothing.
#ifndef JUDDER_FORMATS_IMPORT_CHROME_JSON_H
#define JUDDER_FORMATS_IMPORT_CHROME_JSON_H

#include "formats/import/draft/draft.h"

typedef enum {
    JSON_SOUND,
    JSON_SHORT, // the window ends first
    JSON_SYNTAX,
    JSON_DECIMAL_COMMA,
    JSON_TOO_DEEP
} json_fault;

typedef struct {
    const char *at, *end; // zero bytes follow the end; after a fault, `at` is where it is
    json_fault fault;
    char *room;           // for decoded strings: as many bytes as the window has
    const char *unclosed; // no quote before this can close a string that has a stray one
    int depth;
    bool has_raw_backslash, has_raw_quote; // in what has been scanned
    bool expects_raw_paths;                // C:\temp has no tab in it
} json_scanner;

void json_fail(json_scanner *in, json_fault fault);
// Skips space, and returns the next byte without taking it. Returns 0 after a fault.
char json_peek(json_scanner *in);
// Steps into the object that comes next.
void json_enter(json_scanner *in);
// Goes to the next value of the object that was entered, or else leaves it and returns false.
bool json_member(json_scanner *in, text_view *key);
// The text of a string or a bare word, or the source of an object or an array.
text_view json_value(json_scanner *in);

// Decodes the escape at `at`, which needs 12 readable bytes, into at most 4. Returns how many bytes
// it took, or 0 if it is none.
size_t json_unescape(const char *at, char **out);

#endif
