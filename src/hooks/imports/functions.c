#include "hooks/imports/functions.h"

#include "base/macros.h"

const hooked_function hooked_functions[] = {
    {"glCompileShader", "s", .role = ROLE_COMPILE},
    {"glSpecializeShader", "s____", .role = ROLE_COMPILE},
    {"glShaderBinary", "____b", .role = ROLE_COMPILE},
    {"glCreateShaderProgramv", "___", .role = ROLE_COMPILE},
    {"glProgramStringARB", "t_b_", .role = ROLE_COMPILE},
    {"glLinkProgram", "p", .role = ROLE_COMPILE},
    {"glValidateProgram", "p", .role = ROLE_COMPILE},
    {"glProgramBinary", "p__b", .role = ROLE_COMPILE},
    {"glGetProgramBinary", "p____", .role = ROLE_COMPILE},
    {"glGetShaderInfoLog", "s___", .role = ROLE_COMPILE},
    {"glGetProgramInfoLog", "p___", .role = ROLE_COMPILE},
    {"glGetShaderiv", "sq_", .role = ROLE_STATUS},
    {"glGetProgramiv", "pq_", .role = ROLE_STATUS, .has_no_forms = true},
    {"glGetObjectParameterivARB", "_q_", .role = ROLE_STATUS},

    {"glBufferData", "tB__", .role = ROLE_UPLOAD},
    {"glBufferSubData", "t_B_", .role = ROLE_UPLOAD},
    {"glBufferStorage", "tB__", .role = ROLE_UPLOAD},
    {"glNamedBufferData", "uB__", .role = ROLE_UPLOAD},
    {"glNamedBufferSubData", "u_B_", .role = ROLE_UPLOAD},
    {"glNamedBufferStorage", "uB__", .role = ROLE_UPLOAD},
    {"glTexImage2D", "tl_wh____", .role = ROLE_UPLOAD},
    {"glTexImage3D", "tl_whd____", .role = ROLE_UPLOAD},
    {"glTexSubImage2D", "tl__wh___", .role = ROLE_UPLOAD},
    {"glTexSubImage3D", "tl___whd___", .role = ROLE_UPLOAD},
    {"glTextureSubImage2D", "xl__wh___", .role = ROLE_UPLOAD, .has_no_forms = true},
    {"glTextureSubImage3D", "xl___whd___", .role = ROLE_UPLOAD, .has_no_forms = true},
    {"glCompressedTexImage2D", "tl_wh_b_", .role = ROLE_UPLOAD},
    {"glCompressedTexImage3D", "tl_whd_b_", .role = ROLE_UPLOAD},
    {"glCompressedTexSubImage2D", "tl__wh_b_", .role = ROLE_UPLOAD},
    {"glCompressedTexSubImage3D", "tl___whd_b_", .role = ROLE_UPLOAD},
    {"glCompressedTextureSubImage2D", "xl__wh_b_", .role = ROLE_UPLOAD, .has_no_forms = true},
    {"glCompressedTextureSubImage3D", "xl___whd_b_", .role = ROLE_UPLOAD, .has_no_forms = true},
    {"glTexStorage2D", "t__wh", .role = ROLE_UPLOAD},
    {"glTexStorage3D", "t__whd", .role = ROLE_UPLOAD},
    {"glTextureStorage2D", "x__wh", .role = ROLE_UPLOAD, .has_no_forms = true},
    {"glTextureStorage3D", "x__whd", .role = ROLE_UPLOAD, .has_no_forms = true},
    {"glTexImage2DMultisample", "tm_wh_", .role = ROLE_UPLOAD},
    {"glTexStorage2DMultisample", "tm_wh_", .role = ROLE_UPLOAD},
    {"glRenderbufferStorage", "t_wh", .role = ROLE_UPLOAD},
    {"glRenderbufferStorageMultisample", "tm_wh", .role = ROLE_UPLOAD},
    {"glGenerateMipmap", "t", .role = ROLE_ALLOCATE},
    {"glGenerateTextureMipmap", "x", .role = ROLE_ALLOCATE, .has_no_forms = true},

    {"glMapBuffer", "t_", .role = ROLE_WAIT},
    {"glMapNamedBuffer", "u_", .role = ROLE_WAIT},
    {"glMapBufferRange", "t_Ba", .role = ROLE_MAP},
    {"glMapNamedBufferRange", "u_Ba", .role = ROLE_MAP},
    {"glReadPixels", "__wh___", .role = ROLE_WAIT},
    {"glReadnPixels", "__wh____", .role = ROLE_WAIT},
    {"glGetTexImage", "tl___", .role = ROLE_WAIT},
    {"glGetCompressedTexImage", "tl_", .role = ROLE_WAIT},
    {"glGetTextureImage", "xl____", .role = ROLE_WAIT, .has_no_forms = true},
    {"glGetBufferSubData", "t_B_", .role = ROLE_WAIT},
    {"glGetNamedBufferSubData", "u_B_", .role = ROLE_WAIT},
    {"glGetQueryObjectiv", "_q_", .role = ROLE_WAIT},
    {"glGetQueryObjectuiv", "_q_", .role = ROLE_WAIT},
    {"glGetQueryObjecti64v", "_q_", .role = ROLE_WAIT},
    {"glGetQueryObjectui64v", "_q_", .role = ROLE_WAIT},
    {"glClientWaitSync", "__T", .role = ROLE_WAIT},
    {"eglClientWaitSync", "___T", .role = ROLE_WAIT},
    {"glFinish", "", .role = ROLE_FINISH},
    {"glXWaitGL", "", .role = ROLE_FINISH},
    {"eglWaitGL", "", .role = ROLE_FINISH},
    {"eglWaitClient", "", .role = ROLE_FINISH},
    {"glXWaitVideoSyncSGI", "___", .role = ROLE_WAIT_FOR_DISPLAY},
    {"glXWaitForMscOML", "________", .role = ROLE_WAIT_FOR_DISPLAY},
    {"glXWaitForSbcOML", "______", .role = ROLE_WAIT_FOR_DISPLAY},

    {"glXSwapBuffers", "DW", .role = ROLE_SWAP},
    {"glXSwapBuffersMscOML", "DW___", .role = ROLE_SWAP},
    {"eglSwapBuffers", "DW", .role = ROLE_SWAP},
    {"eglSwapBuffersWithDamage", "DW__", .role = ROLE_SWAP},
    {"eglSwapBuffersRegionNOK", "DW__", .role = ROLE_SWAP},
    {"eglSwapBuffersRegion2NOK", "DW__", .role = ROLE_SWAP},
    {"eglPostSubBufferNV", "DW____", .role = ROLE_SWAP},

    {"glXGetProcAddress", "_", .role = ROLE_LOOK_UP},
    {"eglGetProcAddress", "_", .role = ROLE_LOOK_UP},
    {"eglGetPlatformDisplay", "___", .role = ROLE_GET_DISPLAY},
    {"eglTerminate", "D", .role = ROLE_TERMINATE},
    {"glXCreateWindow", "D_N_", .role = ROLE_CREATE_WINDOW},
    {"eglCreateWindowSurface", "D_N_", .role = ROLE_CREATE_WINDOW},
    {"eglCreatePlatformWindowSurface", "D_N_", .role = ROLE_CREATE_PLATFORM_WINDOW},
    {"glXDestroyWindow", "DW", .role = ROLE_DESTROY_WINDOW},
    {"eglDestroySurface", "DW", .role = ROLE_DESTROY_WINDOW},
    {"glXCreateContext", "D___", .role = ROLE_CREATE_CONTEXT},
    {"glXCreateNewContext", "D____", .role = ROLE_CREATE_CONTEXT},
    {"glXCreateContextAttribs", "D____", .role = ROLE_CREATE_CONTEXT},
    {"glXCreateContextWithConfigSGIX", "D____", .role = ROLE_CREATE_CONTEXT},
    {"eglCreateContext", "D___", .role = ROLE_CREATE_CONTEXT},
    {"glXDestroyContext", "DC", .role = ROLE_DESTROY_CONTEXT},
    {"eglDestroyContext", "DC", .role = ROLE_DESTROY_CONTEXT},
    {"glXMakeCurrent", "D_C", .role = ROLE_MAKE_CURRENT},
    {"glXMakeContextCurrent", "D__C", .role = ROLE_MAKE_CURRENT},
    {"glXMakeCurrentReadSGI", "D__C", .role = ROLE_MAKE_CURRENT},
    {"eglMakeCurrent", "D__C", .role = ROLE_MAKE_CURRENT},
    {"eglReleaseThread", "", .role = ROLE_MAKE_CURRENT},

    {"glPushDebugGroup", "____", .role = ROLE_PUSH_GROUP},
    {"glPopDebugGroup", "", .role = ROLE_POP_GROUP},
    {"glNewList", "__", .role = ROLE_BEGIN_LIST},
    {"glEndList", "", .role = ROLE_END_LIST},
    {"glGenQueries", "__", .role = ROLE_GENERATE_QUERIES},
    {"glDeleteQueries", "__", .role = ROLE_DELETE_QUERIES},
    {"glGetBooleanv", "q_", .role = ROLE_GET_STATE},
    {"glGetIntegerv", "q_", .role = ROLE_GET_STATE},
    {"glGetInteger64v", "q_", .role = ROLE_GET_STATE},
};

const size_t hooked_function_count = COUNT_OF(hooked_functions);
_Static_assert(COUNT_OF(hooked_functions) <= FUNCTION_LIMIT, "arrays go by that limit");

// What follows `start` in the text, or NULL. It may run before a sanitizer's strncmp() can.
static const char *after(const char *text, const char *start) {
    for (; *start; start++)
        if (*text++ != *start) return NULL;
    return text;
}

static bool is_suffix(const char *text) {
    static const char suffixes[][4] = {"ARB", "EXT", "KHR", "OES"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *rest = after(text, suffixes[i]);
        if (rest && !*rest) return true;
    }
    return false;
}

const hooked_function *find_hooked_function(const char *name) {
    if (!after(name, "gl") && !after(name, "egl")) return NULL;
    for (size_t i = 0; i < COUNT_OF(hooked_functions); i++) {
        const hooked_function *function = &hooked_functions[i];
        const char *rest = after(name, function->name);
        if (rest && (!*rest || (!function->has_no_forms && is_suffix(rest)))) return function;
    }
    return NULL;
}
