#include "client/capture/outbox.h"

#include <limits.h>
#include <string.h>

#include "base/macros.h"
#include "base/strings.h"
#include "client/dictionary.h"
#include "client/gates.h"
#include "client/process.h"
#include "client/readers.h"

enum {
    OFFER_BYTES = 128 << 10, // small enough to be sent from the cache
    DICTIONARY_PIECE = 64 << 10,
    LEAST_CLOCK_INTERVAL_NS = 1000000, // for the rate between two readings to be of use
    CLOCK_INTERVAL_NS = 100000000
};

_Static_assert(LARGE_BLOCK_BYTES / 8 * 10 + 32 < PACKET_LIMIT, "a block fits a packet");

// ---- Room

// Makes sure of room for a packet of any size, and a few small ones.
static bool make_packet_room(outbox *box) {
    if (box->filled - box->sent >= OFFER_BYTES) box->offer();
    // Moving is put off until it frees much, and costs nothing in the usual case.
    if (box->sent == box->filled || box->sent >= OUTBOX_BYTES / 2) {
        memmove(box->bytes, box->bytes + box->sent, box->filled - box->sent);
        box->filled -= box->sent;
        box->sent = 0;
    }
    bool is_full = box->filled + PACKET_LIMIT + HELLO_BYTES > OUTBOX_BYTES;
    if (jd_process.reader_is_held_up != is_full) {
        jd_process.reader_is_held_up = is_full;
        if (is_full) jd_beat(jd_process.shared, INT_MAX);
    }
    return !is_full;
}

static uint8_t *next_payload(outbox *box) { return box->bytes + box->filled + PACKET_HEAD_BYTES; }

static void add_packet(outbox *box, packet_type type, uint8_t *end) {
    box->filled = (size_t)(jd_seal_packet(box->bytes + box->filled, type, end) - box->bytes);
    box->packets++;
}

#define ADD_PACKET(box, type, ...) add_packet(box, type, PUT_FIELDS(next_payload(box), __VA_ARGS__))

// ---- The dictionary

// Any record may name any entry, so all of them go ahead of it. While one is being written, what is
// new is sent as it is, and again the next time.
static bool add_dictionary_part(outbox *box, packet_type type, const void *start, uint32_t size) {
    uint32_t *settled = &box->settled[type == PACKET_SITES];
    bool is_final = jd_dictionary_is_quiet();
    for (uint32_t at = *settled; at < size;) {
        if (!make_packet_room(box)) return false;
        uint32_t piece = LESSER(size - at, DICTIONARY_PIECE);
        uint8_t *bytes = PUT_FIELDS(next_payload(box), at, piece);
        jd_copy_racing(bytes, (const char *)start + at, piece);
        add_packet(box, type, bytes + piece);
        at += piece;
        if (is_final) *settled = at;
    }
    return true;
}

static bool can_take_more(void *context) {
    const segment *shared = jd_process.shared;
    uint32_t strings = shared->header.string_bytes, sites = shared->header.site_count;
    return add_dictionary_part(context, PACKET_STRINGS, shared->strings,
                               LESSER(strings, SEGMENT_STRING_BYTES)) &&
           add_dictionary_part(context, PACKET_SITES, shared->sites,
                               LESSER(sites, SEGMENT_SITES) * (uint32_t)sizeof(segment_site)) &&
           make_packet_room(context);
}

// ---- Streams

static void add_opening(void *box, uint32_t stream, const stream_facts *facts) {
    ADD_PACKET(box, PACKET_OPEN, stream, facts->opened_at, facts->thread, facts->tid, facts->flags,
               facts->stack_kib, (uint64_t)(1 + facts->cpu), (uint64_t)(128 + facts->nice),
               facts->realtime_priority);
}

static bool holds_an_event(const uint64_t *words, size_t count) {
    for (size_t at = 0; at < count; at += 1 + jd_word_length(words[at]))
        if (jd_word_kind(words[at]) != WORD_RECORD || jd_word_type(words[at]) != RECORD_SYSTEM)
            return true;
    return false;
}

static void add_words(void *context, uint32_t stream, const uint64_t *words, size_t count,
                      uint64_t base) {
    outbox *box = context;
    box->has_events = box->has_events || holds_an_event(words, count);
    add_packet(box, PACKET_EVENTS,
               jd_pack_events(PUT_FIELDS(next_payload(box), stream, base), words, count));
}

static void add_description(void *box, uint32_t stream, thread_details details) {
    ADD_PACKET(box, PACKET_DESCRIBE, stream, details.name, details.group, details.os_name,
               details.stack_kib);
}

static void add_closing(void *box, uint32_t stream, const stream_ending *ending) {
    ADD_PACKET(box, PACKET_CLOSE, stream, ending->has_exited, ending->ticks, ending->dropping_since,
               ending->lost.zones, ending->lost.events);
}

// ---- The stream as a whole

static void add_clock(outbox *box, clock_pair reading) {
    ADD_PACKET(box, PACKET_CLOCK, reading.ticks, (uint64_t)reading.ns);
}

void jd_outbox_open(outbox *box) {
    static const pump_hooks hooks = {can_take_more, add_opening, add_words, add_description,
                                     add_closing};
    memset(&box->is_open, 0, offsetof(outbox, reader.streams) - offsetof(outbox, is_open));
    memset(box->reader.is_adopted, 0, sizeof box->reader.is_adopted);
    box->sent = box->filled = 0;
    box->is_open = true;
    box->has_past = jd_process.threads >= jd_process.shared->header.process.first_thread;
    add_clock(box, box->start = jd_read_clocks(jd_process.clock));
    jd_process_begin_session();
    jd_pump_start(&box->reader, jd_process.shared, &hooks, box);
}

uint8_t *jd_outbox_put_hello(const outbox *box, uint8_t *at, const char *token) {
    const process_facts *facts = &jd_process.shared->header.process;
    char host[OS_HOST_SIZE];
    jd_os_host_name(host);
    uint8_t *head = jd_put_preface(at);
    at = jd_put_field_of_bytes(head + PACKET_HEAD_BYTES, token, jd_length_upto(token, TOKEN_LIMIT));
    at = jd_put_field_of_bytes(at, facts->program,
                               jd_length_upto(facts->program, sizeof facts->program));
    at = jd_put_field_of_bytes(at, host, strlen(host));
    at = PUT_FIELDS(at, jd_monotonic_clock_id(), facts->pid, facts->clock,
                    (uint64_t)jd_monotonic_ns(), (uint64_t)box->start.ns, box->has_past,
                    facts->first_thread, facts->first_span, facts->inner_cost, facts->outer_cost);
    return jd_seal_packet(head, PACKET_HELLO, at);
}

// Returns whether a whole pass is done.
static bool make_pass(outbox *box) {
    int64_t now = jd_monotonic_ns();
    // A program may wait for days with no recorder, and must not fill the outbox with readings.
    bool has_news = box->packets_at_pass != box->packets_at_clock || box->sent == box->filled;
    // Events after the last reading go by the rate so far, which is rough at first.
    int64_t interval = LESSER(box->clock_at - box->start.ns, CLOCK_INTERVAL_NS);
    bool is_due = !box->clock_at || (has_news && now - box->clock_at >= interval);
    if (is_due && make_packet_room(box)) {
        while (jd_monotonic_ns() - box->start.ns < LEAST_CLOCK_INTERVAL_NS) jd_os_back_off(8);
        clock_pair reading = jd_read_clocks(jd_process.clock);
        add_clock(box, reading);
        box->clock_at = reading.ns;
        box->packets_at_clock = box->packets + 1; // with the pass
    }
    if (!jd_pump_pass(&box->reader, jd_now())) return false;
    const segment_header *header = &jd_process.shared->header;
    uint32_t trouble = header->trouble;
    loss_count lost = jd_loss_so_far(&header->lost);
    uint64_t mishaps = trouble + lost.zones + lost.events;
    if (box->packets == box->packets_at_pass && mishaps == box->mishaps_at_pass) return true;
    if (!make_packet_room(box)) return false;
    ADD_PACKET(box, PACKET_PASS, box->reader.until, trouble, lost.zones, lost.events);
    box->packets_at_pass = box->packets;
    box->mishaps_at_pass = mishaps;
    return true;
}

uint64_t jd_outbox_fill(outbox *box) {
    uint64_t before = box->reader.words_read;
    if (box->reader.is_broken) jd_outbox_finish(box, false);
    else if (box->is_open) make_pass(box);
    return box->reader.words_read - before;
}

void jd_outbox_answer_ping(outbox *box, uint64_t ping) {
    if (!box->is_open || !make_packet_room(box)) return;
    ADD_PACKET(box, PACKET_PONG, ping, (uint64_t)jd_monotonic_ns());
    box->packets--;
}

// The first pass may be the rest of one that began long ago.
static bool make_last_passes(outbox *box) {
    for (; box->last_passes < 2; box->last_passes++)
        if (!make_pass(box)) return false;
    return true;
}

bool jd_outbox_announce_exec(outbox *box) {
    if (!box->is_open) return true;
    if (!make_last_passes(box) || !make_packet_room(box)) return false;
    ADD_PACKET(box, PACKET_EXEC, jd_now());
    return true;
}

// Any packet would do.
void jd_outbox_deny_exec(outbox *box) {
    box->last_passes = 0;
    if (box->is_open && make_packet_room(box)) add_clock(box, jd_read_clocks(jd_process.clock));
}

void jd_outbox_finish(outbox *box, bool has_exited) {
    if (!box->is_open || !make_last_passes(box)) return;
    uint64_t now = jd_now();
    if (!jd_pump_close_all(&box->reader, has_exited, now) || !make_packet_room(box)) return;
    if (has_exited) jd_report_exit(EXIT_REPORT_ORDERLY);
    ADD_PACKET(box, PACKET_END, now, box->reader.is_broken, jd_process.shared->header.exit_report);
    jd_outbox_close(box);
}

void jd_outbox_close(outbox *box) {
    if (!box->is_open) return;
    box->is_open = false;
    jd_pump_stop(&box->reader);
    jd_gates_refresh();
}
