#include "store/query.h"

#include "store/summary.h"
#include "store/trace_private.h"

enum { CACHE_BYTES = 32 << 20 };

query query_start(trace *file, const cancellation *asker) {
    return (query){
        .file = file, .source = trace_source(file), .asker = asker ? *asker : (cancellation){0}};
}

void query_end(query *asking) {
    source_free(&asking->source);
    block_free(&asking->content);
}

bool query_is_cancelled(query *asking) {
    if (!asking->cancelled && asking->asker.is_cancelled)
        asking->cancelled = asking->asker.is_cancelled(asking->asker.context);
    return asking->cancelled;
}

const node *query_top(const query *asking) { return &asking->file->top; }

void query_note_damage(query *asking, uint64_t offset) { trace_note_damage(asking->file, offset); }

static bool sound(query *asking, uint64_t offset, bool was_read) {
    if (!was_read) query_note_damage(asking, offset);
    return was_read;
}

// ---- Nodes
// ---------------------------------------------------------------------------------------

static bool read_node(query *asking, node_place place, uint32_t above, node *out) {
    chunk found;
    bool was_read = source_expect(&asking->source, place.offset, CHUNK_NODE, &found) &&
                    node_decode(out, found.payload, place) &&
                    (out->level < above || place.offset >= SCRATCH_BASE);
    if (!was_read) node_free(out);
    return sound(asking, place.offset, was_read);
}

// Leaves `out` empty if nothing under the node can be read.
static void rebuild_node(query *asking, node_place place, node *out) {
    trace *file = asking->file;
    pthread_mutex_lock(&file->scratch_lock);
    uint64_t root = jd_map_get(&file->rebuilt, place.offset);
    if (!root) root = trace_scan(file, place.begin, place.offset, SCAN_BLOCKS);
    if (root) jd_map_put(&file->rebuilt, place.offset, root);
    pthread_mutex_unlock(&file->scratch_lock);
    if (root) read_node(asking, (node_place){.offset = root}, INDEX_LEVELS, out);
}

static size_t bytes_of(const cached_node *entry) {
    return sizeof *entry + entry->content.rows.capacity * sizeof(node_row) +
           entry->content.parts.capacity * sizeof(part);
}

static void evict(trace *file) {
    for (size_t tries = file->cache.count; tries > 0 && file->cache_bytes > CACHE_BYTES; tries--) {
        size_t slot = file->cache_hand++ % file->cache.count;
        cached_node *entry = file->cache.items[slot];
        if (entry->users) continue;
        file->cache.items[slot] = file->cache.items[--file->cache.count];
        jd_map_put(&file->cache_slots, file->cache.items[slot]->offset, slot + 1);
        jd_map_take(&file->cache_slots, entry->offset);
        file->cache_bytes -= bytes_of(entry);
        node_free(&entry->content);
        free(entry);
    }
}

// Returns the cached node of that offset, for one more user. If there is none, `fresh` becomes it.
static cached_node *use_cached(trace *file, uint64_t offset, cached_node *fresh) {
    pthread_mutex_lock(&file->cache_lock);
    uint64_t slot = jd_map_get(&file->cache_slots, offset);
    cached_node *entry = slot ? file->cache.items[slot - 1] : fresh;
    if (entry) entry->users++;
    if (entry && !slot) {
        ARRAY_PUSH(file->cache, entry);
        jd_map_put(&file->cache_slots, offset, file->cache.count);
        file->cache_bytes += bytes_of(entry);
        evict(file);
    }
    pthread_mutex_unlock(&file->cache_lock);
    return entry;
}

const node *query_node(query *asking, node_place place, uint32_t above) {
    cached_node *entry = use_cached(asking->file, place.offset, NULL);
    if (entry) return &entry->content;

    cached_node *fresh = jd_alloc(1, sizeof *fresh);
    fresh->offset = place.offset;
    if (!read_node(asking, place, above, &fresh->content) && place.offset < SCRATCH_BASE)
        rebuild_node(asking, place, &fresh->content);
    entry = use_cached(asking->file, place.offset, fresh);
    if (entry != fresh) { // another thread was quicker
        node_free(&fresh->content);
        free(fresh);
    }
    return &entry->content;
}

void query_release(query *asking, const node *index) {
    if (index == &asking->file->top) return;
    pthread_mutex_lock(&asking->file->cache_lock);
    ((cached_node *)index)->users--;
    pthread_mutex_unlock(&asking->file->cache_lock);
}

// ---- What nodes point at
// -------------------------------------------------------------------------

bool query_block(query *asking, uint32_t track, const part *where, block_reading reading,
                 block *out) {
    chunk found;
    asking->blocks_read++;
    return sound(asking, where->place.offset,
                 source_expect(&asking->source, where->place.offset, CHUNK_BLOCK, &found) &&
                     block_decode(out, &asking->source, found.payload, reading) &&
                     out->track == track &&
                     out->kind == catalog_get_track(&asking->file->catalog, track)->kind);
}

bool query_summary(query *asking, uint64_t offset, path_tree *into) {
    chunk found;
    return offset && !asking->ignore_derived &&
           sound(asking, offset,
                 source_expect(&asking->source, offset, CHUNK_SUMMARY, &found) &&
                     summary_merge(into, found.payload));
}

bool query_tier(query *asking, uint64_t offset, jd_reader *out) {
    chunk found;
    if (!offset || asking->ignore_derived ||
        !sound(asking, offset, source_expect(&asking->source, offset, CHUNK_TIER, &found)))
        return false;
    *out = found.payload;
    return true;
}
