#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "stage.h"

namespace {

const int SIDE = 64, TEXTURE_SIDE = 1024, SHADER_LINES = 40;

EGLDisplay display;
EGLSurface surface;
// NOLINTNEXTLINE(cert-err58-cpp)
std::vector<unsigned> texels(size_t{TEXTURE_SIDE} * TEXTURE_SIDE, 0x336699);

// No two are the same, in this run or another, so the driver's cache has none.
std::string new_shader() {
    static int count;
    std::string text = "#version 330 core\nout vec4 color;\nvoid main() {\ncolor = gl_FragCoord * ";
    text += std::to_string(getpid()) + "." + std::to_string(++count) + ";\n";
    for (int i = 0; i < SHADER_LINES; i++) text += "color = fract(color.yzwx * 1.5 + color);\n";
    return text + "}\n";
}

} // namespace

APART void load_material(Moment end) {
    while (Clock::now() < end) {
        std::string text = new_shader();
        const char *source = text.c_str();
        GLuint shader = glCreateShader(GL_FRAGMENT_SHADER), program = glCreateProgram();
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glLinkProgram(program);
        glDeleteShader(shader);
        glDeleteProgram(program);
    }
}

APART void upload_terrain(Moment end) {
    while (Clock::now() < end)
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 0, GL_BGRA,
                     GL_UNSIGNED_BYTE, texels.data());
}

APART void take_screenshot(Moment end) {
    while (Clock::now() < end) {
        glClear(GL_COLOR_BUFFER_BIT);
        glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_FLOAT, texels.data());
    }
}

std::vector<Stall> open_stage() {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE};
    EGLConfig config;
    EGLint found = 0;
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &found) || !found)
        std::abort();
    surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr);
    if (!eglMakeCurrent(display, surface, surface, context)) std::abort();
    return {STALL(load_material), STALL(upload_terrain), STALL(take_screenshot)};
}

void end_frame() {
    glClear(GL_COLOR_BUFFER_BIT);
    eglSwapBuffers(display, surface);
}
