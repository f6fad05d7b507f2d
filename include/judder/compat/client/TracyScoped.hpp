// The object that ZoneScoped declares.
#ifndef JUDDER_COMPAT_TRACY_SCOPED_HPP
#define JUDDER_COMPAT_TRACY_SCOPED_HPP

#include "TracyProfiler.hpp"

#ifdef JUDDER_TRACY_IS_ON_
#include <type_traits>

namespace tracy {

class ScopedZone {
  public:
    // For the macros.
    explicit ScopedZone(judder_zone opened, uint32_t color = 0) : zone_(opened) {
        if (color) Color(color);
    }
    judder_zone Handle() const { return zone_; }

    // For wrappers that describe the call site themselves.
    ScopedZone(const SourceLocationData *place, int32_t depth, bool active = true)
        : zone_(judder_tracy_zone_(
              ___tracy_emit_zone_begin_callstack(PlaceForC(place), depth, active))) {}
    explicit ScopedZone(const SourceLocationData *place, bool active = true)
        : ScopedZone(place, 0, active) {}
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, uint32_t color,
               int32_t depth, bool active = true)
        : zone_(judder_no_zone_()) {
        if (!active) return;
        uint64_t site = (___tracy_alloc_srcloc_name)(line, file, file_size, function, function_size,
                                                     name, name_size, color);
        zone_ = judder_tracy_zone_(___tracy_emit_zone_begin_alloc_callstack(site, depth, 1));
    }
    // A depth and a colour are both numbers, so `active` is told from a depth by its exact type.
    template <typename Active,
              typename std::enable_if<std::is_same<Active, bool>::value, int>::type = 0>
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, int32_t depth,
               Active active)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0, depth,
                     active) {}
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, int32_t depth)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0, depth,
                     true) {}
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, uint32_t color)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, color, 0,
                     true) {}
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, bool active = true)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0, 0,
                     active) {}

    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;
    ~ScopedZone() { judder_close_(&zone_); }

    bool IsActive() const { return zone_.tag_ != 0; }
    void Text(const char *text, size_t size) { judder_zone_text_sized(zone_, "text", text, size); }
    void Name(const char *name, size_t size) {
        JUDDER_ZONE_RENAME(zone_, JUDDER_SIZED(name, size));
    }
    void Color(uint32_t color) { judder_zone_color(zone_, color); }
    void Value(uint64_t value) { judder_tracy_value_(zone_, value); }

    JUDDER_PRINTF_(2, 3) void TextFmt(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        judder_tracy_format_text_(zone_, format, arguments);
        va_end(arguments);
    }

    JUDDER_PRINTF_(2, 3) void NameFmt(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        judder_tracy_format_name_(zone_, format, arguments);
        va_end(arguments);
    }

  private:
    judder_zone zone_;
};

} // namespace tracy

#endif
#endif
