// Names that are found after a trace has been written. formats/cut/excerpt.h puts them into a copy.
#ifndef JUDDER_RECORD_SYMBOLS_BETTER_NAMES_H
#define JUDDER_RECORD_SYMBOLS_BETTER_NAMES_H

#include "store/catalog.h"

// A zeroed one is empty.
typedef struct better_names {
    // An address is a stack here: its function, and the calls inlined there. Modules mean nothing.
    catalog found;
    ARRAY(uint32_t) stacks;      // of `found`, by the locations of the trace that they replace
    ARRAY(char *) settled_paths; // of modules that no longer lack what a diagnostic says
} better_names;

// How much is known of the function at an address.
typedef enum { KNOWN_ADDRESS, KNOWN_NAME, KNOWN_LINE, KNOWN_DEFINITION } known_detail;

known_detail detail_of_location(const catalog *all, uint32_t location);
// Takes a stack of `found` for a location of the trace, only if it says more. Returns whether so.
bool better_names_offer(better_names *names, const catalog *all, uint32_t location, uint32_t stack);
// The stack of `found` that replaces a location, or 0.
uint32_t better_stack_for(const better_names *names, uint32_t location);
bool is_settled_diagnostic(const better_names *names, const char *kind, const char *message);
void better_names_free(better_names *names);

// A stack begins with main(), or with what start_thread() calls.
bool is_main_function(const catalog *all, uint32_t location);
bool is_thread_starter(const catalog *all, uint32_t location);

#endif
