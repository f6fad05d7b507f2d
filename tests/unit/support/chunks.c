#include "support/chunks.h"

#include <zlib.h>

#include "support/property.h"

enum { KIND_AT = 4, FLAGS_AT = 5, SIZE_AT = 6, PAYLOAD_AT = 18 };

chunk_list list_chunks(const jd_buffer *file) {
    chunk_list chunks = {0};
    for (size_t at = 16; at < file->count; at = ARRAY_LAST(chunks).end) {
        const uint8_t *header = file->items + at;
        jd_reader size = jd_read(header + SIZE_AT, 4);
        ARRAY_PUSH(chunks, (chunk_place){at, at + PAYLOAD_AT + jd_get_fixed(&size, 4),
                                         header[KIND_AT], header[FLAGS_AT] & 1});
    }
    return chunks;
}

jd_buffer copy_bytes(const jd_buffer *bytes) {
    jd_buffer copy = {0};
    jd_put_bytes(&copy, bytes->items, bytes->count);
    return copy;
}

jd_buffer chunk_payload(const jd_buffer *file, chunk_place place) {
    jd_buffer stored = {file->items + place.offset + PAYLOAD_AT,
                        place.end - place.offset - PAYLOAD_AT, 0};
    if (!place.is_packed) return copy_bytes(&stored);
    jd_buffer payload = {0};
    size_t size = ZSTD_getFrameContentSize(stored.items, stored.count);
    ARRAY_COVER(payload, size - 1);
    assert_int_equal(ZSTD_decompress(payload.items, size, stored.items, stored.count), size);
    return payload;
}

void put_chunk(jd_buffer *file, chunk_place place, const jd_buffer *payload) {
    jd_buffer stored = copy_bytes(payload), whole = {0};
    if (place.is_packed) {
        ARRAY_RESERVE(stored, ZSTD_compressBound(payload->count));
        stored.count =
            ZSTD_compress(stored.items, stored.capacity, payload->items, payload->count, 1);
    }
    jd_put_bytes(&whole, (uint8_t[]){0xd7, 'J', 'd', 0x9c}, 4);
    jd_put_fixed(&whole, place.kind, 1);
    jd_put_fixed(&whole, place.is_packed, 1);
    jd_put_fixed(&whole, stored.count, 4);
    jd_put_fixed(&whole, crc32_z(0, stored.items, stored.count), 4);
    jd_put_fixed(&whole, crc32_z((uint32_t)place.offset, whole.items, whole.count), 4);
    jd_put_bytes(&whole, stored.items, stored.count);
    ARRAY_COVER(*file, place.offset + whole.count - 1);
    memcpy(file->items + place.offset, whole.items, whole.count);
    ARRAY_FREE(stored);
    ARRAY_FREE(whole);
}

void put_format_version(jd_buffer *file, uint32_t version) {
    jd_buffer header = {0};
    jd_put_bytes(&header, file->items, 8);
    jd_put_fixed(&header, version, 4);
    jd_put_fixed(&header, crc32_z(0, header.items, header.count), 4);
    memcpy(file->items, header.items, header.count);
    ARRAY_FREE(header);
}
