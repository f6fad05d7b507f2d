// Zones that the program ended too seldom or too often. Their times are not those of their work.
#ifndef JUDDER_COMPARE_MISTAKES_H
#define JUDDER_COMPARE_MISTAKES_H

#include "compare/measure.h"

typedef struct {
    const build_run *run; // NULL if there is no mistake
    const char *kind;
} found_mistake;

// Of one side.
typedef struct {
    ARRAY(found_mistake) by_path;
    found_mistake unplaced; // whose zone the trace does not name
} mistake_index;

// The caller frees `by_path`.
mistake_index index_mistakes(const build_runs *runs, side which);
// Says which mistake falsifies a measure of zones, if any.
void tell_mistake(const comparison *all, const mistake_index *index, const measure *how,
                  jd_buffer *reason);

#endif
