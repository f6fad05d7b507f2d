// Tracy's macros for OpenGL, over <judder/judder_opengl.h>. Include your OpenGL loader first.
#ifndef JUDDER_COMPAT_TRACY_OPENGL_HPP
#define JUDDER_COMPAT_TRACY_OPENGL_HPP

#include "Tracy.hpp"

#if defined(JUDDER_TRACY_IS_ON_) && !defined(TRACY_OPENGL_DISABLE)
#include <string>

#include "../../judder_opengl.h"

#define JUDDER_TRACY_GL_(...) __VA_ARGS__

namespace tracy {

// Gives the adapter the functions that the program itself would call, whoever has loaded them.
JUDDER_WRAPPER_ judder_gl_function FindGlFunction(const char *name) {
#define JUDDER_TRACY_OFFER_(function)                                                              \
    if (strcmp(name, #function) == 0) return reinterpret_cast<judder_gl_function>(function)
    JUDDER_TRACY_OFFER_(glBindBuffer);
    JUDDER_TRACY_OFFER_(glClientWaitSync);
    JUDDER_TRACY_OFFER_(glFenceSync);
    JUDDER_TRACY_OFFER_(glFinish);
    JUDDER_TRACY_OFFER_(glFlush);
    JUDDER_TRACY_OFFER_(glGetInteger64v);
    JUDDER_TRACY_OFFER_(glGetString);
    JUDDER_TRACY_OFFER_(glGetStringi);
    JUDDER_TRACY_OFFER_(glWaitSync);
#if defined(GL_TIMESTAMP_EXT) && !defined(GL_TIMESTAMP)
    JUDDER_TRACY_OFFER_(glDeleteQueriesEXT);
    JUDDER_TRACY_OFFER_(glGenQueriesEXT);
    JUDDER_TRACY_OFFER_(glGetQueryObjectui64vEXT);
    JUDDER_TRACY_OFFER_(glGetQueryivEXT);
    JUDDER_TRACY_OFFER_(glQueryCounterEXT);
#else
    JUDDER_TRACY_OFFER_(glDeleteQueries);
    JUDDER_TRACY_OFFER_(glGenQueries);
    JUDDER_TRACY_OFFER_(glGetQueryObjectui64v);
    JUDDER_TRACY_OFFER_(glGetQueryiv);
    JUDDER_TRACY_OFFER_(glQueryCounter);
#endif
#undef JUDDER_TRACY_OFFER_
    return nullptr;
}

// The context of the calling thread.
class GpuCtx {
  public:
    static GpuCtx &Current() {
        static thread_local GpuCtx current;
        return current;
    }

    // The one before may have gone, and so cannot be asked for its results.
    void Create(judder_gl_loader loader) {
        judder_gl_abandon(adapter_);
        loader_ = loader;
        Start("OpenGL " + std::to_string(judder_tracy_next_queue_()));
    }

    // A queue keeps its name, so later zones go to another.
    void Name(const char *name, size_t size) {
        judder_gl_destroy(adapter_);
        Start(std::string(name, size));
    }

    void Collect() {
        if (adapter_) judder_gl_collect(adapter_);
    }
    void Begin(const char *name) {
        if (adapter_) judder_gl_begin(adapter_, name);
    }
    void End() {
        if (adapter_) judder_gl_end(adapter_);
    }

  private:
    void Start(const std::string &name) {
        judder_gl_options options = {};
        options.get_proc_address = loader_;
        options.name = name.c_str();
        options.max_queries = 1 << 16;
        adapter_ = judder_gl_create(&options);
    }

    judder_gl_loader loader_;
    judder_gl *adapter_;
};

class GpuCtxScope {
  public:
    GpuCtxScope(const char *name, bool active) : is_active_(active) {
        if (is_active_) GpuCtx::Current().Begin(name);
    }
    GpuCtxScope(const SourceLocationData *place, bool active)
        : GpuCtxScope(place->name ? place->name : place->function, active) {}
    GpuCtxScope(const GpuCtxScope &) = delete;
    GpuCtxScope &operator=(const GpuCtxScope &) = delete;
    ~GpuCtxScope() {
        if (is_active_) GpuCtx::Current().End();
    }

  private:
    bool is_active_;
};

} // namespace tracy

#else
#define JUDDER_TRACY_GL_(...)
#endif

#define TracyGpuContext                                                                            \
    JUDDER_TRACY_GL_(::tracy::GpuCtx::Current().Create(::tracy::FindGlFunction);)
#define TracyGpuContextName(name, size)                                                            \
    JUDDER_TRACY_GL_(::tracy::GpuCtx::Current().Name(name, size);)
#define TracyGpuCollect JUDDER_TRACY_GL_(::tracy::GpuCtx::Current().Collect();)

// `...` is the last argument before `active`, and then `active`, which Tracy 0.6 did not have.
#define JUDDER_TRACY_GL_ZONE_(zone, name, color, ...)                                              \
    JUDDER_TRACY_GL_(                                                                              \
        ::tracy::GpuCtxScope zone(                                                                 \
            (::tracy::Profiler::Ignore(color, JUDDER_TRACY_FIRST_(__VA_ARGS__)), name),            \
            JUDDER_TRACY_ACTIVE_(__VA_ARGS__));)
#define TracyGpuNamedZoneCS(zone, name, color, ...)                                                \
    JUDDER_TRACY_GL_ZONE_(zone, name, color, __VA_ARGS__)
#define TracyGpuNamedZoneC(zone, name, ...) JUDDER_TRACY_GL_ZONE_(zone, name, 0, __VA_ARGS__)
#define TracyGpuNamedZoneS(zone, name, ...) JUDDER_TRACY_GL_ZONE_(zone, name, 0, __VA_ARGS__)
#define TracyGpuNamedZone(zone, ...)                                                               \
    JUDDER_TRACY_GL_ZONE_(zone, JUDDER_TRACY_FIRST_(__VA_ARGS__), 0, 0,                            \
                          JUDDER_TRACY_ACTIVE_(__VA_ARGS__))
#define TracyGpuZoneCS(name, color, depth)                                                         \
    TracyGpuNamedZoneCS(___tracy_gpu_zone, name, color, depth)
#define TracyGpuZoneC(name, color) TracyGpuZoneCS(name, color, 0)
#define TracyGpuZoneS(name, depth) TracyGpuZoneCS(name, 0, depth)
#define TracyGpuZone(name) TracyGpuZoneCS(name, 0, 0)
#define TracyGpuZoneTransientS(zone, name, depth, active)                                          \
    TracyGpuNamedZoneS(zone, name, depth, active)
#define TracyGpuZoneTransient(zone, name, active) TracyGpuNamedZone(zone, name, active)

#endif
