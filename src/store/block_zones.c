// The codec of a block of zones.
//
// Edges become steps, and a begin with its end right behind it becomes one step, a leaf. Steps are
// split over four columns, each compressed on its own. The first byte of a varint and its other
// bytes have little in common, so they too go to different columns.
#include <string.h>

#define ZSTD_STATIC_LINKING_ONLY // for the name of one parameter, which may be refused
#include "store/block.h"

enum {
    COLUMN_STEPS,   // what each step is
    COLUMN_GAPS,    // the first byte of the time since the step before
    COLUMN_LENGTHS, // the first byte of a leaf's duration
    COLUMN_REST,    // the other bytes of both
    COLUMNS
};

enum {
    STEP_END,
    STEP_OTHER,     // followed by an edge's kind and site: a cut, a pause, an end in another colour
    STEP_FIRST_SITE // plus twice the site, plus 1 for a leaf
};

enum { BYTES_PER_EDGE = 1 + JD_VARINT_MAX, WORTH_PACKING = 48 };

// ---- Encoding

static inline void write_split(uint8_t **first, uint8_t **rest, int64_t time) {
    uint64_t value = (uint64_t)time;
    if (value >= 0x80) {
        *rest = jd_write_varint(*rest, value >> 7);
        value |= 0x80;
    }
    *(*first)++ = (uint8_t)value;
}

static void fill_columns(block_encoder *encoder, block *content) {
    jd_buffer *columns = encoder->columns;
    for (int i = 0; i < COLUMNS; i++)
        ARRAY_RESERVE(columns[i], content->edges.count * BYTES_PER_EDGE);
    uint8_t *steps = columns[COLUMN_STEPS].items, *gaps = columns[COLUMN_GAPS].items;
    uint8_t *lengths = columns[COLUMN_LENGTHS].items, *rest = columns[COLUMN_REST].items;

    // Entry 0 stands for the track itself, so that every zone has a parent.
    size_t depth = content->inherited.count, outer = depth;
    ARRAY_RESERVE(encoder->open, DEPTH_LIMIT + 1);
    open_zone *open = encoder->open.items;
    open[0] = (open_zone){0};
    if (depth) memcpy(open + 1, content->inherited.items, depth * sizeof *open);
    encoder->outer_ends.count = 0;

    size_t pauses = 0;
    int64_t time = content->previous;
    const edge *end = content->edges.items + content->edges.count;
    for (const edge *at = content->edges.items; at < end; at++) {
        edge step = *at;
        write_split(&gaps, &rest, step.time - time);
        time = step.time;
        if (step.kind == EDGE_BEGIN) {
            bool is_leaf = jd_is_leaf(at, end) && at[1].site == step.site;
            uint8_t *code = steps;
            steps = jd_write_varint(steps, STEP_FIRST_SITE + 2 * (uint64_t)step.site + is_leaf);
            if (!is_leaf) {
                open[++depth] = (open_zone){time, 0, step.site};
                continue;
            }
            uint64_t repeated; // the step's bytes, and whatever lies behind them
            memcpy(&repeated, code, sizeof repeated);
            size_t code_size = (size_t)(steps - code);
            int64_t busy = 0;
            for (;; at += 2, steps += code_size) {
                write_split(&lengths, &rest, at[1].time - at->time);
                busy += at[1].time - at->time;
                if (!jd_repeats_leaf(at + 2, end)) break;
                write_split(&gaps, &rest, at[2].time - at[1].time);
                memcpy(steps, &repeated, sizeof repeated);
            }
            open[depth].in_children += busy;
            time = (++at)->time;
            continue;
        }
        if (step.kind == EDGE_END && step.site == open[depth].site) {
            *steps++ = STEP_END;
        } else {
            *steps++ = STEP_OTHER;
            *steps++ = (uint8_t)step.kind;
            steps = jd_write_varint(steps, step.site);
            pauses += step.kind == EDGE_PAUSE;
            if (step.kind == EDGE_PAUSE) continue;
        }
        open[depth - 1].in_children += time - open[depth].start;
        if (--depth < outer) {
            outer = depth;
            ARRAY_PUSH(encoder->outer_ends, step);
        }
    }

    memmove(open, open + 1, depth * sizeof *open);
    encoder->open.count = depth;
    content->ends = (content->edges.count - pauses + content->inherited.count - depth) / 2;
    content->outer_ends = encoder->outer_ends.count;
    uint8_t *ends[COLUMNS] = {steps, gaps, lengths, rest};
    for (int i = 0; i < COLUMNS; i++) columns[i].count = (size_t)(ends[i] - columns[i].items);
}

static ZSTD_CCtx *create_packer(bool for_times) {
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd) return NULL;
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
    // Matches in timing noise are chance, and cost more time and room than the bytes they replace.
    // A long stride finds hardly any, which leaves plain Huffman coding.
    if (for_times &&
        !ZSTD_isError(ZSTD_CCtx_setParameter(zstd, ZSTD_c_literalCompressionMode, ZSTD_ps_enable)))
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_targetLength, 1000);
    return zstd;
}

void pack_bytes(block_encoder *encoder, const jd_buffer *column, bool is_noise) {
    ZSTD_CCtx **zstd = &encoder->zstd[is_noise];
    if (!*zstd) *zstd = create_packer(is_noise);

    size_t size = column->count;
    if (*zstd && size >= WORTH_PACKING) {
        ARRAY_RESERVE(encoder->packed, ZSTD_compressBound(size));
        size = ZSTD_compress2(*zstd, encoder->packed.items, encoder->packed.capacity, column->items,
                              size);
    }
    jd_put_varint(&encoder->head, column->count);
    if (size < column->count) jd_put_sized(&encoder->head, encoder->packed.items, size);
    else jd_put_sized(&encoder->head, column->items, column->count);
}

void encode_zones(block_encoder *encoder, block *content) {
    fill_columns(encoder, content);
    jd_buffer *head = &encoder->head;
    jd_put_varint(head, (uint64_t)content->previous);
    jd_put_varint(head, content->inherited.count);
    for (size_t i = 0; i < content->inherited.count; i++) {
        const open_zone *zone = &content->inherited.items[i];
        jd_put_varint(head, zone->site);
        jd_put_varint(head, (uint64_t)(content->previous - zone->start));
        jd_put_varint(head, (uint64_t)zone->in_children);
    }
    const edge *lead = content->edges.items;
    jd_put_varint(head, (uint64_t)(lead->time - content->previous));
    jd_put_varint(head, lead->kind == EDGE_PAUSE ? lead->site : 0);
    jd_put_varint(head, encoder->outer_ends.count);
    int64_t time = lead->time;
    for (size_t i = 0; i < encoder->outer_ends.count; i++) {
        const edge *end = &encoder->outer_ends.items[i];
        jd_put_varint(head, (uint64_t)(end->time - time));
        jd_put_varint(head, (uint64_t)end->site << 1 | (end->kind == EDGE_CUT));
        time = end->time;
    }

    for (int i = 0; i < COLUMNS; i++) pack_bytes(encoder, &encoder->columns[i], i != COLUMN_STEPS);
}

void block_inherit(block *next, const block_encoder *encoder) {
    next->inherited.count = 0;
    for (size_t i = 0; i < encoder->open.count; i++)
        ARRAY_PUSH(next->inherited, encoder->open.items[i]);
}

// ---- Decoding

static bool decode_head(block *out, jd_reader *in) {
    out->previous = step_time(in, 0, jd_get_varint(in));
    size_t depth = jd_get_upto(in, DEPTH_LIMIT);
    for (size_t i = 0; i < depth; i++) {
        open_zone zone = {.site = (uint32_t)jd_get_upto(in, UINT32_MAX - 1)};
        uint64_t age = jd_get_upto(in, (uint64_t)out->previous);
        zone.start = out->previous - (int64_t)age;
        zone.in_children = (int64_t)jd_get_upto(in, age);
        ARRAY_PUSH(out->inherited, zone);
    }
    int64_t time = step_time(in, out->previous, jd_get_upto(in, TIME_LIMIT));
    ARRAY_PUSH(out->edges, (edge){time, jd_get_u32(in), EDGE_PAUSE});
    for (size_t ends = jd_get_upto(in, depth); ends > 0; ends--) {
        time = step_time(in, time, jd_get_upto(in, TIME_LIMIT));
        uint64_t site = jd_get_varint(in);
        ARRAY_PUSH(out->edges, (edge){time, (uint32_t)(site >> 1), site & 1 ? EDGE_CUT : EDGE_END});
    }
    return !in->failed;
}

// The caller has made sure that there is a first byte.
static inline int64_t read_split(jd_reader *first, jd_reader *rest, int64_t time) {
    uint64_t step = *first->at++;
    if (step >= 0x80) step = (step & 0x7f) | jd_get_upto(rest, TIME_LIMIT >> 7) << 7;
    return step_time(rest, time, step);
}

// The fast path for a series of leaves: repeats of the step at `code`, if that is one or two bytes
// long, for as long as their times fit a byte. Returns the end of the edges.
static inline edge *decode_repeats(edge *at, const uint8_t *code, jd_reader *steps, jd_reader *gaps,
                                   jd_reader *lengths) {
    size_t size = (size_t)(steps->at - code), done = 0;
    if (size > 2) return at;
    size_t most = LESSER(LESSER(jd_left(gaps), jd_left(lengths)), jd_left(steps) >> (size - 1));
    const uint8_t *step = steps->at, *gap = gaps->at, *length = lengths->at;
    uint8_t low = code[0], high = code[size - 1];
    edge begin = at[-2], end = at[-1];
    for (; done < most && step[0] == low && step[size - 1] == high &&
           (gap[done] | length[done]) < 0x80;
         done++, step += size) {
        begin.time = end.time + gap[done];
        end.time = begin.time + length[done];
        *at++ = begin;
        *at++ = end;
    }
    steps->at = step;
    gaps->at += done;
    lengths->at += done;
    return at;
}

static bool decode_columns(block *out, jd_reader steps, jd_reader gaps, jd_reader lengths,
                           jd_reader rest) {
    size_t count = jd_left(&gaps) + jd_left(&lengths);
    if (!count || count > BLOCK_ITEMS_LIMIT) return false;
    ARRAY_RESERVE(out->edges, count);
    edge *at = out->edges.items;

    uint32_t sites[DEPTH_LIMIT];
    size_t depth = out->inherited.count, lowest = depth, pauses = 0;
    for (size_t i = 0; i < depth; i++) sites[i] = out->inherited.items[i].site;

    for (int64_t time = out->previous; jd_left(&gaps);) {
        const uint8_t *code = steps.at;
        uint64_t step = jd_get_upto(&steps, UINT32_MAX);
        time = read_split(&gaps, &rest, time);
        if (step >= STEP_FIRST_SITE) {
            uint32_t site = (uint32_t)(step - STEP_FIRST_SITE) / 2;
            if (depth == DEPTH_LIMIT) return false;
            *at++ = (edge){time, site, EDGE_BEGIN};
            if ((step - STEP_FIRST_SITE) % 2 == 0) {
                sites[depth++] = site;
                continue;
            }
            if (!jd_left(&lengths)) return false;
            time = read_split(&lengths, &rest, time);
            *at++ = (edge){time, site, EDGE_END};
            at = decode_repeats(at, code, &steps, &gaps, &lengths);
            time = at[-1].time;
            if (time >= TIME_LIMIT) return false;
        } else if (step == STEP_END) {
            if (!depth) return false;
            *at++ = (edge){time, sites[--depth], EDGE_END};
            lowest = LESSER(lowest, depth);
        } else {
            uint32_t kind = (uint32_t)jd_get_upto(&steps, EDGE_PAUSE);
            if (kind == EDGE_BEGIN || (kind != EDGE_PAUSE && depth-- == 0)) return false;
            *at++ = (edge){time, jd_get_u32(&steps), kind};
            pauses += kind == EDGE_PAUSE;
            lowest = LESSER(lowest, depth);
        }
    }
    out->edges.count = (size_t)(at - out->edges.items);
    out->ends = (out->edges.count - pauses + out->inherited.count - depth) / 2;
    out->outer_ends = out->inherited.count - lowest;
    return !steps.failed && !rest.failed;
}

bool decode_zones(block *out, chunk_reader *chunks, jd_reader in, block_reading reading) {
    if (!decode_head(out, &in)) return false;
    if (reading == READ_OUTER_ENDS) return true;

    jd_reader columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        size_t size = jd_get_upto(&in, (size_t)BLOCK_ITEMS_LIMIT * BYTES_PER_EDGE);
        columns[i] = jd_get_sized(&in);
        if (jd_left(&columns[i]) != size)
            columns[i] = chunk_expand(chunks, columns[i], size, &out->columns[i]);
        if (columns[i].failed) return false;
    }
    return !in.failed && decode_columns(out, columns[COLUMN_STEPS], columns[COLUMN_GAPS],
                                        columns[COLUMN_LENGTHS], columns[COLUMN_REST]);
}

void block_zones(const block *content, zone_array *zones) {
    open_zone open[DEPTH_LIMIT];
    uint32_t depth = (uint32_t)content->inherited.count;
    if (depth) memcpy(open, content->inherited.items, depth * sizeof *open);
    ARRAY_RESERVE(*zones, content->edges.count);
    size_t count = 0;
    for (size_t i = 0; i < content->edges.count; i++) {
        const edge *at = &content->edges.items[i];
        if (at->kind == EDGE_BEGIN) {
            open[depth++] = (open_zone){at->time, 0, at->site};
        } else if (at->kind != EDGE_PAUSE) {
            const open_zone *zone = &open[--depth];
            // Decoding has checked the nesting, so the zone is there.
            // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
            int64_t length = at->time - zone->start;
            if (depth) open[depth - 1].in_children += length;
            zones->items[count] = (trace_zone){
                .start = zone->start,
                .end = at->time,
                .self = length - zone->in_children,
                .number = content->before + count,
                .track = content->track,
                .site = at->site,
                .depth = depth,
                .unfinished = at->kind == EDGE_CUT,
            };
            count++;
        }
    }
    zones->count = count;
}
