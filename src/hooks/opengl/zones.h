// Which calls are zones, and with which arguments.
#ifndef JUDDER_HOOKS_OPENGL_ZONES_H
#define JUDDER_HOOKS_OPENGL_ZONES_H

#include "hooks/marks/marks.h"
#include "hooks/opengl/calls.h"

// False for the small and the harmless, of which a frame may have thousands.
bool deserves_zone(const hooked_call *call);
judder_zone begin_call_zone(const hooked_call *call);

#endif
