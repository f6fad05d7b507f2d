#include "record/remote/remote.h"

#include <string.h>

#include "base/address.h"

// The trace starts with the earliest of the programs that come in this long after the first. Those
// that were started before the recorder try ten times a second.
#define GATHERING (400 * MILLISECONDS)

enum { CONNECTION_LIMIT = 1024, UNGREETED_LIMIT = 64 };

// ---- Listening

bool remote_open(remote_server *server, const char *address, const char *token, jd_error *error) {
    *server = (remote_server){.socket = -1, .looked_at = jd_monotonic_ns()};
    server->shared = (remote_context){.token = token, .clock_id = jd_monotonic_clock_id()};
    host_and_port wanted;
    if (!jd_parse_address(address, &wanted))
        return jd_fail(error, "--listen takes PORT or HOST:PORT, not '%.300s'", address);
    if (token && strlen(token) > TOKEN_LIMIT)
        return jd_fail(error, "the token is longer than %d bytes", TOKEN_LIMIT);
    const char *why;
    int listener = socket_listen(&wanted, !token, &why);
    if (listener == SOCKET_NOT_LOOPBACK)
        return jd_fail(error,
                       "other machines can reach %s, so it needs a token: set JUDDER_TOKEN here "
                       "and for the programs, or listen on loopback behind an SSH tunnel",
                       address);
    if (listener == SOCKET_FAILED) return jd_fail(error, "cannot listen on %s: %s", address, why);
    server->socket = listener;
    socket_own_address(listener, server->address);
    return true;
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
    if (server->links.count - remote_programs_present(server) < UNGREETED_LIMIT) return;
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
    for (int turn = 0; turn < UNGREETED_LIMIT && server->links.count < CONNECTION_LIMIT; turn++) {
        char peer[SOCKET_HOST_SIZE];
        int64_t now = jd_monotonic_ns();
        int accepted = socket_accept(server->socket, peer);
        server->is_out_of_room = accepted == SOCKET_FAILED;
        if (accepted == SOCKET_HAS_NOTHING) server->looked_at = now;
        if (accepted < 0) return;
        make_room(server);
        connection *link = jd_alloc(1, sizeof *link);
        *link = (connection){
            .shared = &server->shared, .socket = accepted, .earliest = server->looked_at};
        link->accepted_at = now;
        memcpy(link->peer, peer, sizeof peer);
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

void remote_list_sockets(const remote_server *server, descriptor_list *list) {
    if (server->links.count < CONNECTION_LIMIT && !server->is_out_of_room)
        ARRAY_PUSH(*list, server->socket);
    for (size_t i = 0; i < server->links.count; i++)
        if (connection_has_room(server->links.items[i]))
            ARRAY_PUSH(*list, server->links.items[i]->socket);
}

size_t remote_programs_present(const remote_server *server) {
    size_t count = 0;
    for (size_t i = 0; i < server->links.count; i++)
        if (server->links.items[i]->is_greeted) count++;
    return count;
}

void remote_close(remote_server *server) {
    socket_close(server->socket);
    server->socket = -1;
    choose_origin(server);
    while (server->links.count) drop(server, 0);
    ARRAY_FREE(server->links);
}
