// Tracy's macros for OpenCL, over <judder/judder_opencl.h>.
#ifndef JUDDER_COMPAT_TRACY_OPENCL_HPP
#define JUDDER_COMPAT_TRACY_OPENCL_HPP

#include "Tracy.hpp"

#ifdef JUDDER_TRACY_IS_ON_
#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "../../judder_opencl.h"

namespace tracy {

class OpenCLCtx {
  public:
    OpenCLCtx(cl_context, cl_device_id) {
        judder_cl_options options = {};
        options.max_events = 1 << 15;
        adapter_ = judder_cl_create(&options);
    }
    OpenCLCtx(const OpenCLCtx &) = delete;
    OpenCLCtx &operator=(const OpenCLCtx &) = delete;
    ~OpenCLCtx() { judder_cl_destroy(adapter_); }

    // It names the queues that have had no zone yet.
    void Name(const char *name, size_t size) {
        std::lock_guard<std::mutex> guard(mutex_);
        name_.assign(name, size);
    }

    void Collect() {
        if (adapter_) judder_cl_collect(adapter_);
    }

    void Track(const char *name, cl_event event) {
        if (!adapter_ || !judder_gpu_is_recording()) return;
        AddQueueOf(event);
        judder_cl_track(adapter_, name, event, 0, nullptr);
    }

  private:
    // Tracy's interface names no queue, so each is met through its first event.
    void AddQueueOf(cl_event event) {
        cl_command_queue queue = nullptr;
        clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, nullptr);
        std::lock_guard<std::mutex> guard(mutex_);
        if (!queue || std::find(queues_.begin(), queues_.end(), queue) != queues_.end()) return;
        std::string name = name_.empty() ? "OpenCL" : name_;
        if (name_.empty() || !queues_.empty())
            name += " " + std::to_string(judder_tracy_next_queue_());
        if (judder_cl_add_queue(adapter_, queue, 0, name.c_str()) == CL_SUCCESS)
            queues_.push_back(queue);
        else judder_gpu_lost(judder_gpu_queue_create(0, "OpenCL"), 1);
    }

    judder_cl *adapter_ = nullptr;
    std::mutex mutex_{};
    std::string name_{};
    std::vector<cl_command_queue> queues_{};
};

class OpenCLCtxScope {
  public:
    OpenCLCtxScope(OpenCLCtx *context, const char *name, bool active)
        : context_(active ? context : nullptr), name_(context_ && name ? name : "") {}
    OpenCLCtxScope(const OpenCLCtxScope &) = delete;
    OpenCLCtxScope &operator=(const OpenCLCtxScope &) = delete;

    void SetEvent(cl_event event) {
        if (context_) context_->Track(name_.c_str(), event);
    }

  private:
    OpenCLCtx *context_;
    std::string name_;
};

} // namespace tracy

using TracyCLCtx = tracy::OpenCLCtx *;
#else
using TracyCLCtx = void *;
#endif

#define TracyCLContext(context, device)                                                            \
    JUDDER_TRACY_OR_(nullptr, new ::tracy::OpenCLCtx(context, device))
#define TracyCLDestroy(context) JUDDER_TRACY_(delete (context);)
#define TracyCLContextName(context, name, size) JUDDER_TRACY_((context)->Name(name, size);)
#define TracyCLCollect(context) JUDDER_TRACY_((context)->Collect())

#define TracyCLNamedZoneCS(context, zone, name, color, depth, active)                              \
    JUDDER_TRACY_(::tracy::OpenCLCtxScope zone(                                                    \
                      context, (::tracy::Profiler::Ignore(color, depth), name), active);)
#define TracyCLNamedZoneC(context, zone, name, color, active)                                      \
    TracyCLNamedZoneCS(context, zone, name, color, 0, active)
#define TracyCLNamedZoneS(context, zone, name, depth, active)                                      \
    TracyCLNamedZoneCS(context, zone, name, 0, depth, active)
#define TracyCLNamedZone(context, zone, name, active)                                              \
    TracyCLNamedZoneS(context, zone, name, 0, active)
#define TracyCLZoneCS(context, name, color, depth)                                                 \
    TracyCLNamedZoneCS(context, __tracy_gpu_zone, name, color, depth, true)
#define TracyCLZoneC(context, name, color) TracyCLZoneCS(context, name, color, 0)
#define TracyCLZoneS(context, name, depth) TracyCLZoneCS(context, name, 0, depth)
#define TracyCLZone(context, name) TracyCLZoneCS(context, name, 0, 0)
#define TracyCLZoneTransientS(context, zone, name, depth, active)                                  \
    TracyCLNamedZoneS(context, zone, name, depth, active)
#define TracyCLZoneTransient(context, zone, name, active)                                          \
    TracyCLNamedZone(context, zone, name, active)
#define TracyCLNamedZoneSetEvent(zone, event) JUDDER_TRACY_((zone).SetEvent(event))
#define TracyCLZoneSetEvent(event) TracyCLNamedZoneSetEvent(__tracy_gpu_zone, event)

#endif
