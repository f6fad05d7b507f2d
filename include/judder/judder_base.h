// The version, the zone handle, and what the API needs from the compiler. Include
// <judder/judder.h>.
#ifndef JUDDER_JUDDER_BASE_H
#define JUDDER_JUDDER_BASE_H

#include <stddef.h>
#include <stdint.h>

#define JUDDER_VERSION_MAJOR 1
#define JUDDER_VERSION_MINOR 0
#define JUDDER_VERSION_PATCH 0
// The same as a string literal, "MAJOR.MINOR.PATCH".
#define JUDDER_VERSION                                                                             \
    JUDDER_DOTTED_(JUDDER_VERSION_MAJOR, JUDDER_VERSION_MINOR, JUDDER_VERSION_PATCH)

// One open zone. It remembers whether its begin was recorded, so that an end never stands alone.
typedef struct judder_zone {
    uint32_t tag_;
} judder_zone;

#if defined(_WIN32) && defined(JUDDER_SHARED_LIBRARY)
#define JUDDER_API_ __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define JUDDER_API_ __attribute__((visibility("default")))
#else
#define JUDDER_API_
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define JUDDER_PRINTF_(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define JUDDER_PRINTF_(text, first) __attribute__((format(printf, text, first)))
#else
#define JUDDER_PRINTF_(text, first)
#endif

#if defined(__GNUC__)
#define JUDDER_UNUSED_ __attribute__((unused))
#else
#define JUDDER_UNUSED_
#endif

#ifdef __cplusplus
#define JUDDER_CAST_(type, value) static_cast<type>(value)
#define JUDDER_NULL_ nullptr
#else
#define JUDDER_CAST_(type, value) ((type)(value))
#define JUDDER_NULL_ ((void *)0)
#endif

JUDDER_UNUSED_ static inline judder_zone judder_no_zone_(void) {
    judder_zone none = {0};
    return none;
}

// A text and its size in bytes, which is SIZE_MAX if it ends with a zero byte.
typedef struct judder_text_ {
    const char *at;
    size_t size;
} judder_text_;

JUDDER_UNUSED_ static inline judder_text_ judder_text_of_(const char *at, size_t size) {
    judder_text_ text = {at, size};
    return text;
}

// JUDDER_CONSTANT_ compiles only for a text that never changes. JUDDER_TEXT_ takes any run-time
// name, and JUDDER_SIGNATURE_ is all that the compiler can say of the enclosing function.
#ifdef __cplusplus
extern "C++" {
constexpr bool judder_is_constant_(const char *text) { return *text || true; }

template <bool>
constexpr const char *judder_constant_(const char *text) {
    return text;
}

inline judder_text_ judder_as_text_(const char *at, size_t size = SIZE_MAX) { return {at, size}; }

template <typename String>
inline auto judder_as_text_(const String &text)
    -> decltype(judder_as_text_(text.data(), text.size())) {
    return judder_as_text_(text.data(), text.size());
}
}
#define JUDDER_CONSTANT_(text) judder_constant_<judder_is_constant_(text)>(text)
#define JUDDER_TEXT_(...) judder_as_text_(__VA_ARGS__)
#else
#define JUDDER_CONSTANT_(text) "" text ""
#define JUDDER_TEXT_(...) JUDDER_EXPAND_(JUDDER_TEXT_OF_TWO_(__VA_ARGS__, SIZE_MAX, none))
#define JUDDER_TEXT_OF_TWO_(at, size, ...) judder_text_of_(at, size)
#endif

#if defined(__cplusplus) && defined(__GNUC__)
#define JUDDER_SIGNATURE_ __PRETTY_FUNCTION__
#elif defined(__cplusplus) && defined(_MSC_VER)
#define JUDDER_SIGNATURE_ __FUNCSIG__
#else
#define JUDDER_SIGNATURE_ __func__
#endif

// A struct of options may gain fields at its end. So a function that takes one is an inline
// wrapper, which tells the library the size that the program was compiled with.
#define JUDDER_WRAPPER_ JUDDER_UNUSED_ static inline

// Converts each of one to five arguments to int64_t.
#define JUDDER_INT64S_(...)                                                                        \
    JUDDER_EXPAND_(JUDDER_SEVENTH_(__VA_ARGS__, JUDDER_INT64S6_, JUDDER_INT64S5_, JUDDER_INT64S4_, \
                                   JUDDER_INT64S3_, JUDDER_INT64S2_, JUDDER_INT64S1_,              \
                                   none)(__VA_ARGS__))
#define JUDDER_INT64S1_(a) JUDDER_CAST_(int64_t, a)
#define JUDDER_INT64S2_(a, b) JUDDER_INT64S1_(a), JUDDER_INT64S1_(b)
#define JUDDER_INT64S3_(a, b, c) JUDDER_INT64S2_(a, b), JUDDER_INT64S1_(c)
#define JUDDER_INT64S4_(a, b, c, d) JUDDER_INT64S3_(a, b, c), JUDDER_INT64S1_(d)
#define JUDDER_INT64S5_(a, b, c, d, e) JUDDER_INT64S4_(a, b, c, d), JUDDER_INT64S1_(e)
// A name and not a call, which C would let pass with a warning.
#define JUDDER_INT64S6_(...) judder_takes_at_most_five_values
#define JUDDER_SEVENTH_(a, b, c, d, e, f, g, ...) g
#define JUDDER_EXPAND_(tokens) tokens

#define JUDDER_QUOTE_(tokens) #tokens
#define JUDDER_DOTTED_(a, b, c) JUDDER_QUOTE_(a) "." JUDDER_QUOTE_(b) "." JUDDER_QUOTE_(c)
#define JUDDER_PASTE_(left, right) left##right
#define JUDDER_JOIN_(left, right) JUDDER_PASTE_(left, right)
#define JUDDER_UNIQUE_(prefix) JUDDER_JOIN_(prefix, __COUNTER__)

#endif
