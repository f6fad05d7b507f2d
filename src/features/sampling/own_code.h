// Tells the program's own code from that of the system and of standard headers, which nobody who
// reads a profile can change.
#ifndef JUDDER_FEATURES_SAMPLING_OWN_CODE_H
#define JUDDER_FEATURES_SAMPLING_OWN_CODE_H

#include "store/catalog.h"

bool is_own_code(const catalog *all, const catalog_location *location);
// The part of a stack that ends in its innermost own frame, or 0. One that has a source goes before
// one that has none, since a static program holds the C library too.
uint32_t own_part_of_stack(const catalog *all, uint32_t stack);

#endif
