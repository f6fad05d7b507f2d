#include "event/wire.h"

#include <string.h>

#include "base/varint.h"

static uint8_t *put_u32(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++) *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

static uint32_t get_u32(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static uint64_t mix(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

// The client has no zlib, and a table-driven CRC would cost as much as all the rest of forwarding.
static uint32_t checksum(uint32_t type, const uint8_t *payload, uint32_t size) {
    uint64_t sum = mix(1, (uint64_t)type << 32 | size), word;
    for (; size >= 8; payload += 8, size -= 8) {
        memcpy(&word, payload, sizeof word);
        sum = mix(sum, word);
    }
    word = 0;
    memcpy(&word, payload, size);
    return (uint32_t)mix(sum, word);
}

uint8_t *jd_put_preface(uint8_t *at) {
    for (int i = 0; i < WIRE_MAGIC_BYTES; i++) *at++ = (uint8_t)WIRE_MAGIC[i];
    return put_u32(at, WIRE_VERSION);
}

uint8_t *jd_put_fields(uint8_t *at, const uint64_t *fields, size_t count) {
    for (size_t i = 0; i < count; i++) at = jd_write_varint(at, fields[i]);
    return at;
}

uint8_t *jd_put_field_of_bytes(uint8_t *at, const void *bytes, size_t size) {
    at = jd_write_varint(at, size);
    memcpy(at, bytes, size);
    return at + size;
}

uint8_t *jd_seal_packet(uint8_t *head, packet_type type, uint8_t *end) {
    const uint8_t *payload = head + PACKET_HEAD_BYTES;
    uint32_t size = (uint32_t)(end - payload);
    put_u32(put_u32(put_u32(head, type), size), checksum(type, payload, size));
    return end;
}

uint8_t *jd_pack_events(uint8_t *at, const uint64_t *words, size_t count) {
    uint32_t ticks = 0, tag_before = 0;
    for (const uint64_t *end = words + count; words < end;) {
        uint64_t word = *words++;
        uint32_t tag = jd_word_tag(word);
        if (tag == (tag_before ^ JUDDER_TAG_BEGIN_)) *at++ = 0;
        else at = jd_write_varint(at, tag << 2 | tag >> 30);
        at = jd_write_varint(at, jd_word_ticks(word) - ticks);
        ticks = jd_word_ticks(word);
        tag_before = tag;
        if (jd_word_kind(word) != WORD_RECORD) continue;
        for (uint32_t left = jd_word_length(word); left && words < end; left--)
            at = jd_write_varint(at, *words++);
    }
    return at;
}

packet_state jd_find_packet(const uint8_t *bytes, size_t size, packet *found) {
    if (size < PACKET_HEAD_BYTES) return PACKET_PARTIAL;
    *found = (packet){get_u32(bytes), get_u32(bytes + 4), bytes + PACKET_HEAD_BYTES};
    if (found->size > PACKET_LIMIT) return PACKET_DAMAGED;
    if (found->size > size - PACKET_HEAD_BYTES) return PACKET_PARTIAL;
    bool is_sound = checksum(found->type, found->payload, found->size) == get_u32(bytes + 8);
    return is_sound ? PACKET_WHOLE : PACKET_DAMAGED;
}

void jd_run_of_stream(const uint8_t *bytes, size_t size, char name[RUN_NAME_SIZE]) {
    name[0] = 0;
    packet hello, run;
    if (size < WIRE_PREFACE_BYTES) return;
    const uint8_t *at = bytes + WIRE_PREFACE_BYTES, *end = bytes + size;
    if (jd_find_packet(at, (size_t)(end - at), &hello) != PACKET_WHOLE) return;
    at = hello.payload + hello.size;
    if (jd_find_packet(at, (size_t)(end - at), &run) != PACKET_WHOLE || run.type != PACKET_RUN)
        return;
    jd_reader fields = jd_read(run.payload, run.size);
    uint64_t length = jd_get_varint(&fields);
    if (length >= RUN_NAME_SIZE || length > jd_left(&fields)) return;
    memcpy(name, fields.at, (size_t)length);
    name[length] = 0;
}
