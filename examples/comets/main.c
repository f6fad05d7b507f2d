// A small OpenGL game that knows nothing of Judder. It draws off screen for three seconds, and
// stutters in three common ways: it compiles a shader when a material first appears, waits for a
// lock that its streaming thread holds, and compares every comet with every other.
//
//     judder record -- build/examples/comets
//     judder explain trace.judder
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "materials.h"
#include "sectors.h"

enum { SIDE = 128, FRAMES = 180, FRAME_NS = 16000000, SECOND_NS = 1000000000 };
enum { COMETS = 9000, ICE_APPEARS = 45, NEXT_SECTOR = 90, SWARM_MERGES = 135 };

static struct { float x, y; } comets[COMETS];

static EGLDisplay display;
static EGLSurface surface;

static bool open_surface(void) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLConfig config;
    EGLint found = 0;
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &found) || !found)
        return false;
    surface = eglCreatePbufferSurface(display, config, size);
    return eglMakeCurrent(display, surface, surface,
                          eglCreateContext(display, config, EGL_NO_CONTEXT, version));
}

static void move_comets(int frame) {
    for (int i = 0; i < COMETS; i++) {
        float radius = (float)(i + 1) / COMETS, angle = (float)i + (float)frame / 60 / radius;
        comets[i].x = radius * cosf(angle);
        comets[i].y = radius * sinf(angle);
    }
}

static int count_collisions(void) {
    int collisions = 0;
    for (int a = 0; a < COMETS; a++)
        for (int b = 0; b < a; b++)
            if (fabsf(comets[a].x - comets[b].x) + fabsf(comets[a].y - comets[b].y) < 0.001f)
                collisions++;
    return collisions;
}

static void draw_comets(int count) {
    glBufferData(GL_ARRAY_BUFFER, count * (GLsizeiptr)sizeof *comets, comets, GL_STREAM_DRAW);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 0, count);
    glFlush();
}

// A frame that is late does not hurry the next ones.
static void wait_for_next_frame(struct timespec began) {
    began.tv_nsec += FRAME_NS;
    began.tv_sec += began.tv_nsec / SECOND_NS;
    began.tv_nsec %= SECOND_NS;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &began, NULL);
}

int main(void) {
    if (!open_surface()) {
        fputs("comets: no OpenGL 3.3 driver can draw off screen; Mesa's can\n", stderr);
        return 1;
    }
    GLuint vertices, buffer;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    load_material(ROCK);

    int collisions = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        struct timespec began;
        clock_gettime(CLOCK_MONOTONIC, &began);
        if (frame == ICE_APPEARS) load_material(ICE);
        if (frame == NEXT_SECTOR) stream_next_sector();
        move_comets(frame);
        if (frame == SWARM_MERGES) collisions += count_collisions();
        draw_comets(count_visible_comets());
        wait_for_next_frame(began);
        eglSwapBuffers(display, surface);
    }
    printf("comets: %d frames, %d collisions\n", FRAMES, collisions);
    return 0;
}
