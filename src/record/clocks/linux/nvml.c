// NVIDIA's clocks, from the management library that comes with the driver. It stays loaded.
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "record/clocks/sources.h"

#define LIBRARY "libnvidia-ml.so.1"

enum { NVML_SUCCESS = 0, NVML_CLOCK_GRAPHICS = 0, NVML_NAME_SIZE = 96, MOST_GPUS = 64 };

typedef struct {
    unsigned gpu, memory; // percent
} nvml_utilization;

static struct {
    int (*init)(void);
    const char *(*describe)(int status);
    int (*count)(unsigned *count);
    int (*device)(unsigned index, void **device);
    int (*name)(void *device, char *name, unsigned size);
    int (*clock)(void *device, int type, unsigned *megahertz);
    int (*utilization)(void *device, nvml_utilization *rates);
} nvml;

static bool find_nvml(const char *sysfs, clock_findings *found) {
    (void)sysfs;
    static const struct {
        const char *name;
        void *pointer;
    } functions[] = {
        {"nvmlInit_v2", (void *)&nvml.init},
        {"nvmlErrorString", (void *)&nvml.describe},
        {"nvmlDeviceGetCount_v2", (void *)&nvml.count},
        {"nvmlDeviceGetHandleByIndex_v2", (void *)&nvml.device},
        {"nvmlDeviceGetName", (void *)&nvml.name},
        {"nvmlDeviceGetClockInfo", (void *)&nvml.clock},
        {"nvmlDeviceGetUtilizationRates", (void *)&nvml.utilization},
    };
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library) return jd_fail(&found->remark, "%s", dlerror());
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address) return jd_fail(&found->remark, LIBRARY " has no %s", functions[i].name);
        memcpy(functions[i].pointer, (void *)&address, sizeof address);
    }
    return true;
}

static clock_reading read_nvml(clock_device *self, int64_t now) {
    (void)now;
    unsigned megahertz;
    nvml_utilization rates;
    bool has_clock = nvml.clock(self->handle, NVML_CLOCK_GRAPHICS, &megahertz) == NVML_SUCCESS;
    bool has_load = nvml.utilization(self->handle, &rates) == NVML_SUCCESS;
    return (clock_reading){has_clock ? megahertz * 1e6 : NAN,
                           has_load ? rates.gpu / 100.0 : LOAD_UNKNOWN};
}

static void try_gpu(unsigned index, clock_findings *found) {
    void *handle;
    unsigned megahertz;
    int status = nvml.device(index, &handle);
    if (status == NVML_SUCCESS) status = nvml.clock(handle, NVML_CLOCK_GRAPHICS, &megahertz);
    if (status != NVML_SUCCESS) {
        jd_fail(&found->remark, "no clock of GPU %u: %s", index, nvml.describe(status));
        return;
    }
    status = nvml.utilization(handle, &(nvml_utilization){0});
    if (status != NVML_SUCCESS)
        jd_fail(&found->remark, "no run or idle time of GPU %u: %s", index, nvml.describe(status));

    char model[NVML_NAME_SIZE];
    bool has_name = nvml.name(handle, model, sizeof model) == NVML_SUCCESS;
    clock_device *device = add_clock_device(found);
    snprintf(device->name, sizeof device->name, "%s #%u", has_name ? model : "NVIDIA", index);
    device->is_gpu = true;
    device->read = read_nvml;
    device->handle = handle;
}

static void start_nvml(clock_findings *found) {
    unsigned count = 0;
    int status = nvml.init();
    if (status == NVML_SUCCESS) status = nvml.count(&count);
    if (status != NVML_SUCCESS)
        jd_fail(&found->remark, "NVML does not start: %s", nvml.describe(status));
    else if (!count) jd_fail(&found->remark, "NVML knows of no GPU");
    else
        for (unsigned index = 0; index < LESSER(count, MOST_GPUS); index++) try_gpu(index, found);
}

const clock_source nvml_source = {"nvml", 1, find_nvml, start_nvml};
