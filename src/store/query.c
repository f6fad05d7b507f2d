#include "store/query.h"

#include "store/index/summary.h"
#include "store/trace_private.h"

query query_start(trace *file, const cancellation *asker) {
    return (query){.file = file,
                   .chunks = trace_chunk_reader(file),
                   .asker = asker ? *asker : (cancellation){0}};
}

void query_end(query *asking) { // NOLINT(misc-no-recursion): that of derived events has none itself
    if (asking->of_derived) query_end(asking->of_derived);
    free(asking->of_derived);
    chunk_reader_free(&asking->chunks);
    block_free(&asking->content);
    ARRAY_FREE(asking->text);
}

bool query_is_cancelled(query *asking) {
    if (!asking->cancelled && asking->asker.is_cancelled)
        asking->cancelled = asking->asker.is_cancelled(asking->asker.context);
    return asking->cancelled;
}

const node *query_top(const query *asking) { return &asking->file->top; }

static bool sound(query *asking, uint64_t offset, bool was_read) {
    if (!was_read) trace_note_damage(asking->file, offset);
    return was_read;
}

void query_verify(query *asking) {
    trace *file = asking->file;
    if (file->is_verified) return;
    // What lies beyond the frontier was read in order to index it.
    uint64_t end = file->latest.frontier;
    for (uint64_t at = FILE_HEADER_SIZE; at < end;) {
        if (query_is_cancelled(asking)) return;
        chunk found;
        sound(asking, at, chunk_check(&asking->chunks, at, &found) == CHUNK_GOOD);
        at = found.end ? found.end : chunk_next_header(&asking->chunks, at + 1, end);
    }
    file->is_verified = true;
}

// What lies in the file is the same for every edition. What lies in a scratch file is not.
static trace_cache *cache_for(trace *file, uint64_t offset) {
    return file->lender && offset < SCRATCH_BASE ? &file->lender->cache : &file->cache;
}

// ---- Nodes

bool query_read_node(query *asking, node_place place, uint32_t above, node *out) {
    chunk found;
    bool was_read = chunk_expect(&asking->chunks, place.offset, CHUNK_NODE, &found) &&
                    node_decode(out, found.payload, place) &&
                    (out->level < above || place.offset >= SCRATCH_BASE);
    if (!was_read) node_free(out);
    return sound(asking, place.offset, was_read);
}

// Leaves `out` empty if nothing under the node can be read.
static void rebuild_node(query *asking, node_place place, node *out) {
    trace *file = asking->file;
    mutex_lock(&file->scratch_lock);
    uint64_t root = jd_map_get(&file->rebuilt, place.offset);
    // A byte lies under one node of each level. A forged index could name any number of them.
    if (!root && file->rebuilt_bytes <= INDEX_LEVELS * file->size) {
        file->rebuilt_bytes += place.offset - place.begin;
        root = trace_scan(file, place.begin, place.offset, SCAN_BLOCKS);
    }
    if (root) jd_map_put(&file->rebuilt, place.offset, root);
    mutex_unlock(&file->scratch_lock);
    if (root) query_read_node(asking, (node_place){.offset = root}, INDEX_LEVELS, out);
}

const node *query_node(query *asking, node_place place, uint32_t above) {
    trace_cache *cache = cache_for(asking->file, place.offset), *own = &asking->file->cache;
    cache_entry *entry = cache_find(cache, place.offset), fresh = {.key = place.offset};
    if (!entry && cache != own) entry = cache_find(own, place.offset);
    if (entry) return &entry->index;
    if (!query_read_node(asking, place, above, &fresh.index) && place.offset < SCRATCH_BASE) {
        rebuild_node(asking, place, &fresh.index);
        cache = own;
    }
    return &cache_add(cache, fresh)->index;
}

_Static_assert(offsetof(cache_entry, index) == 0, "a node's address is that of its entry");

void query_release(query *asking, const node *index) {
    if (index != &asking->file->top) cache_release((cache_entry *)index);
}

// ---- What nodes point at

bool query_block(query *asking, uint32_t track, const part *where, block_reading reading,
                 block *out) {
    chunk found;
    asking->blocks_read++;
    return sound(
        asking, where->place.offset,
        chunk_expect(&asking->chunks, where->place.offset, CHUNK_BLOCK, &found) &&
            block_decode(out, &asking->chunks, &asking->file->catalog, found.payload, reading) &&
            out->track == track &&
            out->kind == catalog_get_track(&asking->file->catalog, track)->kind);
}

// Decoded, these take ten times their size. The indexer stays well below the limit.
static bool read_derived(query *asking, uint64_t offset, chunk_kind kind, chunk *found) {
    enum { DERIVED_LIMIT = 8 << 20 };
    return chunk_expect(&asking->chunks, offset, kind, found) &&
           jd_left(&found->payload) <= DERIVED_LIMIT;
}

bool query_summary(query *asking, uint64_t offset, path_tree *into) {
    chunk found;
    return offset && !asking->ignore_derived &&
           sound(asking, offset,
                 read_derived(asking, offset, CHUNK_SUMMARY, &found) &&
                     summary_merge(into, found.payload));
}

bool query_event_sums(query *asking, uint64_t offset, const event_schema *schema,
                      event_value *sums) {
    chunk found;
    if (!offset || !sound(asking, offset, read_derived(asking, offset, CHUNK_SUMMARY, &found)))
        return false;
    event_row read;
    for (size_t i = 0; i < schema->width; i++)
        read.values[i].integer = jd_get_signed(&found.payload);
    if (!sound(asking, offset, !found.payload.failed)) return false;
    add_to_sums(schema, read.values, sums);
    return true;
}

// ---- Runs

static bool read_tier(query *asking, uint64_t offset, run_list *out) {
    chunk found;
    return sound(asking, offset,
                 read_derived(asking, offset, CHUNK_TIER, &found) &&
                     runs_add_encoded(out, found.payload, ALL_TIME));
}

static bool read_block_runs(query *asking, uint32_t track, const part *where, run_list *out) {
    if (!query_block(asking, track, where, READ_WHOLE, &asking->content)) return false;
    runs_add_block(out, &asking->content, ALL_TIME);
    return true;
}

// Neighbouring tiles share their tiers and blocks, so each is kept at the resolution asked for.
static bool add_runs(query *asking, uint32_t track, const part *of_block, uint64_t offset,
                     time_range window, run_list *into) {
    trace_cache *cache = cache_for(asking->file, offset);
    cache_entry fresh = {.key = offset + 2 * SCRATCH_BASE * (uint64_t)(into->shift + 1)};
    cache_entry *entry = asking->ignore_derived ? NULL : cache_find(cache, fresh.key);
    if (!entry) {
        runs_reset(&fresh.runs, (track_kind)catalog_get_track(&asking->file->catalog, track)->kind,
                   into->shift);
        if (of_block ? !read_block_runs(asking, track, of_block, &fresh.runs)
                     : !read_tier(asking, offset, &fresh.runs)) {
            runs_free(&fresh.runs);
            return false;
        }
        runs_trim(&fresh.runs, 0);
        entry = cache_add(cache, fresh);
    }
    runs_add_list(into, &entry->runs, window);
    cache_release(entry);
    return true;
}

bool query_tier_runs(query *asking, const node_row *row, time_range window, run_list *into) {
    return row->tier && row->shift <= into->shift && !asking->ignore_derived &&
           add_runs(asking, row->track, NULL, row->tier, window, into);
}

bool query_block_runs(query *asking, uint32_t track, const part *where, time_range window,
                      run_list *into) {
    return add_runs(asking, track, where, where->place.offset, window, into);
}
