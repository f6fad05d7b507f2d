// Finds the functions that a user means by a name.
#ifndef JUDDER_FEATURES_SAMPLING_FUNCTIONS_H
#define JUDDER_FEATURES_SAMPLING_FUNCTIONS_H

#include "store/trace.h"

typedef struct {
    const char *name; // of a function, with or without its scope; its signature; or a zone's
    const char *file; // a tail of the path of a file in which it has a line, or NULL
    uint32_t line;    // one that the trace knows it to have, or 0
} function_request;

typedef ARRAY(uint32_t) site_list;

// Gives sites, in order of id. A zone stands for the function around it if a stack has that, and
// else for itself. Fails if there is none.
bool find_functions(const trace *file, function_request wanted, site_list *found, jd_error *error);

#endif
