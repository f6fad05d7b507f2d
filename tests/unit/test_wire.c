// The wire format, the list of open zones and the alignment of clocks, against plain references.
#include <stdlib.h>

#include "event/nesting.h"
#include "formats/import/import.h"
#include "ingest/wire_reader.h"
#include "record/remote/alignment.h"
#include "support/property.h"

enum { WORDS = 600, SITES = 5 };

typedef struct {
    uint64_t words[WORDS + 8];
    size_t count, begins;
} event_list;

// Records are of a type that nobody knows, with payloads that look like events.
static void make_events(dice *luck, event_list *out, bool with_mistakes) {
    uint32_t open[WORDS], depth = 0, ticks = 1000;
    *out = (event_list){0};
    while (out->count < WORDS) {
        uint32_t site = 1 + roll(luck, SITES), length = roll(luck, 5), tag;
        if (one_in(luck, 6)) tag = jd_record_tag((record_type)(1000 + roll(luck, 9)), length);
        else if (with_mistakes && one_in(luck, 12)) tag = site;
        else if (depth && one_in(luck, 2)) tag = open[--depth];
        else tag = (open[depth++] = site) | JUDDER_TAG_BEGIN_, out->begins++;
        ticks += (uint32_t)roll_magnitude(luck, 20);
        out->words[out->count++] = (uint64_t)tag << 32 | ticks;
        for (; tag >> 31 && length; length--)
            out->words[out->count++] = one_in(luck, 2) ? out->words[0] : roll_bits(luck);
    }
}

// ---- Open zones

static void ignore_edges(void *context, edge *edges, size_t count) {
    (void)context, (void)edges, (void)count;
}

static bool ignore_record(void *context, unsigned type, uint64_t ticks, const uint64_t *payload,
                          uint32_t length) {
    (void)context, (void)type, (void)ticks, (void)payload, (void)length;
    return true;
}

static void ignore_mistake(void *context, nesting_mistake mistake, uint32_t site, uint64_t count) {
    (void)context, (void)mistake, (void)site, (void)count;
}

static uint32_t no_flags(void *context, uint32_t site) {
    (void)context, (void)site;
    return 0;
}

static void open_zones_are_those_of_the_nesting(dice *luck) {
    static const nesting_hooks hooks = {ignore_edges, ignore_record, ignore_mistake, no_flags};
    static nesting reference;
    event_list events;
    open_zones open = {0};
    make_events(luck, &events, true);
    jd_nesting_start(&reference, &hooks, NULL);
    assert_true(jd_nesting_read(&reference, events.words, events.count, 0));
    jd_follow_zones(&open, events.words, events.count, 0);
    assert_int_equal(open.count, reference.depth);
    for (uint32_t i = 0; i < open.count; i++)
        assert_int_equal(open.zones[i].site, reference.open[i].site);
}

// ---- Streams

typedef struct {
    uint8_t bytes[16 << 10];
    size_t packets[16], packet_count, size;
} stream_bytes;

static uint8_t *next_payload(stream_bytes *out) {
    return out->bytes + out->size + PACKET_HEAD_BYTES;
}

static void add(stream_bytes *out, uint32_t type, uint8_t *end) {
    out->packets[out->packet_count++] = out->size;
    out->size =
        (size_t)(jd_seal_packet(out->bytes + out->size, (packet_type)type, end) - out->bytes);
}

// As a later client might write it: with a packet, records and fields that are unknown today.
static void make_stream(stream_bytes *out, const event_list *events) {
    static const segment_site sites[SITES + 1];
    *out = (stream_bytes){.size = WIRE_PREFACE_BYTES};
    jd_put_preface(out->bytes);
    add(out, PACKET_HELLO, PUT_FIELDS(next_payload(out), 0, 0, 0, 0, 42));
    add(out, PACKET_CLOCK, PUT_FIELDS(next_payload(out), 0, 0));
    add(out, PACKET_CLOCK, PUT_FIELDS(next_payload(out), 1000000, 500000, 7, 7));
    add(out, 4711, PUT_FIELDS(next_payload(out), 1, 2, 3));
    add(out, PACKET_SITES,
        jd_put_field_of_bytes(PUT_FIELDS(next_payload(out), 0), sites, sizeof sites));
    add(out, PACKET_OPEN, PUT_FIELDS(next_payload(out), 1, 0, 1, 77));
    add(out, PACKET_EVENTS,
        jd_pack_events(PUT_FIELDS(next_payload(out), 1, 0), events->words, events->count));
    add(out, PACKET_END, PUT_FIELDS(next_payload(out), 0));
}

static trace *import_stream(const stream_bytes *in) {
    input_stream *bytes = bytes_from_memory("stream", in->bytes, in->size);
    trace *file = import_bytes(bytes, &(import_options){0}, &(jd_error){0});
    bytes_close(bytes);
    return file;
}

static void a_stream_is_read_past_what_is_unknown(dice *luck) {
    event_list events;
    stream_bytes stream;
    make_events(luck, &events, false);
    make_stream(&stream, &events);
    trace *file = import_stream(&stream);
    assert_non_null(file);
    assert_true(trace_get_facts(file).complete);
    const extent *zones = trace_extent(file, trace_find_track(file, TRACK_THREAD));
    assert_int_equal(zones->count, events.begins);

    size_t last = 0;
    for (size_t at = 0; at < events.count; at++) {
        last = at;
        if (jd_word_kind(events.words[at]) == WORD_RECORD) at += jd_word_length(events.words[at]);
    }
    int64_t off = trace_get_facts(file).duration - jd_word_ticks(events.words[last]) / 2;
    assert_true(llabs(off) <= 2);
    trace_close(file);
}

static void any_changed_bit_is_noticed(dice *luck) {
    event_list events;
    stream_bytes stream;
    make_events(luck, &events, false);
    make_stream(&stream, &events);
    stream.bytes[roll(luck, stream.size)] ^= (uint8_t)(1 << roll(luck, 8));
    trace *file = import_stream(&stream);
    assert_true(!file || !trace_get_facts(file).complete);
    if (file) trace_close(file);
}

// Behind a sound checksum, whatever is made of it has to be a sound trace.
static void nonsense_gives_a_readable_trace(dice *luck) {
    event_list events;
    stream_bytes stream;
    make_events(luck, &events, true);
    make_stream(&stream, &events);
    for (uint32_t changes = 1 + roll(luck, 6); changes; changes--) {
        size_t which = 1 + roll(luck, stream.packet_count - 2);
        uint8_t *head = stream.bytes + stream.packets[which],
                *end = stream.bytes + stream.packets[which + 1];
        head[PACKET_HEAD_BYTES + roll(luck, (size_t)(end - head) - PACKET_HEAD_BYTES)] =
            (uint8_t)roll(luck, 256);
        jd_seal_packet(head, (packet_type)(one_in(luck, 8) ? roll(luck, 12) : head[0]), end);
    }
    trace *file = import_stream(&stream);
    assert_non_null(file);
    diagnostic_array found = {0};
    size_t of_the_stream = trace_diagnostics(file, &found);
    assert_int_equal(found.count, of_the_stream);
    ARRAY_FREE(found);
    trace_close(file);
}

// ---- Clocks

static void an_alignment_is_within_its_error(dice *luck) {
    int64_t offset = roll_between(luck, -1000000000000, 1000000000000), now = 1, least = INT64_MAX;
    alignment best = {0};
    for (int ping = 0; ping < 8; ping++) {
        int64_t there = 1 + roll_magnitude(luck, 20), back = 1 + roll_magnitude(luck, 20);
        alignment_add(&best, now, now + there + offset, now + there + back);
        now += there + back;
        least = LESSER(least, there + back);
        assert_true(llabs(best.offset - offset) <= best.error);
    }
    assert_true(best.error <= least / 2 + now / 10000 + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(open_zones_are_those_of_the_nesting, 300),
        PROPERTY(a_stream_is_read_past_what_is_unknown, 60),
        PROPERTY(any_changed_bit_is_noticed, 200),
        PROPERTY(nonsense_gives_a_readable_trace, 300),
        PROPERTY(an_alignment_is_within_its_error, 300),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
