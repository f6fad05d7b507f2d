#include "hooks/linux/threads.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <threads.h>

#include "base/macros.h"
#include "hooks/linux/area.h"
#include "hooks/linux/copies.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/masks.h"
#include "hooks/linux/timers.h"

enum {
    // A handler of the program's runs there too, if it asks for an alternate stack and has none.
    SIGNAL_STACK_BYTES = 256 << 10,
    GUARD_BYTES = 64 << 10,      // the largest page
    HANDLER_BYTES = 1024,        // that ours needs beside the kernel's frame
    START_FRAME_BYTES = 1024,    // of the C library's functions that begin a thread
    MAIN_STACK_BYTES = 128 << 20 // the kernel maps nothing else that close to it
};

typedef struct {
    _Atomic bool is_taken;
    void *signal_stack; // kept for the next thread that takes this place
    any_function *routine;
    void *argument;
    size_t stack_size;
} thread_place;

static thread_place places[THREAD_LIMIT];
static _Atomic size_t places_used;
static pthread_key_t exit_key;
static size_t least_signal_stack;

static PER_THREAD thread_place *own_place;
// One that the program has set, and in which a signal has no room. Ours stays in its stead.
static PER_THREAD stack_t small_stack;

// ---- Places

static void *map_signal_stack(void) {
    long start = KERNEL(mmap, NULL, GUARD_BYTES + SIGNAL_STACK_BYTES, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1);
    if (start < 0) return NULL;
    if (KERNEL(mprotect, start + GUARD_BYTES, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE) == 0)
        return as_pointer((uintptr_t)start + GUARD_BYTES);
    KERNEL(munmap, start, GUARD_BYTES + SIGNAL_STACK_BYTES);
    return NULL;
}

static thread_place *take_place(void) {
    for (size_t i = 0; i < THREAD_LIMIT; i++) {
        thread_place *place = &places[i];
        if (place->is_taken || atomic_exchange(&place->is_taken, true)) continue;
        size_t used = places_used;
        while (used <= i && !atomic_compare_exchange_weak(&places_used, &used, i + 1)) continue;
        if (!place->signal_stack) place->signal_stack = map_signal_stack();
        if (place->signal_stack) return place;
        place->is_taken = false;
        break;
    }
    return NULL;
}

static void use_our_signal_stack(void) {
    stack_t ours = {.ss_sp = own_place->signal_stack, .ss_size = SIGNAL_STACK_BYTES};
    KERNEL(sigaltstack, &ours);
}

static stack_t real_signal_stack(void) {
    stack_t real = {0};
    KERNEL(sigaltstack, NULL, &real);
    return real;
}

static void enter_place(thread_place *place) {
    own_place = place;
    pthread_setspecific(exit_key, place);
    if (!real_signal_stack().ss_size) use_our_signal_stack();
    hide_blocked_signals();
    start_timer((size_t)(place - places));
}

static void leave_place(void *value) {
    thread_place *place = value;
    if (!active_area || is_unknown_child()) return;
    stop_timer((size_t)(place - places));
    stack_t none = {.ss_flags = SS_DISABLE};
    if (real_signal_stack().ss_sp == place->signal_stack && KERNEL(sigaltstack, &none) != 0) return;
    own_place = NULL;
    place->is_taken = false;
}

void threads_start(uintptr_t top) {
    // Kernels that do not tell have no frames of over 5 kB.
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    least_signal_stack = (frame ? frame : 5120) + HANDLER_BYTES;
    set_thread_stack(top, MAIN_STACK_BYTES);
    pthread_key_create(&exit_key, leave_place);
    thread_place *place = take_place();
    if (place) enter_place(place);
}

void threads_follow_fork(void) {
    for (size_t i = 0; i < places_used; i++) {
        forget_timer(i);
        places[i].is_taken = &places[i] == own_place;
    }
    if (own_place) start_timer((size_t)(own_place - places));
}

// ---- New threads

// The C library keeps a thread's descriptor at the top of its stack.
static NEVER_INLINE void begin_thread(thread_place *place) {
    if (!active_area) return;
    uintptr_t frame = (uintptr_t)CALLERS_STACK();
    uintptr_t descriptor = (uintptr_t)pthread_self();
    uintptr_t top = frame + START_FRAME_BYTES;
    if (descriptor > frame) top = LESSER(top, descriptor);
    set_thread_stack(top, LESSER(place->stack_size, top));
    enter_place(place);
    if (marking.records_memory) marking.started->open_thread();
}

static void *run_posix_thread(void *argument) {
    thread_place *place = argument;
    begin_thread(place);
    return ((void *(*)(void *))place->routine)(place->argument);
}

static int run_c11_thread(void *argument) {
    thread_place *place = argument;
    begin_thread(place);
    return ((thrd_start_t)place->routine)(place->argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    size_t size = 0;
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static thread_place *prepare_thread(any_function *routine, void *argument,
                                    const pthread_attr_t *attributes) {
    thread_place *place = active_area && !is_unknown_child() ? take_place() : NULL;
    if (!place) return NULL;
    place->routine = routine;
    place->argument = argument;
    place->stack_size = stack_size_of(attributes);
    return place;
}

DECLARE_NEXT(pthread_create);
WRAPPER int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument) {
    thread_place *place = prepare_thread((any_function *)routine, argument, attributes);
    signal_bits revealed = reveal_hidden_signals();
    if (!place && !revealed) return NEXT(pthread_create)(thread, attributes, routine, argument);
    int failure = place ? NEXT(pthread_create)(thread, attributes, run_posix_thread, place)
                        : NEXT(pthread_create)(thread, attributes, routine, argument);
    hide_again(revealed);
    if (failure && place) place->is_taken = false;
    return failure;
}

DECLARE_NEXT(thrd_create);
WRAPPER int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
    thread_place *place = prepare_thread((any_function *)routine, argument, NULL);
    signal_bits revealed = reveal_hidden_signals();
    int result = place ? NEXT(thrd_create)(thread, run_c11_thread, place)
                       : NEXT(thrd_create)(thread, routine, argument);
    hide_again(revealed);
    if (result != thrd_success && place) place->is_taken = false;
    return result;
}

// ---- The program's alternate stack

// It takes the place of ours, since its handlers may depend on where they run.
DECLARE_NEXT(sigaltstack);
WRAPPER int sigaltstack(const stack_t *wanted, stack_t *old) {
    if (!own_place) return NEXT(sigaltstack)(wanted, old);
    // In between, a tick would find the thread with no stack for it.
    bool is_replaceable = wanted && active_area && !is_unknown_child();
    stack_t given = wanted ? *wanted : (stack_t){0};
    signal_bits before = is_replaceable ? block_all_signals() : 0;
    stack_t previous;
    int result = NEXT(sigaltstack)(wanted ? &given : NULL, &previous);
    if (result == 0 && previous.ss_sp == own_place->signal_stack)
        previous = small_stack.ss_size ? small_stack : (stack_t){.ss_flags = SS_DISABLE};
    if (result == 0 && is_replaceable) {
        bool is_disabled = given.ss_flags & SS_DISABLE;
        bool is_small = !is_disabled && given.ss_size < least_signal_stack;
        small_stack = is_small ? given : (stack_t){0};
        if (is_disabled || is_small) use_our_signal_stack();
    }
    if (is_replaceable) set_real_mask(before);
    if (result == 0 && old) *old = previous;
    return result;
}
