// Finds where a function starts and ends in its source. A trace has only some of its lines, so
// this goes by indentation, which works in any language.
#ifndef JUDDER_FEATURES_SAMPLING_SOURCE_EXTENT_H
#define JUDDER_FEATURES_SAMPLING_SOURCE_EXTENT_H

#include "features/sampling/source_file.h"

// Both are included. It is empty if `first` is 0.
typedef struct {
    uint32_t first, last;
} line_span;

// `known` has the function's first line, and the last that is known to be in it.
line_span extent_of_function(const source_file *file, line_span known);
// That of the function of this name around a line, or else a few lines to each side.
line_span extent_around(const source_file *file, const char *function, uint32_t line);
// False if the function has a plain name, and that is not at the line or next to it.
bool may_start_at(const source_file *file, const char *function, uint32_t line);

#endif
