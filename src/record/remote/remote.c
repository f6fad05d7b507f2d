#include "record/remote/remote.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/address.h"

// The trace starts with the earliest of the programs that come in this long after the first. Those
// that were started before the recorder try ten times a second.
#define GATHERING (400 * MILLISECONDS)

enum { CONNECTION_LIMIT = 1024, STRANGER_LIMIT = 64 };

// ---- Listening

static bool is_loopback(const struct addrinfo *place) {
    const struct sockaddr_in *four = (const void *)place->ai_addr;
    const struct sockaddr_in6 *six = (const void *)place->ai_addr;
    return place->ai_family == AF_INET ? ntohl(four->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                                       : IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
}

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

static void note_address(remote_server *server) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[64] = "", port[8] = "";
    getsockname(server->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(server->address, sizeof server->address, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
             port);
}

static bool listen_at(remote_server *server, const struct addrinfo *place, const char *address,
                      jd_error *error) {
    if (!is_loopback(place) && !server->shared.token)
        return jd_fail(error,
                       "other machines can reach %s, so it needs a token: set JUDDER_TOKEN here "
                       "and for the programs, or listen on loopback behind an SSH tunnel",
                       address);
    server->socket = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    set_option(server->socket, SOL_SOCKET, SO_REUSEADDR, 1);
    if (server->socket < 0 || bind(server->socket, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(server->socket, SOMAXCONN) != 0)
        return jd_fail(error, "cannot listen on %s: %s", address, strerror(errno));
    note_address(server);
    return true;
}

bool remote_open(remote_server *server, const char *address, const char *token, jd_error *error) {
    *server = (remote_server){.socket = -1, .looked_at = jd_monotonic_ns()};
    server->shared = (remote_context){.token = token, .clock_id = jd_monotonic_clock_id()};
    host_and_port wanted;
    if (!jd_parse_address(address, &wanted))
        return jd_fail(error, "--listen takes PORT or HOST:PORT, not '%.300s'", address);
    if (token && strlen(token) > TOKEN_LIMIT)
        return jd_fail(error, "the token is longer than %d bytes", TOKEN_LIMIT);
    struct addrinfo *places, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(wanted.host, wanted.port, &hints, &places);
    if (failure) return jd_fail(error, "cannot listen on %s: %s", address, gai_strerror(failure));
    // Of a name such as localhost, IPv4 is the address that every client can reach.
    const struct addrinfo *place = places;
    while (place->ai_family != AF_INET && place->ai_next) place = place->ai_next;
    bool listens = listen_at(server, place, address, error);
    freeaddrinfo(places);
    return listens;
}

// ---- Connections

static void drop(remote_server *server, size_t index) {
    connection **links = server->links.items;
    connection_finish(links[index]);
    free(links[index]);
    memmove(links + index, links + index + 1, (--server->links.count - index) * sizeof(void *));
}

// Connections that say nothing must not keep programs out.
static void make_room(remote_server *server) {
    size_t first = 0;
    if (server->links.count - remote_programs_present(server) < STRANGER_LIMIT) return;
    while (server->links.items[first]->is_greeted) first++;
    drop(server, first);
}

static void serve(remote_server *server, connection *link, bool *is_behind) {
    bool was_greeted = link->is_greeted;
    *is_behind |= connection_serve(link);
    if (was_greeted || !link->is_greeted) return;
    if (!server->programs++) server->first_greeted_at = jd_monotonic_ns();
}

static void accept_connections(remote_server *server, bool *is_behind) {
    for (int turn = 0; turn < STRANGER_LIMIT && server->links.count < CONNECTION_LIMIT; turn++) {
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int64_t now = jd_monotonic_ns();
        int accepted =
            accept4(server->socket, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
        server->is_out_of_room = accepted < 0 && errno != EAGAIN;
        if (accepted < 0) {
            if (errno == EAGAIN) server->looked_at = now;
            return;
        }
        set_option(accepted, IPPROTO_TCP, TCP_NODELAY, 1);
        // A machine that is switched off says no goodbye.
        set_option(accepted, SOL_SOCKET, SO_KEEPALIVE, 1);
        set_option(accepted, IPPROTO_TCP, TCP_KEEPIDLE, 15);
        set_option(accepted, IPPROTO_TCP, TCP_KEEPINTVL, 5);
        make_room(server);
        connection *link = jd_alloc(1, sizeof *link);
        *link = (connection){
            .shared = &server->shared, .socket = accepted, .earliest = server->looked_at};
        link->accepted_at = now;
        getnameinfo((struct sockaddr *)&peer, size, link->peer, sizeof link->peer, NULL, 0,
                    NI_NUMERICHOST);
        ARRAY_PUSH(server->links, link);
        serve(server, link, is_behind);
    }
}

static void choose_origin(remote_server *server) {
    remote_context *shared = &server->shared;
    if (shared->has_origin || !server->programs) return;
    shared->has_origin = true;
    shared->origin = server->first_greeted_at;
    for (size_t i = 0; i < server->links.count; i++)
        if (server->links.items[i]->is_greeted)
            shared->origin = LESSER(shared->origin, connection_start(server->links.items[i]));
}

bool remote_serve(remote_server *server) {
    bool is_behind = false;
    accept_connections(server, &is_behind);
    if (jd_monotonic_ns() - server->first_greeted_at > GATHERING) choose_origin(server);
    for (size_t i = 0; i < server->links.count;) {
        serve(server, server->links.items[i], &is_behind);
        if (server->links.items[i]->is_over) drop(server, i);
        else i++;
    }
    return is_behind;
}

void remote_list_sockets(const remote_server *server, poll_list *list) {
    if (server->links.count < CONNECTION_LIMIT && !server->is_out_of_room)
        ARRAY_PUSH(*list, (struct pollfd){server->socket, POLLIN, 0});
    for (size_t i = 0; i < server->links.count; i++)
        if (connection_has_room(server->links.items[i]))
            ARRAY_PUSH(*list, (struct pollfd){server->links.items[i]->socket, POLLIN, 0});
}

size_t remote_programs_present(const remote_server *server) {
    size_t count = 0;
    for (size_t i = 0; i < server->links.count; i++) count += server->links.items[i]->is_greeted;
    return count;
}

void remote_close(remote_server *server) {
    if (server->socket >= 0) close(server->socket);
    server->socket = -1;
    choose_origin(server);
    while (server->links.count) drop(server, 0);
    ARRAY_FREE(server->links);
}
