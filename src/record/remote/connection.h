// One program's connection to `judder record --listen`: its greeting, its clock and its packets.
#ifndef JUDDER_RECORD_REMOTE_CONNECTION_H
#define JUDDER_RECORD_REMOTE_CONNECTION_H

#include "ingest/wire_reader.h"
#include "os/sockets.h"
#include "record/remote/alignment.h"
#include "record/remote/spool.h"

// What the connections of a recording share.
typedef struct {
    trace_writer *writer;
    system_usage *systems;
    const char *token; // or NULL
    void (*warn)(const char *message);
    uint64_t clock_id;
    bool has_origin;
    int64_t origin;  // on the monotonic clock
    int64_t latest;  // the time at which a stream has ended
    uint64_t queued; // bytes, in all
} remote_context;

typedef struct {
    remote_context *shared;
    int socket; // -1 once nothing more will come
    char peer[SOCKET_HOST_SIZE];
    int64_t earliest, accepted_at; // it was made between these
    spool queue;
    uint64_t position; // in the stream

    bool is_greeted, is_welcome, is_over, is_damaged;
    wire_hello hello;
    alignment clocks;
    uint32_t pongs;
    int64_t pinged_at;
    wire_reader *reader; // NULL until the trace has an origin
} connection;

// Reads from the socket, and takes some of what has come. Returns whether more is waiting.
bool connection_serve(connection *link);
bool connection_has_room(const connection *link);
// When its events start, on this machine's clock.
int64_t connection_start(const connection *link);
// Takes the rest of what has come, and frees all but the struct.
void connection_finish(connection *link);

#endif
