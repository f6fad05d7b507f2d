// Swaps an X11 window 21 times, with a glXSwapBuffers that it finds in the way that it is told.
// It is built as a program, as a plugin, and with marks of its own.
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef MARKED
#include <judder/judder.h>
#endif

enum { SWAPS = 21 };

typedef void swap_function(Display *display, GLXDrawable drawable);

static void swap_as_linked(Display *display, GLXDrawable drawable) {
    glXSwapBuffers(display, drawable);
}

static swap_function *look_up(void *handle, const char *name) {
    // A jump would make this function's caller the one that asks.
    void *volatile found = dlsym(handle, name);
    return __extension__(swap_function *) found;
}

static swap_function *find_swap(const char *way) {
    static const char name[] = "glXSwapBuffers";
    if (strcmp(way, "linked") == 0) return swap_as_linked;
    if (strcmp(way, "default") == 0) return look_up(RTLD_DEFAULT, name);
    if (strcmp(way, "next") == 0) return look_up(RTLD_NEXT, name);
    if (strcmp(way, "handle") == 0) return look_up(dlopen("libGL.so.1", RTLD_LAZY), name);
    if (strcmp(way, "address") != 0) return NULL;
    return (swap_function *)glXGetProcAddressARB((const GLubyte *)name);
}

int main(int count, char **words) {
    Display *display = XOpenDisplay(NULL);
    swap_function *swap = count == 2 ? find_swap(words[1]) : NULL;
    if (!display || !swap) return 99;
    XVisualInfo *visual =
        glXChooseVisual(display, DefaultScreen(display), (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 64, 64, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap | CWBorderPixel, &attributes);
    GLXContext context = glXCreateContext(display, visual, NULL, True);
    if (!glXMakeCurrent(display, window, context)) return 99;
    for (int i = 0; i < SWAPS; i++) {
#ifdef MARKED
        if (i % 2 == 0) JUDDER_FRAME();
        JUDDER_ZONE("present");
#endif
        glClear(GL_COLOR_BUFFER_BIT);
        swap(display, window);
    }
    printf("error %u\n", glGetError());
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, context);
    XFree(visual);
    XCloseDisplay(display);
    return 0;
}
