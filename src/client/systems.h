// The table of systems, and the gates that their call sites read.
// It takes no lock and allocates nothing, so a signal handler may interrupt it and call it.
#ifndef JUDDER_CLIENT_SYSTEMS_H
#define JUDDER_CLIENT_SYSTEMS_H

#include "event/segment.h"

// See `runtime` for these four. The system "" is always on, and is never registered.
const char *jd_system_gate(const char *system);
bool jd_system_change(const char *system, system_event change);
bool jd_system_is_on(const char *system);
void jd_systems_set(const char *list);

// Opens or shuts the gates if a reader or statistics have come or gone.
void jd_systems_refresh(void);
// The same, also for gates that a recorder has diverted, and for those of a new attach area.
void jd_systems_reset_gates(void);
// Whether, as of the last refresh, anything records.
bool jd_systems_are_live(void);
// Warns of each system that was switched by name and never registered.
void jd_systems_warn_of_unknown(void);

#endif
