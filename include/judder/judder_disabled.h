// What <judder/judder.h> expands to under JUDDER_DISABLE. Include that header instead.
#ifndef JUDDER_JUDDER_DISABLED_H
#define JUDDER_JUDDER_DISABLED_H

#include <stdint.h>

#include "judder_base.h"

// Type-checks an expression and counts its variables as used, without evaluating it. Compilers
// drop the dead branch even when they do not optimise, so nothing is left to link.
#define JUDDER_SKIP_(expression) JUDDER_CAST_(void, 0 ? (JUDDER_CAST_(void, expression), 0) : 0)

JUDDER_UNUSED_ static inline judder_span judder_no_span_(void) {
    judder_span none = {0};
    return none;
}

JUDDER_UNUSED_ static inline judder_flow judder_no_flow_(void) {
    judder_flow none = {0, 0, 0};
    return none;
}

#define JUDDER_SCOPE_(zone, system, name, color)                                                   \
    JUDDER_UNUSED_ const judder_zone zone = {0 * (sizeof(system) + sizeof(name) + sizeof(color))}
#define JUDDER_BEGIN_(zone, system, name, color)                                                   \
    JUDDER_UNUSED_ judder_zone zone = {0 * (sizeof(system) + sizeof(name) + sizeof(color))}
#define JUDDER_SCOPE_DYNAMIC_(zone, system, name)                                                  \
    JUDDER_UNUSED_ const judder_zone zone =                                                        \
        (JUDDER_SKIP_(system), JUDDER_SKIP_(name), judder_no_zone_())
#define JUDDER_BEGIN_DYNAMIC_(zone, system, name)                                                  \
    JUDDER_UNUSED_ judder_zone zone = (JUDDER_SKIP_(system), JUDDER_SKIP_(name), judder_no_zone_())
#define JUDDER_END_(zone) JUDDER_SKIP_(zone)
#define JUDDER_FRAME_(set) JUDDER_SKIP_(set)
#define JUDDER_COUNTER_(system, name, unit, value)                                                 \
    (JUDDER_SKIP_(system), JUDDER_SKIP_(name), JUDDER_SKIP_(unit), JUDDER_SKIP_(value))
#define JUDDER_FUNCTION_(zone, system) JUDDER_SCOPE_(zone, system, "", 0)
#define JUDDER_RENAME_(zone, name) (JUDDER_SKIP_(zone), JUDDER_SKIP_(name))
#define JUDDER_FRAME_DYNAMIC_(set, mark) JUDDER_SKIP_(set)
#define JUDDER_COUNTER_DYNAMIC_(system, name, unit, value)                                         \
    JUDDER_COUNTER_(system, name, unit, value)

#define JUDDER_LOGGED_(zone, system, name) JUDDER_SCOPE_(zone, system, name, 0)
#define JUDDER_VALUES_(change, system, name, labels, ...)                                          \
    do {                                                                                           \
        if (0) {                                                                                   \
            const int64_t judder_values_[] = {__VA_ARGS__};                                        \
            JUDDER_COUNTER_(system, name, labels, judder_values_);                                 \
        }                                                                                          \
    } while (0)

JUDDER_UNUSED_ static inline int judder_zero_(void) { return 0; }
#define JUDDER_ZERO_(call) (JUDDER_SKIP_(call), judder_zero_())

#define judder_zone_int(...) JUDDER_SKIP_(judder_zone_int(__VA_ARGS__))
#define judder_zone_double(...) JUDDER_SKIP_(judder_zone_double(__VA_ARGS__))
#define judder_zone_text(...) JUDDER_SKIP_(judder_zone_text(__VA_ARGS__))
#define judder_zone_text_sized(...) JUDDER_SKIP_(judder_zone_text_sized(__VA_ARGS__))
#define judder_zone_color(...) JUDDER_SKIP_(judder_zone_color(__VA_ARGS__))
#define judder_thread_name(...) JUDDER_SKIP_(judder_thread_name(__VA_ARGS__))
#define judder_log(...) JUDDER_SKIP_(judder_log(__VA_ARGS__))
#define judder_log_text(...) JUDDER_SKIP_(judder_log_text(__VA_ARGS__))
#define judder_log_text_sized(...) JUDDER_SKIP_(judder_log_text_sized(__VA_ARGS__))
#define judder_is_recording() judder_zero_()
#define judder_bookmark(...) JUDDER_SKIP_(judder_bookmark(__VA_ARGS__))
#define judder_event_(...) JUDDER_SKIP_(judder_event_(__VA_ARGS__))
#define judder_now_ns() INT64_C(0)
#define judder_span_begin(...) (JUDDER_SKIP_(judder_span_begin(__VA_ARGS__)), judder_no_span_())
#define judder_thread_span_begin(...) judder_span_begin(__VA_ARGS__)
#define judder_span_end(...) JUDDER_SKIP_(judder_span_end(__VA_ARGS__))
#define judder_flow_begin(...) (JUDDER_SKIP_(judder_flow_begin(__VA_ARGS__)), judder_no_flow_())
#define judder_flow_end(...) JUDDER_SKIP_(judder_flow_end(__VA_ARGS__))
#define judder_system_register(...) JUDDER_SKIP_(judder_system_register(__VA_ARGS__))
#define judder_system_unregister(...) JUDDER_SKIP_(judder_system_unregister(__VA_ARGS__))
#define judder_system_switch(...) JUDDER_ZERO_(judder_system_switch(__VA_ARGS__))
#define judder_system_is_on(...) JUDDER_ZERO_(judder_system_is_on(__VA_ARGS__))
#define judder_set_systems(...) JUDDER_SKIP_(judder_set_systems(__VA_ARGS__))
#define judder_set_printer(...) JUDDER_SKIP_(judder_set_printer(__VA_ARGS__))
#define judder_stats_start(...) JUDDER_SKIP_(judder_stats_start(__VA_ARGS__))
#define judder_stats_stop(...) JUDDER_SKIP_(judder_stats_stop(__VA_ARGS__))
#define judder_stats_clear(...) JUDDER_SKIP_(judder_stats_clear(__VA_ARGS__))
#define judder_stats_print_at_exit(...) JUDDER_SKIP_(judder_stats_print_at_exit(__VA_ARGS__))
#define judder_stats_console(...) JUDDER_ZERO_(judder_stats_console(__VA_ARGS__))
#define judder_stats_visit(...) JUDDER_ZERO_(judder_stats_visit(__VA_ARGS__))
#define judder_capture_to_file(...) JUDDER_ZERO_(judder_capture_to_file(__VA_ARGS__))
#define judder_capture_to_recorder(...) JUDDER_ZERO_(judder_capture_to_recorder(__VA_ARGS__))
#define judder_capture_to_ring(...) JUDDER_ZERO_(judder_capture_to_ring(__VA_ARGS__))
#define judder_snapshot(...) JUDDER_ZERO_(judder_snapshot(__VA_ARGS__))
#define judder_capture_stop() JUDDER_SKIP_(judder_capture_stop())
#define judder_set_snapshot_policy(...) JUDDER_SKIP_(judder_set_snapshot_policy(__VA_ARGS__))

#endif
