// The public functions that write events.
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

#include "client/api.h"

int judder_find_gate_(judder_site_ *site) { return recording(site) != NULL; }

// ---- Zones

// In a site's flags, above those that are interned.
#define SITE_WAS_USED (UINT32_C(1) << 8)

// The first use leaves the site without its id, so that the second comes here too.
static uint32_t id_for_early_use(const runtime *host, judder_site_ *site, const char *name) {
    uint32_t flags = atomic_fetch_or(AS_ATOMIC(uint32_t, &site->flags), SITE_WAS_USED);
    if (flags & SITE_WAS_USED) return host->site(site, name, true);
    judder_site_ copy = {.name = site->name,
                         .system = site->system,
                         .unit = site->unit,
                         .function = site->function,
                         .file = site->file,
                         .line = site->line,
                         .color = site->color,
                         .flags = flags};
    return host->site(&copy, name, true);
}

// A site's first two uses tell where they were called. The recorder finds out from that whether
// zones which never end had been left, as by longjmp, or were still running.
static judder_zone begin(judder_site_ *site, const char *name, const void *stack,
                         const void *code) {
    const runtime *host = recording(site);
    if (!host) return judder_no_zone_();
    bool is_early = !judder_is_known_(site);
    judder_zone zone = {is_early ? id_for_early_use(host, site, name)
                                 : host->site(site, name, true)};
    if (!zone.tag_) return zone;
    if (is_early) WRITE_RECORD(host, RECORD_CALLER, NULL, (uintptr_t)stack, (uintptr_t)code);
    return host->edge(zone.tag_ | JUDDER_TAG_BEGIN_) ? zone : judder_no_zone_();
}

NEVER_INLINE judder_zone judder_begin_(judder_site_ *site) {
    return begin(site, NULL, CALLERS_STACK(), CALLERS_CODE());
}

NEVER_INLINE judder_zone judder_begin_dynamic_(judder_site_ *site, const char *name) {
    return begin(site, or_empty(name), CALLERS_STACK(), CALLERS_CODE());
}

static uint32_t site_of(judder_zone zone) { return zone.tag_ & ~JUDDER_ENDED_; }

// The runtime, if the zone's begin was recorded.
static const runtime *recording_zone(judder_zone zone) {
    return site_of(zone) ? recording(NULL) : NULL;
}

// An end asks no gate. One that was shut for just that moment would leave the zone open for good.
void judder_end_(judder_zone zone) {
    if (site_of(zone)) jd_host()->edge(zone.tag_);
}

void judder_end_again_(judder_zone zone, const char *file, uint32_t line) {
    const runtime *host = recording_zone(zone);
    if (host) WRITE_RECORD(host, RECORD_END_AGAIN, NULL, site_of(zone), host->string(file), line);
}

static void attach(judder_zone zone, record_type type, const char *key, uint64_t value,
                   const char *text) {
    const runtime *host = recording_zone(zone);
    if (host) WRITE_RECORD(host, type, text, site_of(zone), host->string(key), value);
}

void judder_zone_int(judder_zone zone, const char *key, int64_t value) {
    attach(zone, RECORD_INT, key, (uint64_t)value, NULL);
}

void judder_zone_double(judder_zone zone, const char *key, double value) {
    attach(zone, RECORD_DOUBLE, key, bits_of(value), NULL);
}

void judder_zone_text(judder_zone zone, const char *key, const char *text) {
    attach(zone, RECORD_STRING, key, 0, or_empty(text));
}

void judder_zone_color(judder_zone zone, uint32_t color) {
    const runtime *host = recording_zone(zone);
    if (host) WRITE_RECORD(host, RECORD_COLOR, NULL, site_of(zone), color & 0xffffff);
}

// ---- Frames, counters, threads and messages

NEVER_INLINE void judder_frame_(judder_site_ *site) {
    const runtime *host = recording(site);
    uint32_t id = host ? host->site(site, NULL, false) : 0;
    if (!id) return;
    WRITE_RECORD(host, RECORD_CALLER, NULL, (uintptr_t)CALLERS_STACK(), (uintptr_t)CALLERS_CODE());
    host->frame(id, strcmp(site->name, "default") == 0);
}

void judder_counter_(judder_site_ *site, double value) {
    const runtime *host = recording(site);
    uint32_t id = host ? host->site(site, NULL, false) : 0;
    if (id) WRITE_RECORD(host, RECORD_COUNTER, NULL, id, bits_of(value));
}

void judder_values_slowly_(judder_site_ *site, uint32_t tag, const int64_t *values,
                           uint32_t count) {
    const runtime *host = recording(site);
    uint64_t payload[1 + VALUE_LIMIT] = {host ? host->site(site, NULL, false) : 0};
    if (!payload[0] || count > VALUE_LIMIT) return;
    memcpy(&payload[1], values, count * sizeof *values);
    host->record(tag == JUDDER_TAG_ADD_ ? RECORD_VALUE_ADD : RECORD_VALUE_SET, payload, 1 + count,
                 NULL);
}

void judder_log_text(judder_level level, const char *text) {
    const runtime *host = recording(NULL);
    if (host) WRITE_RECORD(host, RECORD_LOG, or_empty(text), (uint64_t)level);
}

void judder_log(judder_level level, const char *format, ...) {
    if (!recording(NULL)) return;
    char text[TEXT_LIMIT + 2]; // one byte too many shows that the text was cut
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, or_empty(format), arguments);
    va_end(arguments);
    errno = saved_errno;
    judder_log_text(level, length >= 0 ? text : format);
}

void judder_bookmark(const char *text) {
    const runtime *host = recording(NULL);
    if (host) host->record(RECORD_BOOKMARK, NULL, 0, or_empty(text));
}

void judder_event_(const char *name, const char *text, uint64_t first, uint64_t second,
                   uint64_t third, uint64_t fourth) {
    const runtime *host = recording(NULL);
    if (host)
        WRITE_RECORD(host, RECORD_NAMED, or_empty(text), host->string(name), first, second, third,
                     fourth);
}

int64_t judder_now_ns(void) { return jd_monotonic_ns(); }

// ---- Spans and flows

static judder_span begin_span(const char *track, const char *system, const char *name,
                              bool under_thread) {
    static const char unknown = GATE_UNKNOWN;
    judder_site_ site = {
        .gate = &unknown, .name = or_empty(name), .system = system ? system : "default"};
    const runtime *host = recording(&site);
    uint32_t id = host ? host->site(&site, NULL, false) : 0;
    if (!id) return (judder_span){0};
    uint64_t span = host->new_span();
    bool written =
        WRITE_RECORD(host, RECORD_SPAN_BEGIN, NULL, span, id, host->string(track), under_thread);
    return (judder_span){written ? span : 0};
}

judder_span judder_span_begin(const char *track, const char *system, const char *name) {
    return begin_span(track, system, name, false);
}

judder_span judder_thread_span_begin(const char *track, const char *system, const char *name) {
    return begin_span(track, system, name, true);
}

void judder_span_end(judder_span span) {
    const runtime *host = span.id_ ? recording(NULL) : NULL;
    if (host) WRITE_RECORD(host, RECORD_SPAN_END, NULL, span.id_);
}

// The handle holds the whole start of the arrow, so nothing has to be paired up later.
judder_flow judder_flow_begin(const char *name) {
    const runtime *host = recording(NULL);
    if (!host) return (judder_flow){0};
    judder_flow flow = {.thread_ = host->thread(), .name_ = host->string(name)};
    flow.ticks_ = host->ticks();
    return flow;
}

void judder_flow_end(judder_flow flow) {
    const runtime *host = flow.thread_ ? recording(NULL) : NULL;
    if (host) WRITE_RECORD(host, RECORD_FLOW, NULL, flow.name_, flow.thread_, flow.ticks_);
}
