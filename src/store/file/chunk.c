#include "store/file/chunk.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "os/files.h"

// The high bit and the line ending show up a transfer that took the file for text.
static const uint8_t file_magic[8] = {0x89, 'J', 'U', 'D', 'D', 'R', '\r', '\n'};
static const uint8_t chunk_magic[4] = {0xd7, 'J', 'd', 0x9c};

enum {
    FLAG_PACKED = 1,
    SIZE_AT = 6, // in the header of a chunk
    WRITE_BATCH = 256 << 10,
    SEARCH_WINDOW = 64 << 10,
    WORTH_PACKING = 64 // bytes
};

static uint32_t checksum(uint32_t seed, const uint8_t *data, size_t size) {
    return size ? (uint32_t)crc32_z(seed, data, size) : seed;
}

// Seeding with the offset means that a chunk is sound only where it was written. A copy of one,
// say inside a logged message, is not taken for the real thing.
static uint32_t header_checksum(const uint8_t *header, uint64_t offset) {
    return checksum((uint32_t)offset, header, CHUNK_HEADER_SIZE - 4);
}

// ---- Writing

void sink_start(chunk_sink *sink, int file, uint64_t offset) {
    *sink = (chunk_sink){.file = file, .offset = offset, .zstd = ZSTD_createCCtx()};
    if (!sink->zstd) sink->error = ENOMEM;
    else ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_compressionLevel, 1);
}

void sink_file_header(chunk_sink *sink) {
    jd_buffer *out = &sink->unwritten;
    jd_put_bytes(out, file_magic, sizeof file_magic);
    jd_put_fixed(out, FORMAT_VERSION, 4);
    jd_put_fixed(out, checksum(0, out->items, out->count), 4);
    sink->offset += FILE_HEADER_SIZE;
}

uint32_t sink_checksum(const chunk_sink *sink) {
    if (sink->offset > CHECKSUMMED_FILE_LIMIT) return 0;
    return checksum(sink->flushed_checksum, sink->unwritten.items, sink->unwritten.count);
}

void sink_flush(chunk_sink *sink) {
    sink->flushed_checksum = sink_checksum(sink);
    if (!sink->error)
        sink->error = write_all(sink->file, sink->unwritten.items, sink->unwritten.count);
    sink->unwritten.count = 0;
}

static uint64_t append(chunk_sink *sink, chunk_kind kind, unsigned flags,
                       const jd_buffer *payload) {
    jd_buffer *out = &sink->unwritten;
    uint64_t offset = sink->offset;
    size_t header = out->count;
    jd_put_bytes(out, chunk_magic, sizeof chunk_magic);
    jd_put_fixed(out, kind, 1);
    jd_put_fixed(out, flags, 1);
    jd_put_fixed(out, payload->count, 4);
    jd_put_fixed(out, checksum(0, payload->items, payload->count), 4);
    jd_put_fixed(out, header_checksum(out->items + header, offset), 4);
    jd_put_bytes(out, payload->items, payload->count);
    sink->offset += out->count - header;
    if (out->count >= WRITE_BATCH) sink_flush(sink);
    return offset;
}

uint64_t sink_chunk(chunk_sink *sink, chunk_kind kind, const jd_buffer *payload) {
    return append(sink, kind, 0, payload);
}

// What compresses better than a reader allows gets a frame that zstd skips.
static void pad(jd_buffer *packed, size_t expanded_size) {
    size_t least = expanded_size / CHUNK_EXPANSION_LIMIT + 1;
    if (CHUNK_HEADER_SIZE + packed->count >= least) return;
    size_t missing = least - CHUNK_HEADER_SIZE - packed->count;
    jd_put_fixed(packed, ZSTD_MAGIC_SKIPPABLE_START, 4);
    jd_put_fixed(packed, missing, 4);
    while (missing--) ARRAY_PUSH(*packed, 0);
}

bool sink_compress(chunk_sink *sink, const jd_buffer *plain) {
    if (plain->count < WORTH_PACKING || sink->error) return false;
    jd_buffer *packed = &sink->packed;
    ARRAY_RESERVE(*packed, ZSTD_compressBound(plain->count));
    size_t size =
        ZSTD_compress2(sink->zstd, packed->items, packed->capacity, plain->items, plain->count);
    if (ZSTD_isError(size) || size >= plain->count) return false;
    packed->count = size;
    return true;
}

uint64_t sink_packed_chunk(chunk_sink *sink, chunk_kind kind, const jd_buffer *payload) {
    if (!sink_compress(sink, payload)) return append(sink, kind, 0, payload);
    pad(&sink->packed, payload->count);
    return append(sink, kind, FLAG_PACKED, &sink->packed);
}

void sink_free(chunk_sink *sink) {
    ARRAY_FREE(sink->unwritten);
    ARRAY_FREE(sink->packed);
    ZSTD_freeCCtx(sink->zstd);
}

// ---- Reading

header_state judge_file_header(jd_reader head, uint32_t *version) {
    uint8_t bytes[FILE_HEADER_SIZE];
    size_t size = LESSER(jd_left(&head), sizeof bytes);
    memcpy(bytes, head.at, size);
    bool has_magic = memcmp(bytes, file_magic, LESSER(size, sizeof file_magic)) == 0;
    if (size < sizeof bytes) return has_magic ? HEADER_CUT : HEADER_FOREIGN;

    jd_reader in = jd_read(bytes + sizeof file_magic, 8);
    *version = (uint32_t)jd_get_fixed(&in, 4);
    uint32_t stored_checksum = (uint32_t)jd_get_fixed(&in, 4);
    if (has_magic && stored_checksum == checksum(0, bytes, 12))
        return *version > FORMAT_VERSION ? HEADER_NEWER : HEADER_GOOD;

    // Either the magic or the checksum is enough to tell a damaged header of ours.
    memcpy(bytes, file_magic, sizeof file_magic);
    if (!has_magic && stored_checksum != checksum(0, bytes, 12)) return HEADER_FOREIGN;
    if (*version <= FORMAT_VERSION) return HEADER_DAMAGED;
    // A higher version is a flipped bit only if the checksum vouches for a known one in its place.
    for (int known = 1; known <= FORMAT_VERSION; known++) {
        memcpy(bytes + sizeof file_magic, (uint8_t[4]){(uint8_t)known}, 4);
        if (stored_checksum == checksum(0, bytes, 12)) return HEADER_DAMAGED;
    }
    return HEADER_NEWER;
}

header_state read_file_header(int file, uint32_t *version) {
    uint8_t bytes[FILE_HEADER_SIZE];
    return judge_file_header(jd_read(bytes, read_at(file, bytes, sizeof bytes, 0)), version);
}

static bool is_sound_header(const uint8_t *header, uint64_t offset) {
    if (memcmp(header, chunk_magic, sizeof chunk_magic) != 0) return false;
    jd_reader in = jd_read(header + CHUNK_HEADER_SIZE - 4, 4);
    return jd_get_fixed(&in, 4) == header_checksum(header, offset);
}

jd_reader chunk_expand(chunk_reader *chunks, jd_reader frame, size_t most, jd_buffer *into) {
    jd_reader nothing = jd_read(NULL, 0);
    jd_refuse(&nothing);
    unsigned long long size = ZSTD_getFrameContentSize(frame.at, jd_left(&frame));
    if (size > most) return nothing; // the error codes are huge too
    if (!chunks->zstd) chunks->zstd = ZSTD_createDCtx();
    ARRAY_RESERVE(*into, size + 1);
    if (!chunks->zstd ||
        ZSTD_decompressDCtx(chunks->zstd, into->items, size, frame.at, jd_left(&frame)) != size)
        return nothing;
    return jd_read(into->items, size);
}

static chunk_state read_chunk(chunk_reader *chunks, uint64_t offset, bool expands, chunk *out) {
    int file = offset < SCRATCH_BASE ? chunks->file : *chunks->scratch_file;
    uint64_t position = offset % SCRATCH_BASE;
    uint8_t header[CHUNK_HEADER_SIZE];
    out->end = 0;
    if (read_at(file, header, sizeof header, position) < sizeof header) return CHUNK_CUT;
    if (!is_sound_header(header, offset)) return CHUNK_DAMAGED;

    jd_reader in = jd_read(header + sizeof chunk_magic, sizeof header - sizeof chunk_magic);
    out->kind = (chunk_kind)jd_get_fixed(&in, 1);
    uint64_t flags = jd_get_fixed(&in, 1), size = jd_get_fixed(&in, 4);
    out->end = offset + sizeof header + size;
    if (size > CHUNK_LIMIT) return CHUNK_FORGED;
    ARRAY_RESERVE(chunks->stored, size + 1);
    if (read_at(file, chunks->stored.items, size, position + sizeof header) < size)
        return CHUNK_CUT;
    if (checksum(0, chunks->stored.items, size) != jd_get_fixed(&in, 4)) return CHUNK_DAMAGED;

    out->payload = jd_read(chunks->stored.items, size);
    if (!(flags & FLAG_PACKED)) return CHUNK_GOOD;
    size_t most = LESSER((sizeof header + size) * CHUNK_EXPANSION_LIMIT, CHUNK_LIMIT);
    unsigned long long stated = ZSTD_getFrameContentSize(chunks->stored.items, size);
    if (stated > most && stated < ZSTD_CONTENTSIZE_ERROR) return CHUNK_FORGED;
    if (!expands) return CHUNK_GOOD;
    out->payload = chunk_expand(chunks, out->payload, most, &chunks->expanded);
    return out->payload.failed ? CHUNK_DAMAGED : CHUNK_GOOD;
}

chunk_state chunk_read(chunk_reader *chunks, uint64_t offset, chunk *out) {
    return read_chunk(chunks, offset, true, out);
}

chunk_state chunk_check(chunk_reader *chunks, uint64_t offset, chunk *out) {
    return read_chunk(chunks, offset, false, out);
}

bool chunk_expect(chunk_reader *chunks, uint64_t offset, chunk_kind kind, chunk *out) {
    return chunk_read(chunks, offset, out) == CHUNK_GOOD && out->kind == kind;
}

bool file_has_checksum(chunk_reader *chunks, uint64_t size, uint32_t expected) {
    uint32_t sum = 0;
    ARRAY_RESERVE(chunks->stored, SEARCH_WINDOW);
    for (uint64_t at = 0; at < size; at += SEARCH_WINDOW) {
        size_t wanted = (size_t)LESSER(size - at, SEARCH_WINDOW);
        if (read_at(chunks->file, chunks->stored.items, wanted, at) < wanted) return false;
        sum = checksum(sum, chunks->stored.items, wanted);
    }
    return sum == expected;
}

// Reads a window of the file. Returns how many offsets in it have a whole header behind them.
static size_t read_window(chunk_reader *chunks, uint64_t offset, uint64_t offsets) {
    size_t wanted = (size_t)LESSER(offsets, SEARCH_WINDOW) + CHUNK_HEADER_SIZE - 1;
    ARRAY_RESERVE(chunks->stored, wanted);
    size_t got = read_at(chunks->file, chunks->stored.items, wanted, offset);
    return got < CHUNK_HEADER_SIZE ? 0 : got - (CHUNK_HEADER_SIZE - 1);
}

uint64_t chunk_next_header(chunk_reader *chunks, uint64_t from, uint64_t to) {
    for (; from < to; from += SEARCH_WINDOW) {
        size_t count = read_window(chunks, from, to - from);
        for (size_t i = 0; i < count; i++)
            if (is_sound_header(chunks->stored.items + i, from + i)) return from + i;
    }
    return to;
}

uint64_t chunk_previous_header(chunk_reader *chunks, uint64_t from, uint64_t to, chunk_kind kind) {
    for (uint64_t end = to; to > from;) {
        uint64_t start = to - LESSER(to - from, SEARCH_WINDOW);
        for (size_t i = read_window(chunks, start, to - start); i-- > 0;) {
            const uint8_t *header = chunks->stored.items + i;
            if (header[sizeof chunk_magic] != kind || !is_sound_header(header, start + i)) continue;
            jd_reader size = jd_read(header + SIZE_AT, 4);
            if (start + i + CHUNK_HEADER_SIZE + jd_get_fixed(&size, 4) <= end) return start + i;
        }
        to = start;
    }
    return 0;
}

void chunk_reader_free(chunk_reader *chunks) {
    ARRAY_FREE(chunks->stored);
    ARRAY_FREE(chunks->expanded);
    ZSTD_freeDCtx(chunks->zstd);
}
