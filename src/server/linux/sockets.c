#include "server/sockets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    in_addr_t address; // as on the network
    uint16_t port;
} endpoint;

// Looks up the socket at the near end of a connection, as sock_diag(7) describes. For one that no
// longer exists, the kernel finds the listening socket. The state is 0 if it finds none.
static struct inet_diag_msg find_socket(endpoint near, endpoint far) {
    enum { LOOPBACK_INTERFACE = 1 }; // it has this index in every network namespace
    struct inet_diag_sockid id = {.idiag_sport = htons(near.port),
                                  .idiag_dport = htons(far.port),
                                  .idiag_src = {near.address},
                                  .idiag_dst = {far.address},
                                  .idiag_if = LOOPBACK_INTERFACE,
                                  .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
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
    if (kernel < 0) return (struct inet_diag_msg){0};
    bool is_found = send(kernel, &request, sizeof request, 0) == sizeof request &&
                    recv(kernel, &reply, sizeof reply, 0) == sizeof reply &&
                    reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    return is_found ? reply.found : (struct inet_diag_msg){0};
}

bool peer_has_left(uint16_t port, const char *peer_address, uint16_t peer_port) {
    endpoint server = {htonl(INADDR_LOOPBACK), port}, peer = {inet_addr(peer_address), peer_port};
    int state = find_socket(server, peer).idiag_state;
    return state && state != TCP_ESTABLISHED;
}

bool peer_is_another_user(uint16_t port, const char *peer_address, uint16_t peer_port) {
    endpoint server = {htonl(INADDR_LOOPBACK), port}, peer = {inet_addr(peer_address), peer_port};
    uid_t owner = find_socket(peer, server).idiag_uid;
    return owner != 0 && owner != geteuid();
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
