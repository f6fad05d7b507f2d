// A tile is the length of a JSON head, that head, and then the columns of each track in turn.
#include "answers/tiles.h"

#include <string.h>

#include "analysis/zones.h"
#include "base/utf8.h"
#include "store/events/cursor.h"
#include "table/feature.h"

enum { HEAD_LENGTH_SIZE = 4, ALIGNMENT = 8, BOOKMARK_TEXT_SIZE = 256 };

// ---- Columns

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "columns are sent as they lie in memory");

void add_columns(tile_builder *tile, const size_t *item_sizes, size_t count, void **addresses) {
    jd_buffer *columns = &tile->columns;
    ARRAY_RESERVE(*columns, columns->count + count * (tile->count + 1) * ALIGNMENT);
    for (size_t i = 0; i < count; i++) {
        addresses[i] = columns->items + columns->count;
        columns->count += tile->count * item_sizes[i];
        while (columns->count % ALIGNMENT) columns->items[columns->count++] = 0;
    }
}

// ---- Zones

// The labels of one track's zones, in the order in which their sites are met.
typedef struct {
    jd_map places; // from a site to 1 + its place
    struct {
        uint32_t site, place;
    } recent[256]; // by the low bits of the site; likewise plus 1
} label_list;

static uint32_t add_label(tile_builder *tile, label_list *labels, uint32_t site) {
    uint64_t place = jd_map_get(&labels->places, site);
    if (place) return (uint32_t)place;
    const catalog *all = trace_catalog(tile->asking->file);
    jd_begin_object(&tile->head, NULL);
    jd_put_value(&tile->head, "color", integer_cell(catalog_get_site(all, site)->color));
    jd_put_value(&tile->head, "name", jd_text_cell(catalog_site_name(all, site)));
    jd_put_value(&tile->head, "system", jd_text_cell(catalog_site_system(all, site)));
    jd_end(&tile->head);
    jd_map_put(&labels->places, site, labels->places.count + 1);
    return (uint32_t)labels->places.count;
}

static inline uint32_t label_of(tile_builder *tile, label_list *labels, uint32_t site) {
    size_t slot = site % COUNT_OF(labels->recent);
    if (labels->recent[slot].site != site || !labels->recent[slot].place) {
        labels->recent[slot].site = site;
        labels->recent[slot].place = add_label(tile, labels, site);
    }
    return labels->recent[slot].place - 1;
}

// Sends the runs that were found at the wanted depths, in order of depth and then of time. Without
// `labels`, their sites are places in a list that has been sent already.
static void put_zones(tile_builder *tile, uint32_t first_depth, label_list *labels) {
    enum { BUSY = COMMON_COLUMNS, LONGEST_ZONE, LABEL, DEPTH, UNFINISHED, COLUMNS };
    const run *found = tile->found.runs.items;
    size_t next[TILE_DEPTHS + 1] = {0}, count = tile->found.runs.count;
    for (size_t i = 0; i < count; i++)
        if (found[i].depth - first_depth < TILE_DEPTHS) next[found[i].depth - first_depth + 1]++;
    for (size_t row = 0; row < TILE_DEPTHS; row++) next[row + 1] += next[row];
    tile->count = next[TILE_DEPTHS];

    void *columns[COLUMNS];
    add_columns(tile, (size_t[]){8, 8, 8, 8, 8, 4, 2, 1}, COLUMNS, columns);
    int64_t origin = tile->grid.window.from;
    for (size_t i = 0; i < count; i++) {
        const run *item = &found[i];
        if (item->depth - first_depth >= TILE_DEPTHS) continue;
        size_t at = next[item->depth - first_depth]++;
        put_common(columns, at, item, origin);
        ((double *)columns[BUSY])[at] = (double)item->busy;
        ((double *)columns[LONGEST_ZONE])[at] = (double)item->longest;
        ((uint32_t *)columns[LABEL])[at] = labels ? label_of(tile, labels, item->site) : item->site;
        ((uint16_t *)columns[DEPTH])[at] = item->depth;
        ((uint8_t *)columns[UNFINISHED])[at] = item->unfinished;
    }
}

// The numbers of the other frames follow from the counts of the runs.
static void number_first_frame(tile_builder *tile, uint32_t track) {
    zone_filter filter = ANY_ZONE;
    int64_t start = tile->found.runs.items[0].start;
    filter.starts = (time_range){start, start + 1};
    trace_zone first;
    if (find_zone(tile->asking, ONE_TRACK(track), filter, &first))
        jd_put_value(&tile->head, "first_number", count_cell(first.number));
}

static void send_zones(tile_builder *tile, uint32_t track) {
    track_kind kind = catalog_get_track(trace_catalog(tile->asking->file), track)->kind;
    label_list labels = {0};
    tile_runs(tile->asking, track, tile->grid, &tile->found);
    jd_begin_list(&tile->head, "labels");
    put_zones(tile, tile->first_depth, &labels);
    jd_end(&tile->head);
    jd_map_free(&labels.places);
    if (kind == TRACK_FRAMES && tile->count) number_first_frame(tile, track);
}

// ---- Samples

// Values are moved as integers, which keeps every bit of a float64 too.
static void send_samples(tile_builder *tile, uint32_t track) {
    enum { MIN = COMMON_COLUMNS, MAX, LAST, COLUMNS };
    tile_runs(tile->asking, track, tile->grid, &tile->found);
    tile->count = tile->found.runs.count;
    void *columns[COLUMNS];
    add_columns(tile, (size_t[]){8, 8, 8, 8, 8, 8}, COLUMNS, columns);
    for (size_t at = 0; at < tile->count; at++) {
        const run *item = &tile->found.runs.items[at];
        put_common(columns, at, item, tile->grid.window.from);
        ((int64_t *)columns[MIN])[at] = item->min_integer;
        ((int64_t *)columns[MAX])[at] = item->max_integer;
        ((int64_t *)columns[LAST])[at] = item->last_integer;
    }
}

// ---- Bookmarks

// The bookmarks of one bucket, with the text of the earliest.
typedef struct {
    int64_t start, end;
    uint64_t count;
    size_t text_size;
    char text[BOOKMARK_TEXT_SIZE];
} bookmark_bucket;

// Threads deliver their bookmarks in turn, so they are not in order of time.
static void add_bookmark(bookmark_bucket *into, const trace_message *mark) {
    if (!into->count++ || mark->time < into->start) {
        into->start = mark->time;
        into->text_size = LESSER(strlen(mark->text), sizeof into->text);
        memcpy(into->text, mark->text, into->text_size);
    }
    into->end = GREATER(into->end, mark->time);
}

// They are sent as zones of no length. Tiers hold no text, so these come from the blocks.
static void send_bookmarks(tile_builder *tile, uint32_t track) {
    (void)track;
    time_range window = tile->grid.window;
    size_t bucket_count = (size_t)((window.to - window.from) >> tile->grid.shift);
    bookmark_bucket *buckets = jd_alloc(bucket_count, sizeof *buckets);
    event_cursor cursor;
    event_cursor_start(&cursor, tile->asking, &bookmark_events, window, WALK_FORWARD);
    for (const trace_message *mark; (mark = event_cursor_next(&cursor));)
        if (mark->time >= window.from && mark->time < window.to)
            add_bookmark(&buckets[(mark->time - window.from) >> tile->grid.shift], mark);
    event_cursor_end(&cursor);

    runs_reset(&tile->found, TRACK_THREAD, tile->grid.shift);
    jd_begin_list(&tile->head, "labels");
    for (const bookmark_bucket *at = buckets; at < buckets + bucket_count; at++) {
        if (!at->count) continue;
        uint32_t label = (uint32_t)tile->found.runs.count;
        char name[UTF8_MENDED_SIZE(BOOKMARK_TEXT_SIZE)];
        jd_utf8_mend(name, at->text, at->text_size);
        jd_begin_object(&tile->head, NULL);
        jd_put_value(&tile->head, "color", integer_cell(0));
        jd_put_value(&tile->head, "name", jd_text_cell(name));
        jd_end(&tile->head);
        ARRAY_PUSH(tile->found.runs, (run){at->start, at->end, at->count, .site = label});
    }
    jd_end(&tile->head);
    put_zones(tile, 0, NULL);
    free(buckets);
}

// ---- The reply

bool track_has_tiles(const catalog_track *track) {
    const track_kind_info *kind = &track_kinds[track->kind];
    return track->exists && !kind->is_auxiliary &&
           (kind->form != FORM_EVENTS || kind->is_on_timeline);
}

static tile_form form_of(track_kind kind) {
    for (size_t i = 0; nth_feature(i); i++) {
        const tile_form *own = nth_feature(i)->tiles;
        if (own && own->kind == kind) return *own;
    }
    if (kind == TRACK_BOOKMARKS) return (tile_form){kind, "zones", send_bookmarks};
    if (track_kinds[kind].form == FORM_ZONES) return (tile_form){kind, "zones", send_zones};
    // The samples of the log are the levels of its messages.
    return (tile_form){kind, track_kinds[kind].of_integers ? "integers" : "samples", send_samples};
}

static void add_track(tile_builder *tile, uint32_t track) {
    tile_form form = form_of(catalog_get_track(trace_catalog(tile->asking->file), track)->kind);
    jd_begin_object(&tile->head, NULL);
    jd_put_value(&tile->head, "id", integer_cell(track));
    jd_put_value(&tile->head, "form", jd_text_cell(form.name));
    form.send(tile, track);
    jd_put_value(&tile->head, "runs", count_cell(tile->count));
    jd_end(&tile->head);
}

// The head is padded with spaces, so that the columns can be used where they lie.
static void join_parts(jd_buffer *head, const jd_buffer *columns, jd_buffer *out) {
    while ((HEAD_LENGTH_SIZE + head->count) % ALIGNMENT) jd_put_bytes(head, " ", 1);
    jd_put_fixed(out, head->count, HEAD_LENGTH_SIZE);
    jd_put_bytes(out, head->items, head->count);
    jd_put_bytes(out, columns->items, columns->count);
}

bool make_tile(query *asking, const tile_request *request, jd_buffer *out, jd_error *error) {
    for (size_t i = 0; i < request->track_count; i++)
        if (!track_has_tiles(catalog_get_track(trace_catalog(asking->file), request->tracks[i])))
            return jd_fail(error, "there is no track %u that has tiles", request->tracks[i]);

    jd_buffer head = {0};
    jd_printer printer = {.on_line = jd_line_to_buffer, .context = &head};
    tile_builder tile = {.asking = asking,
                         .grid = tile_grid_for(request->window, request->width),
                         .first_depth = request->depth,
                         .head = {&printer, .format = FORMAT_JSON}};
    jd_begin_object(&tile.head, NULL);
    jd_put_value(&tile.head, "from_ns", integer_cell(tile.grid.window.from));
    jd_put_value(&tile.head, "to_ns", integer_cell(tile.grid.window.to));
    jd_put_value(&tile.head, "bucket_ns", integer_cell(INT64_C(1) << tile.grid.shift));
    jd_begin_list(&tile.head, "tracks");
    bool fits = true;
    for (size_t i = 0; i < request->track_count && fits; i++) {
        add_track(&tile, request->tracks[i]);
        fits = head.count + tile.columns.count <= TILE_BYTES_LIMIT;
    }
    jd_end(&tile.head);
    jd_end(&tile.head);
    if (fits) join_parts(&head, &tile.columns, out);

    ARRAY_FREE(head);
    jd_printer_free(&printer);
    ARRAY_FREE(tile.columns);
    runs_free(&tile.found);

    return fits || jd_fail(error, "the tile exceeds %d MB; ask for fewer tracks or pixels",
                           TILE_BYTES_LIMIT >> 20);
}

// ---- The route

typedef struct {
    const char *tracks; // in the order of the reply
    optional_number width, depth;
} tile_options;

static const flag parameters[] = {
    {"--tracks", FLAG_TEXT, offsetof(tile_options, tracks), .is_required = true},
    {"--width", FLAG_COUNT, offsetof(tile_options, width), .least = 1, .most = TILE_WIDTH_LIMIT,
     .is_required = true},
    {"--depth", FLAG_COUNT, offsetof(tile_options, depth), .most = DEPTH_LIMIT - 1},
    {0},
};

static bool give_tile(const question *asked, jd_error *error) {
    const tile_options *options = asked->options;
    track_list tracks = {0};
    if (!parse_track_list(asked->all, options->tracks, &tracks, error)) return false;
    tile_request request = {.track_count = tracks.count,
                            .window = asked->range,
                            .width = (uint32_t)options->width.value,
                            .depth = (uint32_t)options->depth.value};
    bool fits = tracks.count >= 1 && tracks.count <= TILE_TRACK_LIMIT;
    if (fits) memcpy(request.tracks, tracks.items, tracks.count * sizeof *tracks.items);
    ARRAY_FREE(tracks);
    if (!fits) return jd_fail(error, "'tracks' must be 1 to %d ids", TILE_TRACK_LIMIT);
    return make_tile(asked->asking, &request, asked->bytes, error);
}

static const answer tile_route = {"tile", give_tile,
                                  PARAMETERS(parameters, tile_options, .tracks = NULL),
                                  .takes_range = true, .is_binary = true};

const feature tile_feature = {.routes = {&tile_route}};
