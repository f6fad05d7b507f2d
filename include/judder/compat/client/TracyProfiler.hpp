// The part of tracy::Profiler that its macros expand to, which wrappers in engines call too.
#ifndef JUDDER_COMPAT_TRACY_PROFILER_HPP
#define JUDDER_COMPAT_TRACY_PROFILER_HPP

#include "../judder_tracy.h"

#ifdef JUDDER_TRACY_IS_ON_
// Programs have come to rely on Tracy.hpp for these.
#include <assert.h>
#include <stdlib.h>

#include <atomic>
#include <condition_variable>
#include <limits>

#include "../judder_tracy_functions.h"

#ifdef __GNUC__
#define JUDDER_TRACY_IN_CALLER_ __attribute__((always_inline, artificial)) inline
#else
#define JUDDER_TRACY_IN_CALLER_
#endif

namespace tracy {

// It is no alias of the struct for C, since programs declare it ahead.
struct SourceLocationData {
    const char *name, *function, *file;
    uint32_t line, color;
};

// Only the library reads the result.
inline const judder_tracy_place_ *PlaceForC(const SourceLocationData *place) {
    static_assert(sizeof(SourceLocationData) == sizeof(judder_tracy_place_), "one layout");
    return reinterpret_cast<const judder_tracy_place_ *>(place);
}

enum class PlotFormatType : uint8_t { Number, Memory, Percentage, Watt };
enum class MessageSourceType : uint8_t { User, Tracy };
enum class MessageSeverity : uint8_t { Trace, Debug, Info, Warning, Error, Fatal };

class Profiler {
  public:
    static int64_t GetTime() { return judder_now_ns(); }
    static bool IsConnected() { return judder_is_recording() != 0; }
    static uint64_t ConnectionId() { return 0; }
    static void SetProgramName(const char *name) { judder_tag("program", name); }
    static void MessageAppInfo(const char *text, size_t size) {
        ___tracy_emit_message_appinfo(text, size);
    }

    static void EnterFiber(const char *fiber, int32_t = 0) { ___tracy_fiber_enter(fiber); }
    static void LeaveFiber() { ___tracy_fiber_leave(); }

    static void SendFrameMark(const char *set) { ___tracy_emit_frame_mark(set); }
    static void SendFrameImage(const void *pixels, uint16_t width, uint16_t height,
                               uint8_t frames_ago, bool flip) {
        judder_frame_image(pixels, width, height, frames_ago, flip);
    }

    template <typename Number>
    static void PlotData(const char *name, const Number &value) {
        ___tracy_emit_plot(name, static_cast<double>(value));
    }
    static void ConfigurePlot(const char *name, PlotFormatType format, bool step = false,
                              bool fill = true, uint32_t color = 0) {
        ___tracy_emit_plot_config(name, static_cast<int32_t>(format), step, fill, color);
    }

    JUDDER_TRACY_IN_CALLER_ static void LogString(MessageSourceType, MessageSeverity severity,
                                                  uint32_t, int32_t depth, size_t size,
                                                  const char *text) {
        judder_tracy_log_(static_cast<int>(severity), depth, text, size);
    }
    JUDDER_TRACY_IN_CALLER_ static void LogString(MessageSourceType, MessageSeverity severity,
                                                  uint32_t, int32_t depth, const char *text) {
        judder_tracy_log_(static_cast<int>(severity), depth, text, SIZE_MAX);
    }

    JUDDER_TRACY_IN_CALLER_ static void MemAllocCallstackNamed(const void *address, size_t size,
                                                               int32_t depth, const char *pool) {
        JUDDER_TRACY_ALLOC_(address, size, depth, pool);
    }
    // The arguments that are a bool are the `secure` of Tracy 0.13 and earlier.
    JUDDER_TRACY_IN_CALLER_ static void MemAllocCallstackNamed(const void *address, size_t size,
                                                               int32_t depth, bool,
                                                               const char *pool) {
        MemAllocCallstackNamed(address, size, depth, pool);
    }
    JUDDER_TRACY_IN_CALLER_ static void MemAllocCallstack(const void *address, size_t size,
                                                          int32_t depth, bool = false) {
        MemAllocCallstackNamed(address, size, depth, nullptr);
    }
    static void MemAllocNamed(const void *address, size_t size, const char *pool) {
        judder_allocated(judder_tracy_pool_(pool), address, size);
    }
    static void MemAllocNamed(const void *address, size_t size, bool, const char *pool) {
        MemAllocNamed(address, size, pool);
    }
    static void MemAlloc(const void *address, size_t size, bool = false) {
        MemAllocNamed(address, size, nullptr);
    }

    static void MemFreeNamed(const void *address, const char *pool) {
        judder_freeing(judder_tracy_pool_(pool), address);
    }
    static void MemFreeNamed(const void *address, bool, const char *pool) {
        MemFreeNamed(address, pool);
    }
    static void MemFree(const void *address, bool = false) { MemFreeNamed(address, nullptr); }
    static void MemFreeCallstack(const void *address, int32_t, bool = false) { MemFree(address); }
    static void MemFreeCallstackNamed(const void *address, int32_t, const char *pool) {
        MemFreeNamed(address, pool);
    }
    static void MemFreeCallstackNamed(const void *address, int32_t, bool, const char *pool) {
        MemFreeNamed(address, pool);
    }
    static void MemDiscard(const char *pool, bool = false) { ___tracy_emit_memory_discard(pool); }
    static void MemDiscardCallstack(const char *pool, int32_t) { MemDiscard(pool); }
    static void MemDiscardCallstack(const char *pool, bool, int32_t) { MemDiscard(pool); }

    // Programs wait for these before they exit. Judder has nothing left to send by then.
    static void RequestShutdown() {}
    static bool HasShutdownFinished() { return true; }

    // Up to Tracy 0.13.
    static void Message(const char *text, size_t size, int32_t depth) {
        ___tracy_emit_message(text, size, depth);
    }
    static void Message(const char *text, int32_t depth) { ___tracy_emit_messageL(text, depth); }
    static void MessageColor(const char *text, size_t size, uint32_t color, int32_t depth) {
        ___tracy_emit_messageC(text, size, color, depth);
    }
    static void MessageColor(const char *text, uint32_t color, int32_t depth) {
        ___tracy_emit_messageLC(text, color, depth);
    }

    template <typename... Arguments>
    static void ParameterSetup(const Arguments &...) {}
    // For the macros that have no effect: their arguments count as used.
    template <typename... Arguments>
    static void Ignore(const Arguments &...) {}
};

inline Profiler &GetProfiler() {
    static Profiler only;
    return only;
}

inline void StartupProfiler() { ___tracy_startup_profiler(); }
inline void ShutdownProfiler() { ___tracy_shutdown_profiler(); }
inline bool IsProfilerStarted() { return ___tracy_profiler_started() != 0; }
inline bool BeginSamplingProfiling() { return ___tracy_begin_sampling_profiling() != 0; }
inline void EndSamplingProfiling() { ___tracy_end_sampling_profiling(); }
// Judder takes calls at any time.
inline bool ProfilerAvailable() {
    ___tracy_init_thread();
    return true;
}

} // namespace tracy

#endif
#endif
