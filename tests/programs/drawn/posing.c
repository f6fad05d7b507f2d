// posing gl|es [samples] [srgb]: draws a green window with a red foot, in a state that would spoil
// a careless screenshot. It fails if a swap changes that state.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <X11/Xlib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 701, HEIGHT = 350, SWAPS = 4, OWN_BUFFER = 1 };

#define NEED(condition) need(condition, #condition)

static void need(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static bool has_word(char **words, const char *word) {
    while (*words && strcmp(*words, word) != 0) words++;
    return *words != NULL;
}

static void draw(void) {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDisable(GL_RASTERIZER_DISCARD);
    glDisable(GL_SCISSOR_TEST);
    glClearColor(0, 0.5F, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, WIDTH, HEIGHT / 4);
    glClearColor(1, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void strike_pose(const GLuint framebuffers[2], GLuint renderbuffer) {
    glReadBuffer(GL_NONE);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers[0]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers[1]);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glEnable(GL_RASTERIZER_DISCARD);
    glPixelStorei(GL_PACK_ALIGNMENT, 8);
    glPixelStorei(GL_PACK_ROW_LENGTH, 5000);
    glPixelStorei(GL_PACK_SKIP_ROWS, 7);
    glPixelStorei(GL_PACK_SKIP_PIXELS, 3);
}

static const GLenum questions[] = {GL_READ_FRAMEBUFFER_BINDING,
                                   GL_DRAW_FRAMEBUFFER_BINDING,
                                   GL_RENDERBUFFER_BINDING,
                                   GL_PIXEL_PACK_BUFFER_BINDING,
                                   GL_PACK_ALIGNMENT,
                                   GL_PACK_ROW_LENGTH,
                                   GL_PACK_SKIP_ROWS,
                                   GL_PACK_SKIP_PIXELS,
                                   GL_SCISSOR_TEST,
                                   GL_RASTERIZER_DISCARD,
                                   GL_READ_BUFFER};

typedef struct {
    GLint answers[sizeof questions / sizeof *questions];
} state;

static state read_state(void) {
    state now;
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        glGetIntegerv(questions[i], &now.answers[i]);
    return now;
}

static void check_swap(EGLDisplay display, EGLSurface surface, bool has_error) {
    state before = read_state();
    NEED(glGetError() == GL_NO_ERROR);
    if (has_error) glLineWidth(-1);
    NEED(eglSwapBuffers(display, surface));
    NEED(eglGetError() == EGL_SUCCESS);
    NEED(glGetError() == (has_error ? GL_INVALID_VALUE : GL_NO_ERROR));
    state after = read_state();
    NEED(memcmp(&before, &after, sizeof before) == 0);
    GLint of_window;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    glGetIntegerv(GL_READ_BUFFER, &of_window);
    NEED(of_window == GL_NONE);
}

// It picks this name without asking, as old programs do, and only after the first screenshot.
static void use_own_buffer(void) {
    NEED(!glIsBuffer(OWN_BUFFER));
    glBindBuffer(GL_PIXEL_PACK_BUFFER, OWN_BUFFER);
    glBufferData(GL_PIXEL_PACK_BUFFER, 4, NULL, GL_STREAM_READ);
}

int main(int count, char **words) {
    (void)count;
    Display *server = XOpenDisplay(NULL);
    NEED(server);
    EGLDisplay display = eglGetDisplay(server);
    NEED(eglInitialize(display, NULL, NULL));
    EGLConfig config;
    EGLint configs = 0;
    EGLint wanted[] = {EGL_RED_SIZE, 8, EGL_SAMPLES, has_word(words, "samples") ? 4 : 0, EGL_NONE};
    NEED(eglChooseConfig(display, wanted, &config, 1, &configs) && configs);
    Window window =
        XCreateSimpleWindow(server, DefaultRootWindow(server), 0, 0, WIDTH, HEIGHT, 0, 0, 0);
    EGLint srgb[] = {EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB, EGL_NONE};
    EGLSurface surface =
        eglCreateWindowSurface(display, config, window, has_word(words, "srgb") ? srgb : NULL);
    bool is_embedded = has_word(words, "es");
    eglBindAPI(is_embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT,
                                          (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE});
    NEED(eglMakeCurrent(display, surface, surface, context));

    GLuint framebuffers[2], renderbuffer;
    glGenFramebuffers(2, framebuffers);
    glGenRenderbuffers(1, &renderbuffer);
    for (int i = 0; i < SWAPS; i++) {
        if (!is_embedded) glDisable(GL_FRAMEBUFFER_SRGB);
        draw();
        if (!is_embedded) glEnable(GL_FRAMEBUFFER_SRGB);
        if (!is_embedded) glPixelTransferf(GL_RED_SCALE, 0);
        strike_pose(framebuffers, renderbuffer);
        if (i == 2) use_own_buffer();
        check_swap(display, surface, i % 2 == 0);
        NEED(is_embedded || glIsEnabled(GL_FRAMEBUFFER_SRGB));
        GLfloat red_scale = 0;
        if (!is_embedded) glGetFloatv(GL_RED_SCALE, &red_scale);
        NEED(red_scale == 0);
        // So long a frame always gets a picture.
        nanosleep(&(struct timespec){0, 110000000}, NULL);
    }
    eglTerminate(display);
    return 0;
}
