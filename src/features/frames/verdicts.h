// Verdicts: what set the length of a frame.
//
// The queue that decides is one that was busy for 85% of the frame, or else the one that was busy
// or stalled for longest. Busy is its work, or its outermost zones if it reports no work. The GPU's
// side of the frame is busy plus stalled, or blocked if that is more. The first of these that fits
// applies:
//
// - GPU-bound, if the queue was busy for 85% of the frame.
// - CPU-bound, if the GPU's side is at most 85% of the frame, and at most the time for which the
//   thread was not blocked.
// - GPU-bound, if the queue was busy for half of the GPU's side.
// - Waiting on a fence.
//
// A frame is unknown instead in these cases:
//
// - The clock's error bound is over 5% of the frame, and moving the times by it changes the
//   verdict.
// - No queue is busy for 85%, and the frame touches a gap or follows the last work of an open
//   trace.
// - The program was stopped for over 15% of it. A wait, or a software driver's batch, then only
//   seems to have gone on.
// - It would be CPU-bound, but its thread has a wait with no signal.
// - It would be CPU-bound, but the queue is busy for over half of it and the thread never reports a
//   wait. Such a thread is taken to be blocked while the queue stalls.
//
// Frames go by the queues of their process. If it has none, those of the processes without frames
// count, as in a trace from PyTorch.
#ifndef JUDDER_FEATURES_FRAMES_VERDICTS_H
#define JUDDER_FEATURES_FRAMES_VERDICTS_H

#include "features/fences/fences.h"

typedef enum { VERDICT_CPU, VERDICT_GPU, VERDICT_FENCE, VERDICT_UNKNOWN, VERDICTS } verdict;

// For programs, as "gpu_bound", and for people, as "GPU-bound".
const char *verdict_key(verdict which);
const char *verdict_words(verdict which);

// The times are those inside the frame.
typedef struct {
    verdict is;
    uint32_t queue;        // the one that decided, or 0 if all were idle
    int64_t busy, stalled; // of that queue; it is never both at once
    uint32_t thread;       // the one that marks the frames, or 0 if that is not known
    int64_t blocked;       // of that thread, on fences
    int64_t clock_error;   // the greatest bound of any queue; 0 if none has one
    // The wait that held the frame up most: on the queue of a VERDICT_FENCE if that stalled, and
    // else on the thread. Its track is 0 if there is none.
    fence_wait worst;
} frame_verdict;

typedef struct frame_judge frame_judge;

// NULL if no queue bears on this set of frames, which then have no verdicts.
frame_judge *judge_create(query *asking, uint32_t set);
// Fastest for frames in order.
frame_verdict judge_frame(frame_judge *judge, time_range frame);
void judge_free(frame_judge *judge); // takes NULL

#endif
