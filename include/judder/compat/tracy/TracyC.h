// Tracy's macros for C, which record with Judder. See ../judder_tracy.h.
#ifndef JUDDER_COMPAT_TRACY_C_H
#define JUDDER_COMPAT_TRACY_C_H

#include "../common/TracyApi.h"
#include "../judder_tracy.h"

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

enum TracyMessageSeverity {
    TracyMessageSeverityTrace,
    TracyMessageSeverityDebug,
    TracyMessageSeverityInfo,
    TracyMessageSeverityWarning,
    TracyMessageSeverityError,
    TracyMessageSeverityFatal
};

#ifdef JUDDER_TRACY_IS_ON_
#include "../judder_tracy_functions.h"

// Up to Tracy 0.10 these took no colour.
#define ___tracy_alloc_srcloc(...) JUDDER_EXPAND_(JUDDER_TRACY_SITE_OF_SIX_(__VA_ARGS__, 0, none))
#define ___tracy_alloc_srcloc_name(...)                                                            \
    JUDDER_EXPAND_(JUDDER_TRACY_SITE_OF_EIGHT_(__VA_ARGS__, 0, none))
#define JUDDER_TRACY_SITE_OF_SIX_(a, b, c, d, e, f, ...) (___tracy_alloc_srcloc)(a, b, c, d, e, f)
#define JUDDER_TRACY_SITE_OF_EIGHT_(a, b, c, d, e, f, g, h, ...)                                   \
    (___tracy_alloc_srcloc_name)(a, b, c, d, e, f, g, h)
#else
typedef const void *TracyCZoneCtx;
typedef const void *TracyCLockCtx;
typedef const void *TracyCSharedLockCtx;
#endif

// ---- Zones

#define JUDDER_TRACY_C_ZONE_(zone, name, function, color, depth, active)                           \
    JUDDER_TRACY_(JUDDER_TRACY_SITE_(zone, name, function, color, JUDDER_SITE_MANUAL_);            \
                  TracyCZoneCtx zone = judder_tracy_context_(JUDDER_TRACY_OPEN_(zone, active));    \
                  JUDDER_TRACY_ZONE_STACK_(judder_tracy_zone_(zone), depth);)

#define TracyCZoneNCS(zone, name, color, depth, active)                                            \
    JUDDER_TRACY_C_ZONE_(zone, name, TracyFunction, color, depth, active)
#define TracyCZoneNC(zone, name, color, active)                                                    \
    TracyCZoneNCS(zone, name, color, TRACY_CALLSTACK, active)
#define TracyCZoneNS(zone, name, depth, active) TracyCZoneNCS(zone, name, 0, depth, active)
#define TracyCZoneN(zone, name, active) TracyCZoneNC(zone, name, 0, active)
#define TracyCZoneCS(zone, color, depth, active)                                                   \
    JUDDER_TRACY_C_ZONE_(zone, JUDDER_NULL_, JUDDER_TRACY_SIGNATURE_, color, depth, active)
#define TracyCZoneC(zone, color, active) TracyCZoneCS(zone, color, TRACY_CALLSTACK, active)
#define TracyCZoneS(zone, depth, active) TracyCZoneCS(zone, 0, depth, active)
#define TracyCZone(zone, active) TracyCZoneC(zone, 0, active)
#define TracyCZoneEnd(zone) JUDDER_TRACY_(judder_tracy_end_(zone);)

#define TracyCZoneText(zone, text, size) JUDDER_TRACY_(___tracy_emit_zone_text(zone, text, size);)
#define TracyCZoneTextF(zone, ...) JUDDER_TRACY_(___tracy_emit_zone_text_fmt(zone, __VA_ARGS__);)
#define TracyCZoneName(zone, name, size) JUDDER_TRACY_(___tracy_emit_zone_name(zone, name, size);)
#define TracyCZoneNameF(zone, ...) JUDDER_TRACY_(___tracy_emit_zone_name_fmt(zone, __VA_ARGS__);)
#define TracyCZoneColor(zone, color) JUDDER_TRACY_(___tracy_emit_zone_color(zone, color);)
#define TracyCZoneValue(zone, value) JUDDER_TRACY_(___tracy_emit_zone_value(zone, value);)

// ---- Frames, plots and messages

#define TracyCFrameMark TracyCFrameMarkNamed(JUDDER_NULL_)
#define TracyCFrameMarkNamed(set) JUDDER_TRACY_(___tracy_emit_frame_mark(set);)
#define TracyCFrameMarkStart(set) JUDDER_TRACY_(___tracy_emit_frame_mark_start(set);)
#define TracyCFrameMarkEnd(set) JUDDER_TRACY_(___tracy_emit_frame_mark_end(set);)
#define TracyCFrameImage(pixels, width, height, frames_ago, flip)                                  \
    JUDDER_TRACY_(___tracy_emit_frame_image(pixels, width, height, frames_ago, flip);)

#define TracyCPlot(name, value) JUDDER_TRACY_(___tracy_emit_plot(name, value);)
#define TracyCPlotF(name, value) JUDDER_TRACY_(___tracy_emit_plot_float(name, value);)
#define TracyCPlotI(name, value) JUDDER_TRACY_(___tracy_emit_plot_int(name, value);)
#define TracyCPlotConfig(name, format, step, fill, color)                                          \
    JUDDER_TRACY_(___tracy_emit_plot_config(name, format, step, fill, color);)

#define TracyCMessageCS(text, size, color, depth)                                                  \
    JUDDER_TRACY_(JUDDER_TRACY_MESSAGE_(text, size, color, depth))
#define TracyCMessageC(text, size, color) TracyCMessageCS(text, size, color, TRACY_CALLSTACK)
#define TracyCMessageS(text, size, depth) TracyCMessageCS(text, size, 0, depth)
#define TracyCMessage(text, size) TracyCMessageC(text, size, 0)
#define TracyCMessageLCS(text, color, depth) TracyCMessageCS(text, SIZE_MAX, color, depth)
#define TracyCMessageLC(text, color) TracyCMessageC(text, SIZE_MAX, color)
#define TracyCMessageLS(text, depth) TracyCMessageS(text, SIZE_MAX, depth)
#define TracyCMessageL(text) TracyCMessage(text, SIZE_MAX)
#define TracyCAppInfo(text, size) JUDDER_TRACY_(___tracy_emit_message_appinfo(text, size);)

// ---- Memory

#define TracyCAllocNS(address, size, depth, pool)                                                  \
    JUDDER_TRACY_(JUDDER_TRACY_ALLOC_(address, size, depth, pool))
#define TracyCAllocN(address, size, pool) TracyCAllocNS(address, size, TRACY_CALLSTACK, pool)
#define TracyCAllocS(address, size, depth) TracyCAllocNS(address, size, depth, JUDDER_NULL_)
#define TracyCAlloc(address, size) TracyCAllocS(address, size, TRACY_CALLSTACK)
#define TracyCFreeNS(address, depth, pool) JUDDER_TRACY_(JUDDER_TRACY_FREE_(address, depth, pool))
#define TracyCFreeN(address, pool) TracyCFreeNS(address, 0, pool)
#define TracyCFreeS(address, depth) TracyCFreeNS(address, depth, JUDDER_NULL_)
#define TracyCFree(address) TracyCFreeS(address, 0)
#define TracyCMemoryDiscardS(pool, depth) JUDDER_TRACY_(JUDDER_TRACY_DISCARD_(pool, depth))
#define TracyCMemoryDiscard(pool) JUDDER_TRACY_(JUDDER_TRACY_DISCARD_(pool, 0);)

// Up to Tracy 0.13.
#define TracyCSecureAlloc TracyCAlloc
#define TracyCSecureAllocS TracyCAllocS
#define TracyCSecureAllocN TracyCAllocN
#define TracyCSecureAllocNS TracyCAllocNS
#define TracyCSecureFree TracyCFree
#define TracyCSecureFreeS TracyCFreeS
#define TracyCSecureFreeN TracyCFreeN
#define TracyCSecureFreeNS TracyCFreeNS
#define TracyCSecureMemoryDiscard TracyCMemoryDiscard
#define TracyCSecureMemoryDiscardS TracyCMemoryDiscardS

// ---- Locks

#define JUDDER_TRACY_ANNOUNCE_(lock, announce)                                                     \
    do {                                                                                           \
        static const judder_tracy_place_ judder_place_ = {#lock, TracyFunction, TracyFile,         \
                                                          TracyLine, 0};                           \
        (lock) = announce(&judder_place_);                                                         \
    } while (0)

#define TracyCLockAnnounce(lock)                                                                   \
    JUDDER_TRACY_(JUDDER_TRACY_ANNOUNCE_(lock, ___tracy_announce_lockable_ctx);)
#define TracyCLockTerminate(lock) JUDDER_TRACY_(___tracy_terminate_lockable_ctx(lock);)
#define TracyCLockBeforeLock(lock) JUDDER_TRACY_(___tracy_before_lock_lockable_ctx(lock);)
#define TracyCLockAfterLock(lock) JUDDER_TRACY_(___tracy_after_lock_lockable_ctx(lock);)
#define TracyCLockAfterUnlock(lock) JUDDER_TRACY_(___tracy_after_unlock_lockable_ctx(lock);)
#define TracyCLockAfterTryLock(lock, acquired)                                                     \
    JUDDER_TRACY_(___tracy_after_try_lock_lockable_ctx(lock, acquired);)
#define TracyCLockCustomName(lock, name, size)                                                     \
    JUDDER_TRACY_(___tracy_custom_name_lockable_ctx(lock, name, size);)
#define TracyCLockMark(lock) JUDDER_TRACY_(JUDDER_CAST_(void, lock);)

#define TracyCSharedLockAnnounce(lock)                                                             \
    JUDDER_TRACY_(JUDDER_TRACY_ANNOUNCE_(lock, ___tracy_announce_shared_lockable_ctx);)
#define TracyCSharedLockTerminate(lock) JUDDER_TRACY_(___tracy_terminate_shared_lockable_ctx(lock);)
#define TracyCSharedLockBeforeLock(lock)                                                           \
    JUDDER_TRACY_(___tracy_before_lock_shared_lockable_ctx(lock);)
#define TracyCSharedLockAfterLock(lock)                                                            \
    JUDDER_TRACY_(___tracy_after_lock_shared_lockable_ctx(lock);)
#define TracyCSharedLockAfterUnlock(lock)                                                          \
    JUDDER_TRACY_(___tracy_after_unlock_shared_lockable_ctx(lock);)
#define TracyCSharedLockAfterTryLock(lock, acquired)                                               \
    JUDDER_TRACY_(___tracy_after_try_lock_shared_lockable_ctx(lock, acquired);)
#define TracyCSharedLockBeforeSharedLock(lock)                                                     \
    JUDDER_TRACY_(___tracy_before_lock_shared_shared_lockable_ctx(lock);)
#define TracyCSharedLockAfterSharedLock(lock)                                                      \
    JUDDER_TRACY_(___tracy_after_lock_shared_shared_lockable_ctx(lock);)
#define TracyCSharedLockAfterSharedUnlock(lock)                                                    \
    JUDDER_TRACY_(___tracy_after_unlock_shared_shared_lockable_ctx(lock);)
#define TracyCSharedLockAfterTrySharedLock(lock, acquired)                                         \
    JUDDER_TRACY_(___tracy_after_try_lock_shared_shared_lockable_ctx(lock, acquired);)
#define TracyCSharedLockCustomName(lock, name, size)                                               \
    JUDDER_TRACY_(___tracy_custom_name_shared_lockable_ctx(lock, name, size);)
#define TracyCSharedLockMark(lock) JUDDER_TRACY_(JUDDER_CAST_(void, lock);)

// ---- The process and its threads

#define TracyCSetThreadName(name) JUDDER_TRACY_(___tracy_set_thread_name(name);)
#define TracyCFiberEnter(fiber) JUDDER_TRACY_(___tracy_fiber_enter(fiber);)
#define TracyCFiberLeave JUDDER_TRACY_(___tracy_fiber_leave();)
#define TracyCIsConnected JUDDER_TRACY_OR_(0, ___tracy_connected())
#define TracyCIsStarted JUDDER_TRACY_OR_(0, 1)
#define TracyCBeginSamplingProfiling() JUDDER_TRACY_OR_(0, ___tracy_begin_sampling_profiling())
#define TracyCEndSamplingProfiling() JUDDER_TRACY_(___tracy_end_sampling_profiling())

#endif
