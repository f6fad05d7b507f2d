// Serves the viewer and its traces over HTTP, on loopback, from a pool of workers.
//
// Other users of the machine and any web page can reach loopback too. So every path starts with a
// random token, and a request must name this server as its Host, and as its Origin if it has one.
#ifndef JUDDER_SERVER_SERVER_H
#define JUDDER_SERVER_SERVER_H

#include "store/feed.h"

typedef struct server server;

// A port of 0 picks a free one. Its threads inherit the caller's signal mask.
// The feeds and their array have to outlast the server. Requests name one by its place.
server *server_start(trace_feed *const *feeds, size_t count, uint16_t port, jd_error *error);
// The address of the page, token included.
const char *server_url(const server *running);
// An address that leads only this user, and root, on to that one. So it may be an argument of a
// command, which every user can see.
const char *server_opening_url(const server *running);
// Cancels the queries that are under way, waits for them, and refuses further ones. The port and
// the threads of the connections last until the process exits.
void server_stop(server *running);

#endif
