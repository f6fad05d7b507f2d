// A library that allocates as it is loaded, and has another allocator called on request.
#include <stdlib.h>

static void *volatile early;

__attribute__((constructor)) static void allocate_early(void) { early = malloc(7001); }

__attribute__((noinline)) static void KEEP(void (*allocate)(void)) {
    volatile char frame[FRAME_BYTES];
    frame[0] = 0;
    allocate();
    (void)frame[0];
}

void call_back(void (*allocate)(void)) {
    KEEP(allocate);
    __asm__ volatile("");
}
