// Times an OpenGL context. Compile judder_opengl.c with your program, or link
// libjudder_opengl.a. It needs OpenGL 3.3, or OpenGL ES 3 with EXT_disjoint_timer_query. It
// includes no header of OpenGL and links to nothing: it takes your loader.
//
// Each function must be called with the context current. Call judder_gl_collect() once a frame.
// While nothing records, no query is issued.
#ifndef JUDDER_JUDDER_OPENGL_H
#define JUDDER_JUDDER_OPENGL_H

#include "judder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct judder_gl judder_gl;

typedef void (*judder_gl_function)(void);
// Such as eglGetProcAddress or glfwGetProcAddress. It has to know the core functions too.
typedef judder_gl_function (*judder_gl_loader)(const char *name);

// The first is needed. For the rest, zero means the default. Later versions may add fields.
typedef struct judder_gl_options {
    judder_gl_loader get_proc_address;
    const char *name; // of the context's queue: "OpenGL"
    int gpu;          // its number in the trace
    // How many timestamps may await collection: 4096. A zone takes two, and a signal or a wait one.
    // Further ones are counted as lost.
    uint32_t max_queries;
} judder_gl_options;

judder_gl *judder_gl_create_(const judder_gl_options *options, size_t size);

// Starts to time the current context, and waits for the commands that it has so far. Without
// timers, its zones are counted as lost. Returns NULL if there is none, or it is older than
// OpenGL 3.2 or OpenGL ES 3.
JUDDER_WRAPPER_ judder_gl *judder_gl_create(const judder_gl_options *options) {
    return judder_gl_create_(options, sizeof *options);
}
// Waits for the context to finish, and collects what is left.
void judder_gl_destroy(judder_gl *gl);
// Frees it with no call of OpenGL, for a context that has gone and so cannot be current.
void judder_gl_abandon(judder_gl *gl);

// Reports what the GPU has finished. It waits for nothing.
void judder_gl_collect(judder_gl *gl);

// Begins a zone, named by up to 63 bytes. Zones nest, and an outermost one is a batch of work.
void judder_gl_begin(judder_gl *gl, const char *name);
// Ends the innermost zone.
void judder_gl_end(judder_gl *gl);
// Call it after a swap, a glFinish or the like that began at `since_ns`, just after a zone's end.
// If that zone finished during the call, the calling thread is taken to have waited for it.
void judder_gl_waited(judder_gl *gl, int64_t since_ns);

// A plain value, which other contexts of the share group may wait on too.
typedef struct judder_gl_sync {
    void *sync; // the GLsync, for you to delete
    judder_gpu_fence fence_;
} judder_gl_sync;

// Does what glFenceSync does, as a signal on a fence of that name.
judder_gl_sync judder_gl_fence_sync(judder_gl *gl, const char *name);
// Does what glClientWaitSync does, as a wait of the calling thread.
unsigned judder_gl_client_wait_sync(judder_gl *gl, judder_gl_sync sync, unsigned flags,
                                    uint64_t timeout);
// Does what glWaitSync does, as a wait of the context's queue.
void judder_gl_wait_sync(judder_gl *gl, judder_gl_sync sync);

#ifdef __cplusplus
}
#endif

#endif
