// Makes arguments of JSON. The members of objects get keys with dots, and an array stays one text.
#ifndef JUDDER_FORMATS_IMPORT_CHROME_ARGUMENTS_H
#define JUDDER_FORMATS_IMPORT_CHROME_ARGUMENTS_H

#include "formats/import/chrome/json.h"

enum { ARGUMENT_KEY_LIMIT = 1024 }; // bytes, after which a key grows no longer

// Set `into` and zero the rest.
typedef struct {
    draft *into;
    jd_buffer list; // the result
    jd_buffer key, text;
} argument_maker;

// Adds the value that comes next, which has been scanned without a fault before.
void make_arguments(argument_maker *maker, json_scanner *in);
// Adds ".name" to the key. Returns the size to which the caller has to cut it back.
size_t extend_key(argument_maker *maker, text_view name);
void argument_maker_free(argument_maker *maker);

#endif
