// The gates: for each system, the byte that tells its call sites whether to record.
// This takes no lock and allocates nothing, so a signal handler may interrupt it and call it.
#ifndef JUDDER_CLIENT_GATES_H
#define JUDDER_CLIENT_GATES_H

#include "event/segment.h"

typedef enum { AS_THE_REST, SWITCHED_ON, SWITCHED_OFF } system_switch;

// Id 0 is the system "", which is always on. It also stands in for those past the limit.
typedef struct {
    _Atomic char settings[SYSTEM_LIMIT + 1]; // system_switch values
    _Atomic uint32_t last_id;                // that was given out; it may pass the limit
    atomic_bool rest_are_off;
} system_switches;

extern system_switches jd_switches;

uint32_t jd_gate_count(void);
bool jd_is_switched_on(uint32_t id);
// Whoever changes `jd_switches` calls one of these afterwards.
void jd_gate_update(uint32_t id);
void jd_gates_update_all(void);

// Opens or shuts the gates if a reader or statistics have come or gone.
void jd_gates_refresh(void);
// The same, also for gates that a recorder has diverted, and for those of a new attach area.
void jd_gates_reset(void);
// Whether, as of the last refresh, anything records.
bool jd_gates_are_live(void);

#endif
