// A GPU with a faulty clock, behind the stand-in drivers of all three APIs.
//
//     PROGRAM FAULT [uncalibrated]
//
// It is never idle, however its program is scheduled: a batch ends only when the host waits for it,
// and by then the next has been submitted. The true ends of its batches are in the trace as the
// zones "end N" of the thread, each around the moment, and the GPU's zones are called "pass N".
#ifndef JUDDER_TESTS_STANDIN_GPU_H
#define JUDDER_TESTS_STANDIN_GPU_H

#include <stdbool.h>
#include <stdint.h>

// Where a timestamp lies in its batch.
typedef enum { BATCH_BEGIN, ZONE_BEGIN, ZONE_END, BATCH_END } stamp_place;

// Each function takes the number of a frame, which has one batch.
typedef struct {
    void (*submit)(int frame, const char *zone_name);
    void (*wait)(int frame);
    void (*collect)(void);
} standin_renderer;

// The driver says that a tick lasts `tick_ns`.
void gpu_start(int argc, char **argv, double tick_ns);
// Keeps two frames in flight, and ends with all of them done.
void gpu_run(const standin_renderer *renderer);

bool gpu_has_calibration(void);
// As a calibration reads the counter.
uint64_t gpu_ticks_now(void);

// Returns the batch's number. One without work is done as soon as those before it are.
int gpu_submit(bool has_work);
bool gpu_is_done(int batch);
void gpu_wait(int batch);
void gpu_wait_idle(void);
// A driver calls it before it looks at a query.
void gpu_prepare_read(void);
// Of a batch that has got that far.
uint64_t gpu_timestamp(int batch, stamp_place place);

#endif
