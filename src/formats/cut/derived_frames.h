// Frames for a trace that marks none: its zones of one name, or the stretches between its instants.
#ifndef JUDDER_FORMATS_CUT_DERIVED_FRAMES_H
#define JUDDER_FORMATS_CUT_DERIVED_FRAMES_H

#include "store/query.h"
#include "store/writer.h"

// Adds them to a whole copy of the trace, as the default set. In each process they come from the
// track that has the most. A name that ends in * matches all that start like it.
bool add_frames(query *asking, const char *name, trace_writer *copy, jd_error *error);

#endif
