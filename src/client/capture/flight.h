// The flight recorder: gives threads the slots of a ring to write to. event/ring.h has the layout.
#ifndef JUDDER_CLIENT_CAPTURE_FLIGHT_H
#define JUDDER_CLIENT_CAPTURE_FLIGHT_H

#include "base/error.h"
#include "client/os_io.h"
#include "event/ring.h"

// Lays a ring out in an empty file. The caller has the process's lock, has reserved its segment,
// and begins the session afterwards. `size` is a multiple of the size of a slot.
// With `may_be_sparse` it takes room on the disk only as it fills, if the system allows.
bool jd_flight_start(const os_handle *file, const char *path, size_t size, bool may_be_sparse,
                     jd_error *error);
// Notes that the program has ended in good order. Threads may go on writing.
void jd_flight_close(uint32_t least_report);
// Takes that back, after an exec that has failed.
void jd_flight_reopen(void);

// Reads part of the ring, to which threads may be writing, as a ring_copier does.
bool jd_flight_read(void *unused, uint64_t offset, void *into, size_t size);
// Lets go of the ring of the parent of a fork.
void jd_flight_forget(void);

// One stream's place in the ring. A zeroed one has none.
typedef struct {
    ring_slot *volatile slot; // NULL while it is being swapped
    uint64_t previous;        // the number of the slot that was sealed last, or 0
    open_zones *open;
} flight_thread;

// Returns false if the ring has no room for another stream.
bool jd_flight_add_thread(flight_thread *own);
// Seals the slot of a thread that has been added, and gives it the next.
void jd_flight_advance(flight_thread *own, const segment_stream *stream, uint64_t now);
// Makes the thread's state sound again after a jump out of that call. It has to be made again.
void jd_flight_recover(flight_thread *own);
void jd_flight_describe(flight_thread *own, const segment_stream *stream);
// Seals the slot of a stream that has been closed.
void jd_flight_leave(flight_thread *own, const segment_stream *stream);
void jd_flight_free_thread(flight_thread *own);

#endif
