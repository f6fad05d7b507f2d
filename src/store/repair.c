// Notes the damage in a trace, and makes the index that some of its blocks lack.
// What it makes goes to an unnamed scratch file. The trace itself is never written to.
#include <errno.h>
#include <inttypes.h>

#include "os/files.h"
#include "store/trace_private.h"

enum { LONG_SCAN_BYTES = 8 << 20 };

chunk_reader trace_chunk_reader(trace *file) {
    return (chunk_reader){.file = file->file, .scratch_file = &file->scratch_file};
}

void trace_note_damage(trace *file, uint64_t offset) {
    mutex_lock(&file->damage_lock);
    jd_map_put(&file->damaged, offset, 1);
    if (!file->damage_message)
        file->damage_message =
            jd_make_text("%s is damaged at byte %" PRIu64 "; showing the rest", file->path, offset);
    mutex_unlock(&file->damage_lock);
}

static chunk_sink *open_scratch(trace *file) {
    if (file->scratch_file < 0) {
        int scratch = temporary_file(), failure = errno;
        if (!file->scratch.zstd) sink_start(&file->scratch, scratch, SCRATCH_BASE);
        if (scratch < 0) file->scratch.error = failure;
        else file->scratch_file = scratch;
    }
    return &file->scratch;
}

indexer *trace_start_index(trace *file) {
    return indexer_create(open_scratch(file), (index_options){0});
}

uint64_t trace_add_node(trace *file, const node *index) {
    uint64_t offset = node_write(index, SIZE_MAX, open_scratch(file));
    sink_flush(&file->scratch);
    return file->scratch.error ? 0 : offset;
}

uint64_t trace_finish_index(trace *file, indexer *index) {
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
    if (!state->index) state->index = trace_start_index(state->file);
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
    return trace_finish_index(file, state.index);
}
