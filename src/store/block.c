// What all blocks share, and the codec of samples. Zones have block_zones.c, and events
// events/rows.c.
#include "store/block.h"

#include "store/events/builtin.h"
#include "store/events/planes.h"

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

uint64_t block_write(block_encoder *encoder, chunk_sink *sink, block *content) {
    jd_buffer *out = &encoder->head;
    out->count = 0;
    jd_put_varint(out, content->track);
    jd_put_varint(out, content->kind);
    jd_put_varint(out, content->before);
    switch (track_kinds[content->kind].form) {
    case FORM_ZONES: encode_zones(encoder, content); return sink_chunk(sink, CHUNK_BLOCK, out);
    case FORM_SAMPLES: encode_samples(out, content); break;
    case FORM_EVENTS:
        encode_event_head(&content->events, out);
        if (content->events.schema->kind.is_dense) {
            encode_planes(encoder, &content->events);
            return sink_chunk(sink, CHUNK_BLOCK, out);
        }
        encode_events(&content->events, out);
        break;
    }
    return sink_packed_chunk(sink, CHUNK_BLOCK, out);
}

static bool decode_head(block *out, const catalog *all, jd_reader *in) {
    out->track = (uint32_t)jd_get_upto(in, TRACK_LIMIT - 1);
    out->kind = catalog_known_kind(all, jd_get_u32(in));
    out->before = jd_get_upto(in, TIME_LIMIT);
    return !in->failed && out->track && out->kind < TRACK_KINDS;
}

void block_restore_track(catalog *all, jd_reader payload) {
    block head = {0};
    if (!decode_head(&head, all, &payload)) return;
    if (!catalog_get_track(all, head.track)->exists)
        catalog_set_track(all, head.track, (catalog_track){.kind = head.kind});
    if (track_kinds[head.kind].form != FORM_EVENTS || catalog_schema_of(all, head.track)) return;
    jd_reader schema = schema_of_block(payload);
    if (jd_left(&schema)) catalog_load_schema(all, head.track, schema);
    else if (builtin_events(head.kind))
        catalog_add_schema(all, head.track, builtin_events(head.kind));
}

static bool decode_rows(block *out, chunk_reader *chunks, const catalog *all, jd_reader payload) {
    event_rows *rows = &out->events;
    rows->schema = catalog_schema_of(all, out->track);
    if (!rows->schema) return false;
    if (rows->schema->kind.is_dense) return decode_planes(out, chunks, payload);
    jd_reader schema = schema_of_block(payload);
    bool is_sound =
        jd_left(&schema) ? decode_events(rows, payload) : decode_notes(rows, out->kind, payload);
    rows_point_at_texts(rows);
    return is_sound && rows->count;
}

bool block_decode(block *out, chunk_reader *chunks, const catalog *all, jd_reader payload,
                  block_reading reading) {
    out->inherited.count = out->edges.count = out->samples.count = 0;
    rows_clear(&out->events);
    if (!decode_head(out, all, &payload)) return false;
    switch (track_kinds[out->kind].form) {
    case FORM_ZONES: return decode_zones(out, chunks, payload, reading);
    case FORM_SAMPLES: return decode_samples(out, payload);
    case FORM_EVENTS: return decode_rows(out, chunks, all, payload);
    }
    return false;
}

void block_free(block *content) {
    ARRAY_FREE(content->inherited);
    ARRAY_FREE(content->edges);
    for (size_t i = 0; i < COUNT_OF(content->columns); i++) ARRAY_FREE(content->columns[i]);
    ARRAY_FREE(content->samples);
    rows_free(&content->events);
}

void block_encoder_free(block_encoder *encoder) {
    ARRAY_FREE(encoder->head);
    for (size_t i = 0; i < COUNT_OF(encoder->columns); i++) ARRAY_FREE(encoder->columns[i]);
    ARRAY_FREE(encoder->open);
    ARRAY_FREE(encoder->outer_ends);
    ARRAY_FREE(encoder->packed);
    for (size_t i = 0; i < COUNT_OF(encoder->zstd); i++) ZSTD_freeCCtx(encoder->zstd[i]);
}
