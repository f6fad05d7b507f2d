// What civetweb does not tell about its sockets. It hides their descriptors, so these functions ask
// the kernel by address.
#ifndef JUDDER_SERVER_SOCKETS_H
#define JUDDER_SERVER_SOCKETS_H

#include <stdbool.h>
#include <stdint.h>

// Whether the client at `peer_address` and `peer_port` has closed or reset its connection to `port`
// on 127.0.0.1. It is false where the kernel does not say.
bool peer_has_left(uint16_t port, const char *peer_address, uint16_t peer_port);
// Whether that client's socket belongs to a user who is neither this process's nor root. It is
// false where the kernel does not say.
bool peer_is_another_user(uint16_t port, const char *peer_address, uint16_t peer_port);
// The errno of an attempt to bind a loopback port, or 0.
int why_cannot_bind(uint16_t port);

#endif
