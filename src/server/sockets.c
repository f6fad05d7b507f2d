#include "server/sockets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

// Looks up one socket, as sock_diag(7) describes. For a connection that no longer exists, the
// kernel finds the listening socket. Returns its TCP state, or 0.
static int state_of(struct inet_diag_sockid id) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 wanted;
    } request = {{.nlmsg_len = sizeof request,
                  .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                  .nlmsg_flags = NLM_F_REQUEST},
                 {.sdiag_family = AF_INET,
                  .sdiag_protocol = IPPROTO_TCP,
                  .idiag_states = UINT32_MAX,
                  .id = id}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg found;
    } reply;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    if (kernel < 0) return 0;
    bool is_found = send(kernel, &request, sizeof request, 0) == sizeof request &&
                    recv(kernel, &reply, sizeof reply, 0) == sizeof reply &&
                    reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    return is_found ? reply.found.idiag_state : 0;
}

bool peer_has_left(uint16_t port, const char *peer_address, uint16_t peer_port) {
    struct inet_diag_sockid id = {.idiag_sport = htons(port),
                                  .idiag_dport = htons(peer_port),
                                  .idiag_src = {htonl(INADDR_LOOPBACK)},
                                  .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    if (inet_pton(AF_INET, peer_address, id.idiag_dst) != 1) return false;
    int state = state_of(id);
    return state && state != TCP_ESTABLISHED;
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
