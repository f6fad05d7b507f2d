// Turns what a pump reads into packets of the wire format, and holds them until they are sent.
// When it is full the pump stands still, so its memory is all that a slow network ever costs.
#ifndef JUDDER_CLIENT_CAPTURE_OUTBOX_H
#define JUDDER_CLIENT_CAPTURE_OUTBOX_H

#include "base/clock.h"
#include "event/pump.h"
#include "event/wire.h"

enum { OUTBOX_BYTES = 4 << 20 };

// Start from zeroed memory.
typedef struct {
    // Called when enough has gathered to be worth sending.
    void (*offer)(void);
    bool is_open; // it has a session, and has not put the end into it
    bool has_past;
    bool has_events; // other than the comings and goings of systems
    clock_pair start;
    int64_t clock_at; // when the clocks were last read
    uint64_t packets, packets_at_pass, packets_at_clock;
    uint64_t mishaps_at_pass; // a sum that grows with each loss and each new trouble
    uint32_t settled[2];      // of the strings and the sites, the bytes that will not come again
    uint32_t last_passes;
    pump reader;
    size_t sent, filled;
    uint8_t bytes[OUTBOX_BYTES];
} outbox;

// Begins a session, and with it a stream. Whatever an earlier one left is dropped.
void jd_outbox_open(outbox *box);
// Writes what has to go before the stream's other packets, to HELLO_BYTES of memory.
uint8_t *jd_outbox_put_hello(const outbox *box, uint8_t *at, const char *token);
// Takes in what the program has written, as far as there is room. Returns the count of words.
uint64_t jd_outbox_fill(outbox *box);
void jd_outbox_answer_ping(outbox *box, uint64_t ping);
// Takes in the rest and ends the stream. Call it until the outbox is no longer open.
void jd_outbox_finish(outbox *box, bool has_exited);
// Takes in all that has been written, and says that an exec follows. Returns false if there was no
// room, and it has to be called again.
bool jd_outbox_announce_exec(outbox *box);
// Says that the exec has failed.
void jd_outbox_deny_exec(outbox *box);
// Ends the session, with or without the stream.
void jd_outbox_close(outbox *box);

#endif
