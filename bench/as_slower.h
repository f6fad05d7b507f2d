// Makes each frame of the workload 15% longer, in a zone of its own.
#include <judder/judder.h>

#define ZONE(name) JUDDER_ZONE(name)
#define FRAME() end_frame_late()

static inline void end_frame_late(void) {
    static int64_t start;
    if (start) {
        JUDDER_ZONE("slowdown");
        int64_t now = judder_now_ns(), end = now + (now - start) * 15 / 100;
        while (judder_now_ns() < end) {
        }
    }
    start = judder_now_ns();
    JUDDER_FRAME();
}
