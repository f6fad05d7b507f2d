// Where programs crashed, for `info`, `record` and the page.
#ifndef JUDDER_FEATURES_SAMPLING_CRASHES_H
#define JUDDER_FEATURES_SAMPLING_CRASHES_H

#include "store/events/stacks.h"
#include "table/answer.h"

typedef ARRAY(thread_crash) crash_list;

// The earliest, in order of time.
crash_list list_crashes(query *asking, size_t most);
// Such as "game crashed with SIGSEGV in load_save (save.c:88), on Main". The caller frees it.
char *describe_crash(const catalog *all, const thread_crash *crash);
// Adds the list `crashes` to the object that is open.
void put_crashes(const question *asked);

extern const answer crashes_route;

#endif
