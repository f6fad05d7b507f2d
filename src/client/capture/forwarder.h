// The thread that forwards a process's events in the wire format, to a file or to a recorder.
// The caller has the process's lock, and has reserved its segment.
#ifndef JUDDER_CLIENT_CAPTURE_FORWARDER_H
#define JUDDER_CLIENT_CAPTURE_FORWARDER_H

#include "base/error.h"
#include "client/os_io.h"

typedef struct {
    os_handle file;   // at the position from which to write
    const char *path; // it has to last
    const char *run;  // likewise
    // If the file holds an earlier run, its size. That is replaced, but only once there is an
    // event.
    uint64_t earlier_bytes;
} plain_file;

// Takes over the file.
bool jd_forward_to_file(plain_file output, jd_error *error);
// The strings have to last.
bool jd_forward_to_recorder(const char *address, const char *token, jd_error *error);
// Delivers what is left, as far as the other end takes it in good time, and ends the thread.
// Returns false if that is stuck in a system call, or is the caller; it then ends when it can.
bool jd_forwarder_stop(bool at_exit);

// For client/capture/departure.h. Each waits for the thread, if there is one.
void jd_forwarder_hold_for_exec(void);
void jd_forwarder_go_on(void);
void jd_forwarder_finish(void);

// Whether its thread has finished with nobody waiting for that, as it does when the disk is full.
bool jd_forwarder_has_ended(void);
// Lets go of what belongs to the parent of a fork.
void jd_forwarder_forget(void);

#endif
