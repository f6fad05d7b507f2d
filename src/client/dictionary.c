#include "client/dictionary.h"

#include <string.h>

#include "base/hash.h"
#include "base/strings.h"
#include "client/capture/ring_room.h"
#include "client/process.h"

enum { BUCKETS = 1 << 17, FIRST_STRING = sizeof(segment_string) + 4 };

// The heads of the hash chains. They are private memory, so the child of a fork sees exactly the
// entries that were complete at that moment. Two threads that add the same entry at once may both
// succeed; the recorder merges equal entries anyway.
static _Atomic uint32_t string_buckets[BUCKETS], site_buckets[BUCKETS];

// Entries that may have been given room, and are not complete. Signals are blocked meanwhile, since
// a jump would leave the count up for good.
static _Atomic uint32_t entries_in_hand;

void jd_dictionary_prepare(segment *fresh, segment *inherited) {
    uint32_t sites = 1, bytes = FIRST_STRING; // id 0 of each is taken
    entries_in_hand = 0;
    if (inherited == fresh) return;
    if (inherited) {
        sites = inherited->header.site_count;
        bytes = inherited->header.string_bytes;
        memcpy(fresh->sites, inherited->sites, sites * sizeof *fresh->sites);
        memcpy(fresh->strings, inherited->strings, bytes);
    }
    fresh->header.site_count = sites;
    fresh->header.string_bytes = bytes;
}

// Returns where the room starts, or 0 if there is none.
static uint32_t reserve(_Atomic uint32_t *used, uint32_t amount, uint32_t capacity) {
    entries_in_hand++;
    uint32_t start = atomic_load(used);
    while (start <= capacity - amount)
        if (atomic_compare_exchange_weak(used, &start, start + amount)) return start;
    entries_in_hand--;
    jd_report_trouble(TROUBLE_DICTIONARY_FULL);
    return 0;
}

bool jd_dictionary_is_quiet(void) { return !entries_in_hand; }

MAY_RACE void jd_copy_racing(void *into, const void *from, size_t size) {
    ACQUIRE_FENCE();
    size_t at = 0;
    for (; (uintptr_t)from % 8 == 0 && at + 8 <= size; at += 8) {
        uint64_t word = ((const volatile uint64_t *)from)[at / 8];
        memcpy((char *)into + at, &word, 8);
    }
    for (; at < size; at++) ((char *)into)[at] = ((const volatile char *)from)[at];
}

static segment_string *string_at(uint32_t id) { return (void *)&jd_process.shared->strings[id]; }

// ---- The ring's copy, which has as much of the dictionary's start as fits

static void copy_string(ring_header *ring, uint32_t id) {
    const segment_string *entry = string_at(id);
    if (!ring || id + sizeof *entry + entry->size > ring->string_bytes) return;
    jd_ring_reserve(RING_PART_STRINGS, id + sizeof *entry + entry->size);
    segment_string *copy = (void *)((char *)ring + jd_ring_strings_offset(ring) + id);
    memcpy(copy->text, entry->text, entry->size);
    copy->size = entry->size;
}

static void copy_site(ring_header *ring, uint32_t id) {
    if (!ring || id >= ring->site_bytes / sizeof(segment_site)) return;
    jd_ring_reserve(RING_PART_SITES, (id + 1) * sizeof(segment_site));
    segment_site *copies = (void *)((char *)ring + jd_ring_sites_offset(ring));
    copies[id].key = jd_process.shared->sites[id].key;
}

void jd_dictionary_copy_to_ring(void) {
    const segment *shared = jd_process.shared;
    ring_header *ring = jd_process.ring;
    bool is_empty = shared->header.site_count == 1 && shared->header.string_bytes == FIRST_STRING;
    for (size_t i = 0; i < BUCKETS && !is_empty; i++) {
        for (uint32_t id = string_buckets[i]; id; id = string_at(id)->chain) copy_string(ring, id);
        for (uint32_t id = site_buckets[i]; id; id = shared->sites[id].chain) copy_site(ring, id);
    }
}

// ---- Interning

// The ring has an entry before anyone can find it. One that starts meanwhile may have looked in the
// bucket too early.
static void publish(_Atomic uint32_t *bucket, uint32_t id, uint32_t *chain,
                    void (*copy)(ring_header *ring, uint32_t id)) {
    ring_header *ring = jd_process.ring;
    copy(ring, id);
    uint32_t head = atomic_load(bucket);
    do *chain = head;
    while (!atomic_compare_exchange_weak(bucket, &head, id));
    if (!ring) copy(jd_process.ring, id);
    entries_in_hand--;
}

uint32_t jd_text_size(const char *text) {
    size_t size = text ? jd_length_upto(text, TEXT_LIMIT + 1) : 0;
    if (size <= TEXT_LIMIT) return (uint32_t)size;
    jd_report_trouble(TROUBLE_TEXT_CUT);
    // Back off to the start of a UTF-8 sequence.
    for (size = TEXT_LIMIT; size > TEXT_LIMIT - 3 && (text[size] & 0xc0) == 0x80;) size--;
    return (uint32_t)size;
}

const char *jd_string_text(uint32_t id) { return string_at(id)->text; }

uint32_t jd_intern_string(const char *text) {
    uint32_t size = jd_text_size(text);
    if (!size) return 0;
    _Atomic uint32_t *bucket = &string_buckets[jd_hash_bytes(text, size) % BUCKETS];
    for (uint32_t id = atomic_load(bucket); id; id = string_at(id)->chain)
        if (string_at(id)->size == size && memcmp(string_at(id)->text, text, size) == 0) return id;

    uint32_t room = ((uint32_t)sizeof(segment_string) + size + 1 + 3) & ~3u;
    signal_guard guard;
    jd_os_block_signals(&guard);
    uint32_t id = reserve(&jd_process.shared->header.string_bytes, room, SEGMENT_STRING_BYTES);
    if (id) {
        string_at(id)->size = size;
        memcpy(string_at(id)->text, text, size);
        publish(bucket, id, &string_at(id)->chain, copy_string);
    }
    jd_os_restore_signals(&guard);
    return id;
}

// Returns 0 if there is no room for the site or for its name.
static uint32_t intern_named(site_key key, const char *name) {
    key.name = jd_intern_string(name);
    if (!key.name && name && name[0]) return 0;

    segment_site *sites = jd_process.shared->sites;
    _Atomic uint32_t *bucket = &site_buckets[jd_hash_bytes(&key, sizeof key) % BUCKETS];
    for (uint32_t id = atomic_load(bucket); id; id = sites[id].chain)
        if (memcmp(&sites[id].key, &key, sizeof key) == 0) return id;

    signal_guard guard;
    jd_os_block_signals(&guard);
    uint32_t id = reserve(&jd_process.shared->header.site_count, 1, SEGMENT_SITES);
    if (id) {
        sites[id].key = key;
        publish(bucket, id, &sites[id].chain, copy_site);
    }
    jd_os_restore_signals(&guard);
    return id;
}

static uint32_t id_of_site(judder_site_ *site) {
    uint32_t id = *AS_ATOMIC(uint32_t, &site->tag);
    if (id) return id;
    site_key key = {
        .system = jd_intern_string(site->system),
        .unit = jd_intern_string(site->unit),
        .function = jd_intern_string(site->function),
        .file = jd_intern_string(site->file),
        .line = site->line,
        .look = *AS_ATOMIC(uint32_t, &site->flags) << 24 | (site->color & 0xffffff),
    };
    id = intern_named(key, site->name ? site->name : site->function);
    atomic_store_explicit(AS_ATOMIC(uint32_t, &site->tag), id, memory_order_release);
    return id;
}

uint32_t jd_intern_site(judder_site_ *site, const char *name, bool is_zone) {
    uint32_t id = id_of_site(site);
    if (id && name) id = intern_named(jd_process.shared->sites[id].key, name);
    if (!id) jd_count_unplaced(is_zone);
    return id;
}
