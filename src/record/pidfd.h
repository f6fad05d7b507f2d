// Descriptors of processes, which tell when and how one has ended without its being a child.
#ifndef JUDDER_RECORD_PIDFD_H
#define JUDDER_RECORD_PIDFD_H

#include <stdbool.h>
#include <stdint.h>

// These give -1 if the process is gone, or the system has no such descriptors.
int pidfd_of(uint32_t pid);
// Of the other end of a Unix socket. From Linux 6.16 on it may have been reaped since.
int pidfd_of_peer(int socket, uint32_t pid);

// `handle` is the process's pidfd, or -1.

// Whether it has exited, reaped or not.
bool process_has_ended(uint32_t pid, int handle);
// Whether a signal has killed it. It ends only once the system has dumped its core and freed its
// memory, which can take seconds.
bool process_is_dying(uint32_t pid);
// Finds what wait() gives or gave for a process that has ended. Once its parent has reaped it, that
// needs Linux 6.15.
bool find_wait_status(uint32_t pid, int handle, int *status);

#endif
