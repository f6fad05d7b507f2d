// The functions of Tracy's interface for C, which bindings for other languages call too. They are
// in libjudder_tracy.a. Include <tracy/TracyC.h>.
#ifndef JUDDER_COMPAT_JUDDER_TRACY_FUNCTIONS_H
#define JUDDER_COMPAT_JUDDER_TRACY_FUNCTIONS_H

#include "judder_tracy_types.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- The process and its threads

JUDDER_API_ void ___tracy_startup_profiler(void);
JUDDER_API_ void ___tracy_shutdown_profiler(void);
JUDDER_API_ int32_t ___tracy_profiler_started(void);
JUDDER_API_ int32_t ___tracy_connected(void);
JUDDER_API_ int64_t ___tracy_get_time(void);
JUDDER_API_ void ___tracy_init_thread(void);
JUDDER_API_ void ___tracy_set_thread_name(const char *name);
JUDDER_API_ void ___tracy_fiber_enter(const char *fiber);
JUDDER_API_ void ___tracy_fiber_leave(void);
JUDDER_API_ int ___tracy_begin_sampling_profiling(void);
JUDDER_API_ void ___tracy_end_sampling_profiling(void);
JUDDER_API_ int ___tracy_begin_sampling_profiler(void);
JUDDER_API_ void ___tracy_end_sampling_profiler(void);

// ---- Zones

JUDDER_API_ uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size,
                                           const char *function, size_t function_size,
                                           uint32_t color);
JUDDER_API_ uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_size,
                                                const char *function, size_t function_size,
                                                const char *name, size_t name_size, uint32_t color);
JUDDER_API_ TracyCZoneCtx ___tracy_emit_zone_begin(const judder_tracy_place_ *place,
                                                   int32_t active);
JUDDER_API_ TracyCZoneCtx ___tracy_emit_zone_begin_callstack(const judder_tracy_place_ *place,
                                                             int32_t depth, int32_t active);
JUDDER_API_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t site, int32_t active);
JUDDER_API_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t site, int32_t depth,
                                                                   int32_t active);
JUDDER_API_ void ___tracy_emit_zone_end(TracyCZoneCtx zone);
JUDDER_API_ void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size);
JUDDER_API_ void ___tracy_emit_zone_text_fmt(TracyCZoneCtx zone, const char *format, ...)
    JUDDER_PRINTF_(2, 3);
JUDDER_API_ void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *name, size_t size);
JUDDER_API_ void ___tracy_emit_zone_name_fmt(TracyCZoneCtx zone, const char *format, ...)
    JUDDER_PRINTF_(2, 3);
JUDDER_API_ void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color);
JUDDER_API_ void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value);

// ---- Frames, plots and messages

JUDDER_API_ void ___tracy_emit_frame_mark(const char *set);
JUDDER_API_ void ___tracy_emit_frame_mark_start(const char *set);
JUDDER_API_ void ___tracy_emit_frame_mark_end(const char *set);
JUDDER_API_ void ___tracy_emit_frame_image(const void *pixels, uint16_t width, uint16_t height,
                                           uint8_t frames_ago, int32_t flip);
JUDDER_API_ void ___tracy_emit_plot(const char *name, double value);
JUDDER_API_ void ___tracy_emit_plot_float(const char *name, float value);
JUDDER_API_ void ___tracy_emit_plot_int(const char *name, int64_t value);
JUDDER_API_ void ___tracy_emit_plot_config(const char *name, int32_t format, int32_t step,
                                           int32_t fill, uint32_t color);
JUDDER_API_ void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth, size_t size,
                                         const char *text);
JUDDER_API_ void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth,
                                          const char *text);
JUDDER_API_ void ___tracy_emit_message(const char *text, size_t size, int32_t depth);
JUDDER_API_ void ___tracy_emit_messageL(const char *text, int32_t depth);
JUDDER_API_ void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color,
                                        int32_t depth);
JUDDER_API_ void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth);
JUDDER_API_ void ___tracy_emit_message_appinfo(const char *text, size_t size);

// ---- Memory
//
// The library also takes the calls of bindings for Tracy 0.13 and earlier, which pass one more
// argument.

JUDDER_API_ void ___tracy_emit_memory_alloc(const void *address, size_t size);
JUDDER_API_ void ___tracy_emit_memory_alloc_callstack(const void *address, size_t size,
                                                      int32_t depth);
JUDDER_API_ void ___tracy_emit_memory_alloc_named(const void *address, size_t size,
                                                  const char *pool);
JUDDER_API_ void ___tracy_emit_memory_alloc_callstack_named(const void *address, size_t size,
                                                            int32_t depth, const char *pool);
JUDDER_API_ void ___tracy_emit_memory_free(const void *address);
JUDDER_API_ void ___tracy_emit_memory_free_callstack(const void *address, int32_t depth);
JUDDER_API_ void ___tracy_emit_memory_free_named(const void *address, const char *pool);
JUDDER_API_ void ___tracy_emit_memory_free_callstack_named(const void *address, int32_t depth,
                                                           const char *pool);
JUDDER_API_ void ___tracy_emit_memory_discard(const char *pool);
JUDDER_API_ void ___tracy_emit_memory_discard_callstack(const char *pool, int32_t depth);

// ---- Locks

JUDDER_API_ TracyCLockCtx ___tracy_announce_lockable_ctx(const judder_tracy_place_ *place);
JUDDER_API_ void ___tracy_terminate_lockable_ctx(TracyCLockCtx lock);
JUDDER_API_ int32_t ___tracy_before_lock_lockable_ctx(TracyCLockCtx lock);
JUDDER_API_ void ___tracy_after_lock_lockable_ctx(TracyCLockCtx lock);
JUDDER_API_ void ___tracy_after_unlock_lockable_ctx(TracyCLockCtx lock);
JUDDER_API_ void ___tracy_after_try_lock_lockable_ctx(TracyCLockCtx lock, int32_t acquired);
JUDDER_API_ void ___tracy_mark_lockable_ctx(TracyCLockCtx lock, const judder_tracy_place_ *place);
JUDDER_API_ void ___tracy_custom_name_lockable_ctx(TracyCLockCtx lock, const char *name,
                                                   size_t size);

JUDDER_API_ TracyCSharedLockCtx
___tracy_announce_shared_lockable_ctx(const judder_tracy_place_ *place);
JUDDER_API_ void ___tracy_terminate_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ int32_t ___tracy_before_lock_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ void ___tracy_after_lock_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ void ___tracy_after_unlock_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ void ___tracy_after_try_lock_shared_lockable_ctx(TracyCSharedLockCtx lock,
                                                             int32_t acquired);
JUDDER_API_ int32_t ___tracy_before_lock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ void ___tracy_after_lock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ void ___tracy_after_unlock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock);
JUDDER_API_ void ___tracy_after_try_lock_shared_shared_lockable_ctx(TracyCSharedLockCtx lock,
                                                                    int32_t acquired);
JUDDER_API_ void ___tracy_mark_shared_lockable_ctx(TracyCSharedLockCtx lock,
                                                   const judder_tracy_place_ *place);
JUDDER_API_ void ___tracy_custom_name_shared_lockable_ctx(TracyCSharedLockCtx lock,
                                                          const char *name, size_t size);

// ---- GPUs
//
// Each is there twice, the second time with _serial at the end of its name. Both are thread-safe.

#define JUDDER_TRACY_GPU_FUNCTIONS_(each)                                                          \
    each(zone_begin, zone_begin) each(zone_begin_callstack, zone_begin_callstack)                  \
        each(zone_begin_alloc, zone_begin) each(zone_begin_alloc_callstack, zone_begin_callstack)  \
            each(zone_end, zone_end) each(time, time) each(new_context, new_context)               \
                each(context_name, context_name) each(calibration, calibration)                    \
                    each(time_sync, time_sync)
#define JUDDER_TRACY_DECLARE_(function, type)                                                      \
    JUDDER_API_ void ___tracy_emit_gpu_##function(struct ___tracy_gpu_##type##_data data);         \
    JUDDER_API_ void ___tracy_emit_gpu_##function##_serial(struct ___tracy_gpu_##type##_data data);
JUDDER_TRACY_GPU_FUNCTIONS_(JUDDER_TRACY_DECLARE_)

#ifdef __cplusplus
}
#endif

#endif
