// Waits for locks, and the locks of a trace ranked by them.
#ifndef JUDDER_FEATURES_LOCKS_LOCKS_H
#define JUDDER_FEATURES_LOCKS_LOCKS_H

#include "analysis/zones.h"
#include "store/events/builtin.h"

// What a zone of a thread's locks stands for. People see it as the zone's system.
typedef enum { LOCK_HELD, LOCK_SHARED, LOCK_AWAITED, LOCK_ROLES } lock_role;

extern const char *const lock_systems[LOCK_ROLES];

typedef ARRAY(lock_wait) lock_wait_array;

// Adds the waits that overlap the range, in order of start. A `thread` of 0 means all threads.
void find_lock_waits(query *asking, uint32_t thread, time_range range, lock_wait_array *out);
// The innermost zone that the holder was in when it released the lock. Returns false if none.
bool find_holders_zone(query *asking, const lock_wait *wait, trace_zone *found);

// All the locks of one name. Sums of time are clipped to the range, and the longest are not.
typedef struct {
    uint32_t name;
    uint64_t waits, waiters; // how many, and on how many threads
    int64_t waited, longest_wait;
    uint64_t holds;
    int64_t held, longest_hold;
    uint32_t holder;    // the thread that was waited for the most, or 0
    int64_t waited_for; // it, in all
} lock_summary;

typedef struct {
    ARRAY(lock_summary) locks; // the most waited for first
    lock_wait_array worst;     // those that never ended first, and then the longest
} lock_ranking;

// Covers the waits and holds of these threads.
// `threads` is in order of id.
lock_ranking rank_locks(query *asking, const track_list *threads, time_range range, size_t worst);
void lock_ranking_free(lock_ranking *ranking);

#endif
