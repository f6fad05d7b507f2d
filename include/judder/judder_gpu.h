// GPU queues, fences and clocks, for any graphics API. Include <judder/judder.h> instead.
//
// Report each result when you have it: frames late, out of order and from any thread. Times are
// those of judder_now_ns(), and in the past. All of this belongs to the system "gpu".
#ifndef JUDDER_JUDDER_GPU_H
#define JUDDER_JUDDER_GPU_H

#include <stdint.h>

#include "judder_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// Handles are plain values that own nothing, and may be made long before a recording starts.
// Calls with a zeroed one are ignored.

typedef struct judder_gpu_queue {
    uint32_t gpu_, name_;
} judder_gpu_queue;

typedef struct judder_gpu_fence {
    uint32_t id_, name_;
} judder_gpu_fence;

// ---- Queues

// GPUs are numbered from 0. The same number and name give the same queue.
JUDDER_API_ judder_gpu_queue judder_gpu_queue_create(int gpu, const char *name);
// A batch of commands: handed to the queue at `submit_ns`, and running from begin to end.
JUDDER_API_ void judder_gpu_work(judder_gpu_queue queue, int64_t submit_ns, int64_t begin_ns,
                                 int64_t end_ns);
// A named stretch of the queue's time, such as a pass. Zones nest by their times.
JUDDER_API_ void judder_gpu_zone(judder_gpu_queue queue, const char *name, int64_t begin_ns,
                                 int64_t end_ns);
// Says that every zone and batch of the queue that begins before `time_ns` has been reported. They
// then go into the file at once, where otherwise they wait 2 s for stragglers.
JUDDER_API_ void judder_gpu_settle(judder_gpu_queue queue, int64_t time_ns);
// Counts zones or batches that could not be timed, as when queries have run out. The queue has a
// gap from its last result to its next batch.
JUDDER_API_ void judder_gpu_lost(judder_gpu_queue queue, uint32_t count);
// Whether results are wanted. While they are not, there is no need to issue queries.
JUDDER_API_ int judder_gpu_is_recording(void);

// ---- Fences
//
// A fence counts upward. A wait is released by its first signal of at least the awaited value.

// As the queue of a signal or a wait: the calling thread.
#define JUDDER_GPU_HOST judder_gpu_queue_of_(UINT32_MAX)

// Each call gives another fence, whatever its name.
JUDDER_API_ judder_gpu_fence judder_gpu_fence_create(const char *name);
// The queue set the fence to `value` at `time_ns`.
JUDDER_API_ void judder_gpu_signal(judder_gpu_queue queue, judder_gpu_fence fence, uint64_t value,
                                   int64_t time_ns);
// The queue waited for `value`, from `time_ns`: when it was ready to go on.
JUDDER_API_ void judder_gpu_wait(judder_gpu_queue queue, judder_gpu_fence fence, uint64_t value,
                                 int64_t time_ns);

// ---- Clocks
//
// A clock turns a queue's timestamps into times for the calls above, and records by how much they
// may be off. It follows drift and wrap-around. A NULL clock is ignored.

typedef struct judder_gpu_clock judder_gpu_clock;

// `tick_ns` is the nominal length of a tick. The counter wraps after `valid_bits`; 0 means 64.
// Returns NULL if memory has run out.
JUDDER_API_ judder_gpu_clock *judder_gpu_clock_create(judder_gpu_queue queue, double tick_ns,
                                                      uint32_t valid_bits);
// Says that the counter read `ticks` at some moment between two times, such as readings of
// judder_now_ns() before and after asking the driver. Call it about once a frame.
JUDDER_API_ void judder_gpu_clock_calibrate(judder_gpu_clock *clock, uint64_t ticks,
                                            int64_t earliest_ns, int64_t latest_ns);
// Gives the times of a batch or a zone from its first and last timestamp, which were both written
// between two times, such as its submission and now. Where the calibrations contradict that, or
// there are none, the times are inferred from it. Returns 0, and counts a loss, for timestamps that
// cannot be right. With NULL for `times_ns` it only learns from them.
JUDDER_API_ int judder_gpu_clock_convert(judder_gpu_clock *clock, const uint64_t ticks[2],
                                         int64_t earliest_ns, int64_t latest_ns,
                                         int64_t times_ns[2]);
// The time of one timestamp that lies within half a wrap of the last calibration, unchecked.
JUDDER_API_ int64_t judder_gpu_clock_ns(judder_gpu_clock *clock, uint64_t ticks);
// Frees a clock. Times that it has given stay right.
JUDDER_API_ void judder_gpu_clock_destroy(judder_gpu_clock *clock);

// ---- Frequency

// As the `load` below.
#define JUDDER_GPU_LOAD_UNKNOWN (-1.0)

// Says that a GPU runs at `hertz` from `time_ns` on; a negative value means that it is not known.
// `load` is the share of the time since the call before in which it was running, from 0 to 1.
// Unlike other results, those of one GPU have to come in order of time.
JUDDER_API_ void judder_gpu_frequency(int gpu, double hertz, double load, int64_t time_ns);

#ifdef __cplusplus
}
#endif

JUDDER_UNUSED_ static inline judder_gpu_queue judder_gpu_queue_of_(uint32_t gpu_) {
    judder_gpu_queue queue_ = {gpu_, 0};
    return queue_;
}

#ifdef JUDDER_DISABLE

JUDDER_UNUSED_ static inline judder_gpu_fence judder_no_fence_(void) {
    judder_gpu_fence none = {0, 0};
    return none;
}

JUDDER_UNUSED_ static inline judder_gpu_clock *judder_no_clock_(void) {
    return JUDDER_CAST_(judder_gpu_clock *, JUDDER_NULL_);
}

#define judder_gpu_queue_create(...)                                                               \
    (JUDDER_SKIP_(judder_gpu_queue_create(__VA_ARGS__)), judder_gpu_queue_of_(0))
#define judder_gpu_work(...) JUDDER_SKIP_(judder_gpu_work(__VA_ARGS__))
#define judder_gpu_zone(...) JUDDER_SKIP_(judder_gpu_zone(__VA_ARGS__))
#define judder_gpu_settle(...) JUDDER_SKIP_(judder_gpu_settle(__VA_ARGS__))
#define judder_gpu_lost(...) JUDDER_SKIP_(judder_gpu_lost(__VA_ARGS__))
#define judder_gpu_is_recording() judder_zero_()
#define judder_gpu_fence_create(...)                                                               \
    (JUDDER_SKIP_(judder_gpu_fence_create(__VA_ARGS__)), judder_no_fence_())
#define judder_gpu_signal(...) JUDDER_SKIP_(judder_gpu_signal(__VA_ARGS__))
#define judder_gpu_wait(...) JUDDER_SKIP_(judder_gpu_wait(__VA_ARGS__))
#define judder_gpu_clock_create(...)                                                               \
    (JUDDER_SKIP_(judder_gpu_clock_create(__VA_ARGS__)), judder_no_clock_())
#define judder_gpu_clock_calibrate(...) JUDDER_SKIP_(judder_gpu_clock_calibrate(__VA_ARGS__))
#define judder_gpu_clock_convert(...)                                                              \
    JUDDER_CAST_(int, JUDDER_ZERO_(judder_gpu_clock_convert(__VA_ARGS__)))
#define judder_gpu_clock_ns(...)                                                                   \
    JUDDER_CAST_(int64_t, JUDDER_ZERO_(judder_gpu_clock_ns(__VA_ARGS__)))
#define judder_gpu_frequency(...) JUDDER_SKIP_(judder_gpu_frequency(__VA_ARGS__))
#define judder_gpu_clock_destroy(...) JUDDER_SKIP_(judder_gpu_clock_destroy(__VA_ARGS__))

#endif

#endif
