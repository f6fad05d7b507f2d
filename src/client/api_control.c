// The public functions that work whether or not anything records.
#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/printer.h"
#include "base/units.h"
#include "client/api.h"

void judder_thread_name(const char *name, const char *group) {
    const runtime *host = started();
    if (host) host->name_thread(or_empty(name), or_empty(group));
}

// ---- Systems

static int change_system(const char *system, system_event change) {
    const runtime *host = started();
    return host && host->change_system(or_empty(system), change);
}

void judder_system_register(const char *system) { change_system(system, SYSTEM_REGISTERED); }

void judder_system_unregister(const char *system) { change_system(system, SYSTEM_UNREGISTERED); }

int judder_system_switch(const char *system, int on) {
    return change_system(system, on ? SYSTEM_SWITCHED_ON : SYSTEM_SWITCHED_OFF);
}

int judder_system_is_on(const char *system) {
    const runtime *host = started();
    return host && host->system_is_on(or_empty(system));
}

void judder_set_systems(const char *list) {
    const runtime *host = started();
    if (host) host->set_systems(or_empty(list));
}

// ---- Statistics

void judder_set_printer(judder_printer *print, void *context) {
    jd_host()->set_printer(print, context);
}

int judder_stats_console(const char *line, judder_printer *print, void *context) {
    const runtime *host = started();
    return host && host->console(or_empty(line), print, NULL, context);
}

int judder_stats_visit(const char *options, judder_stats_visitor *visit, void *context) {
    const runtime *host = started();
    return host && visit && host->console(or_empty(options), NULL, visit, context);
}

void judder_stats_start(judder_stats_mode mode) {
    judder_stats_console(mode == JUDDER_STATS_RESET ? "restart" : "start", NULL, NULL);
}

void judder_stats_stop(void) { judder_stats_console("stop", NULL, NULL); }

void judder_stats_clear(void) { judder_stats_console("clear", NULL, NULL); }

void judder_stats_print_at_exit(const char *options) {
    const runtime *host = started();
    if (host) host->print_at_exit(or_empty(options));
}

// ---- Logged zones

judder_timer_ judder_timer_start_(const judder_site_ *site, uint64_t *calls) {
    if (!judder_system_is_on(site->system)) return (judder_timer_){0};
    return (judder_timer_){site, ++*AS_ATOMIC(uint64_t, calls), jd_monotonic_ns()};
}

static void print_and_log(void *unused, const char *line) {
    jd_host()->print_line(unused, line);
    judder_log_text(JUDDER_LEVEL_INFO, line);
}

void judder_timer_stop_(const judder_timer_ *timer) {
    if (!timer->site) return;
    double elapsed = (double)(jd_monotonic_ns() - timer->start);
    int saved_errno = errno;
    char time[UNIT_TEXT_SIZE];
    jd_printer out = {.on_line = print_and_log};
    jd_print_plain(&out, timer->site->name);
    jd_print(&out, ": %s (call %" PRIu64 ")\n", jd_format_duration(time, elapsed), timer->call);
    jd_printer_free(&out);
    errno = saved_errno;
}
