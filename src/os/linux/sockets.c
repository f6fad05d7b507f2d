#include "os/sockets.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

static bool is_loopback(const struct addrinfo *place) {
    const struct sockaddr_in *four = (const void *)place->ai_addr;
    const struct sockaddr_in6 *six = (const void *)place->ai_addr;
    return place->ai_family == AF_INET ? ntohl(four->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                                       : IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
}

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

static int listen_at(const struct addrinfo *place, const char **why) {
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0) {
        set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
        if (bind(listener, place->ai_addr, place->ai_addrlen) == 0 &&
            listen(listener, SOMAXCONN) == 0)
            return listener;
    }
    *why = strerror(errno);
    socket_close(listener);
    return SOCKET_FAILED;
}

int socket_listen(const host_and_port *place, bool is_loopback_only, const char **why) {
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(place->host, place->port, &hints, &found);
    if (failure) {
        *why = gai_strerror(failure);
        return SOCKET_FAILED;
    }
    // Of a name such as localhost, IPv4 is the address that every client can reach.
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) chosen = chosen->ai_next;
    bool is_allowed = !is_loopback_only || is_loopback(chosen);
    int listener = is_allowed ? listen_at(chosen, why) : SOCKET_NOT_LOOPBACK;
    freeaddrinfo(found);
    return listener;
}

void socket_own_address(int socket, char address[SOCKET_ADDRESS_SIZE]) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[SOCKET_HOST_SIZE] = "", port[8] = "";
    getsockname(socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(address, SOCKET_ADDRESS_SIZE, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

int socket_accept(int listener, char peer[SOCKET_HOST_SIZE]) {
    struct sockaddr_storage from;
    socklen_t size = sizeof from;
    int accepted = accept4(listener, (struct sockaddr *)&from, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (accepted < 0) return errno == EAGAIN ? SOCKET_HAS_NOTHING : SOCKET_FAILED;
    set_option(accepted, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(accepted, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(accepted, IPPROTO_TCP, TCP_KEEPIDLE, 15);
    set_option(accepted, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    peer[0] = 0;
    getnameinfo((struct sockaddr *)&from, size, peer, SOCKET_HOST_SIZE, NULL, 0, NI_NUMERICHOST);
    return accepted;
}

ptrdiff_t socket_receive(int socket, void *into, size_t size) {
    ssize_t got = recv(socket, into, size, 0);
    if (got > 0) return got;
    return got < 0 && errno == EAGAIN ? SOCKET_HAS_NOTHING : SOCKET_FAILED;
}

void socket_send(int socket, const void *data, size_t size) {
    send(socket, data, size, MSG_NOSIGNAL);
}

void socket_close(int socket) {
    if (socket >= 0) close(socket);
}

void wait_for_input(const int *descriptors, size_t count, int milliseconds) {
    struct pollfd *events = jd_alloc(count, sizeof *events);
    for (size_t i = 0; i < count; i++) events[i] = (struct pollfd){descriptors[i], POLLIN, 0};
    poll(events, count, milliseconds);
    free(events);
}
