// The part of NVML that the recorder uses, with three GPUs: one that tells its clock and its load,
// one that tells only its clock, and one that tells neither.
//
// MOCK_NVML=no-driver makes it fail to start, and MOCK_NVML=hang makes it never do so.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, DRIVER_NOT_LOADED = 9 };
enum { GRAPHICS_CLOCK = 0, GPUS = 3 };

typedef struct {
    unsigned gpu, memory;
} utilization;

typedef struct {
    unsigned readings;
} gpu;

int nvmlInit_v2(void);
const char *nvmlErrorString(int status);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, gpu **device);
int nvmlDeviceGetName(gpu *device, char *name, unsigned size);
int nvmlDeviceGetClockInfo(gpu *device, int type, unsigned *megahertz);
int nvmlDeviceGetUtilizationRates(gpu *device, utilization *rates);

static gpu gpus[GPUS];
static int readiness = UNINITIALIZED;

int nvmlInit_v2(void) {
    const char *fault = getenv("MOCK_NVML");
    while (fault && strcmp(fault, "hang") == 0) pause();
    return readiness = fault ? DRIVER_NOT_LOADED : SUCCESS;
}

const char *nvmlErrorString(int status) {
    return status == NOT_SUPPORTED       ? "Not Supported"
           : status == DRIVER_NOT_LOADED ? "Driver Not Loaded"
                                         : "Unknown Error";
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = GPUS;
    return readiness;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, gpu **device) {
    if (index >= GPUS) return INVALID_ARGUMENT;
    *device = &gpus[index];
    return readiness;
}

int nvmlDeviceGetName(gpu *device, char *name, unsigned size) {
    snprintf(name, size, "Mock %s", device == gpus ? "Ultra" : "Lite");
    return readiness;
}

// The first GPU changes its clock with every reading.
int nvmlDeviceGetClockInfo(gpu *device, int type, unsigned *megahertz) {
    if (type != GRAPHICS_CLOCK || device == &gpus[2]) return NOT_SUPPORTED;
    *megahertz = device == gpus ? 1410 + device->readings++ % 2 * 15 : 210;
    return readiness;
}

int nvmlDeviceGetUtilizationRates(gpu *device, utilization *rates) {
    if (device != gpus) return NOT_SUPPORTED;
    *rates = (utilization){.gpu = 75, .memory = 10};
    return readiness;
}
