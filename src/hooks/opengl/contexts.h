// The program's contexts. Only the thread on which one is current uses its timer.
#ifndef JUDDER_HOOKS_OPENGL_CONTEXTS_H
#define JUDDER_HOOKS_OPENGL_CONTEXTS_H

#include "hooks/marks/marks.h"
#include "hooks/opengl/calls.h"
#include "hooks/opengl/screenshots.h"
#include "hooks/opengl/timer.h"

// After a call that has made a context current, or released one.
void note_current_context(const hooked_call *call);
// Its window goes with it, since nothing else says when a plain X11 window has gone.
void note_context_window(window_id window);
// A context that is current lives on until it is released.
void forget_context(uint64_t handle);
void forget_contexts_of(uint64_t display);

// The timer of the calling thread's context, or NULL.
gpu_timer *current_timer(void);
// Likewise. It is also NULL without --screenshots, and while a display list is being compiled.
gl_screenshots *current_screenshots(void);

#endif
