#include "store/index/node.h"

#include "base/assert.h"
#include "store/catalog.h"

enum { NODE_PARTS_LIMIT = 1 << 21 };

static extent extent_of_zones(const block *content) {
    const edge *edges = content->edges.items;
    extent holds = {content->before, content->ends, edges[0].time, ARRAY_LAST(content->edges).time,
                    0};
    size_t inherited = content->inherited.count;
    holds.earliest = inherited ? content->previous : holds.first;
    if (content->outer_ends)
        holds.earliest = content->inherited.items[inherited - content->outer_ends].start;
    return holds;
}

extent extent_of_block(const block *content) {
    if (content->edges.count) return extent_of_zones(content);
    extent holds = {content->before, content->samples.count + content->events.count, TIME_LIMIT, 0,
                    0};
    if (content->samples.count) {
        holds.first = content->samples.items[0].time;
        holds.last = ARRAY_LAST(content->samples).time;
    }
    for (size_t i = 0; i < content->events.count; i++) {
        time_range span = event_span(content->events.schema, event_at(&content->events, i));
        holds.first = LESSER(holds.first, span.from);
        holds.last = GREATER(holds.last, span.to);
    }
    holds.earliest = holds.first;
    return holds;
}

// Extends `whole`, which is followed by `next` on its track.
static void extent_join(extent *whole, const extent *next) {
    whole->count += next->count;
    whole->first = LESSER(whole->first, next->first);
    whole->last = GREATER(whole->last, next->last);
    whole->earliest = LESSER(whole->earliest, next->earliest);
}

// The row's parts are the last of the node's.
static void finish_row(node *index, node_row row) {
    row.first_part = index->parts.count - row.part_count;
    const part *parts = row_parts(index, &row);
    row.holds = parts[0].holds;
    for (size_t i = 1; i < row.part_count; i++) extent_join(&row.holds, &parts[i].holds);
    row.summarised = parts[LESSER(row.stragglers, row.part_count - 1)].holds;
    for (size_t i = row.stragglers + 1; i < row.part_count; i++)
        extent_join(&row.summarised, &parts[i].holds);
    ARRAY_PUSH(index->rows, row);
}

void node_add_row(node *index, node_row row, const part *parts, size_t count) {
    JD_ASSERT(count > 0);
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(index->parts, parts[i]);
    row.part_count = count;
    finish_row(index, row);
}

static int by_track_then_offset(const void *left, const void *right) {
    const track_part *a = left, *b = right;
    return a->track != b->track ? ORDER(a->track, b->track)
                                : ORDER(a->where.place.offset, b->where.place.offset);
}

void node_add_rows(node *index, track_part_array *parts) {
    JD_ASSERT(index->rows.count == 0);
    ARRAY_SORT(*parts, by_track_then_offset);
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        uint32_t track = parts->items[first].track;
        for (; end < parts->count && parts->items[end].track == track; end++)
            ARRAY_PUSH(index->parts, parts->items[end].where);
        finish_row(index, (node_row){.track = track, .part_count = end - first});
    }
}

const node_row *node_find_row(const node *index, uint32_t track) {
    size_t at;
    BISECT(at, index->rows.count, index->rows.items[at].track < track);
    bool found = at < index->rows.count && index->rows.items[at].track == track;
    return found ? &index->rows.items[at] : NULL;
}

// Each part is stored as its difference from the part before it in the row.
void node_encode(const node *index, jd_buffer *out) {
    jd_put_varint(out, index->level);
    jd_put_varint(out, TRACK_KINDS);
    for (int kind = 0; kind < TRACK_KINDS; kind++) jd_put_varint(out, index->summaries[kind]);

    uint32_t track = 0;
    for (size_t i = 0; i < index->rows.count; i++) {
        const node_row *row = &index->rows.items[i];
        jd_put_varint(out, row->track - track - 1);
        track = row->track;
        jd_put_varint(out, row->summary);
        jd_put_varint(out, row->tier);
        jd_put_varint(out, (uint64_t)row->shift);
        jd_put_varint(out, row->part_count);
        jd_put_varint(out, row->stragglers);
        part prior = {0};
        for (const part *at = row_parts(index, row); at < row_parts(index, row) + row->part_count;
             at++) {
            jd_put_varint(out, at->place.offset - prior.place.offset - 1);
            if (index->level) jd_put_varint(out, at->place.offset - at->place.begin);
            jd_put_signed(out,
                          (int64_t)(at->holds.before - prior.holds.before - prior.holds.count));
            jd_put_varint(out, at->holds.count);
            jd_put_signed(out, at->holds.first - prior.holds.last);
            jd_put_varint(out, (uint64_t)(at->holds.last - at->holds.first));
            jd_put_varint(out, (uint64_t)(at->holds.first - at->holds.earliest));
            prior = *at;
        }
    }
}

static part decode_part(jd_reader *in, uint32_t level, const part *prior) {
    part next = {.place.offset = prior->place.offset + 1 + jd_get_upto(in, 2 * SCRATCH_BASE)};
    if (level) next.place.begin = next.place.offset - jd_get_varint(in);
    next.holds.before = prior->holds.before + prior->holds.count + (uint64_t)jd_get_signed(in);
    next.holds.count = jd_get_upto(in, TIME_LIMIT);
    next.holds.first = get_time(in, prior->holds.last);
    next.holds.last = step_time(in, next.holds.first, jd_get_upto(in, TIME_LIMIT));
    next.holds.earliest = next.holds.first - (int64_t)jd_get_upto(in, (uint64_t)next.holds.first);
    return next;
}

// Parts that lie inside their node, one after the other, cannot make a walk loop or repeat itself.
// A rebuilt node is this program's own work, and points from the scratch file into the trace.
static bool lies_within(const part *next, const part *prior, uint32_t level, node_place place) {
    if (place.offset >= SCRATCH_BASE) return true;
    uint64_t begin = level ? next->place.begin : next->place.offset;
    return begin >= place.begin && begin > prior->place.offset && begin <= next->place.offset &&
           next->place.offset < place.offset;
}

// Each part stands for a block of its own, so a small file cannot fill the memory with them.
static size_t most_parts(node_place place) {
    if (place.offset >= SCRATCH_BASE) return NODE_PARTS_LIMIT;
    return LESSER((place.offset - place.begin) / CHUNK_HEADER_SIZE, NODE_PARTS_LIMIT);
}

// The summaries of rows lie in their order, or one could be made to serve them all.
static bool is_next_summary(uint64_t offset, uint64_t *before) {
    if (!offset) return true;
    bool is_next = offset > *before;
    *before = offset;
    return is_next;
}

// The kinds of a later release are read as TRACK_OTHER_ZONES and the like. The summaries of those
// would then leave tracks out.
static void decode_kind_summaries(node *out, jd_reader *in, node_place place) {
    uint64_t kinds = jd_get_upto(in, KIND_LIMIT);
    for (uint64_t kind = 0; kind < kinds; kind++) {
        uint64_t offset = jd_get_upto(in, place.offset);
        if (kind < TRACK_KINDS) out->summaries[kind] = offset;
    }
    if (kinds > TRACK_KINDS)
        out->summaries[TRACK_OTHER_ZONES] = out->summaries[TRACK_OTHER_ESTIMATES] = 0;
}

bool node_decode(node *out, jd_reader in, node_place place) {
    uint64_t summary = place.begin;
    out->level = (uint32_t)jd_get_upto(&in, INDEX_LEVELS - 1);
    decode_kind_summaries(out, &in, place);

    for (uint32_t track = 0; jd_left(&in);) {
        node_row row = {.track = track += 1 + (uint32_t)jd_get_upto(&in, TRACK_LIMIT)};
        row.summary = jd_get_upto(&in, place.offset);
        row.tier = jd_get_upto(&in, place.offset);
        row.shift = (int)jd_get_upto(&in, 62);
        row.part_count = jd_get_upto(&in, most_parts(place) - out->parts.count);
        row.stragglers = jd_get_upto(&in, out->level ? 0 : row.part_count);
        if (track >= TRACK_LIMIT || !row.part_count || !is_next_summary(row.summary, &summary))
            return false;
        part prior = {0};
        for (size_t i = 0; i < row.part_count; i++) {
            part next = decode_part(&in, out->level, &prior);
            if (in.failed || !lies_within(&next, &prior, out->level, place)) return false;
            ARRAY_PUSH(out->parts, next);
            prior = next;
        }
        finish_row(out, row);
    }
    return !in.failed;
}

void node_free(node *index) {
    ARRAY_FREE(index->rows);
    ARRAY_FREE(index->parts);
    *index = (node){0};
}
