// What the macros of <tracy/TracyVulkan.hpp> expand to. Include that header instead.
//
// It reports through <judder/judder_gpu.h>. The adapter of <judder/judder_vulkan.h> has to make the
// program's submissions, and needs its instance and its queue's family. Tracy's interface passes on
// none of them, and lends a command buffer for resetting queries instead.
//
// A zone takes a slot, which is a pair of timestamp queries.
#ifndef JUDDER_COMPAT_JUDDER_TRACY_VULKAN_HPP
#define JUDDER_COMPAT_JUDDER_TRACY_VULKAN_HPP

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "client/TracyProfiler.hpp"

// clang-format off
#define JUDDER_TRACY_VK_OF_INSTANCE_(each)                                                         \
    each(vkGetPhysicalDeviceProperties) each(vkGetPhysicalDeviceQueueFamilyProperties)
#define JUDDER_TRACY_VK_OF_DEVICE_(each)                                                           \
    each(vkBeginCommandBuffer) each(vkCmdResetQueryPool) each(vkCmdWriteTimestamp)                 \
    each(vkCreateQueryPool) each(vkDestroyQueryPool) each(vkEndCommandBuffer)                      \
    each(vkGetQueryPoolResults) each(vkQueueSubmit) each(vkQueueWaitIdle)
// clang-format on

namespace tracy {

// The last three may be null.
struct VkFunctions {
#define JUDDER_TRACY_VK_FIELD_(name) PFN_##name name##_;
    JUDDER_TRACY_VK_OF_INSTANCE_(JUDDER_TRACY_VK_FIELD_)
    JUDDER_TRACY_VK_OF_DEVICE_(JUDDER_TRACY_VK_FIELD_)
    PFN_vkResetQueryPoolEXT reset_on_host;
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains;
    PFN_vkGetCalibratedTimestampsEXT get_timestamps;
};

class VkCtx {
  public:
    enum : uint32_t { slot_count = 1 << 14, no_slot = slot_count };

    // Without a queue, queries are reset on the host.
    VkCtx(const VkFunctions &functions, VkPhysicalDevice physical, VkDevice device, VkQueue queue,
          VkCommandBuffer commands)
        : vk_(functions), device_(device), slots_(slot_count) {
        DescribeCounter(physical);
        VkQueryPoolCreateInfo pool = {};
        pool.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO;
        pool.queryType = VK_QUERY_TYPE_TIMESTAMP;
        pool.queryCount = 2 * slot_count;
        if (vk_.vkCreateQueryPool_(device_, &pool, nullptr, &pool_) != VK_SUCCESS)
            pool_ = VK_NULL_HANDLE;
        if (pool_ && queue) is_ready_ = PrepareOnQueue(queue, commands);
        if (pool_ && !queue && vk_.reset_on_host) {
            vk_.reset_on_host(device_, pool_, 0, 2 * slot_count);
            is_ready_ = true;
        }
        StartTrack("Vulkan " + std::to_string(judder_tracy_next_queue_()));
    }
    VkCtx(const VkCtx &) = delete;
    VkCtx &operator=(const VkCtx &) = delete;

    ~VkCtx() {
        Collect(VK_NULL_HANDLE);
        judder_gpu_lost(track_, static_cast<uint32_t>(pending_.size()));
        judder_gpu_clock_destroy(clock_);
        vk_.vkDestroyQueryPool_(device_, pool_, nullptr);
    }

    void Name(const char *name, size_t size) {
        std::lock_guard<std::mutex> guard(mutex_);
        StartTrack(std::string(name, size));
    }

    uint32_t Begin(VkCommandBuffer commands, const char *name, bool is_outermost) {
        if (!judder_gpu_is_recording()) return no_slot;
        std::lock_guard<std::mutex> guard(mutex_);
        if (!is_ready_ || pending_.size() + used_.size() == slot_count) {
            judder_gpu_lost(track_, 1);
            return no_slot;
        }
        // In turn, so that a slot's reset has as long as possible to run.
        do next_ = (next_ + 1) % slot_count;
        while (slots_[next_].is_taken);
        Slot &slot = slots_[next_];
        slot.is_taken = true;
        slot.is_outermost = is_outermost;
        slot.name = name ? name : "";
        slot.recorded = judder_now_ns();
        pending_.push_back(next_);
        Stamp(commands, 2 * next_);
        return next_;
    }

    void End(VkCommandBuffer commands, uint32_t slot) { Stamp(commands, 2 * slot + 1); }

    void Collect(VkCommandBuffer commands) {
        std::lock_guard<std::mutex> guard(mutex_);
        if (!pending_.empty()) ReportFinished();
        if (commands || vk_.reset_on_host) ResetUsed(commands);
    }

  private:
    struct Slot {
        std::string name;
        int64_t recorded;
        uint64_t last_end; // in ticks. Until the slot's reset has run, it still reads as that.
        bool is_taken, is_outermost;
    };

    // Timestamps that were written between two times.
    struct Probe {
        uint64_t ticks[2];
        int64_t submitted, done;
    };

    // The queue's family is not known, so this goes by the narrowest counter.
    void DescribeCounter(VkPhysicalDevice physical) {
        enum { most = 64 };
        VkPhysicalDeviceProperties properties;
        vk_.vkGetPhysicalDeviceProperties_(physical, &properties);
        tick_ns_ = static_cast<double>(properties.limits.timestampPeriod);
        VkQueueFamilyProperties families[most];
        uint32_t count = most;
        vk_.vkGetPhysicalDeviceQueueFamilyProperties_(physical, &count, families);
        for (uint32_t i = 0; i < count; i++)
            if (families[i].timestampValidBits && families[i].timestampValidBits < bits_)
                bits_ = families[i].timestampValidBits;

        VkTimeDomainEXT domains[most];
        count = most;
        if (!vk_.get_domains || vk_.get_domains(physical, &count, domains) < 0) count = 0;
        if (std::find(domains, domains + count, VK_TIME_DOMAIN_DEVICE_EXT) == domains + count)
            vk_.get_timestamps = nullptr;
    }

    void Stamp(VkCommandBuffer commands, uint32_t query) {
        vk_.vkCmdWriteTimestamp_(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_, query);
    }

    bool Read(uint32_t slot, uint64_t ticks[2]) {
        return vk_.vkGetQueryPoolResults_(device_, pool_, 2 * slot, 2, 2 * sizeof *ticks, ticks,
                                          sizeof *ticks, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
    }

    // Resets so many slots and waits for that. A probe also writes the first slot.
    bool Run(VkQueue queue, VkCommandBuffer commands, uint32_t slots, Probe *probe) {
        VkCommandBufferBeginInfo begin = {};
        begin.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
        if (vk_.vkBeginCommandBuffer_(commands, &begin) != VK_SUCCESS) return false;
        vk_.vkCmdResetQueryPool_(commands, pool_, 0, 2 * slots);
        for (uint32_t query = 0; probe && query < 2; query++) Stamp(commands, query);
        if (vk_.vkEndCommandBuffer_(commands) != VK_SUCCESS) return false;
        VkSubmitInfo batch = {};
        batch.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
        batch.commandBufferCount = 1;
        batch.pCommandBuffers = &commands;
        if (probe) probe->submitted = judder_now_ns();
        if (vk_.vkQueueSubmit_(queue, 1, &batch, VK_NULL_HANDLE) != VK_SUCCESS ||
            vk_.vkQueueWaitIdle_(queue) != VK_SUCCESS)
            return false;
        if (probe) probe->done = judder_now_ns();
        return !probe || Read(0, probe->ticks);
    }

    bool PrepareOnQueue(VkQueue queue, VkCommandBuffer commands) {
        enum { probe_count = 8 };
        for (Probe probe = {}; probes_.size() < probe_count; probes_.push_back(probe))
            if (!Run(queue, commands, 1, &probe)) return false;
        return Run(queue, commands, slot_count, nullptr);
    }

    void StartTrack(const std::string &name) {
        judder_gpu_clock_destroy(clock_);
        track_ = judder_gpu_queue_create(0, name.c_str());
        clock_ = judder_gpu_clock_create(track_, tick_ns_, bits_);
        Calibrate();
        for (const Probe &probe : probes_)
            judder_gpu_clock_convert(clock_, probe.ticks, probe.submitted, probe.done, nullptr);
    }

    void Calibrate() {
        if (!vk_.get_timestamps) return;
        VkCalibratedTimestampInfoEXT domain = {};
        domain.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT;
        domain.timeDomain = VK_TIME_DOMAIN_DEVICE_EXT;
        uint64_t ticks = 0, deviation = 0;
        int64_t before = judder_now_ns();
        if (vk_.get_timestamps(device_, 1, &domain, &ticks, &deviation) == VK_SUCCESS)
            judder_gpu_clock_calibrate(clock_, ticks, before, judder_now_ns());
    }

    // Returns false while the zone may yet run. Its command buffer may also never be submitted.
    bool Report(uint32_t index) {
        const int64_t patience_ns = 30000000000;
        Slot &slot = slots_[index];
        uint64_t ticks[2] = {};
        int64_t times[2] = {};
        if (!Read(index, ticks) || ticks[1] == slot.last_end) {
            if (judder_now_ns() - slot.recorded < patience_ns) return false;
            judder_gpu_lost(track_, 1);
            return true;
        }
        slot.last_end = ticks[1];
        if (!judder_gpu_clock_convert(clock_, ticks, slot.recorded, judder_now_ns(), times))
            return true;
        judder_gpu_zone(track_, slot.name.c_str(), times[0], times[1]);
        if (slot.is_outermost) judder_gpu_work(track_, times[0], times[0], times[1]);
        return true;
    }

    // Newest first: of two zones with the same times, the one that is reported later is the parent.
    void ReportFinished() {
        const int64_t clock_error_ns = 10000000;
        Calibrate();
        int64_t settled = judder_now_ns();
        for (size_t i = pending_.size(); i-- > 0;) {
            if (!Report(pending_[i])) {
                settled = slots_[pending_[i]].recorded;
                continue;
            }
            used_.push_back(pending_[i]);
            pending_[i] = no_slot;
        }
        pending_.erase(std::remove(pending_.begin(), pending_.end(), uint32_t{no_slot}),
                       pending_.end());
        judder_gpu_settle(track_, settled - clock_error_ns);
    }

    void ResetUsed(VkCommandBuffer commands) {
        std::sort(used_.begin(), used_.end());
        for (size_t first = 0, end = 0; first < used_.size(); first = end) {
            while (end < used_.size() && used_[end] - used_[first] == end - first)
                slots_[used_[end++]].is_taken = false;
            uint32_t queries = 2 * static_cast<uint32_t>(end - first);
            if (vk_.reset_on_host) vk_.reset_on_host(device_, pool_, 2 * used_[first], queries);
            else vk_.vkCmdResetQueryPool_(commands, pool_, 2 * used_[first], queries);
        }
        used_.clear();
    }

    VkFunctions vk_;
    VkDevice device_;
    VkQueryPool pool_ = VK_NULL_HANDLE;
    bool is_ready_ = false;
    double tick_ns_ = 1;
    uint32_t bits_ = 64;
    std::vector<Probe> probes_{};

    std::mutex mutex_{}; // over all below
    judder_gpu_queue track_{};
    judder_gpu_clock *clock_ = nullptr;
    std::vector<Slot> slots_;
    std::vector<uint32_t> pending_{}; // in the order in which they were taken
    std::vector<uint32_t> used_{};    // to be reset
    uint32_t next_ = 0;
};

class VkCtxScope {
  public:
    VkCtxScope(VkCtx *context, const char *name, VkCommandBuffer commands, bool active)
        : context_(context), commands_(commands), around_(Innermost()) {
        if (context_ && active) slot_ = context_->Begin(commands_, name, around_ != commands_);
        if (slot_ != VkCtx::no_slot) Innermost() = commands_;
    }
    VkCtxScope(VkCtx *context, const SourceLocationData *place, VkCommandBuffer commands,
               bool active)
        : VkCtxScope(context, place->name ? place->name : place->function, commands, active) {}
    VkCtxScope(const VkCtxScope &) = delete;
    VkCtxScope &operator=(const VkCtxScope &) = delete;

    ~VkCtxScope() {
        if (slot_ == VkCtx::no_slot) return;
        context_->End(commands_, slot_);
        Innermost() = around_;
    }

  private:
    // The command buffer of the calling thread's innermost zone.
    static VkCommandBuffer &Innermost() {
        static thread_local VkCommandBuffer commands;
        return commands;
    }

    VkCtx *context_;
    VkCommandBuffer commands_, around_;
    uint32_t slot_ = VkCtx::no_slot;
};

inline void DestroyVkContext(VkCtx *context) { delete context; }

#ifdef TRACY_VK_USE_SYMBOL_TABLE

inline VkFunctions LoadVkFunctions(VkInstance instance, VkDevice device,
                                   PFN_vkGetInstanceProcAddr of_instance,
                                   PFN_vkGetDeviceProcAddr of_device, bool is_calibrated) {
    VkFunctions vk = {};
#define JUDDER_TRACY_VK_FIND_(loader, owner, name)                                                 \
    reinterpret_cast<PFN_##name>(loader(owner, #name))
#define JUDDER_TRACY_VK_FROM_INSTANCE_(name)                                                       \
    vk.name##_ = JUDDER_TRACY_VK_FIND_(of_instance, instance, name);
#define JUDDER_TRACY_VK_FROM_DEVICE_(name)                                                         \
    vk.name##_ = JUDDER_TRACY_VK_FIND_(of_device, device, name);
    JUDDER_TRACY_VK_OF_INSTANCE_(JUDDER_TRACY_VK_FROM_INSTANCE_)
    JUDDER_TRACY_VK_OF_DEVICE_(JUDDER_TRACY_VK_FROM_DEVICE_)
    if (!is_calibrated) return vk;
    vk.get_domains = JUDDER_TRACY_VK_FIND_(of_instance, instance,
                                           vkGetPhysicalDeviceCalibrateableTimeDomainsEXT);
    vk.get_timestamps = JUDDER_TRACY_VK_FIND_(of_device, device, vkGetCalibratedTimestampsEXT);
    return vk;
}

inline VkCtx *CreateVkContext(VkInstance instance, VkPhysicalDevice physical, VkDevice device,
                              VkQueue queue, VkCommandBuffer commands,
                              PFN_vkGetInstanceProcAddr of_instance,
                              PFN_vkGetDeviceProcAddr of_device, bool is_calibrated = false) {
    return new VkCtx(LoadVkFunctions(instance, device, of_instance, of_device, is_calibrated),
                     physical, device, queue, commands);
}

inline VkCtx *CreateVkContext(VkInstance instance, VkPhysicalDevice physical, VkDevice device,
                              PFN_vkGetInstanceProcAddr of_instance,
                              PFN_vkGetDeviceProcAddr of_device) {
    VkFunctions vk = LoadVkFunctions(instance, device, of_instance, of_device, true);
    PFN_vkVoidFunction reset = of_device(device, "vkResetQueryPoolEXT");
    vk.reset_on_host = reinterpret_cast<PFN_vkResetQueryPoolEXT>(
        reset ? reset : of_device(device, "vkResetQueryPool"));
    return new VkCtx(vk, physical, device, VK_NULL_HANDLE, VK_NULL_HANDLE);
}

#else

// Those that the program itself would call, whoever has loaded them.
JUDDER_WRAPPER_ VkFunctions OwnVkFunctions(
    PFN_vkResetQueryPoolEXT reset, PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
    PFN_vkGetCalibratedTimestampsEXT get_timestamps) {
#define JUDDER_TRACY_VK_OWN_(name) name,
    return {JUDDER_TRACY_VK_OF_INSTANCE_(JUDDER_TRACY_VK_OWN_)
                JUDDER_TRACY_VK_OF_DEVICE_(JUDDER_TRACY_VK_OWN_) reset,
            get_domains, get_timestamps};
}

JUDDER_WRAPPER_ VkCtx *
CreateVkContext(VkPhysicalDevice physical, VkDevice device, VkQueue queue, VkCommandBuffer commands,
                PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                PFN_vkGetCalibratedTimestampsEXT get_timestamps) {
    return new VkCtx(OwnVkFunctions(nullptr, get_domains, get_timestamps), physical, device, queue,
                     commands);
}

JUDDER_WRAPPER_ VkCtx *
CreateVkContext(VkPhysicalDevice physical, VkDevice device, PFN_vkResetQueryPoolEXT reset,
                PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains,
                PFN_vkGetCalibratedTimestampsEXT get_timestamps) {
    return new VkCtx(OwnVkFunctions(reset, get_domains, get_timestamps), physical, device,
                     VK_NULL_HANDLE, VK_NULL_HANDLE);
}

#endif

} // namespace tracy

#endif
