// The screenshots of one context; see marks/screenshots.h.
//
// An error of OpenGL cannot be taken back, so this asks first and makes only calls that are valid.
// It puts back each piece of state that it changes. Each function takes NULL.
#ifndef JUDDER_HOOKS_OPENGL_SCREENSHOTS_H
#define JUDDER_HOOKS_OPENGL_SCREENSHOTS_H

#include "hooks/marks/marks.h"
#include "hooks/opengl/calls.h"
#include "hooks/opengl/driver.h"

typedef struct gl_screenshots gl_screenshots;

gl_screenshots *screenshots_create_for(context_identity context);
// It makes no call of OpenGL, since the context has gone.
void screenshots_free(gl_screenshots *self);

// Not while a display list is being compiled.
void screenshots_before_swap(gl_screenshots *self, const hooked_call *swap, window_id window,
                             judder_zone zone);
// Only after that, in the same swap.
void screenshots_after_swap(gl_screenshots *self);

#endif
