// TCP sockets that never wait.
#ifndef JUDDER_OS_SOCKETS_H
#define JUDDER_OS_SOCKETS_H

#include <stddef.h>

#include "base/address.h"

enum { SOCKET_HOST_SIZE = 64, SOCKET_ADDRESS_SIZE = 80 };

// What these functions return in place of a socket or a size.
enum { SOCKET_FAILED = -1, SOCKET_HAS_NOTHING = -2, SOCKET_NOT_LOOPBACK = -3 };

// Returns a socket, SOCKET_NOT_LOOPBACK, or SOCKET_FAILED and the reason in `why`.
int socket_listen(const host_and_port *place, bool is_loopback_only, const char **why);
// HOST:PORT as it is bound, in digits.
void socket_own_address(int socket, char address[SOCKET_ADDRESS_SIZE]);
// Returns a socket, SOCKET_HAS_NOTHING or SOCKET_FAILED. The connection sends without delay, and
// fails in a minute or so if the other machine is switched off. `peer` is its host, in digits.
int socket_accept(int listener, char peer[SOCKET_HOST_SIZE]);
// Returns a size above 0, SOCKET_HAS_NOTHING, or SOCKET_FAILED once nothing more can come.
ptrdiff_t socket_receive(int socket, void *into, size_t size);
// What the socket cannot take now is lost.
void socket_send(int socket, const void *data, size_t size);
// It does nothing for -1.
void socket_close(int socket);

// Sleeps until one of the descriptors has input, or the time is over. It passes over any -1.
void wait_for_input(const int *descriptors, size_t count, int milliseconds);

#endif
