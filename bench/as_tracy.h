// Turns the workload's zones into Tracy's.
#include <tracy/TracyC.h>

static inline void end_tracy_zone(const TracyCZoneCtx *zone) { TracyCZoneEnd(*zone); }

#define ZONE(name)                                                                                 \
    TracyCZoneN(begun, name, 1);                                                                   \
    __attribute__((cleanup(end_tracy_zone))) TracyCZoneCtx zone = begun
#define FRAME() TracyCFrameMark
