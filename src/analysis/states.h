// How a thread's time splits into running, sleeping and being preempted.
#ifndef JUDDER_ANALYSIS_STATES_H
#define JUDDER_ANALYSIS_STATES_H

#include "analysis/range.h"

// Of a zone on a thread's states; THREAD_STATES if its name is none of theirs.
thread_state state_of_site(const catalog *all, uint32_t site);
// Returns false if the trace knows none of the thread's states in the range.
bool split_by_state(query *asking, uint32_t thread, time_range range, int64_t times[THREAD_STATES]);

#endif
