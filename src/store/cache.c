#include "store/cache.h"

#include "base/assert.h"

enum { CACHE_BYTES = 48 << 20 };

static size_t bytes_of(const cache_entry *entry) {
    return sizeof *entry + entry->index.pages.capacity * sizeof(node_page) +
           entry->index.rows.capacity * sizeof(node_row) +
           entry->index.parts.capacity * sizeof(part) + entry->runs.runs.capacity * sizeof(run) +
           entry->runs.latest.capacity * sizeof(uint32_t);
}

static void free_content(cache_entry *entry) {
    node_free(&entry->index);
    runs_free(&entry->runs);
}

// The clock algorithm: an entry goes if nothing has used it since the hand last came by.
static void evict(trace_cache *cache) {
    for (size_t tries = 2 * cache->entries.count; tries > 0 && cache->bytes > CACHE_BYTES;
         tries--) {
        size_t slot = cache->hand++ % cache->entries.count;
        cache_entry *entry = cache->entries.items[slot];
        bool stays = entry->users || entry->was_used;
        entry->was_used = false;
        if (stays) continue;
        cache->entries.items[slot] = cache->entries.items[--cache->entries.count];
        jd_map_put(&cache->slots, cache->entries.items[slot]->key, slot + 1);
        jd_map_take(&cache->slots, entry->key);
        cache->bytes -= bytes_of(entry);
        free_content(entry);
        free(entry);
    }
}

static cache_entry *use(trace_cache *cache, uint64_t key) {
    uint64_t slot = jd_map_get(&cache->slots, key);
    if (!slot) return NULL;
    cache_entry *entry = cache->entries.items[slot - 1];
    entry->users++;
    entry->was_used = true;
    return entry;
}

cache_entry *cache_find(trace_cache *cache, uint64_t key) {
    mutex_lock(&cache->lock);
    cache_entry *entry = use(cache, key);
    mutex_unlock(&cache->lock);
    return entry;
}

cache_entry *cache_add(trace_cache *cache, cache_entry fresh) {
    mutex_lock(&cache->lock);
    cache_entry *entry = use(cache, fresh.key);
    if (entry) {
        free_content(&fresh);
    } else {
        entry = jd_alloc_uncleared(sizeof *entry);
        *entry = fresh;
        entry->home = cache;
        entry->users = 1;
        entry->was_used = true;
        ARRAY_PUSH(cache->entries, entry);
        jd_map_put(&cache->slots, entry->key, cache->entries.count);
        cache->bytes += bytes_of(entry);
        evict(cache);
    }
    mutex_unlock(&cache->lock);
    return entry;
}

void cache_release(cache_entry *entry) {
    trace_cache *cache = entry->home;
    mutex_lock(&cache->lock);
    JD_ASSERT(entry->users > 0);
    entry->users--;
    mutex_unlock(&cache->lock);
}

void cache_free(trace_cache *cache) {
    for (size_t i = 0; i < cache->entries.count; i++) {
        JD_ASSERT(cache->entries.items[i]->users == 0);
        free_content(cache->entries.items[i]);
        free(cache->entries.items[i]);
    }
    ARRAY_FREE(cache->entries);
    jd_map_free(&cache->slots);
    mutex_destroy(&cache->lock);
}
