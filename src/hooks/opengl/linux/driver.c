#include "hooks/opengl/driver.h"

#include <dlfcn.h>

#include "hooks/opengl/calls.h"

static bool find_driver_in(const char *path, bool is_of_egl, gl_driver *driver) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return false;
    FUNCTION_AS(driver->find_function,
                dlsym(library, is_of_egl ? "eglGetProcAddress" : "glXGetProcAddressARB"));
    FUNCTION_AS(driver->current_context,
                dlsym(library, is_of_egl ? "eglGetCurrentContext" : "glXGetCurrentContext"));
    dlclose(library);
    return driver->find_function && driver->current_context;
}

// The maker may be an overlay's, which has only some of the functions.
bool find_driver(const context_identity *context, gl_driver *driver) {
    Dl_info maker;
    if (dladdr(pointer_in(context->maker), &maker) &&
        find_driver_in(maker.dli_fname, context->is_of_egl, driver))
        return true;
    if (context->is_of_egl) return find_driver_in("libEGL.so.1", true, driver);
    return find_driver_in("libGLX.so.0", false, driver) ||
           find_driver_in("libGL.so.1", false, driver);
}
