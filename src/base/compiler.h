// What the client needs beyond C11, for GCC, Clang and MSVC.
#ifndef JUDDER_BASE_COMPILER_H
#define JUDDER_BASE_COMPILER_H

// The public structs have plain fields, since C++ includes them too.
#define AS_ATOMIC(type, place) ((_Atomic(type) *)(place))

#ifdef __GNUC__
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
// The stack pointer at the call, and where it returns to. NULL where the compiler does not tell.
#define CALLERS_STACK() __builtin_dwarf_cfa()
#define CALLERS_CODE() __builtin_return_address(0)
#define PREFETCH(address) __builtin_prefetch(address)
#define UNROLLED _Pragma("GCC unroll 8")
// For a function that reads memory while it is written, and checks the result afterwards.
#define MAY_RACE __attribute__((no_sanitize_thread, noinline))
// For one that reads other functions' variables, whether or not they are still there.
#define MAY_READ_ANY_FRAME __attribute__((no_sanitize_address, no_sanitize_thread))
#else
#define LIKELY(condition) (condition)
#define UNLIKELY(condition) (condition)
#define ALWAYS_INLINE
#define NEVER_INLINE
#define CALLERS_STACK() NULL
#define CALLERS_CODE() NULL
#define PREFETCH(address) (void)(address)
#define UNROLLED
#define MAY_RACE
#define MAY_READ_ANY_FRAME
#endif

// GCC refuses a fence under ThreadSanitizer, whose own bookkeeping orders enough.
#ifdef __SANITIZE_THREAD__
#define ACQUIRE_FENCE() atomic_signal_fence(memory_order_acquire)
#else
#define ACQUIRE_FENCE() atomic_thread_fence(memory_order_acquire)
#endif

#if defined(__GNUC__) && defined(__ELF__)
#define THREAD_LOCAL JUDDER_THREAD_LOCAL_
#define NAMED_IN_ASSEMBLY __attribute__((used))
#define KEPT_FOR_ASSEMBLY __attribute__((used, visibility("hidden")))
#elif defined(_MSC_VER)
#define THREAD_LOCAL __declspec(thread)
#define NAMED_IN_ASSEMBLY
#define KEPT_FOR_ASSEMBLY
#else
#define THREAD_LOCAL _Thread_local
#define NAMED_IN_ASSEMBLY
#define KEPT_FOR_ASSEMBLY
#endif

#endif
