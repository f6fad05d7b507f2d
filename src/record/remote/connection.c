#include "record/remote/connection.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/strings.h"
#include "base/units.h"

#define PING_INTERVAL (250 * MILLISECONDS)
#define HELLO_PATIENCE (10 * SECONDS)

enum {
    FIRST_PINGS = 8,

    TURN_BYTES = 512 << 10, // taken from one connection before the others get their turn
    // A program does not wait, and what the socket cannot take it drops. So bursts are read as they
    // come, and queued up to this much for all connections.
    QUEUE_BYTES = 1 << 30
};

_Static_assert(SPOOL_PIECE > PACKET_HEAD_BYTES + PACKET_LIMIT, "a queue shows a whole packet");

static void consume(connection *link, size_t size) {
    spool_take(&link->queue, size);
    link->position += size;
    link->shared->queued -= size;
}

static void close_connection(connection *link) {
    socket_close(link->socket);
    link->socket = -1;
}

JUDDER_PRINTF_(3, 4)
static void complain(connection *link, diagnostic_kind kind, const char *format, ...) {
    jd_error text;
    va_list arguments;
    va_start(arguments, format);
    jd_fail_va(&text, format, arguments);
    va_end(arguments);
    catalog *all = writer_catalog(link->shared->writer);
    uint32_t known = catalog_end(all, TABLE_DIAGNOSTICS);
    // A refused program tries again and again.
    if (catalog_diagnose(all, kind, 1, "%s", text.message) >= known)
        link->shared->warn(text.message);
}

// ---- The socket

static void send_packet(connection *link, const uint8_t *start, const uint8_t *end) {
    if (link->socket >= 0) socket_send(link->socket, start, (size_t)(end - start));
}

static void send_field(connection *link, packet_type type, uint64_t field) {
    uint8_t bytes[PACKET_HEAD_BYTES + JD_VARINT_MAX];
    send_packet(link, bytes, PUT_PACKET(bytes, type, field));
}

static void ping(connection *link) {
    link->pinged_at = jd_monotonic_ns();
    send_field(link, PACKET_PING, (uint64_t)link->pinged_at);
}

bool connection_has_room(const connection *link) {
    return link->socket >= 0 && spool_has_room(&link->queue) &&
           (spool_size(&link->queue) < SPOOL_PIECE ||
            (link->is_greeted && link->shared->queued < QUEUE_BYTES));
}

// A program that sends without a pause must not keep its packets from being taken.
static void receive(connection *link) {
    enum { PIECES_IN_TURN = 64 };
    static uint8_t piece[SPOOL_PIECE];
    for (int turn = 0; turn < PIECES_IN_TURN && connection_has_room(link); turn++) {
        ptrdiff_t count = socket_receive(link->socket, piece, sizeof piece);
        if (count == SOCKET_FAILED) close_connection(link);
        if (count < 0) return;
        spool_add(&link->queue, piece, (size_t)count);
        link->shared->queued += (size_t)count;
    }
}

// ---- The greeting

static void refuse_connection(connection *link, const char *reason) {
    uint8_t bytes[PACKET_HEAD_BYTES + 256];
    uint8_t *end =
        jd_put_field_of_bytes(bytes + PACKET_HEAD_BYTES, reason, jd_length_upto(reason, 250));
    send_packet(link, bytes, jd_seal_packet(bytes, PACKET_REFUSAL, end));
    complain(link, DIAGNOSTIC_CONNECTION_REFUSED, "a connection from %s was refused: %s",
             link->peer, reason);
    link->is_over = true;
}

// The time that this takes says nothing about the token.
static bool is_token(const char given[TOKEN_LIMIT + 1], const char *token) {
    char wanted[TOKEN_LIMIT + 1] = "";
    snprintf(wanted, sizeof wanted, "%s", token);
    unsigned differences = 0;
    for (size_t i = 0; i < sizeof wanted; i++) differences |= (unsigned)(given[i] ^ wanted[i]);
    return !differences;
}

static bool shares_clock(const connection *link) {
    return link->hello.clock_id && link->hello.clock_id == link->shared->clock_id;
}

static void welcome(connection *link) {
    link->is_welcome = true;
    send_field(link, PACKET_WELCOME, 0);
}

static void greet(connection *link) {
    jd_reader in = spool_peek(&link->queue);
    const uint8_t *start = in.at;
    jd_error why, reason;
    int64_t now = jd_monotonic_ns();
    hello_state state = wire_read_hello(&in, &link->hello, &why);
    if (state == HELLO_PARTIAL && link->socket >= 0 && now - link->accepted_at < HELLO_PATIENCE)
        return;
    if (!jd_left(&in) && state == HELLO_PARTIAL) {
        link->is_over = true; // somebody has only looked whether the port is open
    } else if (state == HELLO_PARTIAL || state == HELLO_FOREIGN) {
        refuse_connection(link, "what it sent is not the start of a wire stream");
    } else if (state == HELLO_UNUSABLE) {
        jd_fail(&reason, "its stream %.200s", why.message);
        refuse_connection(link, reason.message);
    } else if (link->shared->token && !is_token(link->hello.token, link->shared->token)) {
        refuse_connection(link,
                          "its token is wrong or missing; give both sides the same JUDDER_TOKEN");
    } else {
        consume(link, (size_t)(in.at - start));
        link->is_greeted = true;
        link->hello.facts.why_dropped = "while no recorder was there, or it could not keep up";
        if (shares_clock(link)) {
            welcome(link);
        } else {
            alignment_add(&link->clocks, link->earliest, link->hello.sent_at, now);
            ping(link);
        }
    }
}

// ---- Packets

int64_t connection_start(const connection *link) {
    return link->hello.started_at - link->clocks.offset;
}

static void align(connection *link) {
    if (link->reader && !shares_clock(link))
        wire_reader_align(link->reader, link->shared->origin + link->clocks.offset,
                          link->clocks.error);
}

static void take_pong(connection *link, const packet *pong) {
    jd_reader in = jd_read(pong->payload, pong->size);
    int64_t now = jd_monotonic_ns(), sent = (int64_t)jd_get_upto(&in, (uint64_t)now);
    int64_t theirs = (int64_t)jd_get_upto(&in, TIME_LIMIT);
    if (!in.failed && !shares_clock(link) && alignment_add(&link->clocks, sent, theirs, now))
        align(link);
    if (link->is_welcome) return;
    if (++link->pongs < FIRST_PINGS) ping(link);
    else welcome(link);
}

static void start_reading(connection *link) {
    remote_context *shared = link->shared;
    char early[UNIT_TEXT_SIZE];
    link->reader = wire_reader_create(shared->writer, shared->systems, &link->hello,
                                      shared->origin + link->clocks.offset);
    align(link);
    if (connection_start(link) < shared->origin - link->clocks.error)
        complain(link, DIAGNOSTIC_STARTED_EARLIER,
                 "%s on %s began %s before the trace; that is left out",
                 link->hello.facts.process.program, link->peer,
                 jd_format_duration(early, (double)(shared->origin - connection_start(link))));
}

static void end_early(connection *link, diagnostic_kind kind, const char *what) {
    const process_facts *process = &link->hello.facts.process;
    complain(link, kind,
             "the stream of %s (process %" PRIu32 " on %s) %s at byte %" PRIu64
             "; what came before is kept",
             process->program, process->pid, link->peer, what, link->position);
    link->is_over = true;
}

// Returns whether more is waiting.
static bool take_packets(connection *link, uint64_t until) {
    while (!link->is_over) {
        jd_reader in = spool_peek(&link->queue);
        packet next;
        if (link->position >= until) return true;
        packet_state found = jd_find_packet(in.at, jd_left(&in), &next);
        if (found == PACKET_PARTIAL) break;
        wire_state state = found == PACKET_WHOLE ? WIRE_GOES_ON : WIRE_DAMAGED;
        if (found == PACKET_WHOLE && next.type == PACKET_PONG) {
            take_pong(link, &next);
        } else if (!link->shared->has_origin) {
            return false;
        } else if (found == PACKET_WHOLE) {
            if (!link->reader) start_reading(link);
            state = wire_reader_take(link->reader, &next);
        }
        link->is_damaged = state == WIRE_DAMAGED;
        if (link->is_damaged) end_early(link, DIAGNOSTIC_DAMAGED, "is damaged");
        else consume(link, PACKET_HEAD_BYTES + next.size);
        link->is_over |= state == WIRE_ENDED;
    }
    if (link->socket < 0 && link->reader && wire_reader_is_at_exec(link->reader))
        link->is_over = true;
    if (!link->is_over && link->socket < 0 && link->shared->has_origin)
        end_early(link, DIAGNOSTIC_CUT_SHORT, "broke off, as when a program is killed,");
    return false;
}

bool connection_serve(connection *link) {
    if (link->is_over) return false;
    receive(link);
    if (!link->is_greeted) greet(link);
    if (!link->is_greeted) return false;
    bool is_behind = take_packets(link, link->position + TURN_BYTES);
    // An answer that waits in the queue tells nothing.
    if (!is_behind && link->is_welcome && !shares_clock(link) &&
        jd_monotonic_ns() - link->pinged_at > PING_INTERVAL)
        ping(link);
    return is_behind;
}

void connection_finish(connection *link) {
    if (link->is_greeted) take_packets(link, UINT64_MAX);
    process_end_kind if_cut = link->is_damaged    ? END_UNKNOWN
                              : link->socket >= 0 ? END_RUNNING
                                                  : END_ABRUPT;
    close_connection(link);
    if (link->reader) {
        int64_t end = wire_reader_finish(link->reader, if_cut);
        link->shared->latest = GREATER(link->shared->latest, end);
    }
    link->shared->queued -= spool_size(&link->queue);
    spool_free(&link->queue);
}
