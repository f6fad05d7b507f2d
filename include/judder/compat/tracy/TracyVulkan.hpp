// Tracy's macros for Vulkan. Include Vulkan's header, or your loader's, first.
#ifndef JUDDER_COMPAT_TRACY_VULKAN_HPP
#define JUDDER_COMPAT_TRACY_VULKAN_HPP

#include "Tracy.hpp"

#ifdef JUDDER_TRACY_IS_ON_
#ifndef VK_NULL_HANDLE
#error "Include Vulkan's header, or your loader's, before TracyVulkan.hpp."
#endif
#include "../judder_tracy_vulkan.hpp"

using TracyVkCtx = tracy::VkCtx *;
#else
namespace tracy {
class VkCtxScope {};
} // namespace tracy

using TracyVkCtx = void *;
#endif

#define JUDDER_TRACY_VK_CONTEXT_(...)                                                              \
    JUDDER_TRACY_OR_(nullptr, ::tracy::CreateVkContext(__VA_ARGS__))
#define TracyVkContextHostCalibrated(...) JUDDER_TRACY_VK_CONTEXT_(__VA_ARGS__)
#ifdef TRACY_VK_USE_SYMBOL_TABLE
#define TracyVkContext(...) JUDDER_TRACY_VK_CONTEXT_(__VA_ARGS__, false)
#define TracyVkContextCalibrated(...) JUDDER_TRACY_VK_CONTEXT_(__VA_ARGS__, true)
#else
#define TracyVkContext(...) JUDDER_TRACY_VK_CONTEXT_(__VA_ARGS__, nullptr, nullptr)
#define TracyVkContextCalibrated(...) JUDDER_TRACY_VK_CONTEXT_(__VA_ARGS__)
#endif
#define TracyVkDestroy(context) JUDDER_TRACY_(::tracy::DestroyVkContext(context);)
#define TracyVkContextName(context, name, size) JUDDER_TRACY_((context)->Name(name, size);)
#define TracyVkCollect(context, commands) JUDDER_TRACY_((context)->Collect(commands);)
#define TracyVkCollectHost(context) TracyVkCollect(context, VK_NULL_HANDLE)

// `...` is the last argument before `active`, and then `active`, which Tracy 0.6 did not have.
#define JUDDER_TRACY_VK_ZONE_(context, zone, commands, name, color, ...)                           \
    JUDDER_TRACY_(::tracy::VkCtxScope zone(                                                        \
                      context,                                                                     \
                      (::tracy::Profiler::Ignore(color, JUDDER_TRACY_FIRST_(__VA_ARGS__)), name),  \
                      commands, JUDDER_TRACY_ACTIVE_(__VA_ARGS__));)
#define TracyVkNamedZoneCS(context, zone, commands, name, color, ...)                              \
    JUDDER_TRACY_VK_ZONE_(context, zone, commands, name, color, __VA_ARGS__)
#define TracyVkNamedZoneC(context, zone, commands, name, ...)                                      \
    JUDDER_TRACY_VK_ZONE_(context, zone, commands, name, 0, __VA_ARGS__)
#define TracyVkNamedZoneS(context, zone, commands, name, ...)                                      \
    JUDDER_TRACY_VK_ZONE_(context, zone, commands, name, 0, __VA_ARGS__)
#define TracyVkNamedZone(context, zone, commands, ...)                                             \
    JUDDER_TRACY_VK_ZONE_(context, zone, commands, JUDDER_TRACY_FIRST_(__VA_ARGS__), 0, 0,         \
                          JUDDER_TRACY_ACTIVE_(__VA_ARGS__))
#define TracyVkZoneCS(context, commands, name, color, depth)                                       \
    TracyVkNamedZoneCS(context, ___tracy_gpu_zone, commands, name, color, depth)
#define TracyVkZoneC(context, commands, name, color)                                               \
    TracyVkZoneCS(context, commands, name, color, 0)
#define TracyVkZoneS(context, commands, name, depth)                                               \
    TracyVkZoneCS(context, commands, name, 0, depth)
#define TracyVkZone(context, commands, name) TracyVkZoneCS(context, commands, name, 0, 0)
#define TracyVkZoneTransientS(context, zone, commands, name, depth, active)                        \
    TracyVkNamedZoneS(context, zone, commands, name, depth, active)
#define TracyVkZoneTransient(context, zone, commands, name, active)                                \
    TracyVkNamedZone(context, zone, commands, name, active)

#endif
