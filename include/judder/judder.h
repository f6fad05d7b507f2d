// Judder: a real-time frame profiler. This header is the whole client API, for C99 and C++11.
//
// There is nothing to initialise. Every call is legal at any time and on any thread, also in static
// constructors and thread destructors. Signal handlers may use all but judder_log(),
// judder_thread_name(), logged zones, statistics and captures, which call into the C library.
// Strings are UTF-8 and are copied before a call returns. NULL reads as the empty string.
// Names that end in an underscore serve the macros and are not for programs to use.
//
// With JUDDER_DISABLE defined, all of it compiles to nothing and the program links without the
// library: arguments are not evaluated but count as used, and functions give zero.
#ifndef JUDDER_JUDDER_H
#define JUDDER_JUDDER_H

#include <stdint.h>

#include "judder_base.h"
#include "judder_capture.h"
#include "judder_fibers.h"
#include "judder_gpu.h"
#include "judder_images.h"
#include "judder_locks.h"
#include "judder_memory.h"
#include "judder_script.h"
#include "judder_sites.h"
#include "judder_stacks.h"
#include "judder_tags.h"

// ---- Names
//
// A macro's names, systems and units are string literals or, in C++, any constexpr `const char *`.
// Where it takes a run-time name, that is any string, or in C++ also a std::string_view or the
// like. It is evaluated only while something records.

// A run-time name of so many bytes, which needs no zero byte at its end.
#define JUDDER_SIZED(text, size) (text), (size)

// ---- Zones
//
// A zone is a stretch of time on one thread. Zones nest. Without _IN the system is "default".
// `color` is a constant 0xRRGGBB, or 0 to leave it open.

// Zones that last to the end of the scope. They need GCC, Clang or any C++ compiler.
#define JUDDER_ZONE(name) JUDDER_ZONE_IN("default", name)
#define JUDDER_ZONE_IN(system, name) JUDDER_ZONE_WITH(JUDDER_UNIQUE_(judder_zone_), system, name, 0)
// Named after the enclosing function. In C++ that is its qualified name without parameters, as in
// "Physics::update" or "sort<char>". A lambda's has the zone's line, as in "main::lambda:29".
#define JUDDER_FUNCTION() JUDDER_FUNCTION_IN("default")
#define JUDDER_FUNCTION_IN(system)                                                                 \
    JUDDER_FUNCTION_(JUDDER_UNIQUE_(judder_zone_), JUDDER_CONSTANT_(system))
// Declares `zone`, for judder_zone_int() and its kin.
#define JUDDER_ZONE_WITH(zone, system, name, color)                                                \
    JUDDER_SCOPE_(zone, JUDDER_CONSTANT_(system), JUDDER_CONSTANT_(name), color)
// With a run-time name.
#define JUDDER_ZONE_DYNAMIC(zone, system, name)                                                    \
    JUDDER_SCOPE_DYNAMIC_(zone, JUDDER_CONSTANT_(system), JUDDER_TEXT_(name))

// Also prints its time and the number of the call when it ends, whether or not anything records.
#define JUDDER_ZONE_LOGGED(name) JUDDER_ZONE_LOGGED_IN("default", name)
#define JUDDER_ZONE_LOGGED_IN(system, name)                                                        \
    JUDDER_LOGGED_(JUDDER_UNIQUE_(judder_zone_), JUDDER_CONSTANT_(system), JUDDER_CONSTANT_(name))

// Zones that last until JUDDER_END, for any compiler. Each declares `zone`.
#define JUDDER_BEGIN(zone, name) JUDDER_BEGIN_WITH(zone, "default", name, 0)
#define JUDDER_BEGIN_IN(zone, system, name) JUDDER_BEGIN_WITH(zone, system, name, 0)
#define JUDDER_BEGIN_WITH(zone, system, name, color)                                               \
    JUDDER_BEGIN_(zone, JUDDER_CONSTANT_(system), JUDDER_CONSTANT_(name), color)
#define JUDDER_BEGIN_DYNAMIC(zone, system, name)                                                   \
    JUDDER_BEGIN_DYNAMIC_(zone, JUDDER_CONSTANT_(system), JUDDER_TEXT_(name))
// Ends a zone of JUDDER_BEGIN, on the thread that began it.
#define JUDDER_END(zone) JUDDER_END_(zone)

// Gives a zone that is open a run-time name, in place of the one that it began with.
#define JUDDER_ZONE_RENAME(zone, name) JUDDER_RENAME_(zone, JUDDER_TEXT_(name))

// ---- Frames and counters

// Marks a frame boundary. Frame k runs from mark k to mark k + 1, counting from 0.
#define JUDDER_FRAME() JUDDER_FRAME_NAMED("default")
// The same in a set of its own, for a loop that keeps another pace, such as physics or audio.
#define JUDDER_FRAME_NAMED(set) JUDDER_FRAME_(JUDDER_CONSTANT_(set))
// The same for a set with a run-time name.
#define JUDDER_FRAME_DYNAMIC(set) JUDDER_FRAME_DYNAMIC_(JUDDER_TEXT_(set), JUDDER_FRAME_GOES_ON_)
// For a set with idle time between its frames, as when audio is mixed on demand. `set` is a
// run-time name. A frame may end on another thread than it began on.
#define JUDDER_FRAME_BEGIN(set) JUDDER_FRAME_DYNAMIC_(JUDDER_TEXT_(set), JUDDER_FRAME_BEGINS_)
#define JUDDER_FRAME_END(set) JUDDER_FRAME_DYNAMIC_(JUDDER_TEXT_(set), JUDDER_FRAME_ENDS_)

// Samples a counter. `value` becomes a double, and is evaluated only while something records.
#define JUDDER_COUNTER(name, value) JUDDER_COUNTER_WITH("default", name, "", value)
#define JUDDER_COUNTER_IN(system, name, value) JUDDER_COUNTER_WITH(system, name, "", value)
// `unit` is such as "bytes", "ms" or "%". A counter has the first that any of its samples gives.
#define JUDDER_COUNTER_WITH(system, name, unit, value)                                             \
    JUDDER_COUNTER_(JUDDER_CONSTANT_(system), JUDDER_CONSTANT_(name), JUDDER_CONSTANT_(unit), value)
// With a run-time name.
#define JUDDER_COUNTER_DYNAMIC(system, name, unit, value)                                          \
    JUDDER_COUNTER_DYNAMIC_(JUDDER_CONSTANT_(system), JUDDER_TEXT_(name), JUDDER_CONSTANT_(unit),  \
                            value)

// ---- Value registers
//
// A register is one call site on one thread, and holds one to five int64 values. They are evaluated
// only while something records. JUDDER_VALUE_ADD accumulates, and never resets.

#define JUDDER_VALUE_SET(system, name, ...) JUDDER_VALUE_SET_WITH(system, name, "", __VA_ARGS__)
#define JUDDER_VALUE_ADD(system, name, ...) JUDDER_VALUE_ADD_WITH(system, name, "", __VA_ARGS__)
// `labels` names the values, as in "calls,triangles".
#define JUDDER_VALUE_SET_WITH(system, name, labels, ...)                                           \
    JUDDER_VALUES_(SET, JUDDER_CONSTANT_(system), JUDDER_CONSTANT_(name),                          \
                   JUDDER_CONSTANT_(labels), JUDDER_INT64S_(__VA_ARGS__))
#define JUDDER_VALUE_ADD_WITH(system, name, labels, ...)                                           \
    JUDDER_VALUES_(ADD, JUDDER_CONSTANT_(system), JUDDER_CONSTANT_(name),                          \
                   JUDDER_CONSTANT_(labels), JUDDER_INT64S_(__VA_ARGS__))

#ifdef __cplusplus
extern "C" {
#endif

// ---- Arguments of a zone
//
// Call these while the zone is open, on its thread.

// Attaches a whole number to the zone.
JUDDER_API_ void judder_zone_int(judder_zone zone, const char *key, int64_t value);
// Attaches a real number to the zone.
JUDDER_API_ void judder_zone_double(judder_zone zone, const char *key, double value);
// Attaches text to the zone.
JUDDER_API_ void judder_zone_text(judder_zone zone, const char *key, const char *text);
// The same for so many bytes, which need no zero byte at their end.
JUDDER_API_ void judder_zone_text_sized(judder_zone zone, const char *key, const char *text,
                                        size_t size);
// Gives this one zone a colour, 0xRRGGBB, in place of its call site's.
JUDDER_API_ void judder_zone_color(judder_zone zone, uint32_t color);

// ---- Threads, messages and the clock

// Names the calling thread, and puts it in a group such as "Workers". `group` may be NULL.
JUDDER_API_ void judder_thread_name(const char *name, const char *group);

typedef enum judder_level {
    JUDDER_LEVEL_DEBUG,
    JUDDER_LEVEL_INFO,
    JUDDER_LEVEL_WARNING,
    JUDDER_LEVEL_ERROR
} judder_level;

// Logs a message, formatted as by printf.
JUDDER_API_ void judder_log(judder_level level, const char *format, ...) JUDDER_PRINTF_(2, 3);
// Logs text as it is.
JUDDER_API_ void judder_log_text(judder_level level, const char *text);
// The same for so many bytes, which need no zero byte at their end.
JUDDER_API_ void judder_log_text_sized(judder_level level, const char *text, size_t size);
// Marks this moment on the timeline, as for "level loaded".
JUDDER_API_ void judder_bookmark(const char *text);

// Whether anything records or gathers statistics. If not, a program can spare itself the work of
// describing what it does.
JUDDER_API_ int judder_is_recording(void);

// Nanoseconds on the system's monotonic clock, which traces agree with.
JUDDER_API_ int64_t judder_now_ns(void);

// ---- Async spans
//
// A span is work that outlives a scope, such as loading an asset. It lies on a named track, may
// overlap other spans there, and may end on any thread. A zeroed handle is a span that is ignored.

typedef struct judder_span {
    uint64_t id_;
} judder_span;

// Begins a span on the process's track of that name. A NULL `system` is "default".
JUDDER_API_ judder_span judder_span_begin(const char *track, const char *system, const char *name);
// The same on a track that hangs under the calling thread.
JUDDER_API_ judder_span judder_thread_span_begin(const char *track, const char *system,
                                                 const char *name);
// Ends a span.
JUDDER_API_ void judder_span_end(judder_span span);

// ---- Flows
//
// A flow is an arrow from one zone to another, as from a job's submitter to the job. The handle is
// a plain value that owns nothing: store it with the job. A zeroed one is ignored.

typedef struct judder_flow {
    uint64_t ticks_;
    uint32_t thread_, name_;
} judder_flow;

// Starts a flow here, in whatever zone is open.
JUDDER_API_ judder_flow judder_flow_begin(const char *name);
// Draws an arrow from the flow's start to here. Each call draws one, so a flow can fan out.
JUDDER_API_ void judder_flow_end(judder_flow flow);

// ---- Systems
//
// Zones, counters, values and spans belong to a system. While it is switched off they cost next to
// nothing; a zone that is open at the switch still gets its end. Frame marks are always on.

// Notes in the trace that a system has appeared, which also happens by itself on its first use.
JUDDER_API_ void judder_system_register(const char *system);
// Notes that it has gone, as when its plugin is unloaded. Neither call moves its switch.
JUDDER_API_ void judder_system_unregister(const char *system);
// Switches a system on or off, also ahead of its first use. Returns whether it has been registered.
JUDDER_API_ int judder_system_switch(const char *system, int on);
// Whether its switch is on, even if nothing records.
JUDDER_API_ int judder_system_is_on(const char *system);
// Sets every switch, as JUDDER_SYSTEMS does: "-audio,-ai" switches those off and the rest on,
// "render,physics" leaves only those on, and "" switches all on.
JUDDER_API_ void judder_set_systems(const char *list);

// ---- Statistics inside the program
//
// These need no recorder and start no thread. They cover all threads, and may be called while
// zones are open. `options` are those of `judder report`, as in "--by tree --sort self --depth 3".

// Gets one line of text at a time, without a newline.
typedef void judder_printer(void *context, const char *line);
// Where logged zones, warnings and the report at exit are printed. NULL, the default, is stderr.
JUDDER_API_ void judder_set_printer(judder_printer *print, void *context);

typedef enum judder_stats_mode {
    JUDDER_STATS_KEEP, // add to what earlier laps have gathered
    JUDDER_STATS_RESET
} judder_stats_mode;

// Starts to gather statistics.
JUDDER_API_ void judder_stats_start(judder_stats_mode mode);
// Stops, and keeps what has been gathered. Zones that are open count as unfinished.
JUDDER_API_ void judder_stats_stop(void);
// Forgets all so far. Zones that are open count from now.
JUDDER_API_ void judder_stats_clear(void);
// Starts, and prints a report when the program exits, as JUDDER_STATS does.
JUDDER_API_ void judder_stats_print_at_exit(const char *options);

// Runs a console line: options for a report, or one of "start", "restart", "stop", "clear" and
// "help". Returns 1, or 0 once it has printed what was wrong. A NULL `print` is the printer above.
// The time that it takes is left out of the calling thread's zones.
JUDDER_API_ int judder_stats_console(const char *line, judder_printer *print, void *context);

// The library owns it and its strings, for the length of one visit. Later versions may add fields.
typedef struct judder_stats_row {
    const char *name, *system;
    const char *thread; // NULL without --per-thread
    uint32_t depth;     // in a tree or a path, from 0
    uint64_t count;
    int64_t total_ns, self_ns, min_ns, max_ns;
    int64_t worst_lap_ns; // 0 without --columns extended
    double mean_ns, stddev_ns, total_percent, self_percent;
} judder_stats_row;

typedef void judder_stats_visitor(void *context, const judder_stats_row *row);
// Calls `visit` for each row of a report, in order, as for an overlay. Returns 1, or 0 once it has
// printed what was wrong.
JUDDER_API_ int judder_stats_visit(const char *options, judder_stats_visitor *visit, void *context);

// ---- Not for programs
//
// What the macro for a further kind of event expands to. The recorder gives the text and the values
// to its feature of that name.
JUDDER_API_ void judder_event_(const char *name, const char *text, uint64_t first, uint64_t second,
                               uint64_t third, uint64_t fourth);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
#include "judder_disabled.h"
#else
#include "judder_inline.h"
#endif

#endif
