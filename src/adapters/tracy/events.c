// Tracy's functions for frames, plots, messages and sections.
#include <stdio.h>
#include <stdlib.h>

#include <judder/compat/tracy/TracyC.h>

#include "cache.h"
#include "texts.h"

// ---- Frames

static const char *set_called(const char *name) { return name ? name : "default"; }

void ___tracy_emit_frame_mark(const char *set) { JUDDER_FRAME_DYNAMIC(set_called(set)); }

void ___tracy_emit_frame_mark_start(const char *set) { JUDDER_FRAME_BEGIN(set_called(set)); }

void ___tracy_emit_frame_mark_end(const char *set) { JUDDER_FRAME_END(set_called(set)); }

void ___tracy_emit_frame_image(const void *pixels, uint16_t width, uint16_t height,
                               uint8_t frames_ago, int32_t flip) {
    judder_frame_image(pixels, width, height, frames_ago, flip);
}

// ---- Plots

static cache plot_formats;

// By content, since equal literals in two files need not have one address. This is FNV-1a.
static uint64_t key_of_plot(const char *name) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (; name && *name; name++) hash = (hash ^ (unsigned char)*name) * 0x100000001b3u;
    return hash | 1;
}

void ___tracy_emit_plot_config(const char *name, int32_t format, int32_t step, int32_t fill,
                               uint32_t color) {
    (void)step;
    (void)fill;
    (void)color;
    cache_entry *plot = cache_find(&plot_formats, key_of_plot(name));
    if (!plot) plot = cache_claim(&plot_formats, key_of_plot(name));
    if (!plot) return;
    plot->plot_format = format;
    plot->is_ready = true;
}

void ___tracy_emit_plot(const char *name, double value) {
    if (!judder_is_recording()) return;
    cache_entry *plot = cache_find(&plot_formats, key_of_plot(name));
    int32_t format = plot ? plot->plot_format : TracyPlotFormatNumber;
    if (format == TracyPlotFormatMemory) JUDDER_COUNTER_DYNAMIC("default", name, "bytes", value);
    else if (format == TracyPlotFormatPercentage)
        JUDDER_COUNTER_DYNAMIC("default", name, "%", value);
    else if (format == TracyPlotFormatWatt) JUDDER_COUNTER_DYNAMIC("default", name, "W", value);
    else JUDDER_COUNTER_DYNAMIC("default", name, "", value);
}

void ___tracy_emit_plot_float(const char *name, float value) { ___tracy_emit_plot(name, value); }

void ___tracy_emit_plot_int(const char *name, int64_t value) {
    ___tracy_emit_plot(name, (double)value);
}

// ---- Messages

void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth, size_t size,
                             const char *text) {
    (void)color;
    judder_tracy_log_(severity, depth, text, size);
}

void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth, const char *text) {
    ___tracy_emit_logString(severity, color, depth, SIZE_MAX, text);
}

void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color, int32_t depth) {
    ___tracy_emit_logString(TracyMessageSeverityInfo, (int32_t)color, depth, size, text);
}

void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth) {
    ___tracy_emit_messageC(text, SIZE_MAX, color, depth);
}

void ___tracy_emit_message(const char *text, size_t size, int32_t depth) {
    ___tracy_emit_messageC(text, size, 0, depth);
}

void ___tracy_emit_messageL(const char *text, int32_t depth) {
    ___tracy_emit_messageC(text, SIZE_MAX, 0, depth);
}

// ---- Sections
//
// A section is a span, and its category is the span's track.

static _Atomic(const char *) category_names[UINT16_MAX + 1];

// A name that is replaced is not freed, since another thread may be reading it.
void judder_tracy_name_category_(uint16_t category, const char *format, ...) {
    made_text made;
    va_list arguments;
    va_start(arguments, format);
    const char *name = jd_tracy_format(&made, format, arguments), *known = category_names[category];
    va_end(arguments);
    char *copy = known && strcmp(known, name) == 0 ? NULL : malloc(strlen(name) + 1);
    if (copy) category_names[category] = memcpy(copy, name, strlen(name) + 1);
    jd_tracy_free_text(&made);
}

uint32_t judder_tracy_enter_section_(uint16_t category, const char *format, ...) {
    if (!judder_is_recording()) return 0;
    char numbered[32];
    const char *track = category_names[category];
    if (!track)
        snprintf(numbered, sizeof numbered, category ? "Sections %d" : "Sections", category);
    made_text made;
    va_list arguments;
    va_start(arguments, format);
    judder_span span = judder_span_begin(track ? track : numbered, NULL,
                                         jd_tracy_format(&made, format, arguments));
    va_end(arguments);
    jd_tracy_free_text(&made);
    return (uint32_t)span.id_; // spans are counted from 1
}

void judder_tracy_leave_section_(uint32_t id) { judder_span_end((judder_span){id}); }
