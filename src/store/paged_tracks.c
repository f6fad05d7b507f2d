#include "store/paged_tracks.h"

#include <string.h>

enum {
    TRACK_FIELDS = sizeof(catalog_track) / sizeof(uint32_t),
    PAGE_BYTES_LIMIT = 4 * PAGE_ROWS * TRACK_FIELDS * 5 // leaves room for fields of later releases
};

_Static_assert((int)TRACK_KINDS <= (int)TRACK_EXISTS, "a kind shares a byte with the flag");

typedef union {
    catalog_track track;
    uint32_t fields[TRACK_FIELDS];
} track_fields;

// ---- Looking up

typedef struct {
    const paged_tracks *tracks;
    uint32_t number;
} page_reading;

// A row that is malformed keeps only its kind.
static void decode_page(jd_reader in, void *context) {
    const page_reading *reading = context;
    track_fields *rows = jd_alloc(PAGE_ROWS, sizeof *rows);
    size_t count = jd_get_upto(&in, PAGE_ROWS);
    for (size_t field = 0; field < TRACK_FIELDS && jd_left(&in); field++) {
        uint32_t last = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t stored = jd_get_varint(&in);
            if (!stored--) continue;
            last += (uint32_t)(stored >> 1 ^ (0 - (stored & 1)));
            rows[i].fields[field] = last;
        }
    }

    const jd_buffer *kinds = &reading->tracks->kinds;
    for (uint32_t i = 0, id = reading->number * PAGE_ROWS; i < PAGE_ROWS; i++, id++) {
        catalog_track *track = &rows[i].track;
        uint8_t mark = id < kinds->count ? kinds->items[id] : 0;
        track_kind kind = (track_kind)(mark & ~TRACK_EXISTS);
        if (!mark || in.failed || !is_sound_track(track, id))
            *track = (catalog_track){.kind = kind};
        track->exists = mark != 0;
        read_track_as(track, kind);
    }
    reading->tracks->pages.items[reading->number].rows = &rows->track;
}

static catalog_track *rows_of_page(const paged_tracks *tracks, uint32_t number) {
    track_page *page = &tracks->pages.items[number];
    if (page_is_packed(&page->packed))
        page_unpack(&page->packed, PAGE_BYTES_LIMIT, decode_page, &(page_reading){tracks, number});
    return page->rows;
}

const catalog_track *paged_tracks_get(const paged_tracks *tracks, uint32_t id) {
    static const catalog_track placeholder;
    if (id >= tracks->kinds.count || !tracks->kinds.items[id]) return &placeholder;
    return &rows_of_page(tracks, id / PAGE_ROWS)[id % PAGE_ROWS];
}

uint32_t paged_tracks_next(const paged_tracks *tracks, track_kind kind, uint32_t after) {
    size_t from = GREATER((size_t)after + 1, tracks->ids_of_kind[kind].first);
    size_t end = tracks->ids_of_kind[kind].end;
    if (from >= end) return 0;
    const uint8_t *found = memchr(tracks->kinds.items + from, (int)kind | TRACK_EXISTS, end - from);
    return found ? (uint32_t)(found - tracks->kinds.items) : 0;
}

// ---- Changing

static void set_kind(paged_tracks *tracks, uint32_t id, uint32_t kind) {
    tracks->kinds.items[id] = (uint8_t)(kind | TRACK_EXISTS);
    if (kind >= TRACK_KINDS) return; // a later release's, which is never looked for
    if (!tracks->ids_of_kind[kind].end || id < tracks->ids_of_kind[kind].first)
        tracks->ids_of_kind[kind].first = id;
    tracks->ids_of_kind[kind].end = GREATER(tracks->ids_of_kind[kind].end, id + 1);
}

void paged_tracks_set(paged_tracks *tracks, uint32_t id, const catalog_track *track) {
    ARRAY_COVER(tracks->kinds, id);
    ARRAY_COVER(tracks->pages, id / PAGE_ROWS);
    track_page *page = &tracks->pages.items[id / PAGE_ROWS];
    if (!rows_of_page(tracks, id / PAGE_ROWS)) page->rows = jd_alloc(PAGE_ROWS, sizeof *track);
    page->rows[id % PAGE_ROWS] = *track;
    page->least_parent = 0;
    if (track->exists) set_kind(tracks, id, track->kind);
    else tracks->kinds.items[id] = 0;
}

void paged_tracks_save_page(const paged_tracks *tracks, uint32_t number, chunk_sink *sink,
                            jd_buffer *out) {
    uint32_t first = number * PAGE_ROWS;
    size_t count = LESSER(tracks->kinds.count - first, PAGE_ROWS);
    track_fields *rows = jd_alloc(count, sizeof *rows);
    uint32_t least_parent = TRACK_LIMIT;
    jd_put_varint(out, count);
    for (uint32_t i = 0; i < count; i++) {
        rows[i].track = *paged_tracks_get(tracks, first + i);
        jd_put_fixed(out, rows[i].track.exists ? 1 + rows[i].track.kind : 0, 1);
        if (rows[i].track.parent) least_parent = LESSER(least_parent, rows[i].track.parent);
    }
    jd_put_varint(out, least_parent);

    jd_buffer columns = {0};
    jd_put_varint(&columns, count);
    for (size_t field = 0; field < TRACK_FIELDS; field++) {
        int64_t last = 0;
        for (size_t i = 0; i < count; i++) {
            int64_t value = rows[i].fields[field], step = value - last;
            jd_put_varint(&columns,
                          value ? 1 + (uint64_t)(step < 0 ? -2 * step - 1 : 2 * step) : 0);
            if (value) last = value;
        }
    }
    page_encode(sink, &columns, out);
    ARRAY_FREE(columns);
    free(rows);
}

bool paged_tracks_has_page(const paged_tracks *tracks, uint32_t number) {
    return number < tracks->pages.count && tracks->pages.items[number].packed.stored.items;
}

bool paged_tracks_load_page(paged_tracks *tracks, uint32_t number, jd_reader in,
                            const uint8_t known[KIND_LIMIT]) {
    jd_reader kinds = jd_get_sized(&in);
    size_t count = jd_left(&kinds);
    if (number >= TRACK_LIMIT / PAGE_ROWS || !count || count > PAGE_ROWS) return false;
    ARRAY_COVER(tracks->pages, number);
    track_page *page = &tracks->pages.items[number];
    free(page->rows);
    page->rows = NULL;
    page->least_parent = jd_get_u32(&in);
    page_keep(&page->packed, &in);

    uint32_t first = number * PAGE_ROWS;
    ARRAY_COVER(tracks->kinds, first + count - 1);
    for (uint32_t i = 0; i < count; i++) {
        if (!kinds.at[i]) continue;
        uint8_t kind = known[kinds.at[i] - 1];
        if (kind == TRACK_KINDS || first + i == 0) return false;
        set_kind(tracks, first + i, kind);
    }
    return !in.failed;
}

void paged_tracks_copy(paged_tracks *empty, const paged_tracks *from) {
    jd_put_bytes(&empty->kinds, from->kinds.items, from->kinds.count);
    memcpy(empty->ids_of_kind, from->ids_of_kind, sizeof from->ids_of_kind);
    for (uint32_t number = 0; number < from->pages.count; number++) {
        const catalog_track *rows = rows_of_page(from, number);
        size_t size = PAGE_ROWS * sizeof *rows;
        ARRAY_COVER(empty->pages, number);
        if (rows) ARRAY_LAST(empty->pages).rows = memcpy(jd_alloc_uncleared(size), rows, size);
    }
}

void paged_tracks_free(paged_tracks *tracks) {
    for (size_t i = 0; i < tracks->pages.count; i++) {
        ARRAY_FREE(tracks->pages.items[i].packed.stored);
        free(tracks->pages.items[i].rows);
    }
    ARRAY_FREE(tracks->pages);
    ARRAY_FREE(tracks->kinds);
}
