// The public functions that write events.
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

#include "client/api.h"
#include "client/numbered_names.h"
#include "client/sized_text.h"

int judder_find_gate_(judder_site_ *site) { return recording(site) != NULL; }

int judder_is_recording(void) { return recording(NULL) != NULL; }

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

// Programs that were compiled with release 1.0 call this.
NEVER_INLINE judder_zone judder_begin_dynamic_(judder_site_ *site, const char *name) {
    return begin(site, or_empty(name), CALLERS_STACK(), CALLERS_CODE());
}

NEVER_INLINE judder_zone judder_begin_sized_(judder_site_ *site, judder_text_ name) {
    return begin(site, TERMINATED(name), CALLERS_STACK(), CALLERS_CODE());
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

void judder_zone_text_sized(judder_zone zone, const char *key, const char *text, size_t size) {
    judder_text_ sized = {text, size};
    if (recording_zone(zone)) judder_zone_text(zone, key, TERMINATED(sized));
}

void judder_rename_(judder_zone zone, judder_text_ name) {
    const runtime *host = recording_zone(zone);
    if (!host) return;
    const char *text = TERMINATED(name);
    if (!*text) return;
    char common[NAME_PATTERN_SIZE];
    name_pattern *pattern = find_name_pattern(site_of(zone), text, common);
    bool is_one_of_many = pattern && pattern->count >= NUMBERED_NAME_LIMIT;
    if (is_one_of_many) judder_zone_text(zone, "name", text);
    judder_site_ known = {.tag = site_of(zone)};
    uint32_t renamed = host->site(&known, is_one_of_many ? common : text, false);
    if (pattern && !is_one_of_many) count_numbered_name(pattern, renamed);
    if (renamed) WRITE_RECORD(host, RECORD_ZONE_NAME, NULL, site_of(zone), renamed);
}

void judder_zone_color(judder_zone zone, uint32_t color) {
    const runtime *host = recording_zone(zone);
    if (host) WRITE_RECORD(host, RECORD_COLOR, NULL, site_of(zone), color & 0xffffff);
}

// ---- Call sites that are described at run time

static const char described_gate = GATE_UNKNOWN;
static judder_site_ described_sites = {.gate = &described_gate, .system = "default"};

static judder_text_ text_of_option(const char *text, size_t size) {
    return (judder_text_){text, size ? size : SIZE_MAX};
}

judder_site judder_site_create_(const judder_site_options *given, size_t size) {
    const runtime *host = started();
    // Once anything has a name there is a dictionary, whether or not something records.
    if (!host || !given || (!recording(NULL) && !host->name(described_sites.system)))
        return (judder_site){0};
    judder_site_options options = {0};
    memcpy(&options, given, LESSER(size, sizeof options));
    judder_text_ name = text_of_option(options.name, options.name_size),
                 function = text_of_option(options.function, options.function_size),
                 file = text_of_option(options.file, options.file_size);
    judder_site_ site = {.system = described_sites.system,
                         .line = options.line,
                         .color = options.color,
                         .flags = JUDDER_SITE_MANUAL_ | SITE_OF_SCRIPT};
    site.name = name.at ? TERMINATED(name) : NULL;
    site.function = TERMINATED(function);
    site.file = TERMINATED(file);
    return (judder_site){host->site(&site, NULL, false)};
}

judder_zone judder_site_begin(judder_site site) {
    if (!site.id_ || !judder_wants_value_(&described_sites)) return judder_no_zone_();
    uint32_t tag = site.id_ | JUDDER_TAG_BEGIN_;
    if (judder_write_(tag, 1, 0, NULL, 0) || jd_host()->edge(tag)) return (judder_zone){site.id_};
    return judder_no_zone_();
}

void judder_site_gpu_zone(judder_site site, judder_gpu_queue queue, int64_t begin_ns,
                          int64_t end_ns) {
    const runtime *host =
        site.id_ && queue.gpu_ && judder_gpu_is_recording() ? recording(NULL) : NULL;
    if (host)
        WRITE_RECORD(host, RECORD_GPU_ZONE, NULL, (uint64_t)queue.gpu_ << 32 | queue.name_,
                     (uint64_t)begin_ns, (uint64_t)end_ns, site.id_);
}

// ---- Frames, counters, threads and messages

_Static_assert(JUDDER_FRAME_GOES_ON_ == FRAME_GOES_ON && JUDDER_FRAME_ENDS_ == FRAME_IDLES &&
                   JUDDER_FRAME_BEGINS_ == FRAME_RESUMES,
               "the macros pass these");

// `set`, unless NULL, replaces the site's name.
static void write_frame_mark(judder_site_ *site, const char *set, uint32_t mark, const void *stack,
                             const void *code) {
    const runtime *host = recording(site);
    uint32_t id = host ? host->site(site, set, false) : 0;
    if (!id) return;
    if (mark != FRAME_GOES_ON) {
        WRITE_RECORD(host, RECORD_FRAME, NULL, id, mark);
        return;
    }
    WRITE_RECORD(host, RECORD_CALLER, NULL, (uintptr_t)stack, (uintptr_t)code);
    host->frame(id, strcmp(set ? set : site->name, "default") == 0);
}

NEVER_INLINE void judder_frame_(judder_site_ *site) {
    write_frame_mark(site, NULL, FRAME_GOES_ON, CALLERS_STACK(), CALLERS_CODE());
}

NEVER_INLINE void judder_frame_dynamic_(judder_site_ *site, judder_text_ set, uint32_t mark) {
    write_frame_mark(site, TERMINATED(set), mark, CALLERS_STACK(), CALLERS_CODE());
}

static void write_counter(judder_site_ *site, const char *name, double value) {
    const runtime *host = recording(site);
    uint32_t id = host ? host->site(site, name, false) : 0;
    if (id) WRITE_RECORD(host, RECORD_COUNTER, NULL, id, bits_of(value));
}

void judder_counter_(judder_site_ *site, double value) { write_counter(site, NULL, value); }

void judder_counter_dynamic_(judder_site_ *site, judder_text_ name, double value) {
    write_counter(site, TERMINATED(name), value);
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

void judder_log_text_sized(judder_level level, const char *text, size_t size) {
    judder_text_ sized = {text, size};
    if (recording(NULL)) judder_log_text(level, TERMINATED(sized));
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
