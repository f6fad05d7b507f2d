// The recorder's end of event/handover.h: takes segments from the processes that it has started.
#ifndef JUDDER_RECORD_LISTENER_H
#define JUDDER_RECORD_LISTENER_H

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "event/segment.h"

typedef struct {
    int socket;
    uint64_t token;
    char address[128];   // the value of HANDOVER_VARIABLE
    ARRAY(int) greeting; // connections whose message has not come yet
} listener;

typedef struct {
    uint32_t pid, image;
    int handle;       // a pidfd, which the receiver closes, or -1
    bool has_past;    // it has been running unrecorded
    segment *shared;  // see unmap_segment(). NULL if the process cannot be recorded,
    jd_error problem; // and then this says why
} arrival;

bool listener_open(listener *self, jd_clock clock, jd_error *error);
// Takes one arrival, without waiting. Returns false if there is none.
bool listener_accept(listener *self, arrival *out);
void listener_close(listener *self);
// For the receiver of an arrival to call.
void unmap_segment(segment *shared);

// Maps part of a memfd that cannot shrink, up to its end. Returns NULL and sets errno if it fails.
void *map_sealed_file(int file, size_t size, size_t offset);

#endif
