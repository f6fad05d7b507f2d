// The client's end of a connection to `judder record --listen`: tries until it has one, greets,
// sends what an outbox holds, and starts over when it breaks. Only a name lookup blocks.
#ifndef JUDDER_CLIENT_CAPTURE_LINK_H
#define JUDDER_CLIENT_CAPTURE_LINK_H

#include "base/address.h"
#include "base/error.h"
#include "client/capture/outbox.h"
#include "client/os_io.h"

typedef enum { LINK_NONE, LINK_CONNECTING, LINK_GREETING, LINK_OPEN } link_state;

typedef struct {
    outbox *box;
    const char *address, *token;
    host_and_port place;
    os_address known[OS_ADDRESS_LIMIT];
    size_t known_count, tried;
    uint32_t rounds; // of trying all addresses, since they were looked up

    link_state state;
    os_handle socket;
    int64_t due;      // for the next try, or for the end of this state
    bool is_last_try; // the stream is ending
    bool was_refused;
    uint64_t bytes_sent;
    size_t received;
    uint8_t inbox[512];
} recorder_link;

// The strings have to last. Returns false if the address makes no sense.
bool jd_link_prepare(recorder_link *link, const char *address, const char *token, jd_error *error);
// Does whatever is due. Returns false once the last try has failed.
bool jd_link_tend(recorder_link *link);
void jd_link_send(recorder_link *link);
// Waits until there is something to do. Returns false at once if there is no socket.
bool jd_link_await(recorder_link *link, int milliseconds);
void jd_link_try_once_more(recorder_link *link);
void jd_link_close(recorder_link *link);

#endif
