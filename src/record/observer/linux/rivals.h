// Finds another program that competes for a processor. The kernel's events name none to an ordinary
// user, so it goes through the threads in /proc, a few at a time, and remembers the busy ones.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_RIVALS_H
#define JUDDER_RECORD_OBSERVER_LINUX_RIVALS_H

#include "base/map.h"
#include "record/stacks/linux/proc.h"

enum { SUSPECT_LIMIT = 16 };

// A zeroed one is ready.
typedef struct {
    thread_id suspects[SUSPECT_LIMIT];
    size_t next_suspect; // to be replaced
    id_list pids, tids;  // that the round has yet to look at
    uint32_t pid;        // whose threads those are
    int64_t next_round, last_search;
} rival_search;

// The name of a program that wants the processor now, which the caller frees; or NULL if none has
// been found so far. The keys of `recorded` are the ids of threads that do not count.
char *find_rival(rival_search *search, uint32_t processor, const jd_map *recorded);
void rival_search_free(rival_search *search);

#endif
