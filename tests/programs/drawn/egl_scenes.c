// What programs do with EGL on X11, a scene at a time.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <X11/Xlib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 256, GL_GPU_DISJOINT = 0x8FBB };

static Display *server;
static EGLDisplay display;
static EGLConfig config;
static EGLenum api = EGL_OPENGL_API;
static unsigned char pixels[SIDE * SIDE * 4];

static Window make_window(void) {
    return XCreateSimpleWindow(server, DefaultRootWindow(server), 0, 0, SIDE, SIDE, 0, 0, 0);
}

static EGLSurface make_surface(Window window) {
    return eglCreatePlatformWindowSurface(display, config, &window, NULL);
}

static EGLContext make_context(void) {
    EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    eglBindAPI(api);
    return eglCreateContext(display, config, EGL_NO_CONTEXT, version);
}

static void use(EGLSurface surface, EGLContext context) {
    if (!eglMakeCurrent(display, surface, surface, context)) exit(99);
}

static void swap(EGLSurface surface, int times) {
    for (int i = 0; i < times; i++) {
        glClear(GL_COLOR_BUFFER_BIT);
        eglSwapBuffers(display, surface);
    }
}

static EGLSurface open_window(void) {
    EGLSurface surface = make_surface(make_window());
    use(surface, make_context());
    return surface;
}

static void push(const char *name, int length) {
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, length, name);
}

// ---- Windows and contexts

static void present(EGLSurface surface, EGLContext context, int times) {
    use(surface, context);
    swap(surface, times);
    use(EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

// The first window and its successor have 31 swaps, and the second has 8.
static void show_windows(void) {
    EGLContext context = make_context();
    Window first = make_window(), second = make_window();
    EGLSurface surfaces[] = {make_surface(first), make_surface(second)};
    present(surfaces[0], context, 11);
    present(surfaces[1], context, 4);
    eglDestroySurface(display, surfaces[0]);
    eglDestroySurface(display, surfaces[1]);
    surfaces[1] = eglCreateWindowSurface(display, config, second, NULL);
    surfaces[0] = make_surface(first);
    present(surfaces[1], context, 4);
    present(surfaces[0], context, 10);
    eglDestroySurface(display, surfaces[0]);
    XDestroyWindow(server, first);
    present(make_surface(make_window()), context, 10);
}

typedef struct {
    EGLSurface surface;
    EGLContext context;
} job;

static void *render(void *argument) {
    const job *given = argument;
    eglBindAPI(api);
    use(given->surface, given->context);
    swap(given->surface, 5);
    pthread_setname_np(pthread_self(), "Renderer");
    printf("error %u\n", glGetError());
    eglReleaseThread();
    return NULL;
}

// Each of three contexts has 5 swaps here and 5 on another thread.
static void move_contexts(void) {
    EGLSurface surface = make_surface(make_window());
    for (int i = 0; i < 3; i++) {
        job given = {surface, make_context()};
        present(surface, given.context, 5);
        pthread_t thread;
        pthread_create(&thread, NULL, render, &given);
        pthread_join(thread, NULL);
        eglDestroyContext(display, given.context);
    }
}

// ---- Calls

static GLuint compile(GLenum type, const char *source) {
    GLuint shader = glCreateShader(type);
    GLint answer;
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &answer);
    glGetShaderiv(shader, GL_SHADER_TYPE, &answer);
    return shader;
}

static GLuint build_program(void) {
    GLuint program = glCreateProgram();
    glAttachShader(program, compile(GL_VERTEX_SHADER, "void main() { gl_Position = gl_Vertex; }"));
    glAttachShader(program, compile(GL_FRAGMENT_SHADER,
                                    "void main() { vec4 v = gl_FragCoord;"
                                    "for (int i = 0; i < 60; i++) v = sin(v * 1.1) + 0.3;"
                                    "gl_FragColor = v; }"));
    glLinkProgram(program);
    return program;
}

static void make_calls(void) {
    EGLSurface surface = open_window();
    GLint answer;
    glGetProgramiv(build_program(), GL_LINK_STATUS, &answer);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof pixels, pixels, GL_STATIC_DRAW);
    glBufferSubData(GL_ARRAY_BUFFER, 0, 64, pixels);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA, 64, 32, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    pixels[0] = 77;
    glTexSubImage3D(GL_TEXTURE_3D, 0, 0, 0, 0, 64, 32, 8, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    pixels[0] = 0;
    glGetTexImage(GL_TEXTURE_3D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    printf("texel %d\n", pixels[0]);
    glReadPixels(0, 0, 3, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    GLsync sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glClientWaitSync(sync, 0, 0);
    glClientWaitSync(sync, GL_SYNC_FLUSH_COMMANDS_BIT, 5000000000);
    glFinish();
    swap(surface, 1);
    printf("error %u\n", glGetError());
}

static void label_passes(void) {
    EGLSurface surface = open_window();
    swap(surface, 1);
    push("level", -1);
    for (int i = 0; i < 4; i++) {
        push("shadows and more", 7);
        glClear(GL_COLOR_BUFFER_BIT);
        glPopDebugGroup();
        swap(surface, 1);
    }
    glPopDebugGroup();
    glPopDebugGroup(); // one too many
    swap(surface, 2);
    use(EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

// 8 frames wait for the rasterizer in the swap, 8 in glFinish, and 8 sleep.
static void shift_load(void) {
    EGLSurface surface = open_window();
    glUseProgram(build_program());
    for (int frame = -1; frame < 24; frame++) {
        if (frame < 16) glRectf(-1, -1, 1, 1);
        else nanosleep(&(struct timespec){0, 20000000}, NULL);
        if (frame / 8 == 1) glFinish();
        eglSwapBuffers(display, surface);
    }
    use(EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

// ---- State

static void tell(const char *what, long value) {
    printf("%s: %ld, error %u\n", what, value, glGetError());
}

static void keep_state(void) {
    EGLSurface surface = open_window();
    swap(surface, 2);
    glEnable(0);
    swap(surface, 1);
    tell("an error from before a swap", 0);

    glBeginQuery(GL_SAMPLES_PASSED, 2); // a name of its own choice
    glRectf(-1, -1, 0, 0);
    swap(surface, 2);
    glEndQuery(GL_SAMPLES_PASSED);
    GLuint samples = 0, names[2];
    glGetQueryObjectuiv(2, GL_QUERY_RESULT, &samples);
    tell("samples", samples);
    tell("is a query", glIsQuery(7));

    glBeginQuery(GL_TIME_ELAPSED, 1);
    swap(surface, 1);
    GLint found = 0;
    glGetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &found);
    glEndQuery(GL_TIME_ELAPSED);
    tell("its timer", found);
    glGenQueries(2, names);
    tell("a name", names[0]);
    tell("the next", names[1]);

    glBindBuffer(GL_QUERY_BUFFER, 5);
    swap(surface, 2);
    glGetIntegerv(GL_QUERY_BUFFER_BINDING, &found);
    tell("the buffer for results", found);
    glBindBuffer(GL_QUERY_BUFFER, 0);

    glNewList(1, GL_COMPILE);
    push("listed", -1);
    glPopDebugGroup();
    glFinish();
    glEndList();
    glCallList(1);
    swap(surface, 2);
    glGetIntegerv(GL_DEBUG_GROUP_STACK_DEPTH, &found);
    tell("groups", found);
    tell("the error of EGL", eglGetError());
    tell("a swap of no surface", eglSwapBuffers(display, EGL_NO_SURFACE));
    tell("its error", eglGetError());
    tell("a function that is missing", eglGetProcAddress("eglSwapBuffersOES") != NULL);
}

static void use_embedded(void) {
    api = EGL_OPENGL_ES_API;
    swap(open_window(), 6);
    tell("swaps", 6);
    GLint is_disjoint = 0;
    glGetIntegerv(GL_GPU_DISJOINT, &is_disjoint);
    tell("disjoint", is_disjoint);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"windows", show_windows}, {"contexts", move_contexts}, {"calls", make_calls},
                  {"labels", label_passes},  {"load", shift_load},        {"state", keep_state},
                  {"embedded", use_embedded}};
    XInitThreads();
    server = XOpenDisplay(NULL);
    display = server ? eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, server, NULL) : NULL;
    EGLint configs = 0;
    EGLint wanted[] = {EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    if (count != 2 || !display || !eglInitialize(display, NULL, NULL)) return 99;
    if (!eglChooseConfig(display, wanted, &config, 1, &configs) || !configs) return 99;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(words[1], scenes[i].name) != 0) continue;
        scenes[i].play();
        eglTerminate(display);
        return 0;
    }
    return 99;
}
