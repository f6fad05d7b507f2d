// forge NAME writes a hostile file in one of Judder's own formats to stdout, with sound checksums.
// tests/process/hostile.test.mjs says what has to become of each.
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "event/ring.h"
#include "event/wire.h"
#include "event/word.h"
#include "store/events/builtin.h"
#include "store/index/node.h"

static jd_buffer file, payload;

static void put_all(jd_buffer *out, const uint64_t *fields, size_t count) {
    for (size_t i = 0; i < count; i++) jd_put_varint(out, fields[i]);
}

#define PUT(out, ...)                                                                              \
    put_all(out, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

// ---- The trace file

static chunk_sink sink;

static void start_trace(void) {
    sink_start(&sink, STDOUT_FILENO, 0);
    sink_file_header(&sink);
}

// These take the payload.
static uint64_t put_chunk(chunk_kind kind) {
    uint64_t offset = sink_packed_chunk(&sink, kind, &payload);
    payload.count = 0;
    return offset;
}

static void put_raw_chunk(chunk_kind kind, bool is_packed, uint32_t stated_size) {
    jd_buffer *out = &sink.unwritten;
    size_t header = out->count;
    jd_put_bytes(out, (uint8_t[]){0xd7, 'J', 'd', 0x9c, (uint8_t)kind, is_packed}, 6);
    jd_put_fixed(out, stated_size, 4);
    jd_put_fixed(out, crc32_z(0, payload.items, payload.count), 4);
    jd_put_fixed(out, crc32_z((uint32_t)sink.offset, out->items + header, out->count - header), 4);
    jd_put_bytes(out, payload.items, payload.count);
    sink.offset += out->count - header;
    payload.count = 0;
}

static void put_checkpoint(uint64_t catalog_at, const uint64_t *roots, size_t count) {
    PUT(&payload, 1, 1000, 0, 0, catalog_at, INDEX_VERSION, sink.offset, count);
    for (size_t i = 0; i < count; i++) PUT(&payload, i ? roots[i - 1] + 1 : 1, roots[i]);
    put_chunk(CHUNK_CHECKPOINT);
}

static uint64_t put_tracks(uint32_t count, track_kind kind) {
    PUT(&payload, 0);
    for (uint32_t id = 1; id <= count; id++) PUT(&payload, TABLE_TRACKS + 1, id, 2, 1, kind);
    return put_chunk(CHUNK_CATALOG);
}

static void chunk_size(void) { put_raw_chunk(CHUNK_BLOCK, false, UINT32_MAX); }

// A zstd frame of blocks that each repeat a zero 128 KiB times.
static void put_zeros(uint64_t stated_size, size_t blocks) {
    enum { SINGLE_SEGMENT_WITH_SIZE = 0xe0, RUN = 2 };
    jd_put_fixed(&payload, ZSTD_MAGICNUMBER, 4);
    jd_put_fixed(&payload, SINGLE_SEGMENT_WITH_SIZE, 1);
    jd_put_fixed(&payload, stated_size, 8);
    while (blocks--) jd_put_fixed(&payload, ZSTD_BLOCKSIZE_MAX << 3 | RUN | !blocks, 4);
    put_raw_chunk(CHUNK_SUMMARY, true, (uint32_t)payload.count);
}

static void frame_size(void) { put_zeros(UINT64_C(1) << 40, 1); }

static void chunk_ratio(void) {
    for (int i = 0; i < 100; i++) put_zeros(CHUNK_LIMIT, CHUNK_LIMIT / ZSTD_BLOCKSIZE_MAX);
}

static void overlapping_chunks(void) {
    enum { COUNT = 500000 };
    for (uint32_t i = 1; i <= COUNT; i++)
        put_raw_chunk(CHUNK_CHECKPOINT, false, (COUNT - i) * CHUNK_HEADER_SIZE + i % 2);
}

static void catalog_id(void) {
    PUT(&payload, 0, TABLE_TRACKS + 1, UINT32_MAX, 1, 1);
    put_checkpoint(put_chunk(CHUNK_CATALOG), NULL, 0);
}

// Every table is as long as it may be, and the strings are too long.
static void catalog_size(void) {
    enum { STRING_BYTES = 1 << 20 };
    PUT(&payload, 0, 0, STRING_LIMIT - 1, 0, TABLE_SITES + 1, SITE_LIMIT - 1, 0,
        TABLE_PROCESSES + 1, PROCESS_LIMIT - 1, 0, TABLE_TRACKS + 1, TRACK_LIMIT - 1, 1, 1,
        TABLE_STACKS + 1, STACK_LIMIT - 1, 0, TABLE_MODULES + 1, MODULE_LIMIT - 1, 0,
        TABLE_LOCATIONS + 1, LOCATION_LIMIT - 1, 0);
    put_chunk(CHUNK_CATALOG);
    for (uint32_t id = 1; id <= STRING_BYTES_LIMIT / STRING_BYTES + 9; id++) {
        PUT(&payload, 0, 0, id, STRING_BYTES);
        ARRAY_RESERVE(payload, payload.count + STRING_BYTES);
        memset(payload.items + payload.count, 'x', STRING_BYTES);
        payload.count += STRING_BYTES;
        put_chunk(CHUNK_CATALOG);
    }
}

static void block_count(void) {
    PUT(&payload, 1, TRACK_COUNTER, 0, UINT64_C(1) << 40);
    put_chunk(CHUNK_BLOCK);
}

static void column_size(void) {
    PUT(&payload, 1, TRACK_THREAD, 0, 0, 0, 0, 0, 0, UINT64_C(1) << 40, 1, 0);
    put_chunk(CHUNK_BLOCK);
}

// A block of events carries a copy of its schema.
static void start_events(const event_kind *kind) {
    jd_buffer schema = {0};
    schema_encode(kind, SCHEMA_WITHOUT_HELP, &schema);
    PUT(&payload, 1, TRACK_EVENTS, 0, 0);
    jd_put_sized(&payload, schema.items, schema.count);
    ARRAY_FREE(schema);
}

static void event_count(void) {
    start_events(&message_events);
    PUT(&payload, BLOCK_ITEMS_LIMIT, 0, 0, 0, 0);
    put_chunk(CHUNK_BLOCK);
}

static void schema_name(void) {
    event_kind kind = message_events;
    kind.name = "x\"; DROP TABLE zone";
    start_events(&kind);
    PUT(&payload, 1, 0, 0, 0, 0);
    put_chunk(CHUNK_BLOCK);
}

static void stack_cycle(void) {
    PUT(&payload, 0, TABLE_STACKS + 1, 1, 2, 1, 1);
    put_checkpoint(put_chunk(CHUNK_CATALOG), NULL, 0);
}

// This one is sound: zones and samples of two kinds that no release has yet.
static void later_kinds(void) {
    enum { FIBER = 200, HEAP };
    catalog all = {0};
    catalog_set_kind(
        &all, FIBER,
        (catalog_kind){catalog_add_string(&all, "fiber"), FORM_ZONES, .is_estimated = 1});
    catalog_set_kind(
        &all, HEAP,
        (catalog_kind){catalog_add_string(&all, "heap"), FORM_SAMPLES, .of_integers = 1});
    uint32_t fiber = catalog_add_track(&all, (catalog_track){.kind = FIBER});
    uint32_t heap = catalog_add_track(&all, (catalog_track){.kind = HEAP});
    uint32_t site = catalog_add_named_site(&all, "job");
    PUT(&payload, 0);
    catalog_save(&all, &sink, &payload);
    uint64_t catalog_at = put_chunk(CHUNK_CATALOG), first_block = sink.offset;
    catalog_free(&all);

    block zones = {0};
    block_encoder encoder = {0};
    ARRAY_PUSH(zones.edges, (edge){100, site, EDGE_BEGIN});
    ARRAY_PUSH(zones.edges, (edge){300, site, EDGE_END});
    PUT(&encoder.head, fiber, FIBER, 0);
    encode_zones(&encoder, &zones);
    sink_chunk(&sink, CHUNK_BLOCK, &encoder.head);
    block_encoder_free(&encoder);
    block_free(&zones);
    PUT(&payload, heap, HEAP, 0, 1, 500);
    jd_put_signed(&payload, 7);
    put_chunk(CHUNK_BLOCK);
    PUT(&payload, 1, 1000, 0, 0, catalog_at, INDEX_VERSION, first_block, 0);
    put_chunk(CHUNK_CHECKPOINT);
}

static void index_rows(void) {
    enum { ROOTS = 30, TRACKS = 100000 };
    uint64_t catalog_at = put_tracks(TRACKS, TRACK_THREAD), roots[ROOTS];
    for (int i = 0; i < ROOTS; i++) {
        uint64_t inside = put_chunk(CHUNK_TIER);
        PUT(&payload, 0, 0);
        for (int row = 0; row < TRACKS; row++)
            PUT(&payload, 0, 0, 0, 0, 1, 0, inside - 1, 0, 1, 0, 0, 0);
        roots[i] = put_chunk(CHUNK_NODE);
    }
    put_checkpoint(catalog_at, roots, ROOTS);
}

static void put_zones(block *content) {
    static block_encoder encoder;
    block_write(&encoder, &sink, content);
    content->edges.count = 0;
}

// Each row names a child of its own that is not there, and that has all blocks under it.
static void missing_nodes(void) {
    enum { TRACKS = 10000 };
    uint64_t catalog_at = put_tracks(TRACKS, TRACK_THREAD);
    static block content;
    for (content.track = 1; content.track <= TRACKS; content.track++) {
        ARRAY_PUSH(content.edges, (edge){1, 1, EDGE_BEGIN});
        ARRAY_PUSH(content.edges, (edge){2, 1, EDGE_END});
        put_zones(&content);
    }
    PUT(&payload, 1, 0);
    for (uint64_t at = sink.offset - TRACKS; at < sink.offset; at++)
        PUT(&payload, 0, 0, 0, 0, 1, 0, at - 1, at - FILE_HEADER_SIZE, 0, 1, 2, 1, 0);
    uint64_t root = put_chunk(CHUNK_NODE);
    put_checkpoint(catalog_at, &root, 1);
}

static void open_zones_of_tracks(void) {
    static block content;
    for (content.track = 1; content.track <= OPEN_AT_ONCE_LIMIT / DEPTH_LIMIT + 1;
         content.track++) {
        while (content.edges.count < DEPTH_LIMIT)
            ARRAY_PUSH(content.edges, (edge){0, 1, EDGE_BEGIN});
        put_zones(&content);
    }
}

// Two frames, with the last numbers and times that there are.
static void late_frames(void) {
    static block content;
    uint64_t last = (uint64_t)TIME_LIMIT;
    for (content.track = 1; content.track <= 2; content.track++) {
        content.kind = content.track == 1 ? TRACK_THREAD : TRACK_FRAMES;
        for (int i = 0; i < 2; i++) {
            content.before = i ? last - 1 : 0;
            ARRAY_PUSH(content.edges, (edge){i, 1, EDGE_BEGIN});
            ARRAY_PUSH(content.edges, (edge){i ? TIME_LIMIT - 1 : 1, 1, EDGE_END});
            put_zones(&content);
        }
    }
}

// ---- The wire format

static void put_packet(packet_type type) {
    size_t head = file.count;
    ARRAY_COVER(file, head + PACKET_HEAD_BYTES - 1);
    jd_put_bytes(&file, payload.items, payload.count);
    jd_seal_packet(file.items + head, type, file.items + file.count);
    payload.count = 0;
}

static void start_wire(void) {
    ARRAY_COVER(file, WIRE_PREFACE_BYTES - 1);
    jd_put_preface(file.items);
    put_packet(PACKET_HELLO);
    for (uint64_t time = 0; time <= 1000000; time += 1000000) {
        PUT(&payload, time, time);
        put_packet(PACKET_CLOCK);
    }
    PUT(&payload, 0, 2 * sizeof(segment_site));
    ARRAY_COVER(payload, payload.count + 2 * sizeof(segment_site) - 1);
    put_packet(PACKET_SITES);
}

static void open_stream(uint64_t stream, uint64_t thread) {
    PUT(&payload, stream, 1, thread, thread);
    put_packet(PACKET_OPEN);
}

static void packet_size(void) {
    jd_put_fixed(&file, PACKET_EVENTS, 4);
    jd_put_fixed(&file, UINT32_MAX, 8);
}

static void stream_id(void) { open_stream(UINT32_MAX, 1); }

static void string_offset(void) {
    PUT(&payload, UINT64_C(1) << 40, 1, 'x');
    put_packet(PACKET_STRINGS);
}

static void open_zones_of_streams(void) {
    for (uint64_t stream = 1; stream <= 1100; stream++) {
        open_stream(stream, stream);
        PUT(&payload, stream, 0);
        for (int i = 0; i < DEPTH_LIMIT / 2; i++) PUT(&payload, 1 << 2 | WORD_BEGIN, 1);
        put_packet(PACKET_EVENTS);
    }
}

// Frames from far ahead have to wait, while one pass after the other goes by.
static void waiting_frames(void) {
    open_stream(1, 1);
    for (int packets = 0; packets < 5; packets++) {
        PUT(&payload, 1, UINT64_C(1) << 40);
        for (int i = 0; i < 10000; i++)
            PUT(&payload, jd_record_tag(RECORD_FRAME, 1) << 2 | WORD_RECORD, 1, 1);
        put_packet(PACKET_EVENTS);
    }
    for (uint64_t pass = 0; pass < 20000; pass++) {
        PUT(&payload, pass);
        put_packet(PACKET_PASS);
    }
}

// ---- The ring

static void put_ring(uint32_t slot_count, uint32_t string_bytes) {
    ring_header header = {RING_MAGIC,          RING_VERSION,
                          slot_count,          .string_bytes = string_bytes,
                          .taken = UINT64_MAX, .clock_count = UINT64_MAX};
    jd_put_bytes(&file, &header, sizeof header);
}

static void ring_slots(void) { put_ring(UINT32_MAX, 0); }
static void ring_strings(void) { put_ring(0, RING_MOST_BYTES / 2); }
static void ring_absent(void) { put_ring(RING_MOST_BYTES / RING_SLOT_BYTES - 1, 0); }

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*start)(void), (*make)(void);
    } all[] = {
#define ROW(start, make) {#make, start, make}
        ROW(start_trace, chunk_size),
        ROW(start_trace, frame_size),
        ROW(start_trace, chunk_ratio),
        ROW(start_trace, overlapping_chunks),
        ROW(start_trace, catalog_id),
        ROW(start_trace, catalog_size),
        ROW(start_trace, block_count),
        ROW(start_trace, column_size),
        ROW(start_trace, event_count),
        ROW(start_trace, schema_name),
        ROW(start_trace, stack_cycle),
        ROW(start_trace, later_kinds),
        ROW(start_trace, index_rows),
        ROW(start_trace, missing_nodes),
        ROW(start_trace, open_zones_of_tracks),
        ROW(start_trace, late_frames),
        ROW(start_wire, packet_size),
        ROW(start_wire, stream_id),
        ROW(start_wire, string_offset),
        ROW(start_wire, open_zones_of_streams),

        ROW(start_wire, waiting_frames),
        ROW(NULL, ring_slots),
        ROW(NULL, ring_strings),
        ROW(NULL, ring_absent),
    };
    for (size_t i = 0; i < COUNT_OF(all) && count == 2; i++) {
        if (strcmp(all[i].name, words[1]) != 0) continue;
        if (all[i].start) all[i].start();
        all[i].make();
        sink_flush(&sink);
        return file.count && fwrite(file.items, file.count, 1, stdout) != 1;
    }
    fputs("usage: forge NAME\n", stderr);
    return 2;
}
