// Times OpenCL commands by their events. Compile judder_opencl.c with your program, or link
// libjudder_opencl.a. It needs OpenCL 1.2.
//
// Pass each command's event to judder_cl_track(), and call judder_cl_collect() once a frame. All
// but judder_cl_destroy() are thread-safe. While nothing records, no event is kept.
#ifndef JUDDER_JUDDER_OPENCL_H
#define JUDDER_JUDDER_OPENCL_H

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include "judder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct judder_cl judder_cl;

// Zero means the default. Later versions may add fields.
typedef struct judder_cl_options {
    // It keeps so many of the latest events, to know them in wait lists: 1024. While the oldest is
    // unfinished, further ones are counted as lost.
    uint32_t max_events;
} judder_cl_options;

judder_cl *judder_cl_create_(const judder_cl_options *options, size_t size);

// Makes a tracker for any number of queues. `options` may be NULL. Returns NULL if memory has run
// out.
JUDDER_WRAPPER_ judder_cl *judder_cl_create(const judder_cl_options *options) {
    return judder_cl_create_(options, sizeof *options);
}
// Gives a queue a track. `gpu` is the device's number in the trace. It probes the queue for up to
// 20 ms, so call it while that is idle. Returns CL_PROFILING_INFO_NOT_AVAILABLE for a queue that
// was made without CL_QUEUE_PROFILING_ENABLE.
cl_int judder_cl_add_queue(judder_cl *cl, cl_command_queue queue, int gpu, const char *name);
// Waits for the queues to finish, and collects what is left.
void judder_cl_destroy(judder_cl *cl);

// Makes a zone and a batch of work of a command that has just been enqueued with this wait list.
// Each tracked event in the list is a fence, with the name of its command. It copies up to 63 bytes
// of `name`. The event stays yours to release.
void judder_cl_track(judder_cl *cl, const char *name, cl_event event, cl_uint wait_count,
                     const cl_event *wait_list);
// Reports what has finished. It waits for nothing.
void judder_cl_collect(judder_cl *cl);

// Does what clWaitForEvents does.
cl_int judder_cl_wait_for_events(judder_cl *cl, cl_uint count, const cl_event *events);
// Sets a user event to CL_COMPLETE, as a signal of the calling thread on a fence of that name.
cl_int judder_cl_complete_user_event(judder_cl *cl, cl_event event, const char *name);

#ifdef __cplusplus
}
#endif

#endif
