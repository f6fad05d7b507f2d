// The wire format: one process's events as a stream of bytes, for a socket or a plain file.
//
// It starts with WIRE_MAGIC and a 32-bit version, and goes on with packets. All is little-endian.
//
//     | 32 bits: type | 32 bits: size of the payload | 32 bits: checksum | payload |
//
// A payload is a series of varints, the packet's fields. Readers skip types that they do not know
// and fields beyond those that they know, and take a field that is missing for 0. A field of bytes
// is their count and then the bytes.
//
// A file may hold several streams, one behind the other. Any of them may stop short, even in the
// middle of a packet, so a reader that meets damage looks for the next WIRE_MAGIC.
#ifndef JUDDER_EVENT_WIRE_H
#define JUDDER_EVENT_WIRE_H

#include "event/segment.h"

#define WIRE_MAGIC "\x89JDW\r\n\x1a\n"

enum {
    WIRE_VERSION = 1,
    WIRE_MAGIC_BYTES = 8,
    WIRE_PREFACE_BYTES = WIRE_MAGIC_BYTES + 4,
    PACKET_HEAD_BYTES = 12,
    PACKET_LIMIT = 1 << 17, // of a payload
    TOKEN_LIMIT = 256,
    RUN_NAME_SIZE = 128,
    HELLO_BYTES = 1024 // are enough for the preface, PACKET_HELLO and PACKET_RUN
};

// Each line gives the fields.
typedef enum {
    // The first. Token, program and host as bytes; jd_monotonic_clock_id(), pid, jd_clock, the
    // monotonic time now and at the start of the stream, 1 if the program made events before that,
    // and as in process_facts: first_thread, first_span, inner_cost, outer_cost.
    PACKET_HELLO = 1,
    PACKET_CLOCK = 2,    // ticks and monotonic time of one moment; two come before any event
    PACKET_STRINGS = 3,  // offset, bytes: a piece of the segment's `strings`, which may come again
    PACKET_SITES = 4,    // the same for its `sites`
    PACKET_OPEN = 5,     // stream, then stream_facts in order; 1 + cpu, 128 + nice
    PACKET_EVENTS = 6,   // stream, base, then events up to the end, as jd_pack_events() has them
    PACKET_DESCRIBE = 7, // stream, then thread_details in order
    PACKET_CLOSE = 8,    // stream, then stream_ending in order
    PACKET_PASS = 9,     // the ticks before which all has been sent, trouble, lost zones and events
    PACKET_END = 10,     // the last. Ticks, 1 if the segment was scribbled on, exit_report
    PACKET_PONG = 11,    // a ping's field, monotonic time

    // From the recorder, with no preface.
    PACKET_PING = 12,    // anything
    PACKET_WELCOME = 13, // the clocks have been compared, and events may come
    PACKET_REFUSAL = 14, // the reason as bytes

    PACKET_RUN = 15, // the second in a file: as bytes, the name of the process's run
    PACKET_EXEC = 16 // ticks: the process calls exec. If no packet follows, that has succeeded.
} packet_type;

// ---- Writing, to memory that has room. These return the end of what they wrote.

uint8_t *jd_put_preface(uint8_t *at);
uint8_t *jd_put_fields(uint8_t *at, const uint64_t *fields, size_t count);
uint8_t *jd_put_field_of_bytes(uint8_t *at, const void *bytes, size_t size);
// Fills in the head of a packet whose payload lies behind it, up to `end`.
uint8_t *jd_seal_packet(uint8_t *head, packet_type type, uint8_t *end);

#define PUT_FIELDS(at, ...)                                                                        \
    jd_put_fields(at, (const uint64_t[]){__VA_ARGS__},                                             \
                  sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
#define PUT_PACKET(at, type, ...)                                                                  \
    jd_seal_packet(at, type, PUT_FIELDS((at) + PACKET_HEAD_BYTES, __VA_ARGS__))

// An event is its tag rotated left by 2, or 0 for the tag before with bit 30 flipped; the lower
// 32 bits of its ticks less those of the event before; and a record's payload.
// This takes at most 10 bytes for each word.
uint8_t *jd_pack_events(uint8_t *at, const uint64_t *words, size_t count);

// ---- Reading

typedef enum { PACKET_WHOLE, PACKET_PARTIAL, PACKET_DAMAGED } packet_state;

typedef struct {
    uint32_t type, size;
    const uint8_t *payload;
} packet;

// Looks at the packet that the bytes start with.
packet_state jd_find_packet(const uint8_t *bytes, size_t size, packet *found);
// The name in the PACKET_RUN of the stream that the bytes start with, or "".
void jd_run_of_stream(const uint8_t *bytes, size_t size, char name[RUN_NAME_SIZE]);

#endif
