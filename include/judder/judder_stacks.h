// Stacks on request, for a zone or a message. <judder/judder.h> includes this.
#ifndef JUDDER_JUDDER_STACKS_H
#define JUDDER_JUDDER_STACKS_H

#include <stddef.h>
#include <stdint.h>

#include "judder_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// Both need Linux on x86-64 or arm64, and do nothing elsewhere.

// Attaches the caller's stack to a zone that is open. A zone may be given several.
JUDDER_API_ void judder_zone_stack(judder_zone zone);
// Attaches the caller's stack to the next message of this thread, which has to follow at once.
JUDDER_API_ void judder_log_stack(void);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
#define judder_zone_stack(...) JUDDER_SKIP_(judder_zone_stack(__VA_ARGS__))
#define judder_log_stack() JUDDER_SKIP_(judder_log_stack())
#endif

#endif
