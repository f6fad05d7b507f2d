// Two OpenGL contexts, of which one waits on the GPU for a sync object of the other.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <string.h>

#include <judder/judder_opengl.h>

#include "load.h"

static EGLDisplay display;

static void use(EGLContext context) {
    CHECK(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

static judder_gl *start(EGLContext context, const char *name) {
    use(context);
    judder_gl *gl = judder_gl_create(
        &(judder_gl_options){.get_proc_address = eglGetProcAddress, .name = name, .gpu = 3});
    CHECK(gl);
    return gl;
}

// As programs do that were compiled with fewer options than the library, and with more.
static int start_with_other_options(void) {
    struct {
        judder_gl_options known;
        int64_t unknown;
    } options = {{.get_proc_address = eglGetProcAddress, .name = "Newer", .gpu = 3}, -1};
    const size_t sizes[] = {offsetof(judder_gl_options, name), sizeof options};
    for (int i = 0; i < 2; i++) {
        judder_gl *gl = judder_gl_create_(&options.known, sizes[i]);
        CHECK(gl);
        judder_gl_begin(gl, "draw");
        judder_gl_end(gl);
        judder_gl_destroy(gl);
    }
    return 0;
}

// A zone around frames that are all the CPU's work.
static int run_dry(EGLContext context) {
    judder_gl *gl = start(context, "Dry");
    JUDDER_FRAME();
    for (long frame = 0; frame < 12; frame++) {
        judder_gl_begin(gl, "whole frame");
        simulate(&(load){.cpu_ms = 10}, frame);
        judder_gl_end(gl);
        judder_gl_collect(gl);
        JUDDER_FRAME();
    }
    judder_gl_destroy(gl);
    return 0;
}

int main(int argc, char **argv) {
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    CHECK(!judder_gl_create(&(judder_gl_options){.get_proc_address = eglGetProcAddress}));
    EGLContext first = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL),
               second = eglCreateContext(display, EGL_NO_CONFIG_KHR, first, NULL);

    use(first);
    if (argc > 1 && strcmp(argv[1], "options") == 0) return start_with_other_options();
    if (argc > 1 && strcmp(argv[1], "dry") == 0) return run_dry(first);

    // A zone that is open while recording starts is left out, with those inside it.
    judder_gl *loader = start(first, "Loader");
    judder_gl_end(loader);
    judder_system_switch("gpu", 0);
    judder_gl_begin(loader, "unseen");
    judder_gl_sync unseen = judder_gl_fence_sync(loader, "unseen");
    judder_system_switch("gpu", 1);
    judder_gl_begin(loader, "inside");
    judder_gl_end(loader);
    judder_gl_end(loader);

    // Its 63rd and 64th bytes are one character.
    judder_gl_begin(loader,
                    "01234567890123456789012345678901234567890123456789012345678901\xc3\xa9");
    judder_gl_end(loader);
    judder_gl_sync uploaded = judder_gl_fence_sync(loader, "uploaded");
    judder_gl_destroy(loader);

    judder_gl *renderer = start(second, "Renderer");
    judder_gl_wait_sync(renderer, unseen);
    judder_gl_wait_sync(renderer, uploaded);
    judder_gl_destroy(renderer);
    CHECK(glGetError() == GL_NO_ERROR);
    return 0;
}
