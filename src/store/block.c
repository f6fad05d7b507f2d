// What all blocks share, and the codecs of samples and notes. Zones have block_zones.c.
#include "store/block.h"

#include "store/catalog.h"

// Times and values lie apart, because each compresses better among its own.
static void encode_samples(jd_buffer *out, const block *content) {
    jd_put_varint(out, content->samples.count);
    int64_t time = 0;
    for (size_t i = 0; i < content->samples.count; i++) {
        jd_put_varint(out, (uint64_t)(content->samples.items[i].time - time));
        time = content->samples.items[i].time;
    }
    uint64_t before = 0;
    for (size_t i = 0; i < content->samples.count; i++) {
        const trace_sample *sample = &content->samples.items[i];
        if (track_kinds[content->kind].of_integers)
            jd_put_signed(out, (int64_t)((uint64_t)sample->integer - before));
        else jd_put_double(out, sample->value);
        before = (uint64_t)sample->integer;
    }
}

static bool decode_samples(block *out, jd_reader in) {
    size_t count = jd_get_upto(&in, BLOCK_ITEMS_LIMIT);
    ARRAY_RESERVE(out->samples, count);
    int64_t time = 0;
    for (size_t i = 0; i < count; i++)
        out->samples.items[i].time = time = step_time(&in, time, jd_get_upto(&in, TIME_LIMIT));
    uint64_t before = 0;
    for (trace_sample *sample = out->samples.items; count && sample < out->samples.items + count;
         sample++) {
        if (track_kinds[out->kind].of_integers)
            sample->integer = (int64_t)(before += (uint64_t)jd_get_signed(&in));
        else sample->value = jd_get_double(&in);
    }
    out->samples.count = count;
    return count && !in.failed;
}

static void encode_notes(jd_buffer *out, const block *content) {
    jd_put_varint(out, content->notes.count);
    int64_t time = 0;
    for (size_t i = 0; i < content->notes.count; i++) {
        const trace_note *note = &content->notes.items[i];
        jd_put_signed(out, note->time - time);
        time = note->time;
        jd_put_signed(out, note->end - time);
        jd_put_varint(out, note->track);
        jd_put_varint(out, content->kind == TRACK_ARGUMENTS ? note->owner : note->end_track);
        jd_put_varint(out, note->depth);
        jd_put_varint(out, note->tag);
        jd_put_varint(out, note->name);
        jd_put_signed(out, (int64_t)note->value);
        jd_put_sized(out, note->text, note->text_size);
    }
}

static bool decode_notes(block *out, jd_reader in) {
    size_t count = jd_get_upto(&in, BLOCK_ITEMS_LIMIT);
    ARRAY_RESERVE(out->notes, count);
    int64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        trace_note *note = &out->notes.items[i];
        note->time = time = get_time(&in, time);
        note->end = get_time(&in, time);
        note->track = jd_get_u32(&in);
        uint32_t end_track_or_owner = jd_get_u32(&in);
        note->end_track = out->kind == TRACK_ARGUMENTS ? 0 : end_track_or_owner;
        note->owner = out->kind == TRACK_ARGUMENTS ? end_track_or_owner : 0;
        note->depth = jd_get_u32(&in);
        note->tag = jd_get_u32(&in);
        note->name = jd_get_u32(&in);
        note->value = (uint64_t)jd_get_signed(&in);
        jd_reader text = jd_get_sized(&in);
        note->text = (const char *)text.at;
        note->text_size = (uint32_t)jd_left(&text);
    }
    out->notes.count = count;
    return count && !in.failed;
}

uint64_t block_write(block_encoder *encoder, chunk_sink *sink, block *content) {
    jd_buffer *out = &encoder->head;
    out->count = 0;
    jd_put_varint(out, content->track);
    jd_put_varint(out, content->kind);
    jd_put_varint(out, content->before);
    switch (track_kinds[content->kind].form) {
    case FORM_ZONES: encode_zones(encoder, content); return sink_chunk(sink, CHUNK_BLOCK, out);
    case FORM_SAMPLES: encode_samples(out, content); break;
    case FORM_NOTES: encode_notes(out, content); break;
    }
    return sink_packed_chunk(sink, CHUNK_BLOCK, out);
}

bool block_decode(block *out, chunk_reader *chunks, jd_reader payload, block_reading reading) {
    out->inherited.count = out->edges.count = out->samples.count = out->notes.count = 0;
    out->track = (uint32_t)jd_get_upto(&payload, TRACK_LIMIT - 1);
    out->kind = (track_kind)jd_get_upto(&payload, TRACK_KINDS - 1);
    out->before = jd_get_upto(&payload, TIME_LIMIT);
    if (payload.failed || !out->track) return false;
    switch (track_kinds[out->kind].form) {
    case FORM_ZONES: return decode_zones(out, chunks, payload, reading);
    case FORM_SAMPLES: return decode_samples(out, payload);
    case FORM_NOTES: return decode_notes(out, payload);
    }
    return false;
}

void block_free(block *content) {
    ARRAY_FREE(content->inherited);
    ARRAY_FREE(content->edges);
    for (size_t i = 0; i < COUNT_OF(content->columns); i++) ARRAY_FREE(content->columns[i]);
    ARRAY_FREE(content->samples);
    ARRAY_FREE(content->notes);
}

void block_encoder_free(block_encoder *encoder) {
    ARRAY_FREE(encoder->head);
    for (size_t i = 0; i < COUNT_OF(encoder->columns); i++) ARRAY_FREE(encoder->columns[i]);
    ARRAY_FREE(encoder->open);
    ARRAY_FREE(encoder->outer_ends);
    ARRAY_FREE(encoder->packed);
    for (size_t i = 0; i < COUNT_OF(encoder->zstd); i++) ZSTD_freeCCtx(encoder->zstd[i]);
}
