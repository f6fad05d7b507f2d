#include "scenes.h"

#include <alloca.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LINK __attribute__((noinline, section("scene_code")))
// Makes the compiler keep a buffer without writing it, and keeps the call before from being a jump.
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

void (*volatile at_bottom)(void);
static volatile size_t buffer_size = 6000;

LINK static void reach_bottom(void) {
    at_bottom();
    KEEP(0);
}

// ---- Kinds of frame

LINK static int compare_at_bottom(const void *first, const void *second) {
    if (*(const int *)first + *(const int *)second == 3) reach_bottom();
    return *(const int *)first - *(const int *)second;
}

LINK static void through_libc(void) {
    int numbers[] = {5, 2, 4, 1, 3};
    qsort(numbers, 5, sizeof *numbers, compare_at_bottom);
    KEEP(numbers);
}

LINK static void through_vdso(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    reach_bottom();
    KEEP(&now);
}

LINK static void frame_of_20_kb(void) {
    char buffer[20 << 10];
    KEEP(buffer);
    reach_bottom();
    KEEP(buffer);
}

LINK static void large_frames(void) {
    char buffer[100 << 10];
    KEEP(buffer);
    frame_of_20_kb();
    KEEP(buffer);
}

LINK static void aligned_frame(void) {
    _Alignas(64) char buffer[200];
    KEEP(buffer);
    reach_bottom();
    KEEP(buffer);
}

LINK static long eight_arguments(long a, long b, long c, long d, long e, long f, long g, long h) {
    // With both of these GCC finds the frame by an expression.
    _Alignas(64) char aligned[64];
    char *buffer = alloca(buffer_size);
    KEEP(aligned);
    KEEP(buffer);
    reach_bottom();
    return a + b + c + d + e + f + g + h;
}

LINK static void realigned_frame(void) {
    long size = (long)buffer_size;
    KEEP(eight_arguments(size, size + 1, size + 2, size, size + 4, size, size + 6, size + 7));
}

LINK static size_t recurse(size_t depth) {
    size_t a = buffer_size, b = buffer_size, c = buffer_size;
    if (depth) a += recurse(depth - 1);
    else reach_bottom();
    KEEP(0);
    return a * b + c * depth;
}

LINK static void recursion(void) { KEEP(recurse(5)); }

LINK static void jump_to_aligned(void) { aligned_frame(); }

LINK static void tail_call(void) {
    jump_to_aligned();
    KEEP(0);
}

// ---- Frames that have returned, in buffers that nothing has written

LINK static void fixed_buffer(bool is_live) {
    char buffer[6000];
    KEEP(buffer);
    if (is_live) reach_bottom();
    KEEP(buffer);
}

LINK static void dynamic_buffer(bool is_live) {
    char *buffer = alloca(is_live ? buffer_size : 16);
    KEEP(buffer);
    if (is_live) reach_bottom();
    KEEP(buffer);
}

static void (*volatile const fixed_by_pointer)(bool) = fixed_buffer;
static void (*volatile const dynamic_by_pointer)(bool) = dynamic_buffer;

// Leaves calls of the very functions that will hold the buffers, at many depths.
LINK static void litter(size_t depth) {
    char padding[200];
    KEEP(padding);
    if (depth) litter(depth - 1);
    if (depth % 4 == 0) fixed_buffer(false);
    if (depth % 4 == 1) dynamic_buffer(false);
    if (depth % 4 == 2) fixed_by_pointer(false);
    if (depth % 4 == 3) dynamic_by_pointer(false);
    KEEP(padding);
}

static void (*volatile const litter_by_pointer)(size_t) = litter;

// Its one call is not overwritten by a later one.
LINK static void call_dynamic_by_pointer(size_t unused) {
    char padding[600];
    KEEP(padding + unused);
    dynamic_by_pointer(false);
    KEEP(padding);
}

static void (*volatile const caller_by_pointer)(size_t) = call_dynamic_by_pointer;

#define STALE_SCENE(name, leave_litter, hold_buffer)                                               \
    LINK static void name(void) {                                                                  \
        leave_litter(13);                                                                          \
        hold_buffer(true);                                                                         \
        KEEP(0);                                                                                   \
    }
STALE_SCENE(stale_in_fixed, litter, fixed_buffer)
STALE_SCENE(stale_in_fixed_by_pointer, litter_by_pointer, fixed_by_pointer)
STALE_SCENE(stale_in_dynamic, litter, dynamic_buffer)
STALE_SCENE(stale_in_dynamic_by_pointer, caller_by_pointer, dynamic_by_pointer)

// ---- The bottom, and the list

LINK static void call_leaf(void) {
    syscall(SYS_tgkill, getpid(), gettid(), SIGUSR2);
    KEEP(0);
}

LINK void signal_self_in_leaf(void) {
    call_leaf();
    KEEP(0);
}

const scene scenes[] = {
    {"libc", through_libc, FOUND_ALWAYS},
    {"vdso", through_vdso, FOUND_ALWAYS},
    {"large frames", large_frames, FOUND_ALWAYS},
    {"aligned frame", aligned_frame, FOUND_PERHAPS},
    {"realigned frame", realigned_frame, FOUND_ON_CLEAN_STACK},
    {"recursion", recursion, FOUND_ALWAYS},
    {"tail call", tail_call, FOUND_ON_CLEAN_STACK},
    {"stale frames in an array", stale_in_fixed, FOUND_ALWAYS},
    {"stale frames in an array, by pointers", stale_in_fixed_by_pointer, FOUND_ALWAYS},
    {"stale frames in alloca", stale_in_dynamic, FOUND_ON_CLEAN_STACK},
    {"stale frames in alloca, by pointers", stale_in_dynamic_by_pointer, FOUND_PERHAPS},
    {0},
};
