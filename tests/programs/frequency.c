// Tells the clocks of two GPUs, late, for the 400 ms that it has slept.
#include <math.h>

#include "scenario.h"

int main(void) {
    const int64_t ms = 1000000;
    make_ticks(1);
    int64_t start = judder_now_ns();
    sleep_ms(400);
    judder_gpu_frequency(0, 300e6, JUDDER_GPU_LOAD_UNKNOWN, start);
    judder_gpu_frequency(0, 900e6, 0.25, start + 100 * ms);
    judder_gpu_frequency(0, NAN, 1, start + 350 * ms);
    judder_gpu_frequency(7, 500e6, JUDDER_GPU_LOAD_UNKNOWN, start);
    judder_gpu_frequency(7, -1, JUDDER_GPU_LOAD_UNKNOWN, start + 50 * ms);
    return 0;
}
