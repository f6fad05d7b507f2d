// Looks on the stack for the ucontext_t that the kernel puts there before it calls a handler.
//
// A running handler always has one between it and the top of the stack. One that is found may also
// be left over from an earlier signal, in a variable that has not been written to since.
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>
#include <unistd.h>

#include "client/os.h"
#include "client/os/signal_frames.h"

enum { SMALLEST_PAGE = 4096, SEARCHED_BYTES = 64 << 20 };

// NOLINTBEGIN(performance-no-int-to-ptr)
MAY_READ_ANY_FRAME static uint64_t word_at(uintptr_t address) {
    return *(const volatile uint64_t *)address;
}
// NOLINTEND(performance-no-int-to-ptr)

#if defined(__x86_64__)

enum { KNOWS_FRAMES = true, TELLING_BYTES = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t) };

// The interrupted code's stack lies close above the frame, unless the handler has one of its own.
static bool fits_a_stack(uintptr_t at, uint64_t registers) {
    enum { LEAST_REGISTER_BYTES = 512, MOST_REGISTER_BYTES = 32768 };
    uint64_t interrupted = word_at(at + offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]));
    uint64_t own_start = word_at(at + offsetof(ucontext_t, uc_stack.ss_sp));
    uint64_t own_size = word_at(at + offsetof(ucontext_t, uc_stack.ss_size));
    bool is_on_own = own_start && at - own_start < own_size && own_size < SEARCHED_BYTES;
    return is_on_own || interrupted - registers - LEAST_REGISTER_BYTES < MOST_REGISTER_BYTES;
}

// A frame has no magic number, but it points at the floating-point registers just behind it.
static bool is_frame(uintptr_t at) {
    enum { FARTHEST_REGISTERS = 1280, CONTEXT_FLAGS = 0xff, PROCESSOR_FLAGS = 0x3fffff };
    uint64_t registers = word_at(at + offsetof(ucontext_t, uc_mcontext.fpregs));
    if (registers < at + TELLING_BYTES || registers > at + FARTHEST_REGISTERS) return false;
    return word_at(at + offsetof(ucontext_t, uc_flags)) <= CONTEXT_FLAGS &&
           word_at(at + offsetof(ucontext_t, uc_link)) == 0 &&
           word_at(at + offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP])) >= SMALLEST_PAGE &&
           word_at(at + offsetof(ucontext_t, uc_mcontext.gregs[REG_EFL])) <= PROCESSOR_FLAGS &&
           word_at(at + offsetof(ucontext_t, uc_mcontext.gregs[REG_TRAPNO])) <= UINT8_MAX &&
           fits_a_stack(at, registers);
}

#elif defined(__AARCH64EL__)

enum {
    KNOWS_FRAMES = true,
    TELLING_BYTES = offsetof(ucontext_t, uc_mcontext.__reserved) + sizeof(uint64_t)
};

// The first record behind the registers is that of the SIMD unit: a magic number, and its size.
static bool is_frame(uintptr_t at) {
    return word_at(at + offsetof(ucontext_t, uc_mcontext.__reserved)) ==
           (UINT64_C(528) << 32 | 0x46508001);
}

#else

enum { KNOWS_FRAMES = false, TELLING_BYTES = 0 };

static bool is_frame(uintptr_t at) { return at != 0; }

#endif

// The kernel reads the set before it looks at the operation, and this one does not exist.
static bool is_readable(uintptr_t address) {
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 && errno == EINVAL;
}

// The kernel puts the random bytes on the first stack, and the C library a thread's descriptor at
// the top of its own. An emulator may find every address readable, and then nothing is searched.
static uintptr_t find_top_of_stack(void) {
    if (is_readable(sizeof(uint64_t))) return 1;
    bool is_first = jd_os_thread_id() == (uint32_t)getpid();
    return is_first ? getauxval(AT_RANDOM) : (uintptr_t)pthread_self();
}

// On the stack of a fiber or of signals the search meets a guard page, and then nothing is known.
bool jd_os_may_have_signal_frame(uint64_t signals) {
    static THREAD_LOCAL uintptr_t top;
    if (!top) top = find_top_of_stack();
    uintptr_t from = (uintptr_t)__builtin_frame_address(0);
    if (!KNOWS_FRAMES || from > top || top - from > SEARCHED_BYTES) return true;
    uintptr_t unchecked = (from | (SMALLEST_PAGE - 1)) + 1;
    for (uintptr_t at = from; at + TELLING_BYTES <= top; at += sizeof(uint64_t)) {
        if (at + TELLING_BYTES > unchecked) {
            if (!is_readable(unchecked)) return true;
            unchecked += SMALLEST_PAGE;
        }
        if (is_frame(at) && (signals & ~word_at(at + offsetof(ucontext_t, uc_sigmask))))
            return true;
    }
    return false;
}
