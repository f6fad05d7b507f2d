// Makes up for what a trace lacks: an index over some of its blocks, or the ends of its last zones.
// What it makes goes to an unnamed scratch file. The trace itself is never written to.
#include <errno.h>

#include "os/files.h"
#include "store/trace_private.h"
#include "store/walk.h"

enum { LONG_SCAN_BYTES = 8 << 20 };

static chunk_sink *open_scratch(trace *file) {
    if (file->scratch_file < 0) {
        int scratch = temporary_file(), failure = errno;
        if (!file->scratch.zstd) sink_start(&file->scratch, scratch, SCRATCH_BASE);
        if (scratch < 0) file->scratch.error = failure;
        else file->scratch_file = scratch;
    }
    return &file->scratch;
}

static indexer *start_scratch_index(trace *file) {
    return indexer_create(open_scratch(file), (index_options){0});
}

uint64_t trace_add_node(trace *file, const node *index) {
    jd_buffer bytes = {0};
    node_encode(index, &bytes);
    uint64_t offset = sink_chunk(open_scratch(file), CHUNK_NODE, &bytes);
    sink_flush(&file->scratch);
    ARRAY_FREE(bytes);
    return file->scratch.error ? 0 : offset;
}

static uint64_t finish_scratch_index(trace *file, indexer *index) {
    if (!index) return 0;
    place_array roots = {0};
    indexer_finish(index);
    indexer_roots(index, &roots);
    sink_flush(&file->scratch);
    uint64_t root = roots.count && !file->scratch.error ? roots.items[0].offset : 0;
    ARRAY_FREE(roots);
    indexer_free(index);
    return root;
}

typedef struct {
    trace *file;
    unsigned work;
    chunk_reader chunks;
    block content;
    indexer *index;
} scan;

static bool index_block(scan *state, uint64_t offset, jd_reader payload) {
    block *content = &state->content;
    catalog *all = &state->file->catalog;
    if (state->work & SCAN_CATALOG) block_restore_track(all, payload);
    if (!block_decode(content, &state->chunks, all, payload, READ_WHOLE)) return false;
    if (catalog_get_track(all, content->track)->kind != content->kind) return false;
    if (!state->index) state->index = start_scratch_index(state->file);
    indexer_add(state->index, offset, content);
    return true;
}

// Returns false if the chunk makes no sense, sound though its checksum is.
static bool take_chunk(scan *state, uint64_t offset, chunk *found) {
    if (found->kind == CHUNK_BLOCK && (state->work & SCAN_BLOCKS))
        return index_block(state, offset, found->payload);
    if (found->kind == CHUNK_CATALOG && (state->work & SCAN_CATALOG)) {
        jd_get_varint(&found->payload);
        return catalog_load(&state->file->catalog, found->payload);
    }
    return true;
}

uint64_t trace_scan(trace *file, uint64_t from, uint64_t to, unsigned work) {
    scan state = {file, work, trace_chunk_reader(file), {0}, NULL};
    bool is_long = file->options.progress && to > from + LONG_SCAN_BYTES;
    for (uint64_t at = from; at < to;) {
        chunk found;
        chunk_state read =
            work ? chunk_read(&state.chunks, at, &found) : chunk_check(&state.chunks, at, &found);
        // Searching inside a chunk would let headers that overlap cost a pass over the file each.
        uint64_t next =
            found.end ? LESSER(found.end, to) : chunk_next_header(&state.chunks, at + 1, to);
        if (read == CHUNK_FORGED && !file->forged_at) file->forged_at = at;
        // A last chunk that stops short is what a killed recorder leaves, and is reported as that.
        bool is_cut_end = read == CHUNK_CUT && next == file->size && !file->latest.is_last;
        if (read == CHUNK_GOOD ? !take_chunk(&state, at, &found) : !is_cut_end)
            trace_note_damage(file, at);
        at = next;
        if (is_long && at < to) file->options.progress(at - from, to - from);
    }
    if (is_long) file->options.progress(to - from, to - from);
    chunk_reader_free(&state.chunks);
    block_free(&state.content);
    return finish_scratch_index(file, state.index);
}

// Of the block that would have followed `last`, only what it inherits: the ends are added later.
static block block_after(block *last) {
    block next = {
        .track = last->track, .kind = last->kind, .previous = ARRAY_LAST(last->edges).time};
    next.before = last->before + last->ends;
    block_encoder encoder = {0};
    encode_zones(&encoder, last);
    block_inherit(&next, &encoder);
    block_encoder_free(&encoder);
    return next;
}

static void update_end(query *asking, uint32_t track, track_end *end) {
    track_walk walk;
    walk_start(&walk, asking, track, ALL_TIME, WALK_BACKWARD);
    while (walk_step(&walk)) {
        if (walk.row) continue;
        if (walk.at->place.offset == end->last_block) break;
        if (!walk_read(&walk, READ_WHOLE, &asking->content)) continue;
        block_free(&end->after);
        *end = (track_end){walk.at->place.offset, block_after(&asking->content)};
        break;
    }
    walk_end(&walk);
}

uint64_t trace_cut_open_zones(trace *file, int64_t time, track_ends *ends) {
    // Reading a node may rebuild it, so all reading is done before this index is begun.
    query asking = query_start(file, NULL);
    for (size_t i = 0, open = 0; i < file->top.rows.count; i++) {
        const node_row *row = &file->top.rows.items[i];
        if (!holds_zones(catalog_get_track(&file->catalog, row->track))) continue;
        ARRAY_COVER(*ends, row->track);
        track_end *end = &ends->items[row->track];
        update_end(&asking, row->track, end);
        if ((open += end->after.inherited.count) <= OPEN_AT_ONCE_LIMIT) continue;
        trace_note_damage(file, end->last_block);
        break;
    }
    query_end(&asking);

    indexer *index = NULL;
    block_encoder encoder = {0};
    for (size_t track = 0; track < ends->count; track++) {
        block *next = &ends->items[track].after;
        if (!next->inherited.count) continue;
        if (!index) index = start_scratch_index(file);
        next->edges.count = 0;
        for (size_t depth = next->inherited.count; depth-- > 0;)
            ARRAY_PUSH(next->edges, (edge){GREATER(time, next->previous),
                                           next->inherited.items[depth].site, EDGE_CUT});
        indexer_add(index, block_write(&encoder, &file->scratch, next), next);
    }
    block_encoder_free(&encoder);
    return finish_scratch_index(file, index);
}

void track_ends_free(track_ends *ends) {
    for (size_t track = 0; track < ends->count; track++) block_free(&ends->items[track].after);
    ARRAY_FREE(*ends);
}
