// A library that keeps a pointer under the name of a function of OpenGL, as some loaders do.
#include <dlfcn.h>

void (*glCompileShader)(unsigned shader);

int has_next(const char *name);
int has_next(const char *name) { return dlsym(RTLD_NEXT, name) != 0; }
