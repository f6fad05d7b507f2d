// What Tracy's headers for C and C++ share. This folder has the names and the layout of Tracy's
// source interface, and records with Judder: see docs/guide/switching-from-tracy.md.
//
// Each macro is defined once, in terms of JUDDER_TRACY_. Without TRACY_ENABLE that drops its
// arguments, which may then name what does not exist. A macro ends with a semicolon where programs
// can have come to rely on one.
#ifndef JUDDER_COMPAT_JUDDER_TRACY_H
#define JUDDER_COMPAT_JUDDER_TRACY_H

#include <stddef.h>
#include <stdint.h>

#include "../judder_base.h"

// A zone without a name is called after all that the compiler knows of its function.
#ifdef TracyFunction
#define JUDDER_TRACY_SIGNATURE_ TracyFunction
#else
#define TracyFunction __func__
#define JUDDER_TRACY_SIGNATURE_ JUDDER_SIGNATURE_
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif
#ifndef TracyConcat
#define TracyConcat(left, right) JUDDER_JOIN_(left, right)
#endif

#if !defined(TRACY_ENABLE) || defined(JUDDER_DISABLE)

#define JUDDER_TRACY_(...)
#define JUDDER_TRACY_OR_(otherwise, ...) otherwise

#else

#include <stdarg.h>
#include <string.h>

#include "../judder.h"

#define JUDDER_TRACY_IS_ON_
#define JUDDER_TRACY_(...) __VA_ARGS__
#define JUDDER_TRACY_OR_(otherwise, ...) __VA_ARGS__

#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif
// Any depth above 0 gives the whole stack.
#ifdef TRACY_NO_CALLSTACK
#define JUDDER_TRACY_WANTS_STACK_(depth) (JUDDER_CAST_(void, depth), 0)
#else
#define TRACY_HAS_CALLSTACK 1
#define JUDDER_TRACY_WANTS_STACK_(depth) ((depth) > 0)
#endif

#define JUDDER_TRACY_SITE_OF_(zone) JUDDER_JOIN_(JUDDER_SITE_OF_(zone), __LINE__)
#define JUDDER_TRACY_SITE_(zone, name, function, color, flags)                                     \
    static judder_site_ JUDDER_TRACY_SITE_OF_(zone) = {"\2",                                       \
                                                       0,                                          \
                                                       name,                                       \
                                                       "default",                                  \
                                                       "",                                         \
                                                       function,                                   \
                                                       TracyFile,                                  \
                                                       JUDDER_CAST_(uint32_t, TracyLine),          \
                                                       JUDDER_CAST_(uint32_t, color),              \
                                                       JUDDER_SITE_SIGNATURE_ | (flags)}
#define JUDDER_TRACY_OPEN_(zone, active)                                                           \
    ((active) ? judder_open_(&JUDDER_TRACY_SITE_OF_(zone)) : judder_no_zone_())

// These are macros, so that a stack begins in the program's own function.
#define JUDDER_TRACY_ZONE_STACK_(zone, depth)                                                      \
    (JUDDER_TRACY_WANTS_STACK_(depth) ? judder_zone_stack(zone) : JUDDER_CAST_(void, 0))
#define JUDDER_TRACY_ALLOC_(address, size, depth, pool)                                            \
    (JUDDER_TRACY_WANTS_STACK_(depth) ? judder_allocated_with_stack                                \
                                      : judder_allocated)(judder_tracy_pool_(pool), address, size)
#define JUDDER_TRACY_FREE_(address, depth, pool)                                                   \
    (JUDDER_CAST_(void, depth), judder_freeing(judder_tracy_pool_(pool), address))
#define JUDDER_TRACY_DISCARD_(pool, depth)                                                         \
    (JUDDER_CAST_(void, depth), judder_freeing_all(judder_tracy_pool_(pool)))

// A message has to follow its stack at once, so its arguments are evaluated before both.
#ifdef __GNUC__
__attribute__((artificial))
#endif
JUDDER_INLINE_ void
judder_tracy_log_(int severity, int32_t depth, const char *text, size_t size) {
    enum { JUDDER_TRACY_INFO_ = 2, JUDDER_TRACY_WARNING_ };
    judder_level level = JUDDER_LEVEL_ERROR;
    if (severity < JUDDER_TRACY_INFO_) level = JUDDER_LEVEL_DEBUG;
    if (severity == JUDDER_TRACY_INFO_) level = JUDDER_LEVEL_INFO;
    if (severity == JUDDER_TRACY_WARNING_) level = JUDDER_LEVEL_WARNING;
    if (JUDDER_TRACY_WANTS_STACK_(depth)) judder_log_stack();
    judder_log_text_sized(level, text, size);
}

#define JUDDER_TRACY_MESSAGE_(text, size, color, depth)                                            \
    (JUDDER_CAST_(void, color), judder_tracy_log_(2, depth, text, size))

#ifdef __cplusplus
extern "C" {
#endif

// NULL is the name of the default pool.
JUDDER_API_ judder_pool *judder_tracy_pool_(const char *name);
JUDDER_API_ void judder_tracy_format_text_(judder_zone zone, const char *format, va_list arguments)
    JUDDER_PRINTF_(2, 0);
JUDDER_API_ void judder_tracy_format_name_(judder_zone zone, const char *format, va_list arguments)
    JUDDER_PRINTF_(2, 0);
JUDDER_API_ void judder_tracy_value_(judder_zone zone, uint64_t value);
JUDDER_API_ void judder_tracy_name_lock_(judder_lock *lock, const char *name, size_t size);
JUDDER_API_ void judder_tracy_name_thread_(const char *name, int32_t group);
JUDDER_API_ uint32_t judder_tracy_enter_section_(uint16_t category, const char *format, ...)
    JUDDER_PRINTF_(2, 3);
JUDDER_API_ void judder_tracy_leave_section_(uint32_t id);
JUDDER_API_ void judder_tracy_name_category_(uint16_t category, const char *format, ...)
    JUDDER_PRINTF_(2, 3);
// Counts from 1, to keep apart the GPU queues that have no name.
JUDDER_API_ unsigned judder_tracy_next_queue_(void);

#ifdef __cplusplus
}
#endif

#endif

// For the macros whose last argument, `active`, came with a later version of Tracy.
#define JUDDER_TRACY_FIRST_(...) JUDDER_EXPAND_(JUDDER_TRACY_FIRST_OF_(__VA_ARGS__, none))
#define JUDDER_TRACY_ACTIVE_(...) JUDDER_EXPAND_(JUDDER_TRACY_SECOND_OF_(__VA_ARGS__, true, none))
#define JUDDER_TRACY_FIRST_OF_(first, ...) first
#define JUDDER_TRACY_SECOND_OF_(first, second, ...) second

#endif
