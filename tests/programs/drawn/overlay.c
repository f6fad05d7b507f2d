// A user's preloaded library, which counts a program's swaps and ends it after OVERLAY_SWAPS.
// With OVERLAY_PAUSE, it stops before that swap of SDL's until it reads a line.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned swap_function(void *first, void *second);
swap_function glXSwapBuffers, eglSwapBuffers, SDL_GL_SwapWindow;

static long swaps;

static long setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : -1;
}

static unsigned count_swap(void *real, void *first, void *second) {
    unsigned result = (__extension__(swap_function *) real)(first, second);
    swaps++;
    return result;
}

// It ends the program at the next swap, since the last one has to return.
static void end_if_due(void) {
    if (swaps != setting("OVERLAY_SWAPS")) return;
    printf("%ld swaps\n", swaps);
    fflush(stdout);
    _Exit(0);
}

unsigned glXSwapBuffers(void *first, void *second) {
    end_if_due();
    return count_swap(dlsym(RTLD_NEXT, "glXSwapBuffers"), first, second);
}

// This one goes through the library's handle, and so is given a stand-in too.
unsigned eglSwapBuffers(void *first, void *second) {
    end_if_due();
    return count_swap(dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglSwapBuffers"), first, second);
}

unsigned SDL_GL_SwapWindow(void *first, void *second) {
    end_if_due();
    if (swaps == setting("OVERLAY_PAUSE")) {
        puts("paused");
        fflush(stdout);
        getchar();
        puts("swapping");
        fflush(stdout);
    }
    return count_swap(dlsym(RTLD_NEXT, "SDL_GL_SwapWindow"), first, second);
}
