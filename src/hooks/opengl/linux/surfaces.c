#include "hooks/opengl/surfaces.h"

#include <pthread.h>
#include <string.h>

enum { EGL_PLATFORM_X11 = 0x31D5, EGL_PLATFORM_XCB = 0x31DC };
enum { SURFACE_LIMIT = 256, DISPLAY_LIMIT = 16 };

typedef struct {
    uint64_t display, handle;
    window_id window;
} known_surface;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static known_surface surfaces[SURFACE_LIMIT];
static size_t surface_count;
static _Atomic uint64_t x11_displays[DISPLAY_LIMIT]; // the latest ones
static _Atomic size_t x11_displays_seen;

// ---- Displays

static bool is_on_x11(uint64_t display) {
    for (size_t i = 0; i < DISPLAY_LIMIT; i++)
        if (x11_displays[i] == display) return true;
    return false;
}

void note_display(uint64_t display, uint32_t platform) {
    if ((platform == EGL_PLATFORM_X11 || platform == EGL_PLATFORM_XCB) && !is_on_x11(display))
        x11_displays[x11_displays_seen++ % DISPLAY_LIMIT] = display;
}

// An id has 32 bits, which come first in the longer type of Xlib too.
window_id platform_window(uint64_t display, const void *native) {
    if (!is_on_x11(display)) return (uintptr_t)native;
    uint32_t id;
    memcpy(&id, native, sizeof id);
    return id;
}

// ---- Surfaces

static void remove_surface(size_t index) {
    marks_release_window(surfaces[index].window);
    surfaces[index] = surfaces[--surface_count];
}

void note_surface(uint64_t display, uint64_t surface, window_id window) {
    forget_surface(surface); // closing a connection destroys surfaces unseen
    pthread_mutex_lock(&lock);
    // A window has one surface at a time, so this one is only given in the same words.
    for (size_t i = 0; i < surface_count; i++)
        if (surfaces[i].window == window) window = surface;
    if (surface_count < SURFACE_LIMIT)
        surfaces[surface_count++] = (known_surface){display, surface, window};
    pthread_mutex_unlock(&lock);
}

void forget_surface(uint64_t surface) {
    pthread_mutex_lock(&lock);
    for (size_t i = surface_count; i-- > 0;)
        if (surfaces[i].handle == surface) remove_surface(i);
    pthread_mutex_unlock(&lock);
    marks_release_window(surface);
}

void forget_surfaces_of(uint64_t display) {
    pthread_mutex_lock(&lock);
    for (size_t i = surface_count; i-- > 0;)
        if (surfaces[i].display == display) remove_surface(i);
    pthread_mutex_unlock(&lock);
}

window_id window_of_surface(uint64_t surface) {
    window_id window = surface;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < surface_count; i++)
        if (surfaces[i].handle == surface) window = surfaces[i].window;
    pthread_mutex_unlock(&lock);
    return window;
}
