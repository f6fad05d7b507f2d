// Reports N waits and N signals on 64 fences, among four queues. Values skip, each batch of results
// is shuffled, and each wait is for a value up to eight ahead.
#include <stdio.h>
#include <stdlib.h>

#include <judder/judder.h>

enum { QUEUES = 4, FENCES = 64, BATCH = 1000, STRIDE = 617 };

int main(int argc, char **argv) {
    long count = argc > 1 ? strtol(argv[1], NULL, 10) / BATCH * BATCH : 0;
    judder_gpu_queue queues[QUEUES];
    judder_gpu_fence fences[FENCES];
    char name[16];
    for (int i = 0; i < FENCES; i++) {
        snprintf(name, sizeof name, "number %d", i);
        fences[i] = judder_gpu_fence_create(name);
        if (i < QUEUES) queues[i] = judder_gpu_queue_create(0, name);
    }
    // A result cannot be reported before it has happened.
    int64_t base = judder_now_ns();
    while (judder_now_ns() < base + 1000 * count) continue;
    uint32_t luck = 1;
    for (long turn = 0; turn < count; turn++) {
        long at = turn / BATCH * BATCH + turn * STRIDE % BATCH;
        luck = luck * 1664525 + 1013904223;
        uint64_t value = 3 * (uint64_t)(at / FENCES + 1);
        int64_t time = base + 1000 * at + (luck >> 23);
        judder_gpu_queue signaller = queues[at % QUEUES], waiter = queues[(at + 1) % QUEUES];
        judder_gpu_zone(signaller, "pass", time, time + 3000);
        judder_gpu_signal(signaller, fences[at % FENCES], value, time + 3000);
        judder_gpu_wait(waiter, fences[at % FENCES], value + (luck >> 12) % 9, time);
    }
    return 0;
}
