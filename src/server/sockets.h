// What civetweb does not tell about its sockets. It hides their descriptors, so these functions
// find them among the process's own, by their ports.
#ifndef JUDDER_SERVER_SOCKETS_H
#define JUDDER_SERVER_SOCKETS_H

#include <stdbool.h>
#include <stdint.h>

// Whether the client at `peer_port` has closed its connection to `port`.
bool peer_has_left(uint16_t port, uint16_t peer_port);
// Wakes every thread that waits on a socket of `port`. They would otherwise take seconds to see
// that the server is stopping.
void shut_down_sockets(uint16_t port);
// The errno of an attempt to bind a loopback port, or 0.
int why_cannot_bind(uint16_t port);

#endif
