// Opens a trace, and answers what can be asked of it as a whole.
#include "store/trace_private.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/units.h"
#include "os/files.h"
#include "store/query.h"

// ---- Opening

static bool check_file(trace *file, jd_error *error) {
    const char *path = file->path;
    file_facts facts = facts_of_file(file->file);
    if (!facts.exists) return jd_fail(error, "cannot open %s: %s", path, strerror(errno));
    if (facts.is_directory) return jd_fail(error, "%s is a directory, not a trace", path);
    if (!facts.is_regular)
        return jd_fail(error, "%s is not a regular file; save the trace to one first", path);
    file->size = facts.size;
    if (!file->size) return jd_fail(error, "%s is empty", path);

    uint32_t version = 0;
    switch (read_file_header(file->file, &version)) {
    case HEADER_GOOD: break;
    case HEADER_DAMAGED: trace_note_damage(file, 0); break;
    case HEADER_CUT: return jd_fail(error, "%s ends inside its header, and holds no events", path);
    case HEADER_FOREIGN: return jd_fail(error, "%s is not a Judder trace", path);
    case HEADER_NEWER:
        return jd_fail(error,
                       "%s has format version %" PRIu32
                       ", newer than this judder, which reads up to "
                       "version %d; upgrade judder to open it",
                       path, version, FORMAT_VERSION);
    }
    return true;
}

bool trace_find_checkpoint(trace *file, chunk_reader *chunks, uint64_t from) {
    for (uint64_t at = file->size;
         (at = chunk_previous_header(chunks, from, at, CHUNK_CHECKPOINT));) {
        chunk found;
        if (chunk_expect(chunks, at, CHUNK_CHECKPOINT, &found) &&
            checkpoint_decode(&file->latest, found.payload, at)) {
            file->checkpoint_at = at;
            return true;
        }
    }
    ARRAY_FREE(file->latest.roots);
    file->latest = (checkpoint){0};
    return false;
}

// The links lead backward, and later entries replace earlier ones, so this goes over them twice.
bool trace_load_catalog(trace *file, chunk_reader *chunks, uint64_t known) {
    ARRAY(uint64_t) offsets = {0};
    chunk found;
    uint64_t at = file->latest.catalog;
    bool sound = true;
    while (at > known && (sound = chunk_expect(chunks, at, CHUNK_CATALOG, &found))) {
        ARRAY_PUSH(offsets, at);
        at = jd_get_upto(&found.payload, at - 1);
    }
    while (sound && offsets.count) {
        sound = chunk_expect(chunks, offsets.items[--offsets.count], CHUNK_CATALOG, &found);
        if (sound) jd_get_varint(&found.payload);
        sound = sound && catalog_load(&file->catalog, found.payload);
    }
    ARRAY_FREE(offsets);
    return sound;
}

static void measure_top(trace *file) {
    const node *top = &file->top;
    file->latest.duration = GREATER(file->latest.duration, node_last_time(top));
    memset(file->items_of_kind, 0, sizeof file->items_of_kind);
    for (uint32_t stored = 0; stored < top->items_of_kind.count; stored++) {
        track_kind kind = catalog_known_kind(&file->catalog, stored);
        if (kind != TRACK_KINDS) file->items_of_kind[kind] += top->items_of_kind.items[stored];
    }
    for (size_t i = 0; !top->pages.count && i < top->rows.count; i++) {
        const node_row *row = &top->rows.items[i];
        file->items_of_kind[catalog_track_kind(&file->catalog, row->track)] += row->holds.count;
    }
}

static void build_top(trace *file, const place_array *roots) {
    track_part_array found = {0};
    query asking = query_start(file, NULL);
    for (size_t i = 0; i < roots->count; i++) {
        const node *root = query_node(&asking, roots->items[i], INDEX_LEVELS);
        for (size_t k = 0; k < root->rows.count; k++) {
            const node_row *row = node_row_at(root, k);
            if (catalog_has_track(&file->catalog, row->track))
                ARRAY_PUSH(found, (track_part){row->track, {roots->items[i], row->holds}});
        }
        query_release(&asking, root);
    }
    query_end(&asking);

    node_free(&file->top);
    file->top.level = INDEX_LEVELS;
    node_add_rows(&file->top, &found);
    ARRAY_FREE(found);
    measure_top(file);
}

// A file that was closed has one root. To put a node above that would unpack all of its pages.
static bool take_root_as_top(trace *file) {
    if (!file->latest.is_last || file->latest.roots.count != 1 || file->damaged.count) return false;
    query asking = query_start(file, NULL);
    bool is_sound = query_read_node(&asking, file->latest.roots.items[0], INDEX_LEVELS, &file->top);
    query_end(&asking);
    measure_top(file);
    return is_sound;
}

static void add_root(place_array *roots, uint64_t offset) {
    if (offset) ARRAY_PUSH(*roots, (node_place){.offset = offset});
}

static void count_missing_zones(trace *file) {
    uint64_t present = file->items_of_kind[TRACK_THREAD];
    if (present < file->latest.zones) file->latest.lost_zones += file->latest.zones - present;
}

void trace_build_top(trace *file, bool with_roots, uint64_t rest, track_ends *ends) {
    if (with_roots && !rest && take_root_as_top(file)) return;
    place_array roots = {0};
    for (size_t i = 0; with_roots && i < file->latest.roots.count; i++)
        ARRAY_PUSH(roots, file->latest.roots.items[i]);
    add_root(&roots, rest);
    build_top(file, &roots);
    if (!file->latest.is_last || file->damaged.count) {
        add_root(&roots, trace_cut_open_zones(file, file->latest.duration, ends));
        build_top(file, &roots);
        count_missing_zones(file);
    }
    ARRAY_FREE(roots);
}

static void describe_cut(trace *file) {
    char duration[UNIT_TEXT_SIZE];
    file->cut_message = jd_make_text(
        "%s stops short at byte %" PRIu64 ": it was cut, its recorder died, or it is "
        "still being written; showing the %s before that",
        file->path, file->size, jd_format_duration(duration, (double)file->latest.duration));
}

static void load_index(trace *file) {
    chunk_reader chunks = trace_chunk_reader(file);
    bool usable = trace_find_checkpoint(file, &chunks, FILE_HEADER_SIZE) &&
                  trace_load_catalog(file, &chunks, 0) &&
                  file->latest.index_version == INDEX_VERSION;
    bool is_small = file->size <= CHECKSUMMED_FILE_LIMIT && !file->options.lazy;
    bool is_intact = usable && is_small && file->latest.checksum &&
                     file_has_checksum(&chunks, file->checkpoint_at, file->latest.checksum);
    chunk_reader_free(&chunks);
    if (usable && (file->options.verify || (is_small && !is_intact))) {
        trace_scan(file, FILE_HEADER_SIZE, file->latest.frontier, 0);
        // Summaries would go on counting the zones of a damaged block, which nothing can show.
        usable = !file->damaged.count;
    }

    file->is_verified = !usable || file->options.verify || is_small;
    uint64_t unindexed = usable ? file->latest.frontier : FILE_HEADER_SIZE;
    uint64_t rest = trace_scan(file, unindexed, file->size, SCAN_CATALOG | SCAN_BLOCKS);
    track_ends ends = {0};
    trace_build_top(file, usable, rest, &ends);
    track_ends_free(&ends);
    if (!file->latest.is_last) describe_cut(file);
}

static bool tells_of_broken_input(const catalog *all) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_DIAGNOSTICS); id++) {
        const char *kind = catalog_string(all, catalog_get_diagnostic(all, id)->kind);
        if (strcmp(kind, "cut_short") == 0 || strcmp(kind, "damaged") == 0) return true;
    }
    return false;
}

trace *trace_open(const char *path, trace_options options, jd_error *error) {
    int descriptor = file_open(path, OPEN_TO_READ_AT_ONCE);
    if (descriptor >= 0) return trace_open_file(descriptor, path, options, error);
    jd_fail(error, "cannot open %s: %s", path, strerror(errno));
    return NULL;
}

trace *trace_create(int descriptor, const char *path) {
    trace *file = jd_alloc(1, sizeof *file);
    file->users = 1;
    file->file = descriptor;
    file->path = jd_copy_text(path);
    file->scratch_file = -1;
    mutex_init(&file->cache.lock);
    mutex_init(&file->derived_lock);
    mutex_init(&file->scratch_lock);
    mutex_init(&file->damage_lock);
    return file;
}

trace *trace_open_file(int descriptor, const char *path, trace_options options, jd_error *error) {
    trace *file = trace_create(descriptor, path);
    file->options = options;
    bool opened = check_file(file, error);
    if (opened) load_index(file);
    file->had_broken_input = tells_of_broken_input(&file->catalog);
    if (opened && file->forged_at)
        opened = jd_fail(error,
                         "%s has a chunk at byte %" PRIu64 " that is over %d MB or expands more "
                         "than %d-fold, which judder never writes",
                         path, file->forged_at, CHUNK_LIMIT >> 20, CHUNK_EXPANSION_LIMIT);
    if (opened && file->scratch.error)
        opened = jd_fail(error,
                         "cannot rebuild the index of %s in a temporary file: %s; set TMPDIR to a "
                         "directory with room",
                         path, strerror(file->scratch.error));
    if (opened) return file;
    trace_close(file);
    return NULL;
}

void trace_close(trace *file) { // NOLINT(misc-no-recursion): a lender has none itself
    if (atomic_fetch_sub(&file->users, 1) > 1) return;
    file_close(file->file);
    file_close(file->scratch_file);
    if (file->derived) trace_close(file->derived);
    cache_free(&file->cache);
    jd_map_free(&file->rebuilt);
    jd_map_free(&file->damaged);
    sink_free(&file->scratch);
    node_free(&file->top);
    ARRAY_FREE(file->latest.roots);
    if (file->catalog_owner) trace_close(file->catalog_owner);
    else catalog_free(&file->catalog);
    if (file->lender) trace_close(file->lender);

    mutex_destroy(&file->derived_lock);
    mutex_destroy(&file->scratch_lock);
    mutex_destroy(&file->damage_lock);
    free(file->damage_message);
    free(file->cut_message);
    free(file->path);
    free(file);
}

// ---- Asking

const char *trace_path(const trace *file) { return file->path; }

int trace_descriptor(const trace *file) { return file->file; }

const catalog *trace_catalog(const trace *file) { return &file->catalog; }

trace_facts trace_get_facts(trace *file) {
    mutex_lock(&file->damage_lock);
    bool complete = file->latest.is_last && !file->damaged.count && !file->had_broken_input;
    mutex_unlock(&file->damage_lock);
    return (trace_facts){
        file->latest.duration, file->latest.lost_zones, file->size, complete, file->is_growing,
        file->edition};
}

const extent *trace_extent_in(const trace *file, uint32_t track, time_range range) {
    const node_row *row = node_find_row(&file->top, track, range);
    bool is_there = row && extent_meets(&row->holds, range);
    return is_there && catalog_has_track(&file->catalog, track) ? &row->holds : NULL;
}

const extent *trace_extent(const trace *file, uint32_t track) {
    return trace_extent_in(file, track, ALL_TIME);
}

uint64_t trace_items_of_kind(const trace *file, track_kind kind) {
    return file->items_of_kind[kind];
}

uint32_t trace_find_track(const trace *file, track_kind kind) {
    return catalog_next_track(&file->catalog, kind, 0);
}

size_t trace_diagnostics(trace *file, diagnostic_array *out) {
    const catalog *all = &file->catalog;
    out->count = 0;
    for (uint32_t id = 1; id < catalog_end(all, TABLE_DIAGNOSTICS); id++) {
        const catalog_diagnostic *entry = catalog_get_diagnostic(all, id);
        if (entry->kind)
            ARRAY_PUSH(*out, (trace_diagnostic){catalog_string(all, entry->kind),
                                                catalog_string(all, entry->message),
                                                diagnostic_count(entry)});
    }
    size_t recorded = out->count;
    mutex_lock(&file->damage_lock);
    if (file->damaged.count)
        ARRAY_PUSH(*out, (trace_diagnostic){"damaged", file->damage_message, file->damaged.count});
    mutex_unlock(&file->damage_lock);
    if (file->cut_message) ARRAY_PUSH(*out, (trace_diagnostic){"cut_short", file->cut_message, 1});
    return recorded;
}
