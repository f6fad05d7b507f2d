// Tracy's functions for zones. Its macros need only those for a zone's details.
#include <stdio.h>

#include <judder/compat/judder_tracy_functions.h>

#include "cache.h"
#include "texts.h"

// ---- Call sites

static cache sites;

// Another may have come to lie at its address, as after a module was unloaded.
static bool is_same_place(const judder_tracy_place_ *a, const judder_tracy_place_ *b) {
    return a->name == b->name && a->function == b->function && a->file == b->file &&
           a->line == b->line && a->color == b->color;
}

judder_site jd_tracy_site_of(const judder_tracy_place_ *place) {
    if (!place) return (judder_site){0};
    cache_entry *known = cache_find(&sites, (uintptr_t)place);
    if (known && is_same_place(&known->place, place)) return known->site;
    if (!judder_is_recording()) return (judder_site){0};
    judder_site site = judder_site_create(&(judder_site_options){
        place->name, place->function, place->file, .line = place->line, .color = place->color});
    cache_entry *added = site.id_ ? cache_claim(&sites, (uintptr_t)place) : NULL;
    if (added) {
        added->site = site;
        added->place = *place;
        added->is_ready = true;
    }
    return site;
}

uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_size,
                                    const char *function, size_t function_size, const char *name,
                                    size_t name_size, uint32_t color) {
    if (!judder_is_recording()) return 0;
    judder_site_options options = {.name = name_size ? name : NULL,
                                   .function = function_size ? function : NULL,
                                   .file = file_size ? file : NULL,
                                   .name_size = name_size,
                                   .function_size = function_size,
                                   .file_size = file_size,
                                   .line = line,
                                   .color = color};
    return judder_site_create(&options).id_;
}

uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size,
                               const char *function, size_t function_size, uint32_t color) {
    return ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, NULL, 0,
                                      color);
}

// ---- Begins and ends

TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t site, int32_t depth,
                                                       int32_t active) {
    judder_zone zone = judder_site_begin((judder_site){active ? (uint32_t)site : 0});
    JUDDER_TRACY_ZONE_STACK_(zone, depth);
    return judder_tracy_context_(zone);
}

TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t site, int32_t active) {
    return ___tracy_emit_zone_begin_alloc_callstack(site, 0, active);
}

TracyCZoneCtx ___tracy_emit_zone_begin_callstack(const judder_tracy_place_ *place, int32_t depth,
                                                 int32_t active) {
    return ___tracy_emit_zone_begin_alloc_callstack(active ? jd_tracy_site_of(place).id_ : 0, depth,
                                                    active);
}

TracyCZoneCtx ___tracy_emit_zone_begin(const judder_tracy_place_ *place, int32_t active) {
    return ___tracy_emit_zone_begin_callstack(place, 0, active);
}

void ___tracy_emit_zone_end(TracyCZoneCtx zone) { judder_tracy_end_(zone); }

// ---- Details

void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size) {
    judder_zone_text_sized(judder_tracy_zone_(zone), "text", text, size);
}

void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *name, size_t size) {
    judder_zone open = judder_tracy_zone_(zone);
    JUDDER_ZONE_RENAME(open, JUDDER_SIZED(name, size));
}

void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color) {
    judder_zone_color(judder_tracy_zone_(zone), color);
}

// Whole numbers are signed in a trace, so a value beyond them, such as a hash, goes as its digits.
void judder_tracy_value_(judder_zone zone, uint64_t value) {
    if (value <= INT64_MAX) {
        judder_zone_int(zone, "value", (int64_t)value);
    } else if (zone.tag_) {
        char digits[sizeof "18446744073709551615"];
        snprintf(digits, sizeof digits, "%llu", (unsigned long long)value);
        judder_zone_text(zone, "value", digits);
    }
}

void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value) {
    judder_tracy_value_(judder_tracy_zone_(zone), value);
}

void judder_tracy_format_text_(judder_zone zone, const char *format, va_list arguments) {
    if (!zone.tag_) return;
    made_text made;
    judder_zone_text(zone, "text", jd_tracy_format(&made, format, arguments));
    jd_tracy_free_text(&made);
}

void judder_tracy_format_name_(judder_zone zone, const char *format, va_list arguments) {
    if (!zone.tag_) return;
    made_text made;
    const char *name = jd_tracy_format(&made, format, arguments);
    JUDDER_ZONE_RENAME(zone, name);
    jd_tracy_free_text(&made);
}

void ___tracy_emit_zone_text_fmt(TracyCZoneCtx zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    judder_tracy_format_text_(judder_tracy_zone_(zone), format, arguments);
    va_end(arguments);
}

void ___tracy_emit_zone_name_fmt(TracyCZoneCtx zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    judder_tracy_format_name_(judder_tracy_zone_(zone), format, arguments);
    va_end(arguments);
}
