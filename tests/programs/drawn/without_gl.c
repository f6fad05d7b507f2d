// A program that links no OpenGL. It runs a plugin's main(), or says what it finds of OpenGL.
#include <dlfcn.h>
#include <stdio.h>

extern void (*glCompileShader)(unsigned shader);
int has_next(const char *name);
void glFinish(void) __attribute__((weak));

static void tell_lookup(const char *way, void *handle) {
    void *found = dlsym(handle, "glXSwapBuffers");
    printf("%s: %d, with an error: %d\n", way, found != NULL, dlerror() != NULL);
}

int main(int count, char **words) {
    if (count > 1) {
        void *plugin = dlopen(words[1], RTLD_LAZY | RTLD_LOCAL);
        void *run = plugin ? dlsym(plugin, "main") : NULL;
        return run ? (__extension__(__typeof__(&main)) run)(count - 1, words + 1) : 99;
    }
    printf("weak: %d\n", glFinish != NULL);
    tell_lookup("default", RTLD_DEFAULT);
    tell_lookup("next", RTLD_NEXT);
    tell_lookup("in another library", dlopen("libm.so.6", RTLD_LAZY));
    void *library = dlopen("libGL.so.1", RTLD_LAZY | RTLD_LOCAL);
    tell_lookup("in libGL", library);
    tell_lookup("default, beside a local libGL", RTLD_DEFAULT);
    glCompileShader = NULL;
    printf("variable: %d\n", dlsym(RTLD_DEFAULT, "glCompileShader") == &glCompileShader);
    printf("next after its library: %d\n", has_next("has_next"));
    return 0;
}
