#include "store/writer.h"

#include <string.h>

#include "base/assert.h"
#include "base/utf8.h"
#include "store/events/derived.h"
#include "store/file/checkpoint.h"

enum {
    BLOCK_TEXT_BYTES = 256 << 10,
    BUFFER_BYTES = 24 << 20 // for the unwritten blocks of all tracks
};

// The edges that a track has at the time of its latest.
typedef struct {
    int64_t time;
    uint32_t open;     // zones that began then and have not ended
    uint32_t instants; // zones that began and ended then
    size_t edges_seen; // of the block
} last_moment;

// The block that a track is filling.
typedef struct {
    block content;
    last_moment moment; // brought up to date only for an argument, and before the block is written
    size_t buffer_bytes;
    bool is_listed, is_ambient;
} open_block;

typedef struct {
    const writer_task *task;
    void *state;
} started_task;

struct trace_writer {
    chunk_sink sink;
    catalog catalog;
    indexer *index;
    block_encoder encoder;
    checkpoint state;
    size_t block_items;
    int64_t stale_before; // the time of the flush before the last
    int64_t least_duration;
    bool has_other_zones, has_events, may_have_leaks;

    ARRAY(open_block *) blocks; // by track
    ARRAY(uint32_t) listed;     // the tracks that were added to since all blocks were last written
    size_t buffer_bytes;
    ARRAY(event_binding) bindings; // of the kinds that were written; the schema is NULL if refused
    ARRAY(started_task) tasks;
    jd_buffer bytes, text;
};

trace_writer *writer_create(int file, writer_options options) {
    trace_writer *writer = jd_alloc(1, sizeof *writer);
    sink_start(&writer->sink, file, 0);
    sink_file_header(&writer->sink);
    writer->index = indexer_create(&writer->sink, options.index);
    writer->block_items = options.block_items ? options.block_items : 16384;
    writer->state.index_version = INDEX_VERSION;
    return writer;
}

catalog *writer_catalog(trace_writer *writer) { return &writer->catalog; }

// ---- Writing blocks

// Every block depends on the catalog, so each chunk of it is written twice.
static void save_catalog(trace_writer *writer) {
    for (;;) {
        writer->bytes.count = 0;
        jd_put_varint(&writer->bytes, writer->state.catalog);
        if (!catalog_save(&writer->catalog, &writer->sink, &writer->bytes)) return;
        sink_packed_chunk(&writer->sink, CHUNK_CATALOG, &writer->bytes);
        writer->state.catalog = sink_packed_chunk(&writer->sink, CHUNK_CATALOG, &writer->bytes);
    }
}

// Samples come nearly in order, and those of one instant have to stay in theirs.
static void sort_samples(trace_sample *samples, size_t count) {
    for (size_t i = 1; i < count; i++) {
        trace_sample moving = samples[i];
        size_t at = i;
        for (; at > 0 && samples[at - 1].time > moving.time; at--) samples[at] = samples[at - 1];
        samples[at] = moving;
    }
}

// The machine's own clocks belong to no process.
static bool is_from_client(const catalog_track *track) {
    return !track_kinds[track->kind].is_ambient && track->process;
}

static void update_moment(open_block *open) {
    last_moment *moment = &open->moment;
    const edge *edges = open->content.edges.items;
    size_t count = open->content.edges.count;
    if (moment->edges_seen == count) return;
    int64_t time = edges[count - 1].time;
    size_t first = count - 1;
    while (first > moment->edges_seen && edges[first - 1].time == time) first--;
    if (moment->time != time) *moment = (last_moment){.time = time};
    for (size_t i = first; i < count; i++) {
        if (edges[i].kind == EDGE_BEGIN) {
            moment->open++;
        } else if (edges[i].kind != EDGE_PAUSE && moment->open) {
            moment->open--;
            moment->instants++;
        }
    }
    moment->edges_seen = count;
}

static void write_block(trace_writer *writer, open_block *open) {
    block *content = &open->content;
    if (!content->edges.count && !content->samples.count && !content->events.count) return;
    update_moment(open);
    open->moment.edges_seen = 0;
    sort_samples(content->samples.items, content->samples.count);

    save_catalog(writer);
    uint64_t offset = block_write(&writer->encoder, &writer->sink, content);
    uint64_t count = indexer_add(writer->index, offset, content);
    content->before += count;
    if (content->kind == TRACK_THREAD) writer->state.zones += count;
    writer->has_other_zones |= track_kinds[content->kind].replaces_zones;
    writer->has_events |=
        !open->is_ambient && is_from_client(catalog_get_track(&writer->catalog, content->track));

    if (content->edges.count) {
        content->previous = ARRAY_LAST(content->edges).time;
        block_inherit(content, &writer->encoder);
    }
    content->edges.count = content->samples.count = 0;
    rows_clear(&content->events);
}

// The buffers are given back, or thousands of short-lived threads would each keep theirs.
static void write_all_blocks(trace_writer *writer) {
    for (size_t i = 0; i < writer->listed.count; i++) {
        open_block *open = writer->blocks.items[writer->listed.items[i]];
        write_block(writer, open);
        ARRAY_FREE(open->content.edges);
        ARRAY_FREE(open->content.samples);
        rows_free(&open->content.events);
        if (!open->content.inherited.count) ARRAY_FREE(open->content.inherited);
        open->buffer_bytes = 0;
        open->is_listed = false;
    }
    writer->listed.count = writer->buffer_bytes = 0;
}

// ---- Adding

static open_block *block_for(trace_writer *writer, uint32_t track) {
    JD_ASSERT(track > 0 && track < catalog_end(&writer->catalog, TABLE_TRACKS));
    ARRAY_COVER(writer->blocks, track);
    open_block **open = &writer->blocks.items[track];
    if (!*open) {
        *open = jd_alloc(1, sizeof **open);
        (*open)->content.track = track;
        (*open)->content.kind = (track_kind)catalog_get_track(&writer->catalog, track)->kind;
    }
    if (!(*open)->is_listed) ARRAY_PUSH(writer->listed, track);
    (*open)->is_listed = true;
    return *open;
}

static void after_adding(trace_writer *writer, open_block *open, bool is_full) {
    const block *content = &open->content;
    size_t bytes =
        content->edges.capacity * sizeof(edge) + content->samples.capacity * sizeof(trace_sample) +
        content->events.values.capacity * sizeof(event_value) + content->events.texts.capacity;
    writer->buffer_bytes += bytes - open->buffer_bytes;
    open->buffer_bytes = bytes;
    if (is_full) write_block(writer, open);
    if (writer->buffer_bytes > BUFFER_BYTES) write_all_blocks(writer);
}

// A few edges from well before the last flush get a block to themselves, for the sake of the index.
// Returns how many of `edges` complete such a block, or SIZE_MAX.
static size_t count_stragglers(const trace_writer *writer, const block *content, const edge *edges,
                               size_t count) {
    size_t waiting = content->edges.count, late = 0;
    if (waiting > STRAGGLER_EDGES ||
        (waiting ? content->edges.items : edges)->time >= writer->stale_before)
        return SIZE_MAX;
    while (late < count && late <= STRAGGLER_EDGES && edges[late].time < writer->stale_before)
        late++;
    return late < count && waiting + late <= STRAGGLER_EDGES ? late : SIZE_MAX;
}

static bool are_in_order(const edge *edges, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (edges[i].time < edges[i - 1].time) return false;
    return true;
}

void writer_edges(trace_writer *writer, uint32_t track, const edge *edges, size_t count) {
    JD_ASSERT(!track || are_in_order(edges, count));
    while (track && count) {
        open_block *open = block_for(writer, track);
        block *content = &open->content;
        size_t stragglers = count_stragglers(writer, content, edges, count);
        size_t room = writer->block_items - content->edges.count;
        size_t taken = stragglers < count ? LESSER(stragglers, room) : LESSER(count, room);
        ARRAY_RESERVE(content->edges, content->edges.count + taken);
        memcpy(content->edges.items + content->edges.count, edges, taken * sizeof *edges);
        content->edges.count += taken;
        edges += taken;
        count -= taken;
        after_adding(writer, open,
                     content->edges.count == writer->block_items || taken == stragglers);
    }
}

void writer_zone(trace_writer *writer, uint32_t track, uint32_t site, int64_t start, int64_t end) {
    writer_edges(writer, track, (edge[]){{start, site, EDGE_BEGIN}, {end, site, EDGE_END}}, 2);
}

bool writer_replace_begin(trace_writer *writer, uint32_t track, size_t inner_zones, uint32_t site) {
    if (!track) return true;
    block *content = &block_for(writer, track)->content;
    size_t begins_to_pass = inner_zones;
    for (size_t i = content->edges.count; i-- > 0;) {
        edge *at = &content->edges.items[i];
        if (at->kind == EDGE_END || at->kind == EDGE_CUT) begins_to_pass++;
        if (at->kind != EDGE_BEGIN) continue;
        if (!begins_to_pass) {
            at->site = site;
            return true;
        }
        begins_to_pass--;
    }
    return false;
}

void writer_sample(trace_writer *writer, uint32_t track, trace_sample sample) {
    if (!track) return;
    open_block *open = block_for(writer, track);
    ARRAY_PUSH(open->content.samples, sample);
    after_adding(writer, open, open->content.samples.count * 4 >= writer->block_items);
}

void writer_ambient_sample(trace_writer *writer, uint32_t track, trace_sample sample) {
    if (track) block_for(writer, track)->is_ambient = true;
    writer_sample(writer, track, sample);
}

static const event_schema *add_events_track(catalog *all, const event_kind *kind) {
    catalog_track facts = {.kind = kind->track_kind ? kind->track_kind : TRACK_EVENTS};
    uint32_t track = catalog_add_track(all, facts);
    if (!track) return NULL;
    const event_schema *schema = catalog_add_schema(all, track, kind);
    bool is_full = all->schemas.count == KIND_LIMIT;
    JD_ASSERT(schema || is_full); // or else the kind is malformed
    if (!schema && is_full) all->overflowed = true;
    return schema;
}

static const event_binding *binding_for(trace_writer *writer, const event_kind *kind) {
    for (size_t i = 0; i < writer->bindings.count; i++)
        if (writer->bindings.items[i].kind == kind) return &writer->bindings.items[i];
    const event_schema *schema = catalog_find_schema(&writer->catalog, kind->name);
    if (!schema) schema = add_events_track(&writer->catalog, kind);
    ARRAY_PUSH(writer->bindings, (event_binding){.kind = kind});
    if (schema) bind_events(&ARRAY_LAST(writer->bindings), kind, schema);
    return &ARRAY_LAST(writer->bindings);
}

void writer_event(trace_writer *writer, const event_kind *kind, const void *row) {
    const event_binding *binding = binding_for(writer, kind);
    if (!binding->schema) return;
    open_block *open = block_for(writer, binding->schema->track);
    event_rows *rows = &open->content.events;
    rows->schema = binding->schema;
    rows_add(rows, binding, row);
    writer->has_events |= !kind->is_ambient;
    size_t weight = rows->count * (kind->is_dense ? 2 : 4);
    after_adding(writer, open,
                 weight >= writer->block_items || rows->texts.count >= BLOCK_TEXT_BYTES);
}

void writer_end_block(trace_writer *writer, const event_kind *kind) {
    const event_schema *schema = catalog_find_schema(&writer->catalog, kind->name);
    if (schema) write_block(writer, block_for(writer, schema->track));
}

const char *writer_text(trace_writer *writer, const void *bytes, size_t size) {
    ARRAY_RESERVE(writer->text, UTF8_MENDED_SIZE(size));
    jd_utf8_mend((char *)writer->text.items, bytes, size);
    return (const char *)writer->text.items;
}

uint32_t writer_open_zone_owner(trace_writer *writer, uint32_t track, int64_t start) {
    open_block *open = track < writer->blocks.count ? writer->blocks.items[track] : NULL;
    if (!open) return OWNER_UNKNOWN;
    update_moment(open);
    return open->moment.time == start ? OWNER_AFTER_INSTANTS + open->moment.instants
                                      : OWNER_HAS_LENGTH;
}

void writer_argument(trace_writer *writer, trace_argument argument) {
    uint32_t owner = writer_open_zone_owner(writer, argument.track, argument.start);
    if (owner != OWNER_UNKNOWN) argument.owner = owner;
    writer_event(writer, &argument_events, &argument);
}

void writer_lose_zones(trace_writer *writer, uint64_t count) {
    writer->state.lost_zones =
        LESSER(writer->state.lost_zones + LESSER(count, TIME_LIMIT), TIME_LIMIT);
}

void writer_last_until(trace_writer *writer, int64_t time) {
    writer->least_duration = GREATER(writer->least_duration, time);
}

void *writer_task_state(trace_writer *writer, const writer_task *task) {
    for (size_t i = 0; i < writer->tasks.count; i++)
        if (writer->tasks.items[i].task == task) return writer->tasks.items[i].state;
    started_task started = {task, task->start(writer)};
    ARRAY_PUSH(writer->tasks, started);
    return started.state;
}

// ---- Flushing and closing

static void write_checkpoint(trace_writer *writer, int64_t duration) {
    if (writer->catalog.overflowed) {
        writer->catalog.overflowed = false;
        catalog_diagnose(
            &writer->catalog, DIAGNOSTIC_CATALOG_FULL, 1,
            "the trace has more than %d call sites, %d stacks, %d tracks, %d kinds of event or "
            "%d MB of names; further sites, stacks and names are unknown, and further tracks and "
            "kinds "
            "are left out",
            SITE_LIMIT, STACK_LIMIT, TRACK_LIMIT, KIND_LIMIT, STRING_BYTES_LIMIT >> 20);
    }
    save_catalog(writer);
    if (writer->state.is_last && catalog_start_over(&writer->catalog)) {
        writer->state.catalog = 0;
        save_catalog(writer);
    }
    writer->state.checksum = sink_checksum(&writer->sink);
    writer->stale_before = writer->state.duration;
    writer->state.duration = duration;
    writer->state.frontier = indexer_frontier(writer->index);
    indexer_roots(writer->index, &writer->state.roots);
    writer->bytes.count = 0;
    checkpoint_encode(&writer->state, &writer->bytes);
    sink_chunk(&writer->sink, CHUNK_CHECKPOINT, &writer->bytes);
    sink_flush(&writer->sink);
}

void writer_flush(trace_writer *writer, int64_t duration) {
    for (size_t i = 0; i < writer->tasks.count; i++)
        writer->tasks.items[i].task->flush(writer->tasks.items[i].state);
    write_all_blocks(writer);
    write_checkpoint(writer, duration);
}

void writer_fail(trace_writer *writer, int error) {
    if (!writer->sink.error) writer->sink.error = error;
}

void writer_suspect_leaks(trace_writer *writer) { writer->may_have_leaks = true; }

writer_status writer_get_status(const trace_writer *writer) {
    return (writer_status){.zones = writer->state.zones,
                           .lost_zones = writer->state.lost_zones,
                           .bytes = writer->sink.offset,
                           .diagnostics = catalog_end(&writer->catalog, TABLE_DIAGNOSTICS) - 1,
                           .error = writer->sink.error,
                           .has_other_zones = writer->has_other_zones,
                           .has_events = writer->has_events,
                           .may_have_leaks = writer->may_have_leaks};
}

writer_status writer_close(trace_writer *writer, int64_t duration) {
    for (size_t i = 0; i < writer->tasks.count; i++)
        writer->tasks.items[i].task->finish(writer->tasks.items[i].state);
    ARRAY_FREE(writer->tasks);
    if (has_events_to_derive(&writer->catalog)) {
        writer_flush(writer, duration);
        if (!writer->sink.error) add_derived_events(writer, writer->sink.file);
    }
    write_all_blocks(writer);
    indexer_finish(writer->index);
    writer->state.is_last = true;
    write_checkpoint(writer, GREATER(duration, writer->least_duration));
    writer_status status = writer_get_status(writer);

    for (size_t i = 0; i < writer->blocks.count; i++) {
        if (writer->blocks.items[i]) block_free(&writer->blocks.items[i]->content);
        free(writer->blocks.items[i]);
    }
    ARRAY_FREE(writer->blocks);
    ARRAY_FREE(writer->listed);
    ARRAY_FREE(writer->bindings);
    ARRAY_FREE(writer->bytes);
    ARRAY_FREE(writer->text);
    ARRAY_FREE(writer->state.roots);
    block_encoder_free(&writer->encoder);
    indexer_free(writer->index);
    catalog_free(&writer->catalog);
    sink_free(&writer->sink);
    free(writer);
    return status;
}
