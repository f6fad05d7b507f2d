#include "store/file/checkpoint.h"

enum { ROOTS_LIMIT = 1024 };

void checkpoint_encode(const checkpoint *state, jd_buffer *out) {
    jd_put_varint(out, state->is_last);
    jd_put_varint(out, (uint64_t)state->duration);
    jd_put_varint(out, state->zones);
    jd_put_varint(out, state->lost_zones);
    jd_put_varint(out, state->catalog);
    jd_put_varint(out, state->index_version);
    jd_put_varint(out, state->frontier);
    jd_put_varint(out, state->roots.count);
    for (size_t i = 0; i < state->roots.count; i++) {
        jd_put_varint(out, state->roots.items[i].begin);
        jd_put_varint(out, state->roots.items[i].offset);
    }
    jd_put_varint(out, state->checksum);
}

bool checkpoint_decode(checkpoint *out, jd_reader in, uint64_t offset) {
    out->is_last = jd_get_upto(&in, 1);
    out->duration = step_time(&in, 0, jd_get_varint(&in));
    out->zones = jd_get_upto(&in, TIME_LIMIT);
    out->lost_zones = jd_get_upto(&in, TIME_LIMIT);
    out->catalog = jd_get_upto(&in, offset);
    out->index_version = jd_get_u32(&in);
    out->roots.count = 0;
    if (out->index_version != INDEX_VERSION) return !in.failed;

    out->frontier = jd_get_upto(&in, offset);
    uint64_t covered = 0;
    for (uint64_t left = jd_get_upto(&in, ROOTS_LIMIT); left > 0; left--) {
        node_place root = {.begin = jd_get_upto(&in, out->frontier)};
        root.offset = jd_get_upto(&in, out->frontier);
        if (root.begin <= covered || root.offset <= root.begin) return false;
        covered = root.offset;
        ARRAY_PUSH(out->roots, root);
    }
    out->checksum = jd_left(&in) ? jd_get_u32(&in) : 0;
    return !in.failed && out->frontier >= FILE_HEADER_SIZE;
}
