#include "store/index/indexer.h"

#include "base/map.h"
#include "store/index/runs.h"
#include "store/index/summary.h"

enum {
    EPOCH_BLOCKS = 4096,
    EPOCH_PATHS = 1 << 17,   // an epoch closes early, since its trees are held in memory
    BLOCK_WEIGHT = 64,       // fetching a block takes as long as folding this many zones
    FLOOR_RUNS = 1 << 14,    // of all tracks in a node together
    SUMMARY_LIMIT = 4 << 20, // bytes of one summary that is carried up
    CARRIED_LIMIT = 8 << 20  // bytes of the tracks' own summaries, on one level
};

// The paths of one track, or of all tracks of a kind, in a node that is still open. Above an epoch
// they are kept encoded, at a fifth of the size.
typedef struct {
    path_tree tree;
    jd_buffer encoded;
    uint64_t weight; // what a scan would cost, in zones
    bool given_up;   // too large; queries go to the children instead
} open_summary;

typedef struct {
    uint32_t track;
    track_kind kind;
    ARRAY(part) parts;
    uint64_t items;
    open_summary summary;
    const event_schema *summed; // of a track of events that has sums
    event_row *sums;
    size_t stragglers;
    path_tree straggling;    // their paths
    run_list runs;           // in an epoch
    jd_buffer children_runs; // above it: the children's tiers, one after the other
    size_t children_run_count;
} open_row;

typedef struct {
    uint64_t begin;
    ARRAY(open_row) rows;
    jd_map row_of_track; // to 1 + the index
    open_summary kinds[TRACK_KINDS];
    path_tree straggling[TRACK_KINDS];
    place_array children;
    size_t carried; // bytes in the rows' encoded summaries
} open_node;

struct indexer {
    chunk_sink *sink;
    index_options options;
    open_node levels[INDEX_LEVELS + 1];
    size_t epoch_items, epoch_blocks, epoch_paths;
    int64_t latest, epoch_start; // the latest time seen: so far, and when this epoch began

    jd_buffer bytes;
    fold folding;
};

indexer *indexer_create(chunk_sink *sink, index_options options) {
    indexer *index = jd_alloc(1, sizeof *index);
    index->sink = sink;
    index->options = (index_options){
        .epoch_items = options.epoch_items ? options.epoch_items : 1 << 20,
        .fan_out = options.fan_out ? options.fan_out : 4,
        .zones_per_row = options.zones_per_row ? options.zones_per_row : 128,
        .tier_reduction = options.tier_reduction ? options.tier_reduction : 40,
        .tier_floor = options.tier_floor ? options.tier_floor : 256,
        .page_rows = options.page_rows ? options.page_rows : PAGE_ROWS,
    };
    index->levels[0].begin = sink->offset;
    return index;
}

static open_row *row_for(open_node *open, uint32_t track, track_kind kind) {
    uint64_t known = jd_map_get(&open->row_of_track, track);
    if (known) return &open->rows.items[known - 1];
    ARRAY_PUSH(open->rows, (open_row){.track = track, .kind = kind});
    jd_map_put(&open->row_of_track, track, open->rows.count);
    runs_reset(&ARRAY_LAST(open->rows).runs, kind, 0);
    return &ARRAY_LAST(open->rows);
}

static void free_summary(open_summary *summary) {
    jd_paths_free(&summary->tree);
    ARRAY_FREE(summary->encoded);
    *summary = (open_summary){0};
}

static void free_row(open_row *row) {
    ARRAY_FREE(row->parts);
    free(row->sums);
    free_summary(&row->summary);
    jd_paths_free(&row->straggling);
    runs_free(&row->runs);
    ARRAY_FREE(row->children_runs);
}

// ---- Summaries

static jd_reader reader_of(const jd_buffer *buffer) {
    return jd_read(buffer->items, buffer->count);
}

static void add_encoded_paths(path_tree *tree, const jd_buffer *encoded) {
    if (encoded->count) summary_merge(tree, reader_of(encoded));
}

// Writes the summary if it is worth its size. Returns its offset, or 0.
static uint64_t write_summary(indexer *index, open_summary *summary, size_t zones_per_row) {
    size_t rows = summary->tree.count ? summary->tree.count - 1 : 0;
    if (summary->given_up || summary->tree.incomplete || !rows ||
        summary->weight < rows * zones_per_row)
        return 0;
    index->bytes.count = 0;
    summary_encode(&summary->tree, &index->bytes);
    return sink_packed_chunk(index->sink, CHUNK_SUMMARY, &index->bytes);
}

// Adds a closed summary to its parent's. This uses up its tree.
static void carry_summary(open_summary *parent, open_summary *child, bool affordable) {
    parent->weight += child->weight;
    parent->given_up |= child->given_up || !affordable;
    if (!parent->given_up && child->tree.count) {
        add_encoded_paths(&child->tree, &parent->encoded);
        parent->encoded.count = 0;
        summary_encode(&child->tree, &parent->encoded);
        parent->given_up = child->tree.incomplete || parent->encoded.count > SUMMARY_LIMIT;
    }
    if (parent->given_up) ARRAY_FREE(parent->encoded);
}

static void add_event_sums(open_row *row, const event_schema *schema, const event_value *values) {
    if (!row->sums) row->sums = jd_alloc(1, sizeof *row->sums);
    row->summed = schema;
    add_to_sums(schema, values, row->sums->values);
}

// They take the place of the summary of a track of events. Returns their offset.
static uint64_t close_event_sums(indexer *index, const open_row *row, open_row *parent) {
    add_event_sums(parent, row->summed, row->sums->values);
    index->bytes.count = 0;
    for (size_t i = 0; i < row->summed->width; i++)
        jd_put_signed(&index->bytes, row->sums->values[i].integer);
    return sink_chunk(index->sink, CHUNK_SUMMARY, &index->bytes);
}

// ---- Tiers

// A query passes over a tier only if it needs more detail than the tier has, and then the reply is
// itself larger than this budget. So the work is at most a fixed multiple of the reply.
static size_t tier_budget(const indexer *index, uint32_t level, const open_row *row) {
    size_t share = level ? row->children_run_count / index->options.fan_out
                         : row->items / index->options.tier_reduction;
    // Sparse tracks get more than their share, or a query would visit many blocks for a few zones.
    size_t fair_floor = GREATER(16, FLOOR_RUNS / index->levels[level].rows.count);
    return GREATER(share, LESSER(index->options.tier_floor, fair_floor));
}

// Writes the tier if it saves a query any work, and hands it to the parent.
static void close_tier(indexer *index, uint32_t level, open_row *row, node_row *closed,
                       open_row *parent) {
    uint64_t finer = level ? row->children_run_count : row->items;
    runs_add_encoded(&row->runs, reader_of(&row->children_runs), ALL_TIME);
    runs_fit(&row->runs, tier_budget(index, level, row));

    index->bytes.count = 0;
    runs_encode(&row->runs, &index->bytes);
    closed->shift = row->runs.shift;
    if (row->parts.count > 1 || row->runs.runs.count < finer / 4)
        closed->tier = sink_packed_chunk(index->sink, CHUNK_TIER, &index->bytes);

    jd_put_bytes(&parent->children_runs, index->bytes.items, index->bytes.count);
    parent->children_run_count += row->runs.runs.count;
    parent->runs.shift = GREATER(parent->runs.shift, row->runs.shift);
}

// ---- Nodes

static int by_track(const void *a, const void *b) {
    return ORDER(((const open_row *)a)->track, ((const open_row *)b)->track);
}

static void close_row(indexer *index, uint32_t level, open_row *row, bool alone_in_kind,
                      node *closed) {
    open_node *open = &index->levels[level], *above = open + 1;
    open_row *parent = row_for(above, row->track, row->kind);
    node_row entry = {.track = row->track, .stragglers = row->stragglers};
    close_tier(index, level, row, &entry, parent);

    add_encoded_paths(&row->summary.tree, &row->summary.encoded);
    if (level == 0) {
        jd_paths_merge(&open->kinds[row->kind].tree, &row->summary.tree, NULL, NULL);
        open->kinds[row->kind].weight += row->summary.weight;
    }
    // A track's own summary serves fewer queries than its kind's, so it has to cover more.
    entry.summary =
        write_summary(index, &row->summary, index->options.zones_per_row * (alone_in_kind ? 1 : 2));
    if (alone_in_kind) closed->summaries[row->kind] = entry.summary;
    if (row->sums) entry.summary = close_event_sums(index, row, parent);
    jd_paths_merge(&row->summary.tree, &row->straggling, NULL, NULL);
    jd_paths_merge(&open->straggling[row->kind], &row->straggling, NULL, NULL);
    above->carried -= parent->summary.encoded.count;
    carry_summary(&parent->summary, &row->summary, above->carried < CARRIED_LIMIT);
    above->carried += parent->summary.encoded.count;

    node_add_row(closed, entry, row->parts.items, row->parts.count);
    ARRAY_COVER(closed->items_of_kind, row->kind);
    closed->items_of_kind.items[row->kind] += ARRAY_LAST(closed->rows).holds.count;
    free_row(row);
}

static void close_node(indexer *index, uint32_t level) {
    open_node *open = &index->levels[level], *above = open + 1;
    node closed = {.level = level};
    size_t tracks_of_kind[TRACK_KINDS] = {0};
    ARRAY_SORT(open->rows, by_track);
    for (size_t i = 0; i < open->rows.count; i++) tracks_of_kind[open->rows.items[i].kind]++;
    for (size_t i = 0; i < open->rows.count; i++) {
        open_row *row = &open->rows.items[i];
        close_row(index, level, row, tracks_of_kind[row->kind] == 1, &closed);
    }
    for (int kind = 0; kind < TRACK_KINDS; kind++) {
        open_summary *summary = &open->kinds[kind];
        add_encoded_paths(&summary->tree, &summary->encoded);
        if (!closed.summaries[kind])
            closed.summaries[kind] = write_summary(index, summary, index->options.zones_per_row);
        jd_paths_merge(&summary->tree, &open->straggling[kind], NULL, NULL);
        jd_paths_free(&open->straggling[kind]);
        carry_summary(&above->kinds[kind], summary, true);
        free_summary(summary);
    }

    node_place place = {open->begin, node_write(&closed, index->options.page_rows, index->sink)};
    for (size_t i = 0; i < closed.rows.count; i++) {
        const node_row *row = &closed.rows.items[i];
        open_row *parent = &above->rows.items[jd_map_get(&above->row_of_track, row->track) - 1];
        ARRAY_PUSH(parent->parts, (part){place, row->holds});
    }
    if (!above->children.count) above->begin = place.begin;
    ARRAY_PUSH(above->children, place);

    node_free(&closed);
    jd_map_free(&open->row_of_track);
    open->rows.count = open->children.count = open->carried = 0;
}

static void close_epoch(indexer *index) {
    close_node(index, 0);
    for (uint32_t level = 1;
         level < INDEX_LEVELS && index->levels[level].children.count == index->options.fan_out;
         level++)
        close_node(index, level);
    index->levels[0].begin = index->sink->offset;
    index->epoch_items = index->epoch_blocks = index->epoch_paths = 0;

    index->epoch_start = index->latest;
}

uint64_t indexer_add(indexer *index, uint64_t offset, const block *content) {
    open_node *epoch = &index->levels[0];
    open_row *row = row_for(epoch, content->track, content->kind);
    part added = {.place.offset = offset, .holds = extent_of_block(content)};
    ARRAY_PUSH(row->parts, added);
    row->items += added.holds.count;

    if (content->edges.count) {
        bool straggles = content->edges.count <= STRAGGLER_EDGES &&
                         row->stragglers + 1 == row->parts.count &&
                         added.holds.last < index->epoch_start;
        path_tree *paths = straggles ? &row->straggling : &row->summary.tree;
        if (straggles) row->stragglers++;
        index->epoch_paths -= paths->count;
        fold_block(&index->folding, paths, content, ALL_TIME);
        index->epoch_paths += paths->count;
        row->summary.weight += added.holds.count + BLOCK_WEIGHT;
    }
    const event_rows *events = &content->events;
    for (size_t i = 0; i < events->count && events->schema->has_sums; i++)
        add_event_sums(row, events->schema, event_at(events, i));
    index->latest = GREATER(index->latest, added.holds.last);

    // Twice the budget leaves room for the track to get busier before the epoch closes.
    runs_add_block(&row->runs, content, ALL_TIME);
    size_t kept = 2 * tier_budget(index, 0, row);
    if (row->runs.runs.count > 2 * kept) runs_fit(&row->runs, kept);
    runs_trim(&row->runs, 2 * kept);

    index->epoch_items += added.holds.count;
    if (index->epoch_items >= index->options.epoch_items || ++index->epoch_blocks >= EPOCH_BLOCKS ||
        index->epoch_paths >= EPOCH_PATHS)
        close_epoch(index);
    return added.holds.count;
}

void indexer_roots(const indexer *index, place_array *roots) {
    roots->count = 0;
    for (int level = INDEX_LEVELS; level > 0; level--)
        for (size_t i = 0; i < index->levels[level].children.count; i++)
            ARRAY_PUSH(*roots, index->levels[level].children.items[i]);
}

uint64_t indexer_frontier(const indexer *index) { return index->levels[0].begin; }

void indexer_finish(indexer *index) {
    if (index->levels[0].rows.count) close_epoch(index);
    place_array roots = {0};
    for (uint32_t level = 1; level < INDEX_LEVELS; level++) {
        indexer_roots(index, &roots);
        if (roots.count > 1 && index->levels[level].children.count) close_node(index, level);
    }
    ARRAY_FREE(roots);
    index->levels[0].begin = index->sink->offset;
}

void indexer_free(indexer *index) {
    for (open_node *open = index->levels; open <= &index->levels[INDEX_LEVELS]; open++) {
        for (size_t i = 0; i < open->rows.count; i++) free_row(&open->rows.items[i]);
        for (int kind = 0; kind < TRACK_KINDS; kind++) free_summary(&open->kinds[kind]);
        ARRAY_FREE(open->rows);
        ARRAY_FREE(open->children);
        jd_map_free(&open->row_of_track);
    }
    ARRAY_FREE(index->bytes);
    free(index);
}
