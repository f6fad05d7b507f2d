// Tracy's macros for C++, which record with Judder. See ../judder_tracy.h.
#ifndef JUDDER_COMPAT_TRACY_HPP
#define JUDDER_COMPAT_TRACY_HPP

#include "../client/TracyLock.hpp"
#include "../client/TracyProfiler.hpp"
#include "../client/TracyScoped.hpp"
#include "../common/TracyColor.hpp"
#include "../common/TracySystem.hpp"

// ---- Zones

#define JUDDER_TRACY_ZONE_(zone, name, function, color, depth, active)                             \
    JUDDER_TRACY_(JUDDER_TRACY_SITE_(zone, name, function, color, 0);                              \
                  ::tracy::ScopedZone zone(JUDDER_TRACY_OPEN_(zone, active));                      \
                  JUDDER_TRACY_ZONE_STACK_((zone).Handle(), depth))
#define JUDDER_TRACY_DYNAMIC_ZONE_(zone, name, color, depth, active)                               \
    JUDDER_TRACY_(JUDDER_TRACY_SITE_(zone, "", TracyFunction, 0, 0); ::tracy::ScopedZone zone(     \
                      (active)                                                                     \
                          ? JUDDER_OPEN_DYNAMIC_(JUDDER_TRACY_SITE_OF_(zone), JUDDER_TEXT_(name))  \
                          : judder_no_zone_(),                                                     \
                      color);                                                                      \
                  JUDDER_TRACY_ZONE_STACK_((zone).Handle(), depth))

// Every ZoneScoped declares the same name, by which ZoneText finds the innermost.
// clang-format off
#if !defined(JUDDER_TRACY_IS_ON_)
#define JUDDER_TRACY_MAY_SHADOW_(...)
#elif defined(TRACY_ALLOW_SHADOW_WARNING)
#define JUDDER_TRACY_MAY_SHADOW_(...) __VA_ARGS__
#elif defined(__GNUC__)
#define JUDDER_TRACY_MAY_SHADOW_(...)                                                              \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")                  \
    __VA_ARGS__; _Pragma("GCC diagnostic pop")
#else
#define JUDDER_TRACY_MAY_SHADOW_(...) __pragma(warning(suppress : 4456)) __VA_ARGS__;
#endif
// clang-format on

#define ZoneNamedNCS(zone, name, color, depth, active)                                             \
    JUDDER_TRACY_ZONE_(zone, name, TracyFunction, color, depth, active)
#define ZoneNamedNC(zone, name, color, active)                                                     \
    ZoneNamedNCS(zone, name, color, TRACY_CALLSTACK, active)
#define ZoneNamedNS(zone, name, depth, active) ZoneNamedNCS(zone, name, 0, depth, active)
#define ZoneNamedN(zone, name, active) ZoneNamedNC(zone, name, 0, active)
#define ZoneNamedCS(zone, color, depth, active)                                                    \
    JUDDER_TRACY_ZONE_(zone, nullptr, JUDDER_TRACY_SIGNATURE_, color, depth, active)
#define ZoneNamedC(zone, color, active) ZoneNamedCS(zone, color, TRACY_CALLSTACK, active)
#define ZoneNamedS(zone, depth, active) ZoneNamedCS(zone, 0, depth, active)
#define ZoneNamed(zone, active) ZoneNamedC(zone, 0, active)

#define ZoneScoped JUDDER_TRACY_MAY_SHADOW_(ZoneNamed(___tracy_scoped_zone, true))
#define ZoneScopedN(name) JUDDER_TRACY_MAY_SHADOW_(ZoneNamedN(___tracy_scoped_zone, name, true))
#define ZoneScopedC(color) JUDDER_TRACY_MAY_SHADOW_(ZoneNamedC(___tracy_scoped_zone, color, true))
#define ZoneScopedNC(name, color)                                                                  \
    JUDDER_TRACY_MAY_SHADOW_(ZoneNamedNC(___tracy_scoped_zone, name, color, true))
#define ZoneScopedS(depth) JUDDER_TRACY_MAY_SHADOW_(ZoneNamedS(___tracy_scoped_zone, depth, true))
#define ZoneScopedNS(name, depth)                                                                  \
    JUDDER_TRACY_MAY_SHADOW_(ZoneNamedNS(___tracy_scoped_zone, name, depth, true))
#define ZoneScopedCS(color, depth)                                                                 \
    JUDDER_TRACY_MAY_SHADOW_(ZoneNamedCS(___tracy_scoped_zone, color, depth, true))
#define ZoneScopedNCS(name, color, depth)                                                          \
    JUDDER_TRACY_MAY_SHADOW_(ZoneNamedNCS(___tracy_scoped_zone, name, color, depth, true))

// Judder keeps no pointer into a module, so a zone needs nothing special to be transient.
#define ZoneTransient(zone, active) ZoneNamed(zone, active)
#define ZoneTransientS(zone, depth, active) ZoneNamedS(zone, depth, active)
#define ZoneTransientN(zone, name, active) ZoneTransientNC(zone, name, 0, active)
#define ZoneTransientNC(zone, name, color, active)                                                 \
    JUDDER_TRACY_DYNAMIC_ZONE_(zone, name, color, TRACY_CALLSTACK, active)
#define ZoneTransientNS(zone, name, depth, active)                                                 \
    JUDDER_TRACY_DYNAMIC_ZONE_(zone, name, 0, depth, active)

#define ZoneTextV(zone, text, size) JUDDER_TRACY_((zone).Text(text, size))
#define ZoneText(text, size) ZoneTextV(___tracy_scoped_zone, text, size)
#define ZoneTextVF(zone, ...) JUDDER_TRACY_((zone).TextFmt(__VA_ARGS__))
#define ZoneTextF(...) ZoneTextVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneNameV(zone, name, size) JUDDER_TRACY_((zone).Name(name, size))
#define ZoneName(name, size) ZoneNameV(___tracy_scoped_zone, name, size)
#define ZoneNameVF(zone, ...) JUDDER_TRACY_((zone).NameFmt(__VA_ARGS__))
#define ZoneNameF(...) ZoneNameVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneColorV(zone, color) JUDDER_TRACY_((zone).Color(color))
#define ZoneColor(color) ZoneColorV(___tracy_scoped_zone, color)
#define ZoneValueV(zone, value) JUDDER_TRACY_((zone).Value(value))
#define ZoneValue(value) ZoneValueV(___tracy_scoped_zone, value)
#define ZoneIsActiveV(zone) JUDDER_TRACY_OR_(false, (zone).IsActive())
#define ZoneIsActive ZoneIsActiveV(___tracy_scoped_zone)

// ---- Frames, plots, messages and sections

#define FrameMark FrameMarkNamed(nullptr)
#define FrameMarkNamed(set) JUDDER_TRACY_(___tracy_emit_frame_mark(set))
#define FrameMarkStart(set) JUDDER_TRACY_(___tracy_emit_frame_mark_start(set))
#define FrameMarkEnd(set) JUDDER_TRACY_(___tracy_emit_frame_mark_end(set))
#define FrameImage(pixels, width, height, frames_ago, flip)                                        \
    JUDDER_TRACY_(::tracy::Profiler::SendFrameImage(pixels, width, height, frames_ago, flip))

#define TracyPlot(name, value) JUDDER_TRACY_(::tracy::Profiler::PlotData(name, value))
#define TracyPlotConfig(name, ...)                                                                 \
    JUDDER_TRACY_(::tracy::Profiler::ConfigurePlot(name, __VA_ARGS__))

#define TracyMessageCS(text, size, color, depth)                                                   \
    JUDDER_TRACY_(JUDDER_TRACY_MESSAGE_(text, size, color, depth))
#define TracyMessageC(text, size, color) TracyMessageCS(text, size, color, TRACY_CALLSTACK)
#define TracyMessageS(text, size, depth) TracyMessageCS(text, size, 0, depth)
#define TracyMessage(text, size) TracyMessageC(text, size, 0)
#define TracyMessageLCS(text, color, depth) TracyMessageCS(text, SIZE_MAX, color, depth)
#define TracyMessageLC(text, color) TracyMessageC(text, SIZE_MAX, color)
#define TracyMessageLS(text, depth) TracyMessageS(text, SIZE_MAX, depth)
#define TracyMessageL(text) TracyMessage(text, SIZE_MAX)
#define TracyLogString(severity, color, depth, ...)                                                \
    JUDDER_TRACY_(::tracy::Profiler::LogString(::tracy::MessageSourceType::User, severity, color,  \
                                               depth, __VA_ARGS__))
#define TracyAppInfo(text, size) JUDDER_TRACY_(___tracy_emit_message_appinfo(text, size))

#define TracySectionEnterCategory(category, ...)                                                   \
    JUDDER_TRACY_OR_(0, judder_tracy_enter_section_(category, __VA_ARGS__))
#define TracySectionEnter(...) TracySectionEnterCategory(0, __VA_ARGS__)
#define TracySectionLeave(id) JUDDER_TRACY_(judder_tracy_leave_section_(id))
#define TracySectionSetup(category, ...)                                                           \
    JUDDER_TRACY_(judder_tracy_name_category_(category, __VA_ARGS__))

// ---- Memory

#define TracyAllocNS(address, size, depth, pool)                                                   \
    JUDDER_TRACY_(JUDDER_TRACY_ALLOC_(address, size, depth, pool))
#define TracyAllocN(address, size, pool) TracyAllocNS(address, size, TRACY_CALLSTACK, pool)
#define TracyAllocS(address, size, depth) TracyAllocNS(address, size, depth, JUDDER_NULL_)
#define TracyAlloc(address, size) TracyAllocS(address, size, TRACY_CALLSTACK)
#define TracyFreeNS(address, depth, pool) JUDDER_TRACY_(JUDDER_TRACY_FREE_(address, depth, pool))
#define TracyFreeN(address, pool) TracyFreeNS(address, 0, pool)
#define TracyFreeS(address, depth) TracyFreeNS(address, depth, JUDDER_NULL_)
#define TracyFree(address) TracyFreeS(address, 0)
#define TracyMemoryDiscardS(pool, depth) JUDDER_TRACY_(JUDDER_TRACY_DISCARD_(pool, depth))
#define TracyMemoryDiscard(pool) JUDDER_TRACY_(JUDDER_TRACY_DISCARD_(pool, 0))

// Up to Tracy 0.13.
#define TracySecureAlloc TracyAlloc
#define TracySecureAllocS TracyAllocS
#define TracySecureAllocN TracyAllocN
#define TracySecureAllocNS TracyAllocNS
#define TracySecureFree TracyFree
#define TracySecureFreeS TracyFreeS
#define TracySecureFreeN TracyFreeN
#define TracySecureFreeNS TracyFreeNS
#define TracySecureMemoryDiscard TracyMemoryDiscard
#define TracySecureMemoryDiscardS TracyMemoryDiscardS

// ---- Locks

#define LockableBase(type) JUDDER_TRACY_OR_(type, ::tracy::Lockable<type>)
#define SharedLockableBase(type) JUDDER_TRACY_OR_(type, ::tracy::SharedLockable<type>)
#define TracyLockableN(type, lock, name) LockableBase(type) lock JUDDER_TRACY_({name})
#define TracyLockable(type, lock) TracyLockableN(type, lock, #type " " #lock)
#define TracySharedLockableN(type, lock, name) SharedLockableBase(type) lock JUDDER_TRACY_({name})
#define TracySharedLockable(type, lock) TracySharedLockableN(type, lock, #type " " #lock)
#define LockableName(lock, name, size) JUDDER_TRACY_((lock).CustomName(name, size))

// ---- The process and its threads

#define TracyFiberEnter(fiber) JUDDER_TRACY_(___tracy_fiber_enter(fiber))
#define TracyFiberEnterHint(fiber, group) JUDDER_TRACY_(::tracy::Profiler::EnterFiber(fiber, group))
#define TracyFiberLeave JUDDER_TRACY_(___tracy_fiber_leave())
#define TracyIsConnected JUDDER_TRACY_OR_(false, (judder_is_recording() != 0))
#define TracyIsStarted JUDDER_TRACY_OR_(false, true)
#define TracySetProgramName(name) JUDDER_TRACY_(::tracy::Profiler::SetProgramName(name))
// It makes the linker keep the library.
#define TracyNoop JUDDER_TRACY_(::tracy::ProfilerAvailable())

// ---- Without effect

#define TracyParamTypeInt 0
#define TracyParamTypeBool 1
#define TracyParamTypeTrigger 2
#define TracyParameterRegister(...) JUDDER_TRACY_(::tracy::Profiler::Ignore(__VA_ARGS__))
#define TracyParameterSetup(index, name, type, value)                                              \
    JUDDER_TRACY_(::tracy::Profiler::Ignore(index, name, type, value))
#define TracySourceCallbackRegister(callback, data)                                                \
    JUDDER_TRACY_(::tracy::Profiler::Ignore(callback, data))
#define LockMark(lock) static_cast<void>(lock)

#endif
