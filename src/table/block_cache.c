#include "table/block_cache.h"

#include <string.h>

#include "base/assert.h"

enum { CACHE_BYTES = 32 << 20 }; // about a hundred full blocks of zones

static void make_room(cached_block *out, size_t count, size_t size) {
    out->count = count;
    out->bytes = sizeof *out + count * size;
    out->items = jd_alloc_uncleared(count * size + 1);
}

static void copy_items(cached_block *out, const void *items, size_t count, size_t size) {
    make_room(out, count, size);
    if (count) memcpy(out->items, items, count * size);
}

// Rows lie in the order in which they were written, which settles ties.
static int by_start(const void *left, const void *right) {
    const cached_event *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->values, b->values);
}

static void take_events(cached_block *out, event_rows *rows) {
    make_room(out, rows->count, sizeof *out->events);
    for (size_t i = 0; i < rows->count; i++) {
        const event_value *values = event_at(rows, i);
        out->events[i] = (cached_event){values[rows->schema->start].integer, values};
    }
    jd_sort(out->events, out->count, sizeof *out->events, by_start);
    out->bytes += rows->values.capacity * sizeof(event_value) + rows->texts.capacity;
    out->rows = *rows;
    *rows = (event_rows){0};
}

// Derived events may lie in a second trace, whose offsets say nothing of the first.
static uint64_t key_of(const track_walk *walk) {
    return 2 * walk->at->place.offset + (walk->asking->is_of_derived ? 1 : 0);
}

static cached_block *read_block(block_cache *cache, track_walk *walk) {
    block *content = &walk->asking->content;
    if (!walk_read(walk, READ_WHOLE, content)) return NULL;
    cached_block *out = jd_alloc(1, sizeof *out);
    out->key = key_of(walk);
    out->track = content->track;
    out->before = content->before;
    switch (track_kinds[content->kind].form) {
    case FORM_ZONES:
        block_zones(content, &cache->zones);
        copy_items(out, cache->zones.items, cache->zones.count, sizeof *out->zones);
        break;
    case FORM_SAMPLES:
        copy_items(out, content->samples.items, content->samples.count, sizeof *out->samples);
        break;
    case FORM_EVENTS: take_events(out, &content->events); break;
    }
    return out;
}

static void free_block(cached_block *entry) {
    JD_ASSERT(entry->users == 0);
    free(entry->items);
    rows_free(&entry->rows);
    free(entry);
}

static void evict(block_cache *cache) {
    for (size_t tries = cache->blocks.count; tries > 0 && cache->bytes > CACHE_BYTES; tries--) {
        size_t slot = cache->hand++ % cache->blocks.count;
        cached_block *entry = cache->blocks.items[slot];
        if (entry->users) continue;
        cache->blocks.items[slot] = cache->blocks.items[--cache->blocks.count];
        jd_map_put(&cache->by_key, cache->blocks.items[slot]->key, slot + 1);
        jd_map_take(&cache->by_key, entry->key);
        cache->bytes -= entry->bytes;
        free_block(entry);
    }
}

cached_block *block_cache_get(block_cache *cache, track_walk *walk) {
    uint64_t slot = jd_map_get(&cache->by_key, key_of(walk));
    cached_block *entry = slot ? cache->blocks.items[slot - 1] : read_block(cache, walk);
    // A damaged index can name one block under two tracks.
    if (!entry || entry->track != walk->track) return NULL;
    entry->users++;
    if (slot) return entry;
    ARRAY_PUSH(cache->blocks, entry);
    jd_map_put(&cache->by_key, entry->key, cache->blocks.count);
    cache->bytes += entry->bytes;
    evict(cache);
    return entry;
}

void block_cache_release(cached_block *held) {
    JD_ASSERT(!held || held->users > 0);
    if (held) held->users--;
}

void block_cache_free(block_cache *cache) {
    for (size_t i = 0; i < cache->blocks.count; i++) free_block(cache->blocks.items[i]);
    ARRAY_FREE(cache->blocks);
    ARRAY_FREE(cache->zones);
    jd_map_free(&cache->by_key);
}
