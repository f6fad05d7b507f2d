// What the macros of <judder/judder.h> expand to. Include that header instead.
//
// This code is compiled into programs, so the two structs here are part of the library's ABI.
#ifndef JUDDER_JUDDER_INLINE_H
#define JUDDER_JUDDER_INLINE_H

#include <stdint.h>

#include "judder_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// A call site. On first use the library copies its strings and keeps no pointer to it, so the
// module that holds it may be unloaded.
typedef struct judder_site_ {
    // Points at a byte that is nonzero while the site should record. It starts at a constant 2,
    // which leads the first use into the library.
    const char *gate;
    uint32_t tag; // its id, which is also the tag of its ends; 0 until it has one
    // Without a name it is called after its function.
    const char *name, *system, *unit, *function, *file;
    uint32_t line, color, flags;
} judder_site_;

#define JUDDER_SITE_MANUAL_ 1u // ended by JUDDER_END, so its end can go missing
// Its `function` is a signature of C++, which readers shorten. So is its name, if that is the same.
#define JUDDER_SITE_SIGNATURE_ 4u
#ifdef __cplusplus
#define JUDDER_SIGNATURE_FLAGS_ JUDDER_SITE_SIGNATURE_
#else
#define JUDDER_SIGNATURE_FLAGS_ 0u
#endif

// What a frame mark does.
#define JUDDER_FRAME_GOES_ON_ 0u
#define JUDDER_FRAME_ENDS_ 1u
#define JUDDER_FRAME_BEGINS_ 2u

// The part of a thread's stream that the inline path uses. The stream's blocks lie in the same
// mapping, so `cursor` and `limit` count bytes from this struct.
typedef struct judder_writer_ {
    uint64_t cursor, limit;
    uint32_t era; // the upper half of the clock's ticks, for every event in the block
} judder_writer_;

// An event word is a tag above the lower half of the clock's ticks.
#define JUDDER_TAG_BEGIN_ (UINT32_C(1) << 30)
#define JUDDER_TAG_SET_ UINT32_C(0x80100000) // plus the count of words that follow
#define JUDDER_TAG_ADD_ UINT32_C(0x80110000)
#define JUDDER_ENDED_ (UINT32_C(1) << 31) // set in a handle by JUDDER_END

// One call of a logged zone. `site` is null if its system is off.
typedef struct judder_timer_ {
    const judder_site_ *site;
    uint64_t call;
    int64_t start;
} judder_timer_;

JUDDER_API_ judder_timer_ judder_timer_start_(const judder_site_ *site, uint64_t *calls);
JUDDER_API_ void judder_timer_stop_(const judder_timer_ *timer);
JUDDER_API_ void judder_values_slowly_(judder_site_ *site, uint32_t tag, const int64_t *values,
                                       uint32_t count);
JUDDER_API_ int judder_find_gate_(judder_site_ *site);
JUDDER_API_ judder_zone judder_begin_(judder_site_ *site);
JUDDER_API_ judder_zone judder_begin_dynamic_(judder_site_ *site, const char *name);
JUDDER_API_ judder_zone judder_begin_sized_(judder_site_ *site, judder_text_ name);
JUDDER_API_ void judder_rename_(judder_zone zone, judder_text_ name);
JUDDER_API_ void judder_end_(judder_zone zone);
JUDDER_API_ void judder_end_again_(judder_zone zone, const char *file, uint32_t line);
JUDDER_API_ void judder_frame_(judder_site_ *site);
JUDDER_API_ void judder_counter_(judder_site_ *site, double value);
JUDDER_API_ void judder_frame_dynamic_(judder_site_ *site, judder_text_ set, uint32_t mark);
JUDDER_API_ void judder_counter_dynamic_(judder_site_ *site, judder_text_ name, double value);

// Blocks pass from thread to thread by way of the recorder. ThreadSanitizer cannot see into that
// process and would report races in the program, so under it the library does the writing.
#if defined(__SANITIZE_THREAD__)
#define JUDDER_OUT_OF_LINE_
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define JUDDER_OUT_OF_LINE_
#endif
#endif

#if defined(__GNUC__)
#define JUDDER_INLINE_ static inline __attribute__((always_inline, unused))
#define JUDDER_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#else
#define JUDDER_INLINE_ static inline
#define JUDDER_LIKELY_(condition) (condition)
#endif

// These loads order nothing: whatever follows them checks again. They are volatile rather than
// atomic because GCC reloads every variable of the caller after an atomic, even a relaxed one.
#ifdef JUDDER_OUT_OF_LINE_
#define JUDDER_PEEK_(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#else
#define JUDDER_PEEK_(place) (*(place))
#endif

JUDDER_INLINE_ int judder_is_on_(const volatile judder_site_ *site) {
    const volatile char *gate = JUDDER_PEEK_(&site->gate);
    return JUDDER_PEEK_(gate);
}

JUDDER_INLINE_ int judder_is_known_(const volatile judder_site_ *site) {
    return JUDDER_PEEK_(&site->tag) != 0;
}

// Whether to evaluate a site's argument. Until its first use, its gate is open whatever the truth.
JUDDER_INLINE_ int judder_wants_value_(judder_site_ *site) {
    return judder_is_on_(site) && (judder_is_known_(site) || judder_find_gate_(site));
}

#if defined(__GNUC__) && defined(__ELF__)

// The initial-exec model makes this one instruction in a shared object too. Only glibc keeps room
// for it in modules that are loaded late.
#ifdef __GLIBC__
#define JUDDER_THREAD_LOCAL_ __thread __attribute__((tls_model("initial-exec")))
#else
#define JUDDER_THREAD_LOCAL_ __thread
#endif

// The calling thread's writer. It is null while an event is being written, which is how a signal
// handler learns that it has interrupted one.
JUDDER_API_ extern JUDDER_THREAD_LOCAL_ judder_writer_ *volatile judder_thread_writer_;

#endif

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__AARCH64EL__))

#define JUDDER_HAS_COUNTER_ 1

// The processor's counter, in the two halves that x86 delivers.
typedef struct judder_ticks_ {
    uint32_t low, high;
} judder_ticks_;

JUDDER_INLINE_ judder_ticks_ judder_read_counter_(void) {
    judder_ticks_ now;
#ifdef __x86_64__
    __asm__ volatile("rdtsc" : "=a"(now.low), "=d"(now.high));
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    now.low = JUDDER_CAST_(uint32_t, ticks);
    now.high = JUDDER_CAST_(uint32_t, ticks >> 32);
#endif
    return now;
}

#endif

#if defined(JUDDER_THREAD_LOCAL_) && defined(JUDDER_HAS_COUNTER_) && !defined(JUDDER_OUT_OF_LINE_)

// A compiler may work out the address of a thread's variable once for a whole function. But a fiber
// can go on on another thread in the middle of one, so these go by the thread's register.
#if defined(__GLIBC__) && defined(__LP64__) && defined(__x86_64__)

typedef uint64_t judder_writer_place_; // an offset, which is the same for all threads

JUDDER_INLINE_ judder_writer_place_ judder_find_writer_(void) {
    uint64_t offset;
    __asm__("{movq judder_thread_writer_@gottpoff(%%rip), %0"
            "|mov %0, qword ptr [rip + judder_thread_writer_@gottpoff]}"
            : "=r"(offset));
    return offset;
}

JUDDER_INLINE_ judder_writer_ *judder_get_writer_(judder_writer_place_ place) {
    judder_writer_ *writer;
    __asm__ volatile("{movq %%fs:(%1), %0|mov %0, qword ptr fs:[%1]}"
                     : "=r"(writer)
                     : "r"(place)
                     : "memory");
    return writer;
}

JUDDER_INLINE_ void judder_set_writer_(judder_writer_place_ place, judder_writer_ *writer) {
    __asm__ volatile("{movq %0, %%fs:(%1)|mov qword ptr fs:[%1], %0}"
                     :
                     : "er"(writer), "r"(place)
                     : "memory");
}

#else

typedef judder_writer_ *volatile *judder_writer_place_;

JUDDER_INLINE_ judder_writer_place_ judder_find_writer_(void) {
#if defined(__GLIBC__) && defined(__LP64__)
    judder_writer_place_ place;
    uint64_t thread;
    __asm__ volatile("adrp %0, :gottprel:judder_thread_writer_\n"
                     "ldr %0, [%0, #:gottprel_lo12:judder_thread_writer_]\n"
                     "mrs %1, tpidr_el0\n"
                     "add %0, %0, %1"
                     : "=r"(place), "=r"(thread));
    return place;
#else
    return &judder_thread_writer_;
#endif
}

JUDDER_INLINE_ judder_writer_ *judder_get_writer_(judder_writer_place_ place) { return *place; }

JUDDER_INLINE_ void judder_set_writer_(judder_writer_place_ place, judder_writer_ *writer) {
    *place = writer;
}

#endif

// Stores an event word at a cursor. The reader has a copy of the cache lines ahead from their last
// use, and a store would wait for it to be given up, so `prefetch` asks for them early.
JUDDER_INLINE_ void judder_store_(judder_writer_ *writer, uint64_t cursor, uint32_t ticks,
                                  uint32_t tag, int prefetch) {
#ifdef __x86_64__
    // Two stores are cheaper than joining the halves, and compilers add up the address first.
    __asm__ volatile("{movl %2, (%0,%1); movl %3, 4(%0,%1)|mov [%0+%1], %2; mov [%0+%1+4], %3}"
                     :
                     : "r"(writer), "r"(cursor), "r"(ticks), "r"(tag)
                     : "memory");
    if (prefetch) __asm__("prefetchw {384(%0,%1)|[%0+%1+384]}" : : "r"(writer), "r"(cursor));
#else
    void *word = JUDDER_CAST_(char *, JUDDER_CAST_(void *, writer)) + cursor;
    *JUDDER_CAST_(uint64_t *, word) = JUDDER_CAST_(uint64_t, tag) << 32 | ticks;
    if (prefetch) __asm__("prfm pstl1keep, [%0, 384]" : : "r"(word));
#endif
}

// Stamps `tag` with the time and commits it, with a site and `count` values behind it if there are
// any. Returns 0 if the library has to do it instead.
JUDDER_INLINE_ int judder_write_(uint32_t tag, int prefetch, uint32_t site, const int64_t *values,
                                 uint32_t count) {
    judder_writer_place_ place = judder_find_writer_();
    judder_writer_ *writer = judder_get_writer_(place);
    if (!JUDDER_LIKELY_(writer)) return 0;
    judder_set_writer_(place, JUDDER_NULL_);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);

    int written = 0;
    uint64_t cursor = writer->cursor, payload = count ? 8 + 8 * count : 0;
    if (JUDDER_LIKELY_(cursor + payload < writer->limit)) {
        judder_ticks_ now = judder_read_counter_();
        if (JUDDER_LIKELY_(now.high == writer->era)) {
            void *word = JUDDER_CAST_(char *, JUDDER_CAST_(void *, writer)) + cursor;
            judder_store_(writer, cursor, now.low, tag, prefetch);
            if (count) JUDDER_CAST_(uint64_t *, word)[1] = site;
            for (uint32_t i = 0; i < count; i++) JUDDER_CAST_(int64_t *, word)[2 + i] = values[i];

            __atomic_store_n(&writer->cursor, cursor + 8 + payload, __ATOMIC_RELEASE);
            written = 1;
        }
    }

    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    judder_set_writer_(place, writer);
    return written;
}

JUDDER_INLINE_ judder_zone judder_open_(judder_site_ *site) {
    judder_zone zone = {0};
    // Falling through when off takes a third of the time, and the clock hides the jumps when on.
    if (JUDDER_LIKELY_(!judder_is_on_(site))) return zone;
    zone.tag_ = __atomic_load_n(&site->tag, __ATOMIC_ACQUIRE);
    if (JUDDER_LIKELY_(zone.tag_ &&
                       judder_write_(zone.tag_ + JUDDER_TAG_BEGIN_, 1, 0, JUDDER_NULL_, 0)))
        return zone;
    return judder_begin_(site);
}

JUDDER_INLINE_ void judder_close_(const judder_zone *zone) {
    if (zone->tag_ && !JUDDER_LIKELY_(judder_write_(zone->tag_, 0, 0, JUDDER_NULL_, 0)))
        judder_end_(*zone);
}

JUDDER_INLINE_ void judder_put_values_(judder_site_ *site, uint32_t tag, const int64_t *values,
                                       uint32_t count) {
    uint32_t id = __atomic_load_n(&site->tag, __ATOMIC_ACQUIRE);
    if (!JUDDER_LIKELY_(id && judder_write_(tag + 1 + count, 1, id, values, count)))
        judder_values_slowly_(site, tag, values, count);
}

#else

#define judder_write_(tag, prefetch, site, values, count) 0

JUDDER_INLINE_ judder_zone judder_open_(judder_site_ *site) {
    return judder_is_on_(site) ? judder_begin_(site) : judder_no_zone_();
}

JUDDER_INLINE_ void judder_close_(const judder_zone *zone) {
    if (zone->tag_) judder_end_(*zone);
}

#define judder_put_values_ judder_values_slowly_

#endif

JUDDER_INLINE_ void judder_close_once_(judder_zone *zone, const char *file, uint32_t line) {
    if (JUDDER_LIKELY_(!(zone->tag_ & JUDDER_ENDED_))) judder_close_(zone);
    else judder_end_again_(*zone, file, line);
    zone->tag_ |= JUDDER_ENDED_;
}

#ifdef __cplusplus
}

struct judder_scope_ {
    explicit judder_scope_(judder_zone opened) : zone(opened) {}
    judder_scope_(const judder_scope_ &) = delete;
    judder_scope_ &operator=(const judder_scope_ &) = delete;
    ~judder_scope_() { judder_close_(&zone); }
    const judder_zone zone;
};

struct judder_timer_scope_ {
    explicit judder_timer_scope_(judder_timer_ started) : timer(started) {}
    judder_timer_scope_(const judder_timer_scope_ &) = delete;
    judder_timer_scope_ &operator=(const judder_timer_scope_ &) = delete;
    ~judder_timer_scope_() { judder_timer_stop_(&timer); }
    const judder_timer_ timer;
};

#define JUDDER_TIMER_(name, started) const judder_timer_scope_ name(started)
#define JUDDER_GUARD_(name, opened)                                                                \
    const judder_scope_ JUDDER_JOIN_(judder_scope_of_, name)(opened);                              \
    JUDDER_UNUSED_ const judder_zone name = JUDDER_JOIN_(judder_scope_of_, name).zone
#else
#define JUDDER_TIMER_(name, started)                                                               \
    __attribute__((cleanup(judder_timer_stop_), unused)) const judder_timer_ name = started
#define JUDDER_GUARD_(name, opened)                                                                \
    __attribute__((cleanup(judder_close_), unused)) const judder_zone name = opened
#endif

// The handles of scoped zones are const, so JUDDER_END on one does not compile.

#define JUDDER_SITE_OF_(zone) JUDDER_JOIN_(judder_site_of_, zone)
#define JUDDER_SITE_(site, system, name, unit, color, flags)                                       \
    static judder_site_ site = {"\2",     0,        name,     system, unit,                        \
                                __func__, __FILE__, __LINE__, color,  flags}
#define JUDDER_OPEN_DYNAMIC_(site, name)                                                           \
    (judder_wants_value_(&(site)) ? judder_begin_sized_(&(site), name) : judder_no_zone_())

#define JUDDER_SCOPE_(zone, system, name, color)                                                   \
    JUDDER_SITE_(JUDDER_SITE_OF_(zone), system, name, "", color, 0);                               \
    JUDDER_GUARD_(zone, judder_open_(&JUDDER_SITE_OF_(zone)))
#define JUDDER_FUNCTION_(zone, system)                                                             \
    static judder_site_ JUDDER_SITE_OF_(zone) = {                                                  \
        "\2",     0, JUDDER_SIGNATURE_,      system, "", JUDDER_SIGNATURE_, __FILE__,              \
        __LINE__, 0, JUDDER_SIGNATURE_FLAGS_};                                                     \
    JUDDER_GUARD_(zone, judder_open_(&JUDDER_SITE_OF_(zone)))
#define JUDDER_SCOPE_DYNAMIC_(zone, system, name)                                                  \
    JUDDER_SITE_(JUDDER_SITE_OF_(zone), system, "", "", 0, 0);                                     \
    JUDDER_GUARD_(zone, JUDDER_OPEN_DYNAMIC_(JUDDER_SITE_OF_(zone), name))
// The timer is the outer of the two, so that printing is no part of the zone.
#define JUDDER_LOGGED_(zone, system, name)                                                         \
    JUDDER_SITE_(JUDDER_SITE_OF_(zone), system, name, "", 0, 0);                                   \
    static uint64_t JUDDER_JOIN_(judder_calls_of_, zone);                                          \
    JUDDER_TIMER_(                                                                                 \
        JUDDER_JOIN_(judder_timer_of_, zone),                                                      \
        judder_timer_start_(&JUDDER_SITE_OF_(zone), &JUDDER_JOIN_(judder_calls_of_, zone)));       \
    JUDDER_GUARD_(zone, judder_open_(&JUDDER_SITE_OF_(zone)))
#define JUDDER_BEGIN_(zone, system, name, color)                                                   \
    JUDDER_SITE_(JUDDER_SITE_OF_(zone), system, name, "", color, JUDDER_SITE_MANUAL_);             \
    JUDDER_UNUSED_ judder_zone zone = judder_open_(&JUDDER_SITE_OF_(zone))
#define JUDDER_BEGIN_DYNAMIC_(zone, system, name)                                                  \
    JUDDER_SITE_(JUDDER_SITE_OF_(zone), system, "", "", 0, JUDDER_SITE_MANUAL_);                   \
    JUDDER_UNUSED_ judder_zone zone = JUDDER_OPEN_DYNAMIC_(JUDDER_SITE_OF_(zone), name)
#define JUDDER_END_(zone) judder_close_once_(&(zone), __FILE__, __LINE__)
#define JUDDER_RENAME_(zone, name)                                                                 \
    ((zone).tag_ ? judder_rename_(zone, name) : JUDDER_CAST_(void, 0))

#define JUDDER_FRAME_(set)                                                                         \
    do {                                                                                           \
        JUDDER_SITE_(judder_frame_site_, "", set, "", 0, 0);                                       \
        if (judder_is_on_(&judder_frame_site_)) judder_frame_(&judder_frame_site_);                \
    } while (0)
#define JUDDER_FRAME_DYNAMIC_(set, mark)                                                           \
    do {                                                                                           \
        JUDDER_SITE_(judder_frame_site_, "", "", "", 0, 0);                                        \
        if (judder_wants_value_(&judder_frame_site_))                                              \
            judder_frame_dynamic_(&judder_frame_site_, set, mark);                                 \
    } while (0)
#define JUDDER_VALUES_(change, system, name, labels, ...)                                          \
    do {                                                                                           \
        JUDDER_SITE_(judder_value_site_, system, name, labels, 0, 0);                              \
        if (judder_wants_value_(&judder_value_site_)) {                                            \
            const int64_t judder_values_[] = {__VA_ARGS__};                                        \
            judder_put_values_(&judder_value_site_, JUDDER_TAG_##change##_, judder_values_,        \
                               sizeof judder_values_ / sizeof(int64_t));                           \
        }                                                                                          \
    } while (0)
#define JUDDER_COUNTER_(system, name, unit, value)                                                 \
    do {                                                                                           \
        JUDDER_SITE_(judder_counter_site_, system, name, unit, 0, 0);                              \
        if (judder_wants_value_(&judder_counter_site_))                                            \
            judder_counter_(&judder_counter_site_, JUDDER_CAST_(double, value));                   \
    } while (0)
#define JUDDER_COUNTER_DYNAMIC_(system, name, unit, value)                                         \
    do {                                                                                           \
        JUDDER_SITE_(judder_counter_site_, system, "", unit, 0, 0);                                \
        if (judder_wants_value_(&judder_counter_site_))                                            \
            judder_counter_dynamic_(&judder_counter_site_, name, JUDDER_CAST_(double, value));     \
    } while (0)

#endif
