// The types of Tracy's interface for C. Bindings for other languages repeat their layouts.
#ifndef JUDDER_COMPAT_JUDDER_TRACY_TYPES_H
#define JUDDER_COMPAT_JUDDER_TRACY_TYPES_H

#include "judder_tracy.h"

typedef struct ___tracy_source_location_data {
    const char *name, *function, *file;
    uint32_t line, color;
} judder_tracy_place_;

typedef struct ___tracy_c_zone_context {
    uint32_t id; // what a judder_zone holds
    int32_t active;
} TracyCZoneCtx;

typedef struct __tracy_lockable_context_data *TracyCLockCtx;
typedef struct __tracy_shared_lockable_context_data *TracyCSharedLockCtx;

struct ___tracy_gpu_new_context_data {
    int64_t gpuTime;
    float period;
    uint8_t context, flags, type;
};

struct ___tracy_gpu_context_name_data {
    uint8_t context;
    const char *name;
    uint16_t len;
};

struct ___tracy_gpu_zone_begin_data {
    uint64_t srcloc;
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_zone_begin_callstack_data {
    uint64_t srcloc;
    int32_t depth;
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_zone_end_data {
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_time_data {
    int64_t gpuTime;
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_calibration_data {
    int64_t gpuTime, cpuDelta;
    uint8_t context;
};

struct ___tracy_gpu_time_sync_data {
    int64_t gpuTime;
    uint8_t context;
};

JUDDER_INLINE_ TracyCZoneCtx judder_tracy_context_(judder_zone zone) {
    TracyCZoneCtx context = {zone.tag_, zone.tag_ != 0};
    return context;
}

JUDDER_INLINE_ judder_zone judder_tracy_zone_(TracyCZoneCtx context) {
    judder_zone zone = {context.active ? context.id : 0};
    return zone;
}

JUDDER_INLINE_ void judder_tracy_end_(TracyCZoneCtx context) {
    judder_zone zone = judder_tracy_zone_(context);
    judder_close_(&zone);
}

#endif
