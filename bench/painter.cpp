// Works through the C library, libstdc++ and Mesa: it compiles shaders and draws with them, while a
// second thread formats, parses and sorts text.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

const int SIDE = 512, SHADERS = 12, FRAMES_PER_SHADER = 12;

void shuffle_text(const std::atomic<bool> &is_done) {
    while (!is_done) {
        std::stringstream text;
        for (int i = 0; i < 2000; i++) text << std::setprecision(9) << std::sin(i) << ' ';
        std::map<std::string, double> values;
        for (std::string word; text >> word;) values[word] = std::stod(word);
        std::vector<double> sorted;
        sorted.reserve(values.size());
        for (const auto &each : values) sorted.push_back(each.second);
        std::qsort(sorted.data(), sorted.size(), sizeof(double), [](const void *a, const void *b) {
            return (int)std::copysign(1, *(const double *)a - *(const double *)b);
        });
        try {
            throw std::range_error(text.str());
        } catch (const std::exception &) {
            std::this_thread::sleep_for(std::chrono::milliseconds(3));
        }
    }
}

void use_shader(int iterations) {
    std::string sources[] = {
        "#version 330 core\nout vec2 at; void main() {"
        "at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0; gl_Position = vec4(at, 0, 1); }",
        "#version 330 core\nin vec2 at; out vec4 color; void main() { vec2 z = at;"
        "for (int i = 0; i < " +
            std::to_string(iterations) + "; i++) z = sin(z.yx * 1.7 + at); color = z.xyxy; }"};
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        const char *source = sources[i].c_str();
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
}

bool open_canvas() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                        eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)))
        return false;
    GLuint canvas, pixels, vertices;
    glGenRenderbuffers(1, &pixels);
    glBindRenderbuffer(GL_RENDERBUFFER, pixels);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
    glGenFramebuffers(1, &canvas);
    glBindFramebuffer(GL_FRAMEBUFFER, canvas);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glViewport(0, 0, SIDE, SIDE);
    return true;
}

} // namespace

int main() {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    if (!open_canvas()) return 1;
    std::atomic<bool> is_done(false);
    std::thread writer(shuffle_text, std::cref(is_done));
    std::vector<GLuint> picture((size_t)SIDE * SIDE);
    for (int frame = 0; frame < SHADERS * FRAMES_PER_SHADER; frame++) {
        if (frame % FRAMES_PER_SHADER == 0) use_shader(4 + frame / FRAMES_PER_SHADER);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, picture.data());
    }
    is_done = true;
    writer.join();
    return glGetError() != GL_NO_ERROR;
}
