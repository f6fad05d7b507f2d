#include "store/index/node.h"

#include <string.h>

#include "base/assert.h"
#include "store/catalog.h"

enum {
    NODE_PARTS_LIMIT = 1 << 21,
    PART_BYTES_LIMIT = 13 * JD_VARINT_MAX // with the start of its row
};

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

// ---- Writing

// Each part is stored as its difference from the part before it in the row.
static void encode_rows(const node *index, size_t first, size_t end, jd_buffer *out) {
    uint32_t track = first ? index->rows.items[first - 1].track : 0;
    for (size_t i = first; i < end; i++) {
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

// The page of the rows from `begin` up to the row `end`.
static node_page measure_page(const node *index, page_border begin, size_t end) {
    node_page page = {begin, begin, TIME_LIMIT, .last = 0};
    for (; page.end.row < end; page.end.row++) {
        const node_row *row = &index->rows.items[page.end.row];
        page.end.part += row->part_count;
        page.end.last_track = row->track;
        page.end.last_summary = GREATER(page.end.last_summary, row->summary);
        page.earliest = LESSER(page.earliest, row->holds.earliest);
        page.last = GREATER(page.last, row->holds.last);
    }
    return page;
}

static void encode_pages(const node *index, size_t page_rows, chunk_sink *sink, jd_buffer *out) {
    jd_put_varint(out, index->items_of_kind.count);
    for (size_t kind = 0; kind < index->items_of_kind.count; kind++)
        jd_put_varint(out, index->items_of_kind.items[kind]);

    jd_buffer rows = {0};
    for (page_border begin = {0}; begin.row < index->rows.count;) {
        node_page page =
            measure_page(index, begin, LESSER(begin.row + page_rows, index->rows.count));
        jd_put_varint(out, page.end.row - begin.row);
        jd_put_varint(out, page.end.part - begin.part);
        jd_put_varint(out, page.end.last_track - begin.last_track);
        jd_put_varint(out, page.end.last_summary - begin.last_summary);
        jd_put_varint(out, (uint64_t)page.earliest);
        jd_put_varint(out, (uint64_t)(page.last - page.earliest));
        rows.count = 0;
        encode_rows(index, begin.row, page.end.row, &rows);
        page_encode(sink, &rows, out);
        begin = page.end;
    }
    ARRAY_FREE(rows);
}

uint64_t node_write(const node *index, size_t page_rows, chunk_sink *sink) {
    bool is_paged = index->rows.count > page_rows;
    jd_buffer out = {0};
    jd_put_varint(&out, is_paged ? index->level + PAGED_NODE : index->level);
    jd_put_varint(&out, TRACK_KINDS);
    for (int kind = 0; kind < TRACK_KINDS; kind++) jd_put_varint(&out, index->summaries[kind]);
    if (is_paged) encode_pages(index, page_rows, sink, &out);
    else encode_rows(index, 0, index->rows.count, &out);
    uint64_t offset =
        is_paged ? sink_chunk(sink, CHUNK_NODE, &out) : sink_packed_chunk(sink, CHUNK_NODE, &out);
    ARRAY_FREE(out);
    return offset;
}

// ---- Reading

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

// Adds them to a node that has only its level and its place. It may get `limit` rows and parts.
static bool decode_rows(node *out, jd_reader in, page_border begin, page_border limit) {
    node_place place = out->place;
    uint64_t summary = GREATER(begin.last_summary, place.begin);
    for (uint32_t track = begin.last_track; jd_left(&in);) {
        if (out->rows.count == limit.row) return false;
        node_row row = {.track = track += 1 + (uint32_t)jd_get_upto(&in, TRACK_LIMIT)};
        row.summary = jd_get_upto(&in, place.offset);
        row.tier = jd_get_upto(&in, place.offset);
        row.shift = (int)jd_get_upto(&in, 62);
        row.part_count = jd_get_upto(&in, limit.part - out->parts.count);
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

// Room for the rows is set aside. The system gives it memory only as pages are unpacked into it.
static bool decode_pages(node *out, jd_reader in) {
    for (uint64_t left = jd_get_upto(&in, KIND_LIMIT); left > 0; left--)
        ARRAY_PUSH(out->items_of_kind, jd_get_upto(&in, TIME_LIMIT));

    page_border end = {0};
    while (jd_left(&in)) {
        node_page page = {.begin = end};
        size_t rows = jd_get_upto(&in, PAGE_ROWS);
        size_t parts = jd_get_upto(&in, most_parts(out->place) - end.part);
        if (!rows || rows > parts) return false;
        end.row += rows;
        end.part += parts;
        end.last_track += (uint32_t)jd_get_upto(&in, TRACK_LIMIT - 1 - end.last_track);
        end.last_summary += jd_get_upto(&in, out->place.offset - end.last_summary);
        page.end = end;
        page.earliest = step_time(&in, 0, jd_get_varint(&in));
        page.last = step_time(&in, page.earliest, jd_get_varint(&in));
        page_keep(&page.packed, &in);
        ARRAY_PUSH(out->pages, page);
    }
    ARRAY_RESERVE(out->rows, end.row);
    ARRAY_RESERVE(out->parts, end.part);
    out->rows.count = end.row;
    out->parts.count = end.part;
    return !in.failed;
}

bool node_decode(node *out, jd_reader in, node_place place) {
    uint64_t level = jd_get_upto(&in, PAGED_NODE + INDEX_LEVELS - 1);
    out->level = level % PAGED_NODE;
    out->place = place;
    decode_kind_summaries(out, &in, place);
    if (out->level >= INDEX_LEVELS) return false;
    if (level >= PAGED_NODE) return decode_pages(out, in);
    return decode_rows(out, in, (page_border){0},
                       (page_border){SIZE_MAX, .part = most_parts(place)});
}

// ---- Looking up

typedef struct {
    const node *index;
    const node_page *page;
} page_reading;

// `found` has the rows of the page alone.
static bool is_as_listed(const node *found, const node_page *page) {
    page_border begin = {.last_summary = page->begin.last_summary};
    node_page real = measure_page(found, begin, found->rows.count);
    return real.end.row == page->end.row - page->begin.row &&
           real.end.last_track == page->end.last_track &&
           real.end.last_summary == page->end.last_summary && real.earliest == page->earliest &&
           real.last == page->last;
}

static void decode_page(jd_reader in, void *context) {
    const node *index = ((const page_reading *)context)->index;
    const node_page *page = ((const page_reading *)context)->page;
    page_border size = {page->end.row - page->begin.row, .part = page->end.part - page->begin.part};
    node_row *rows = index->rows.items + page->begin.row;
    // Its arrays are the page's stretches of the node's. The limit keeps them from growing.
    node found = {.level = index->level,
                  .rows = {rows, 0, size.row},
                  .parts = {index->parts.items + page->begin.part, 0, size.part},
                  .place = index->place};
    if (!decode_rows(&found, in, page->begin, size) || !is_as_listed(&found, page)) {
        memset(rows, 0, size.row * sizeof *rows);
        return;
    }
    for (size_t i = 0; i < size.row; i++) rows[i].first_part += page->begin.part;
}

static void unpack_rows(const node *index, node_page *page) {
    if (!page_is_packed(&page->packed)) return;
    size_t most_bytes = (page->end.part - page->begin.part) * PART_BYTES_LIMIT;
    page_unpack(&page->packed, most_bytes, decode_page, &(page_reading){index, page});
}

const node_row *node_find_row(const node *index, uint32_t track, time_range range) {
    const node_row *rows = index->rows.items;
    size_t at, count = index->rows.count;
    if (index->pages.count) {
        BISECT(at, index->pages.count, index->pages.items[at].end.last_track < track);
        node_page *page = &index->pages.items[at];
        if (at == index->pages.count || page->earliest >= range.to || page->last < range.from)
            return NULL;
        unpack_rows(index, page);
        rows += page->begin.row;
        count = page->end.row - page->begin.row;
    }
    BISECT(at, count, rows[at].track < track);
    return track && at < count && rows[at].track == track ? &rows[at] : NULL;
}

const node_row *node_row_at(const node *index, size_t at) {
    size_t page;
    BISECT(page, index->pages.count, index->pages.items[page].end.row <= at);
    if (page < index->pages.count) unpack_rows(index, &index->pages.items[page]);
    return &index->rows.items[at];
}

int64_t node_last_time(const node *index) {
    if (!index->pages.count) return measure_page(index, (page_border){0}, index->rows.count).last;
    int64_t last = 0;
    for (size_t i = 0; i < index->pages.count; i++)
        last = GREATER(last, index->pages.items[i].last);
    return last;
}

void node_free(node *index) {
    for (size_t i = 0; i < index->pages.count; i++) ARRAY_FREE(index->pages.items[i].packed.stored);
    ARRAY_FREE(index->pages);
    ARRAY_FREE(index->items_of_kind);
    ARRAY_FREE(index->rows);
    ARRAY_FREE(index->parts);
    *index = (node){0};
}
