// Frames of 2,000 draw calls and a fixed amount of other work, in a program that marks nothing.
//
//     draw_calls STEPS WARM_UP_FRAMES FRAMES
#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DRAW_CALLS = 2000, SIDE = 64 };

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static Window open_window(Display *display) {
    XVisualInfo *visual =
        glXChooseVisual(display, DefaultScreen(display), (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    if (!visual) exit(2);
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, SIDE, SIDE, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    if (!glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True))) exit(2);
    XFree(visual);
    return window;
}

static void load_triangle(void) {
    static const float corners[] = {0, 0, 0.1F, 0, 0, 0.1F};
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glEnableClientState(GL_VERTEX_ARRAY);
}

static void simulate(long steps) {
    static volatile uint64_t world = 1;
    uint64_t state = world;
    for (long i = 0; i < steps; i++) state = state * 6364136223846793005U + (state >> 29);
    world = state;
}

int main(int count, char **words) {
    Display *display = count == 4 ? XOpenDisplay(NULL) : NULL;
    if (!display) return 2;
    long steps = strtol(words[1], NULL, 10);
    long warm_up = strtol(words[2], NULL, 10);
    long frames = strtol(words[3], NULL, 10);
    Window window = open_window(display);
    load_triangle();
    double began = 0;
    for (long frame = -warm_up; frame < frames; frame++) {
        if (frame == 0) began = now_ns();
        simulate(steps);
        glClear(GL_COLOR_BUFFER_BIT);
        for (int i = 0; i < DRAW_CALLS; i++) glDrawArrays(GL_TRIANGLES, 0, 3);
        glXSwapBuffers(display, window);
    }
    printf("{\"frame_ns\": %.0f}\n", (now_ns() - began) / (double)frames);
    return 0;
}
