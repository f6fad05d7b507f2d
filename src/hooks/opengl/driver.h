// The way to the functions of a context's driver, which the hooks do not link.
#ifndef JUDDER_HOOKS_OPENGL_DRIVER_H
#define JUDDER_HOOKS_OPENGL_DRIVER_H

#include <judder/judder_opengl.h>

#include <stdbool.h>

typedef struct {
    uint64_t handle;
    bool is_of_egl;
    uintptr_t maker; // the function that has made it current, which shows whose driver it is
} context_identity;

typedef struct {
    judder_gl_loader find_function;
    void *(*current_context)(void);
} gl_driver;

bool find_driver(const context_identity *context, gl_driver *driver);

#define FUNCTION_AS(field, found) ((field) = __extension__(__typeof__(field))(found))

#endif
