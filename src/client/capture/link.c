#include "client/capture/link.h"

#include <string.h>

#include "base/varint.h"
#include "client/output.h"
#include "client/process.h"

// A recorder waits a few of these for programs that were started before it.
#define RETRY_INTERVAL (100 * MILLISECONDS)
#define RETRY_AFTER_REFUSAL (2000 * MILLISECONDS)
#define CONNECT_PATIENCE (3000 * MILLISECONDS)
// A recorder that is stalled now may well read the events later, so they do not wait for long.
#define GREETING_PATIENCE (500 * MILLISECONDS)

enum { ROUNDS_PER_LOOKUP = 50 };

bool jd_link_prepare(recorder_link *link, const char *address, const char *token, jd_error *error) {
    *link = (recorder_link){.address = address, .token = token};
    if (!jd_parse_address(address, &link->place) || strcmp(link->place.port, "0") == 0)
        return jd_fail(error, "'%.300s' is not HOST:PORT", address);
    if (strlen(token) > TOKEN_LIMIT)
        return jd_fail(error, "the token is longer than %d bytes", TOKEN_LIMIT);
    return true;
}

void jd_link_close(recorder_link *link) {
    jd_os_close_socket(&link->socket);
    link->state = LINK_NONE;
}

static void enter(recorder_link *link, link_state state, int64_t patience) {
    link->state = state;
    link->due = jd_monotonic_ns() + patience;
}

// Events wait for the first recorder. Once one has taken some, the rest are of no use to another,
// and the program goes idle until there is one.
static void hang_up(recorder_link *link) {
    if (link->state == LINK_OPEN) jd_outbox_close(link->box);
    if (link->state != LINK_CONNECTING) link->tried = link->known_count;
    jd_link_close(link);
    bool has_more = link->tried < link->known_count;
    enter(link, LINK_NONE, has_more ? 0 : link->was_refused ? RETRY_AFTER_REFUSAL : RETRY_INTERVAL);
}

// ---- Connecting

static void begin_round(recorder_link *link) {
    link->tried = 0;
    if (link->rounds++ % ROUNDS_PER_LOOKUP) return;
    jd_process.reader_is_held_up = true;
    link->known_count = jd_os_resolve(link->place.host, link->place.port, link->known);
    jd_process.reader_is_held_up = false;
}

static void try_next_address(recorder_link *link) {
    enter(link, LINK_CONNECTING, CONNECT_PATIENCE);
    if (link->tried == link->known_count ||
        !jd_os_connect(&link->known[link->tried++], &link->socket))
        hang_up(link);
}

// What is sent before the link is open is small, and the socket has room for it.
static bool send_at_once(recorder_link *link, const uint8_t *start, const uint8_t *end) {
    return jd_os_send(&link->socket, start, (size_t)(end - start)) == end - start;
}

// A socket that is ready and has nothing to say is connected.
static void greet(recorder_link *link) {
    uint8_t hello[HELLO_BYTES];
    if (jd_os_receive(&link->socket, hello, 1) != 0) {
        hang_up(link);
        return;
    }
    if (!link->box->is_open && !link->is_last_try) jd_outbox_open(link->box);
    link->received = 0;
    if (send_at_once(link, hello, jd_outbox_put_hello(link->box, hello, link->token)))
        enter(link, LINK_GREETING, GREETING_PATIENCE);
    else hang_up(link);
}

// ---- Talking

// Returns false if the link is to be given up.
static bool take_packet(recorder_link *link, const packet *message) {
    uint8_t pong[PACKET_HEAD_BYTES + 2 * JD_VARINT_MAX];
    jd_reader in = jd_read(message->payload, message->size);
    uint64_t field = jd_get_varint(&in);
    if (message->type == PACKET_WELCOME) link->state = LINK_OPEN;
    if (message->type == PACKET_REFUSAL) {
        if (!link->was_refused && field <= jd_left(&in))
            jd_warn("the recorder at %s says: %.*s", link->address, (int)field,
                    (const char *)in.at);
        link->was_refused = true;
        return false;
    }
    if (message->type != PACKET_PING) return true;
    if (link->state == LINK_GREETING)
        return send_at_once(link, pong,
                            PUT_PACKET(pong, PACKET_PONG, field, (uint64_t)jd_monotonic_ns()));
    jd_outbox_answer_ping(link->box, field);
    return true;
}

static bool receive(recorder_link *link) {
    for (;;) {
        packet message;
        packet_state state = jd_find_packet(link->inbox, link->received, &message);
        if (state == PACKET_WHOLE) {
            if (!take_packet(link, &message)) return false;
            link->received -= PACKET_HEAD_BYTES + message.size;
            memmove(link->inbox, message.payload + message.size, link->received);
            continue;
        }
        size_t room = sizeof link->inbox - link->received;
        if (state == PACKET_DAMAGED || !room) return false;
        int64_t count = jd_os_receive(&link->socket, link->inbox + link->received, room);
        if (count <= 0) return count == 0;
        link->received += (size_t)count;
    }
}

// The pump may be in mid-pass, so a failure is left for receive() to meet.
void jd_link_send(recorder_link *link) {
    outbox *box = link->box;
    if (link->state != LINK_OPEN || box->sent == box->filled) return;
    int64_t count = jd_os_send(&link->socket, box->bytes + box->sent, box->filled - box->sent);
    if (count <= 0) return;
    box->sent += (size_t)count;
    link->bytes_sent += (uint64_t)count;
}

bool jd_link_tend(recorder_link *link) {
    bool is_due = jd_monotonic_ns() >= link->due;
    if (link->state == LINK_NONE && link->tried == link->known_count) {
        if (link->is_last_try) return false;
        if (is_due) begin_round(link);
    }
    if (link->state == LINK_NONE && is_due) {
        try_next_address(link);
        is_due = false;
    }
    if (link->state == LINK_CONNECTING) {
        if (jd_os_await_socket(&link->socket, false, true, 0)) greet(link);
        else if (is_due) hang_up(link);
    } else if (link->state != LINK_NONE) {
        if (!receive(link)) hang_up(link);
        else if (is_due) link->state = LINK_OPEN;
    }
    jd_link_send(link);
    return true;
}

bool jd_link_await(recorder_link *link, int milliseconds) {
    if (link->state == LINK_NONE) return false;
    bool has_more = link->state == LINK_OPEN && link->box->sent < link->box->filled;
    jd_os_await_socket(&link->socket, true, has_more || link->state == LINK_CONNECTING,
                       milliseconds);
    return true;
}

void jd_link_try_once_more(recorder_link *link) {
    link->is_last_try = true;
    if (link->state != LINK_NONE || !link->box->is_open) return;
    link->due = 0;
    begin_round(link);
}
