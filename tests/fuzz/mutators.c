#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "event/wire.h"
#include "fuzz.h"

static uint64_t luck;

void seed_mutators(unsigned seed) { luck = seed; }

static size_t below(size_t end) {
    luck = luck * 6364136223846793005U + 1442695040888963407U;
    return (luck >> 32) % end;
}

// Limits are powers of two, and what breaks is next to one.
static uint64_t awkward_number(void) {
    static const uint8_t powers[] = {0, 1, 2, 12, 16, 17, 20, 22, 30, 31, 32, 53, 60, 61, 62, 63};
    uint64_t power = UINT64_C(1) << (below(4) ? powers[below(COUNT_OF(powers))] : below(64));
    return (below(8) ? power : 0) + below(4) - 2;
}

// Puts `with` in the place of the bytes from `from` to `to`, if there is room.
static size_t splice(uint8_t *data, size_t size, size_t room, size_t from, size_t to,
                     jd_reader with) {
    size_t length = jd_left(&with);
    if (size - (to - from) + length > room) return size;
    memmove(data + from + length, data + to, size - to);
    memcpy(data + from, with.at, length);
    return size - (to - from) + length;
}

static jd_buffer mutated(jd_reader bytes, mutator *mutate) {
    enum { GROWTH = 48 };
    jd_buffer result = {0};
    ARRAY_RESERVE(result, jd_left(&bytes) + GROWTH);
    jd_put_bytes(&result, bytes.at, jd_left(&bytes));
    result.count = mutate(result.items, result.count, result.count + GROWTH);
    return result;
}

static size_t mutate_varints(uint8_t *data, size_t size, size_t room) {
    if (!size || below(2)) return LLVMFuzzerMutate(data, size, room);
    size_t from = below(size);
    while (from && data[from - 1] >= 0x80) from--;
    jd_reader in = jd_read(data + from, size - from);
    uint64_t old = jd_get_varint(&in);
    uint8_t bytes[JD_VARINT_MAX];
    uint8_t *end = jd_write_varint(bytes, below(2) ? awkward_number() : old + below(9) - 4);
    return splice(data, size, room, from, (size_t)(in.at - data),
                  jd_read(bytes, (size_t)(end - bytes)));
}

size_t mutate_text(uint8_t *data, size_t size, size_t room) {
    size_t from = below(size), to;
    while (from < size && (data[from] < '0' || data[from] > '9')) from++;
    if (from == size || below(4)) return LLVMFuzzerMutate(data, size, room);
    for (to = from; to < size && data[to] >= '0' && data[to] <= '9';) to++;
    static const uint64_t units[] = {1, 1, 1000, 1000000000};
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%s%" PRIu64, below(8) ? "" : "-",
                          awkward_number() / units[below(COUNT_OF(units))]);
    return splice(data, size, room, from, to, jd_read(digits, (size_t)length));
}

// A ring is mostly zeros, and nothing in it may move.
size_t mutate_ring(uint8_t *data, size_t size, size_t room) {
    enum { WINDOW = 32, TRIES = 200 };
    if (size < WINDOW) return LLVMFuzzerMutate(data, size, room);
    size_t at = 0;
    for (int tries = 0; tries < TRIES && !data[at = below(size)];) tries++;
    at = LESSER(at / 4 * 4 + 4 * below(3), size - WINDOW);
    uint64_t number = awkward_number();
    if (below(2)) LLVMFuzzerMutate(data + at, WINDOW, WINDOW);
    else memcpy(data + at, &number, below(2) ? 4 : 8);
    return size;
}

// Alters the bytes `inner`, whose length lies at `start`.
static size_t mutate_sized(uint8_t *data, size_t size, size_t room, const uint8_t *start,
                           jd_reader inner, mutator *mutate) {
    jd_buffer content = mutated(inner, mutate), field = {0};
    jd_put_sized(&field, content.items, content.count);
    size = splice(data, size, room, (size_t)(start - data), (size_t)(inner.end - data),
                  jd_read(field.items, field.count));
    ARRAY_FREE(content);
    ARRAY_FREE(field);
    return size;
}

// Goes down into one field that has a length, or else alters the message itself.
size_t mutate_protobuf(uint8_t *data, size_t size, size_t room) {
    enum { VARINT = 0, FIXED_64 = 1, SIZED = 2 };
    const uint8_t *start = NULL;
    jd_reader in = jd_read(data, size), inner = in;
    for (size_t seen = 0; jd_left(&in);) {
        uint64_t type = jd_get_varint(&in) & 7;
        const uint8_t *at = in.at;
        if (type == VARINT) jd_get_varint(&in);
        else if (type != SIZED) jd_get_bytes(&in, type == FIXED_64 ? 8 : 4);
        if (type != SIZED) continue;
        jd_reader field = jd_get_sized(&in);
        if (!in.failed && !below(++seen)) start = at, inner = field;
    }
    if (!start || !below(size > 200 ? 16 : 4)) return mutate_varints(data, size, room);
    return mutate_sized(data, size, room, start, inner, mutate_protobuf);
}

// Alters one entry of a catalog chunk and keeps its length right, which a schema needs to be read.
static size_t mutate_catalog(uint8_t *data, size_t size, size_t room) {
    const uint8_t *start = NULL;
    jd_reader in = jd_read(data, size), inner = in;
    jd_get_varint(&in);
    for (size_t seen = 0; jd_left(&in);) {
        jd_get_varint(&in); // its type
        jd_get_varint(&in); // its id
        const uint8_t *at = in.at;
        jd_reader entry = jd_get_sized(&in);
        seen += jd_left(&entry) + 1;
        if (in.failed || below(seen) > jd_left(&entry)) continue;
        start = at;
        inner = entry;
    }
    if (!start || !below(4)) return mutate_varints(data, size, room);
    return mutate_sized(data, size, room, start, inner, mutate_varints);
}

// ---- Files that are a header and then checksummed pieces

typedef struct {
    uint32_t type;
    jd_buffer payload;
} piece;

typedef ARRAY(piece) piece_array;

static piece piece_of(uint32_t type, jd_reader payload) {
    piece made = {type, {0}};
    ARRAY_RESERVE(made.payload, 1);
    jd_put_bytes(&made.payload, payload.at, jd_left(&payload));
    return made;
}

static jd_reader payload_of(const piece *one) {
    return jd_read(one->payload.items, one->payload.count);
}

static void mutate_piece(piece_array *all, piece *one, mutator *mutate) {
    const piece *other = &all->items[below(all->count)];
    piece result = {one->type, {0}};
    if (below(10)) result.payload = mutated(payload_of(one), mutate);
    else if (below(2)) result = piece_of(other->type, payload_of(other));
    else result = piece_of((uint32_t)below(16), payload_of(one));
    ARRAY_FREE(one->payload);
    *one = result;
}

static void free_pieces(piece_array *all) {
    for (size_t i = 0; i < all->count; i++) ARRAY_FREE(all->items[i].payload);
    ARRAY_FREE(*all);
}

size_t mutate_packets(uint8_t *data, size_t size, size_t room) {
    piece_array all = {0};
    jd_reader in = jd_read(data, size);
    jd_get_bytes(&in, WIRE_PREFACE_BYTES);
    while (jd_left(&in)) {
        uint32_t type = (uint32_t)jd_get_fixed(&in, 4), length = (uint32_t)jd_get_fixed(&in, 4);
        jd_get_fixed(&in, 4);
        ARRAY_PUSH(all, piece_of(type, jd_get_bytes(&in, LESSER(length, jd_left(&in)))));
    }
    if (!all.count) return LLVMFuzzerMutate(data, size, room);
    // By size, or the events would get no more than a reading of the clocks.
    size_t picked = 0;
    for (size_t at = below(size); picked + 1 < all.count; picked++) {
        if (at < PACKET_HEAD_BYTES + all.items[picked].payload.count) break;
        at -= PACKET_HEAD_BYTES + all.items[picked].payload.count;
    }
    mutate_piece(&all, &all.items[picked], mutate_varints);

    uint8_t *at = jd_put_preface(data);
    for (const piece *one = all.items; one < all.items + all.count; one++) {
        if ((size_t)(at - data) + PACKET_HEAD_BYTES + one->payload.count > room) break;
        at =
            jd_seal_packet(at, (packet_type)one->type,
                           mempcpy(at + PACKET_HEAD_BYTES, one->payload.items, one->payload.count));
    }
    free_pieces(&all);
    return (size_t)(at - data);
}

// Readers skip this kind. The seeds have one behind each chunk, which gives or takes what that one
// grows or shrinks by, so that the offsets in the index stay right.
enum { CHUNK_SLACK = 0xff };

size_t mutate_chunks(uint8_t *data, size_t size, size_t room) {
    piece_array all = {0};
    chunk_reader source = {0};
    jd_reader in = jd_read(data, size);
    jd_get_bytes(&in, FILE_HEADER_SIZE);
    while (jd_left(&in)) {
        jd_get_bytes(&in, 4);
        uint32_t kind = (uint32_t)jd_get_fixed(&in, 1);
        uint64_t is_packed = jd_get_fixed(&in, 1), length = jd_get_fixed(&in, 4);
        jd_get_bytes(&in, 8);
        jd_reader payload = jd_get_bytes(&in, LESSER(length, jd_left(&in)));
        if (is_packed) payload = chunk_expand(&source, payload, room, &source.expanded);
        ARRAY_PUSH(all, piece_of(kind, payload));
    }
    chunk_reader_free(&source);
    if (!all.count) return LLVMFuzzerMutate(data, size, room);

    size_t picked = below(all.count);
    piece *one = &all.items[picked - (picked && all.items[picked].type == CHUNK_SLACK)];
    size_t before = one->payload.count;
    mutate_piece(&all, one, one->type == CHUNK_CATALOG ? mutate_catalog : mutate_varints);
    if (one < &ARRAY_LAST(all) && one[1].type == CHUNK_SLACK &&
        one[1].payload.count + before >= one->payload.count) {
        size_t slack = one[1].payload.count + before - one->payload.count;
        ARRAY_COVER(one[1].payload, slack);
        one[1].payload.count = slack;
    }

    chunk_sink sink = {.file = -1};
    sink_file_header(&sink);
    for (one = all.items; one < all.items + all.count; one++)
        sink_chunk(&sink, (chunk_kind)one->type, &one->payload);
    size = splice(data, size, room, 0, size, jd_read(sink.unwritten.items, sink.unwritten.count));
    sink_free(&sink);
    free_pieces(&all);
    return size;
}
