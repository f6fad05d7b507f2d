// Draws a fractal with OpenGL into a buffer that no window shows, and waits on a sync object.
//
//     judder record --view -- build/examples/gpu_opengl
//
// With --basic it uses OpenGL ES.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <judder/judder_opengl.h>

#include "load.h"

enum { SIDE = 256 };

static const char vertex_shader[] =
    "out vec2 place;\n"
    "void main() {\n"
    "    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;\n"
    "    gl_Position = vec4(place, 0.0, 1.0);\n"
    "}\n";

static const char fragment_shader[] =
    "in vec2 place;\n"
    "out vec4 color;\n"
    "uniform float span;\n"
    "uniform int iterations;\n"
    "void main() {\n"
    "    vec2 c = place * span / 2.0 - vec2(0.5, 0.0), z = c;\n"
    "    int steps = 0;\n"
    "    for (; steps < iterations && dot(z, z) < 4.0; steps++)\n"
    "        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;\n"
    "    color = vec4(sqrt(float(steps) / float(max(iterations, 1))));\n"
    "}\n";

static EGLDisplay open_context(bool is_embedded) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    need(eglInitialize(display, NULL, NULL), NO_DRIVER, "finding a surfaceless EGL display");
    CHECK(eglBindAPI(is_embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                              is_embedded ? 0 : 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    CHECK(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    return display;
}

static GLuint make_program(bool is_embedded) {
    const char *version =
        is_embedded ? "#version 300 es\nprecision highp float;\n" : "#version 330 core\n";
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 2, (const char *[]){version, i ? fragment_shader : vertex_shader},
                       NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    CHECK(glGetError() == GL_NO_ERROR);
    return program;
}

static void make_target(void) {
    GLuint image, target, no_vertices;
    glGenRenderbuffers(1, &image);
    glBindRenderbuffer(GL_RENDERBUFFER, image);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, image);
    glViewport(0, 0, SIDE, SIDE);
    glGenVertexArrays(1, &no_vertices);
    glBindVertexArray(no_vertices);
}

static judder_gl_sync submit_frame(judder_gl *profiler, GLuint program, float span) {
    JUDDER_ZONE("submit");
    judder_gl_begin(profiler, "scene");
    judder_gl_begin(profiler, "clear");
    glClear(GL_COLOR_BUFFER_BIT);
    judder_gl_end(profiler);
    judder_gl_begin(profiler, "fractal");
    glUniform1f(glGetUniformLocation(program, "span"), span);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    judder_gl_end(profiler);
    judder_gl_end(profiler);
    judder_gl_sync done = judder_gl_fence_sync(profiler, "frame done");
    glFlush();
    return done;
}

static void finish_frame(judder_gl *profiler, judder_gl_sync done) {
    JUDDER_ZONE("wait for the GPU");
    CHECK(judder_gl_client_wait_sync(profiler, done, 0, GL_TIMEOUT_IGNORED) != GL_WAIT_FAILED);
    glDeleteSync(done.sync);
}

int main(int argc, char **argv) {
    load chosen = parse_load(argc, argv);
    judder_thread_name("Main", NULL);
    EGLDisplay display = open_context(chosen.is_basic);
    GLuint program = make_program(chosen.is_basic);
    glUniform1i(glGetUniformLocation(program, "iterations"), (GLint)chosen.iterations);
    make_target();
    judder_gl *profiler = judder_gl_create(&(judder_gl_options){
        .get_proc_address = eglGetProcAddress, .max_queries = (uint32_t)chosen.queries});
    CHECK(profiler);

    // The CPU prepares each frame while the GPU draws the one before.
    float span = simulate(&chosen, 0);
    JUDDER_FRAME();
    for (long frame = 0; frame < chosen.frames; frame++) {
        judder_gl_sync done = submit_frame(profiler, program, span);
        span = simulate(&chosen, frame + 1);
        finish_frame(profiler, done);
        judder_gl_collect(profiler);
        JUDDER_FRAME();
    }
    static unsigned char pixels[SIDE * SIDE][4];
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    long inside = 0;
    for (int i = 0; i < SIDE * SIDE; i++) inside += pixels[i][0] == 255;
    printf("%ld of %d pixels are in the set\n", inside, SIDE * SIDE);

    judder_gl_destroy(profiler);
    CHECK(glGetError() == GL_NO_ERROR);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    return 0;
}
