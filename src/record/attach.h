// The recorder's end of event/attach_area.h: attaches to a running process.
#ifndef JUDDER_RECORD_ATTACH_H
#define JUDDER_RECORD_ATTACH_H

#include "event/attach_area.h"
#include "record/listener.h"

typedef struct {
    int file;
    attach_area *area; // with the segment behind it
    bool has_answered;
} attached_area;

// A process has several such areas if it has plugins with copies of the library, and none of its
// own.
typedef struct {
    uint32_t pid;
    ARRAY(attached_area) areas;
} attachment;

// Asks to record. `clock` is the one that the recorder can convert. With `needs_client`, a process
// that has no attach area is an error.
bool attach_start(attachment *to, uint32_t pid, jd_clock clock, bool needs_client, jd_error *error);
// Takes one answer, without waiting. The process gives it at its next event.
bool attach_accept(attachment *to, arrival *out);
// Call it once the segments have been drained for the last time.
void attach_finish(attachment *to);

#endif
