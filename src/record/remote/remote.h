// `judder record --listen`: takes wire streams over TCP from any number of programs.
#ifndef JUDDER_RECORD_REMOTE_REMOTE_H
#define JUDDER_RECORD_REMOTE_REMOTE_H

#include "record/remote/connection.h"

typedef struct {
    int socket;
    char address[SOCKET_ADDRESS_SIZE]; // as bound
    bool is_out_of_room;               // for the next connection, as when descriptors have run out
    remote_context shared;
    ARRAY(connection *) links;
    int64_t looked_at, first_greeted_at;
    size_t programs; // that have been let in so far
} remote_server;

typedef ARRAY(int) descriptor_list;

// `address` is [HOST:]PORT. `token` may be NULL on loopback. The caller then fills in the context's
// writer, usage of systems and way to warn.
bool remote_open(remote_server *server, const char *address, const char *token, jd_error *error);
// Returns whether more is waiting.
bool remote_serve(remote_server *server);
// Adds the sockets whose input is worth waking for.
void remote_list_sockets(const remote_server *server, descriptor_list *list);
size_t remote_programs_present(const remote_server *server);
void remote_close(remote_server *server);

#endif
