// The table of systems, by name. It tells the recording when one is switched.
// It takes no lock and allocates nothing, so a signal handler may interrupt it and call it.
#ifndef JUDDER_CLIENT_SYSTEMS_H
#define JUDDER_CLIENT_SYSTEMS_H

#include "event/segment.h"

// See `runtime` for these four. The system "" is always on, and is never registered.
const char *jd_system_gate(const char *system);
bool jd_system_change(const char *system, system_event change);
bool jd_system_is_on(const char *system);
void jd_systems_set(const char *list);

// Warns of each system that was switched by name and never registered.
void jd_systems_warn_of_unknown(void);

#endif
