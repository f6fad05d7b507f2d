// A tile is the length of a JSON head, that head, and then the columns of each track in turn.
#include <inttypes.h>
#include <string.h>

#include "analysis/tile.h"
#include "analysis/zones.h"
#include "server/json.h"
#include "server/replies.h"

enum { HEAD_LENGTH_SIZE = 4, ALIGNMENT = 8, BOOKMARK_TEXT_SIZE = 256 };

typedef struct {
    query *asking;
    tile_grid grid;
    uint32_t first_depth;
    jd_printer head;
    jd_buffer columns;
    run_list found;
    ARRAY(run)
    runs; // of the track in hand, as they are sent. Their sites are places in its labels.
} tile_builder;

// ---- Columns

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "columns are sent as they lie in memory");

static void *add_column(tile_builder *tile, size_t item_size) {
    jd_buffer *columns = &tile->columns;
    size_t start = columns->count;
    size_t size = (tile->runs.count * item_size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    ARRAY_COVER(*columns, start + size - 1);
    return columns->items + start;
}

// Appends a column with `value` for each `item` of the runs, of which there must be some.
#define PUT_COLUMN(tile, type, value)                                                              \
    do {                                                                                           \
        void *column = add_column(tile, sizeof(type));                                             \
        for (size_t i = 0; i < (tile)->runs.count; i++) {                                          \
            const run *item = &(tile)->runs.items[i];                                              \
            ((type *)column)[i] = (type)(value);                                                   \
        }                                                                                          \
    } while (0)

static void put_common_columns(tile_builder *tile) {
    PUT_COLUMN(tile, double, item->start - tile->grid.window.from);
    PUT_COLUMN(tile, double, item->end - tile->grid.window.from);
    PUT_COLUMN(tile, double, item->count);
}

static void put_zone_columns(tile_builder *tile) {
    PUT_COLUMN(tile, double, item->busy);
    PUT_COLUMN(tile, double, item->longest);
    PUT_COLUMN(tile, uint32_t, item->site);
    PUT_COLUMN(tile, uint16_t, item->depth);
    PUT_COLUMN(tile, uint8_t, item->unfinished);
}

static void put_sample_columns(tile_builder *tile) {
    PUT_COLUMN(tile, double, item->min);
    PUT_COLUMN(tile, double, item->max);
    PUT_COLUMN(tile, double, item->last);
}

static void put_integer_columns(tile_builder *tile) {
    PUT_COLUMN(tile, int64_t, item->min_integer);
    PUT_COLUMN(tile, int64_t, item->max_integer);
    PUT_COLUMN(tile, int64_t, item->last_integer);
}

// ---- Zones

// Takes the wanted depths, in order of depth and then of time.
static void order_by_depth(tile_builder *tile) {
    const run *found = tile->found.runs.items;
    size_t next[TILE_DEPTHS + 1] = {0};
    for (size_t i = 0; i < tile->found.runs.count; i++) {
        uint32_t row = found[i].depth - tile->first_depth;
        if (row < TILE_DEPTHS) next[row + 1]++;
    }
    for (size_t row = 0; row < TILE_DEPTHS; row++) next[row + 1] += next[row];
    ARRAY_RESERVE(tile->runs, next[TILE_DEPTHS]);
    tile->runs.count = next[TILE_DEPTHS];
    for (size_t i = 0; i < tile->found.runs.count; i++) {
        uint32_t row = found[i].depth - tile->first_depth;
        if (row < TILE_DEPTHS) tile->runs.items[next[row]++] = found[i];
    }
}

static void label_sites(tile_builder *tile) {
    const catalog *all = trace_catalog(tile->asking->file);
    jd_map places = {0}; // of sites among the labels, plus 1
    jd_print(&tile->head, ", \"labels\": [");
    for (size_t i = 0; i < tile->runs.count; i++) {
        uint32_t site = tile->runs.items[i].site;
        uint64_t place = jd_map_get(&places, site);
        if (!place) {
            jd_print(&tile->head, "%s{\"color\": %u", places.count ? ", " : "",
                     catalog_get_site(all, site)->color);
            json_text_field(&tile->head, "name", catalog_site_name(all, site));
            json_text_field(&tile->head, "system",
                            catalog_string(all, catalog_get_site(all, site)->system));
            jd_print(&tile->head, "}");
            place = places.count + 1;
            jd_map_put(&places, site, place);
        }
        tile->runs.items[i].site = (uint32_t)(place - 1);
    }
    jd_print(&tile->head, "]");
    jd_map_free(&places);
}

// The numbers of the other frames follow from the counts of the runs.
static void number_first_frame(tile_builder *tile, uint32_t track) {
    zone_filter filter = ANY_ZONE;
    filter.starts = (time_range){tile->runs.items[0].start, tile->runs.items[0].start + 1};
    trace_zone first;
    if (find_zone(tile->asking, &(track_list){&track, 1, 1}, filter, &first))
        jd_print(&tile->head, ", \"first_number\": %" PRIu64, first.number);
}

static void gather_zones(tile_builder *tile, uint32_t track, track_kind kind) {
    tile_runs(tile->asking, track, tile->grid, &tile->found);
    order_by_depth(tile);
    label_sites(tile);
    if (kind == TRACK_FRAMES && tile->runs.count) number_first_frame(tile, track);
}

// ---- Samples

static int by_start(const void *left, const void *right) {
    const run *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->end, b->end);
}

static void gather_samples(tile_builder *tile, uint32_t track) {
    tile_runs(tile->asking, track, tile->grid, &tile->found);
    for (size_t i = 0; i < tile->found.runs.count; i++)
        ARRAY_PUSH(tile->runs, tile->found.runs.items[i]);
    ARRAY_SORT(tile->runs, by_start);
}

// ---- Bookmarks

// The bookmarks of one bucket, with the text of the earliest.
typedef struct {
    int64_t start, end;
    uint64_t count;
    size_t text_size;
    char text[BOOKMARK_TEXT_SIZE];
} bookmark_bucket;

// Threads deliver their notes in turn, so they are not in order of time.
static void add_bookmark(bookmark_bucket *into, const trace_note *note) {
    if (!into->count++ || note->time < into->start) {
        into->start = note->time;
        into->text_size = LESSER(note->text_size, sizeof into->text);
        if (into->text_size) memcpy(into->text, note->text, into->text_size);
    }
    into->end = GREATER(into->end, note->time);
}

// They are sent as zones of no length. Tiers hold no text, so these come from the blocks.
static void gather_bookmarks(tile_builder *tile, uint32_t track) {
    time_range window = tile->grid.window;
    size_t bucket_count = (size_t)((window.to - window.from) >> tile->grid.shift);
    bookmark_bucket *buckets = jd_alloc(bucket_count, sizeof *buckets);
    block *content = &tile->asking->content;
    track_walk walk;
    walk_start(&walk, tile->asking, track, window, WALK_FORWARD);
    while (walk_read_block(&walk, content)) {
        for (size_t i = 0; i < content->notes.count; i++) {
            const trace_note *note = &content->notes.items[i];
            if (note->time >= window.from && note->time < window.to)
                add_bookmark(&buckets[(note->time - window.from) >> tile->grid.shift], note);
        }
    }
    walk_end(&walk);

    jd_print(&tile->head, ", \"labels\": [");
    for (const bookmark_bucket *at = buckets; at < buckets + bucket_count; at++) {
        if (!at->count) continue;
        uint32_t label = (uint32_t)tile->runs.count;
        jd_print(&tile->head, "%s{\"color\": 0, \"name\": ", label ? ", " : "");
        json_bytes(&tile->head, at->text, at->text_size);
        jd_print(&tile->head, "}");
        ARRAY_PUSH(tile->runs, (run){at->start, at->end, at->count, .site = label});
    }
    jd_print(&tile->head, "]");
    free(buckets);
}

// ---- The reply

bool track_has_tiles(const catalog_track *track) {
    return track->exists && (track_kinds[track->kind].form != FORM_NOTES ||
                             track->kind == TRACK_BOOKMARKS || track->kind == TRACK_LOG);
}

static void add_track(tile_builder *tile, uint32_t track) {
    track_kind kind = catalog_get_track(trace_catalog(tile->asking->file), track)->kind;
    // The samples of the log are the levels of its messages.
    bool of_samples = track_kinds[kind].form == FORM_SAMPLES || kind == TRACK_LOG;
    bool of_integers = track_kinds[kind].of_integers;
    jd_print(&tile->head, "{\"id\": %u, \"form\": \"%s\"", track,
             of_integers  ? "integers"
             : of_samples ? "samples"
                          : "zones");
    tile->runs.count = 0;
    if (of_samples) gather_samples(tile, track);
    else if (kind == TRACK_BOOKMARKS) gather_bookmarks(tile, track);
    else gather_zones(tile, track, kind);
    jd_print(&tile->head, ", \"runs\": %zu}", tile->runs.count);

    if (!tile->runs.count) return;
    put_common_columns(tile);
    if (of_integers) put_integer_columns(tile);
    else if (of_samples) put_sample_columns(tile);
    else put_zone_columns(tile);
}

// The head is padded with spaces, so that the columns can be used where they lie.
static void join_parts(jd_buffer *head, const jd_buffer *columns, jd_buffer *out) {
    while ((HEAD_LENGTH_SIZE + head->count) % ALIGNMENT) jd_put_bytes(head, " ", 1);
    jd_put_fixed(out, head->count, HEAD_LENGTH_SIZE);
    jd_put_bytes(out, head->items, head->count);
    jd_put_bytes(out, columns->items, columns->count);
}

bool reply_tile(query *asking, const tile_request *request, jd_buffer *out, jd_error *error) {
    for (size_t i = 0; i < request->track_count; i++)
        if (!track_has_tiles(catalog_get_track(trace_catalog(asking->file), request->tracks[i])))
            return jd_fail(error, "there is no track %u that has tiles", request->tracks[i]);

    jd_buffer head = {0};
    tile_builder tile = {.asking = asking,
                         .grid = tile_grid_for(request->window, request->width),
                         .first_depth = request->depth,
                         .head = json_printer(&head)};
    jd_print(&tile.head,
             "{\"from_ns\": %" PRId64 ", \"to_ns\": %" PRId64 ", \"bucket_ns\": %" PRId64
             ", \"tracks\": [\n",
             tile.grid.window.from, tile.grid.window.to, INT64_C(1) << tile.grid.shift);
    bool fits = true;
    for (size_t i = 0; i < request->track_count && fits; i++) {
        add_track(&tile, request->tracks[i]);
        jd_print(&tile.head, i + 1 < request->track_count ? ",\n" : "\n");
        fits = head.count + tile.columns.count <= TILE_BYTES_LIMIT;
    }
    jd_print(&tile.head, "]}\n");
    if (fits) join_parts(&head, &tile.columns, out);

    ARRAY_FREE(head);
    jd_printer_free(&tile.head);
    ARRAY_FREE(tile.columns);
    runs_free(&tile.found);
    ARRAY_FREE(tile.runs);
    return fits || jd_fail(error, "the tile exceeds %d MB; ask for fewer tracks or pixels",
                           TILE_BYTES_LIMIT >> 20);
}
