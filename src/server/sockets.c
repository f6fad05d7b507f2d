#include "server/sockets.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

// Descriptors are handed out lowest first, and the server holds a few dozen.
enum { DESCRIPTORS_SEARCHED = 256 };

// The port at one end of a descriptor, or 0 if it is no such socket.
static uint16_t port_of(int descriptor, bool far_end) {
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;
    int failed = far_end ? getpeername(descriptor, (struct sockaddr *)&address, &size)
                         : getsockname(descriptor, (struct sockaddr *)&address, &size);
    return failed || address.sin_family != AF_INET ? 0 : ntohs(address.sin_port);
}

// A connection that was reset has no peer by which to find it, and its query runs to the end.
bool peer_has_left(uint16_t port, uint16_t peer_port) {
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++)
        if (port_of(descriptor, true) == peer_port && port_of(descriptor, false) == port)
            return poll(&(struct pollfd){.fd = descriptor, .events = POLLRDHUP}, 1, 0) > 0;
    return false;
}

void shut_down_sockets(uint16_t port) {
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++)
        if (port_of(descriptor, false) == port) shutdown(descriptor, SHUT_RDWR);
}

int why_cannot_bind(uint16_t port) {
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0) return errno;
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int cause = bind(probe, (struct sockaddr *)&address, sizeof address) == 0 ? 0 : errno;
    close(probe);
    return cause;
}
