// Which window each EGL surface and each GLX drawable shows.
#ifndef JUDDER_HOOKS_OPENGL_SURFACES_H
#define JUDDER_HOOKS_OPENGL_SURFACES_H

#include "hooks/marks/marks.h"

void note_display(uint64_t display, uint32_t platform);
// For eglCreatePlatformWindowSurface(), which on X11 takes a pointer to the window.
window_id platform_window(uint64_t display, const void *native);
void note_surface(uint64_t display, uint64_t surface, window_id window);
void forget_surface(uint64_t surface);
void forget_surfaces_of(uint64_t display);
// One that is not known, such as a plain X11 window or a pbuffer, stands for itself.
window_id window_of_surface(uint64_t surface);

#endif
