// The GPU time of one context, from the adapter for OpenGL. A frame is an outermost zone, and the
// program's debug groups lie within it.
//
// It issues nothing before the first swap or group, nor unless the driver confirms that the context
// is current. Each function takes NULL.
#ifndef JUDDER_HOOKS_OPENGL_TIMER_H
#define JUDDER_HOOKS_OPENGL_TIMER_H

#include "hooks/opengl/calls.h"
#include "hooks/opengl/driver.h"

typedef struct gpu_timer gpu_timer;

gpu_timer *timer_create_for(context_identity context);
// It makes no call of OpenGL, since the context has gone.
void timer_free(gpu_timer *timer);

// Passes a swap on, and begins the next frame. The first one waits for the GPU. `began` is when the
// program made the call.
uint64_t timer_swap(gpu_timer *timer, hooked_call *call, int64_t began);
void timer_collect(gpu_timer *timer);

// A negative length is that of the whole string.
void timer_push_group(gpu_timer *timer, const char *name, int length);
void timer_pop_group(gpu_timer *timer);
// A timestamp would become part of a display list.
void timer_note_list(gpu_timer *timer, bool is_compiling);
bool timer_is_in_list(const gpu_timer *timer);

// Passes on a call in which the thread may wait for the GPU. That time is found only by a timestamp
// that is issued before the wait.
uint64_t timer_wait(gpu_timer *timer, hooked_call *call);

// ---- What the program shares with the timer

// Gives the names that the program would have got with no timer. False if the driver has to.
bool timer_generate_queries(gpu_timer *timer, int count, unsigned *names);
void timer_note_deleted_queries(gpu_timer *timer, int count, const unsigned *names);
// Reading GL_GPU_DISJOINT_EXT clears it, so each reader is told what the other has found.
// `answer` is the lowest byte of the program's.
void timer_share_state(gpu_timer *timer, uint32_t question, uint8_t *answer);

#endif
