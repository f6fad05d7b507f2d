// The OpenGL adapter in contexts that do what the specification allows and llvmpipe does not.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <string.h>

#include <judder/judder_opengl.h>

#include "load.h"

enum { GL_GPU_DISJOINT = 0x8FBB };

static bool has_no_bits, is_disjoint, is_busy, is_lost;

static void get_bits(GLenum target, GLenum name, GLint *bits) {
    if (has_no_bits) *bits = 0;
    else glGetQueryiv(target, name, bits);
}

static void get_integer(GLenum name, GLint64 *value) {
    if (name == GL_GPU_DISJOINT) *value = is_disjoint, is_disjoint = false;
    else if (!is_lost) glGetInteger64v(name, value);
}

// A lost context says that every result is available, and gives none.
static void get_result(GLuint query, GLenum name, GLuint64 *value) {
    if (name == GL_QUERY_RESULT_AVAILABLE && (is_busy || is_lost)) *value = is_lost;
    else if (!is_lost) glGetQueryObjectui64v(query, name, value);
}

static judder_gl_function load_quirky(const char *name) {
    if (strstr(name, "glGetQueryiv")) return (judder_gl_function)get_bits;
    if (strstr(name, "glGetInteger64v")) return (judder_gl_function)get_integer;
    if (strstr(name, "glGetQueryObjectui64v")) return (judder_gl_function)get_result;
    return eglGetProcAddress(name);
}

static judder_gl *start(EGLenum api) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(api));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                          (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    CHECK(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    judder_gl *gl = judder_gl_create(&(judder_gl_options){.get_proc_address = load_quirky});
    CHECK(gl);
    return gl;
}

static void run_zone(judder_gl *gl, const char *name) {
    int64_t began = judder_now_ns();
    judder_gl_begin(gl, name);
    judder_gl_end(gl);
    glFinish();
    judder_gl_waited(gl, began);
    judder_gl_collect(gl);
    CHECK(glGetError() == GL_NO_ERROR);
}

int main(void) {
    judder_gl *gl = start(EGL_OPENGL_API);
    GLuint buffer;
    GLint bound;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_QUERY_BUFFER, buffer);
    run_zone(gl, "beside a query buffer");
    glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
    CHECK((GLuint)bound == buffer);
    is_lost = true;
    run_zone(gl, "lost with the context");
    judder_gl_destroy(gl);
    is_lost = false;

    gl = start(EGL_OPENGL_ES_API);
    is_disjoint = is_busy = true;
    run_zone(gl, "in flight at a change of power state");
    is_busy = false;
    run_zone(gl, "after the change");
    judder_gl_destroy(gl);

    has_no_bits = true;
    gl = start(EGL_OPENGL_API);
    run_zone(gl, "without timers");
    judder_gl_sync done = judder_gl_fence_sync(gl, "done");
    CHECK(judder_gl_client_wait_sync(gl, done, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX) !=
          GL_WAIT_FAILED);
    judder_gl_destroy(gl);
    return 0;
}
