// For programs that declare Tracy's functions themselves.
#ifndef JUDDER_COMPAT_TRACY_API_H
#define JUDDER_COMPAT_TRACY_API_H

#include "../../judder_base.h"

#define TRACY_API JUDDER_API_
#define tracy_force_inline inline

#endif
