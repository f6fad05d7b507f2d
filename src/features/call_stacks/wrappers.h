// Tells the frames through which a program has asked for a stack from the program's own.
#ifndef JUDDER_FEATURES_CALL_STACKS_WRAPPERS_H
#define JUDDER_FEATURES_CALL_STACKS_WRAPPERS_H

#include "store/catalog.h"

// Leaves out the innermost frames that are of the library, of its headers or of its interface for
// Tracy's macros. A stack that has no others stays whole.
uint32_t stack_without_wrappers(const catalog *all, uint32_t stack);

#endif
