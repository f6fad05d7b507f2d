#include "store/catalog.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "store/events/builtin.h"
#include "store/events/schema.h"

enum {
    ENTRY_STRING = 0,
    ENTRY_SCHEMA = 64, // the type of any other entry is its table plus 1
    ENTRY_TRACK_PAGE = 65,
    WIDEST_ROW = 24,
    LONGEST_STRING = 4 << 20, // bytes; an imported name of 1 MiB may grow threefold by mending
    SAVE_BATCH = 1 << 20      // bytes
};

#define FIELDS(type) (sizeof(type) / sizeof(uint32_t))

static const struct {
    uint32_t width, limit;
} shapes[TABLES] = {
    [TABLE_SITES] = {FIELDS(catalog_site), SITE_LIMIT},
    [TABLE_PROCESSES] = {FIELDS(catalog_process), PROCESS_LIMIT},
    [TABLE_TRACKS] = {FIELDS(catalog_track), TRACK_LIMIT},
    [TABLE_DIAGNOSTICS] = {FIELDS(catalog_diagnostic), 2 * DIAGNOSTIC_LIMIT},
    [TABLE_SOURCES] = {FIELDS(catalog_source), SOURCE_LIMIT},
    [TABLE_STACKS] = {FIELDS(catalog_stack), STACK_LIMIT},
    [TABLE_KINDS] = {FIELDS(catalog_kind), KIND_LIMIT},
    [TABLE_MODULES] = {FIELDS(catalog_module), MODULE_LIMIT},
    [TABLE_LOCATIONS] = {FIELDS(catalog_location), LOCATION_LIMIT},
    [TABLE_RECORDINGS] = {FIELDS(catalog_recording), 2},
};

_Static_assert(FIELDS(catalog_track) <= WIDEST_ROW, "a placeholder row must cover every table");

// ---- Looking up

uint32_t catalog_end(const catalog *all, catalog_table table) {
    if (table == TABLE_TRACKS) return (uint32_t)GREATER(1, all->tracks.kinds.count);
    return (uint32_t)GREATER(1, all->tables[table].count / shapes[table].width);
}

static const void *row_of(const catalog *all, catalog_table table, uint32_t id) {
    static const uint32_t placeholder[WIDEST_ROW];
    if (table == TABLE_TRACKS) return paged_tracks_get(&all->tracks, id);
    bool known = id && id < catalog_end(all, table);
    return known ? &all->tables[table].items[(size_t)id * shapes[table].width] : placeholder;
}

const char *catalog_string(const catalog *all, uint32_t id) {
    uint32_t place = id < all->strings.count ? all->strings.items[id] : 0;
    return place ? (const char *)all->text.items + place - 1 : "";
}

const catalog_site *catalog_get_site(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_SITES, id);
}

const catalog_process *catalog_get_process(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_PROCESSES, id);
}

const catalog_track *catalog_get_track(const catalog *all, uint32_t id) {
    return paged_tracks_get(&all->tracks, id);
}

const catalog_diagnostic *catalog_get_diagnostic(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_DIAGNOSTICS, id);
}

const catalog_source *catalog_get_source(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_SOURCES, id);
}

const catalog_stack *catalog_get_stack(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_STACKS, id);
}

const catalog_module *catalog_get_module(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_MODULES, id);
}

const catalog_location *catalog_get_location(const catalog *all, uint32_t id) {
    return row_of(all, TABLE_LOCATIONS, id);
}

const catalog_location *catalog_stack_location(const catalog *all, uint32_t stack) {
    return catalog_get_location(all, catalog_get_stack(all, stack)->location);
}

const catalog_kind *catalog_get_kind(const catalog *all, uint32_t kind) {
    return row_of(all, TABLE_KINDS, kind + 1);
}

int64_t catalog_calendar_time(const catalog *all) {
    const catalog_recording *recording = row_of(all, TABLE_RECORDINGS, 1);
    return catalog_load_time(recording->began_high, recording->began_low);
}

const char *catalog_site_name(const catalog *all, uint32_t id) {
    const catalog_site *site = catalog_get_site(all, id);
    return site->name || site->system ? catalog_string(all, site->name) : "(unknown)";
}

const char *catalog_site_system(const catalog *all, uint32_t id) {
    return catalog_string(all, catalog_get_site(all, id)->system);
}

const char *catalog_track_name(const catalog *all, uint32_t id) {
    return catalog_string(all, catalog_get_track(all, id)->name);
}

const char *catalog_kind_name(const catalog *all, uint32_t track) {
    const catalog_track *facts = catalog_get_track(all, track);
    if (!facts->later_kind) return track_kinds[facts->kind].name;
    return catalog_string(all, catalog_get_kind(all, facts->later_kind)->name);
}

const char *catalog_stack_text(const catalog *all, uint32_t id, jd_buffer *room) {
    const char *names[DEPTH_LIMIT];
    size_t depth = 0;
    for (size_t size = 0; id && depth < DEPTH_LIMIT && size < STACK_TEXT_LIMIT; depth++) {
        names[depth] = catalog_site_name(all, catalog_stack_location(all, id)->site);
        size += strlen(names[depth]);
        id = catalog_get_stack(all, id)->caller;
    }
    room->count = 0;
    while (depth-- > 0) jd_put_format(room, "%s%s", names[depth], depth ? ";" : "");
    return room->count ? (const char *)room->items : "";
}

static const event_schema *schema_named(const catalog *all, const char *name) {
    for (size_t i = 0; i < all->schemas.count; i++)
        if (strcmp(all->schemas.items[i]->kind.name, name) == 0) return all->schemas.items[i];
    return NULL;
}

// A forged file could give a schema to a track of zones.
const event_schema *catalog_find_schema(const catalog *all, const char *name) {
    const event_schema *schema = schema_named(all, name);
    return schema && holds_events(catalog_get_track(all, schema->track)) ? schema : NULL;
}

const event_schema *catalog_schema_of(const catalog *all, uint32_t track) {
    for (size_t i = 0; i < all->schemas.count; i++)
        if (all->schemas.items[i]->track == track) return all->schemas.items[i];
    return NULL;
}

track_kind catalog_known_kind(const catalog *all, uint32_t stored) {
    if (stored < TRACK_KINDS) return (track_kind)stored;
    const catalog_kind *described = catalog_get_kind(all, stored);
    if (!described->name) return TRACK_KINDS;
    switch (described->form) {
    case FORM_ZONES: return described->is_estimated ? TRACK_OTHER_ESTIMATES : TRACK_OTHER_ZONES;
    case FORM_SAMPLES: return described->of_integers ? TRACK_OTHER_INTEGERS : TRACK_OTHER_REALS;
    case FORM_EVENTS: return TRACK_EVENTS;
    default: return TRACK_KINDS;
    }
}

thread_facts catalog_thread_facts(const catalog_track *track) {
    return (thread_facts){
        .start = catalog_load_time(track->start_high, track->start_low),
        .exit = catalog_load_time(track->exit_high, track->exit_low),
        .cpu = (int64_t)track->cpu - 1,
        .has_nice = track->nice != 0,
        .nice = (int64_t)track->nice - NICE_BIAS,
        .stack_bytes = (int64_t)track->stack_kib << 10,
    };
}

void catalog_store_time(int64_t time, uint32_t *high, uint32_t *low) {
    *high = (uint32_t)((uint64_t)(time + 1) >> 32);
    *low = (uint32_t)(time + 1);
}

int64_t catalog_load_time(uint32_t high, uint32_t low) {
    return (int64_t)jd_pair(high & INT32_MAX, low) - 1;
}

const char *catalog_thread_label(const catalog *all, uint32_t track, char room[THREAD_LABEL_SIZE]) {
    const catalog_track *thread = catalog_get_track(all, track);
    if (thread->name) return catalog_string(all, thread->name);
    snprintf(room, THREAD_LABEL_SIZE, "Thread %u", thread->tid);
    return room;
}

uint32_t catalog_lane_owner(const catalog *all, uint32_t track) {
    const catalog_track *lane = catalog_get_track(all, track);
    return lane->parent && catalog_get_track(all, lane->parent)->kind == lane->kind ? lane->parent
                                                                                    : track;
}

// ---- Adding

static void store_row(catalog *all, catalog_table table, uint32_t id, const void *row) {
    if (table == TABLE_TRACKS) {
        paged_tracks_set(&all->tracks, id, row);
        return;
    }
    size_t width = shapes[table].width;
    ARRAY_COVER(all->tables[table], (id + 1) * width - 1);
    memcpy(&all->tables[table].items[id * width], row, width * sizeof(uint32_t));
}

static void set_row(catalog *all, catalog_table table, uint32_t id, const void *row) {
    store_row(all, table, id, row);
    ARRAY_PUSH(all->unsaved, jd_pair(table, id));
}

static uint32_t refuse(catalog *all) {
    all->overflowed = true;
    return 0;
}

static uint32_t add_row(catalog *all, catalog_table table, const void *row) {
    uint32_t id = catalog_end(all, table);
    if (id >= shapes[table].limit) return refuse(all);
    set_row(all, table, id, row);
    return id;
}

// Returns the string's place in `text`, which it leaves at the end of it.
static uint32_t append_text(catalog *all, const char *text, size_t size) {
    uint32_t place = (uint32_t)all->text.count + 1;
    ARRAY_RESERVE(all->text, all->text.count + UTF8_MENDED_SIZE(size));
    all->text.count += jd_utf8_mend((char *)all->text.items + all->text.count, text, size) + 1;
    return place;
}

// The maps of ids are keyed by hash. After a collision the next key up is tried.
uint32_t catalog_add_text(catalog *all, const char *text, size_t size) {
    if (!size) return 0;
    uint32_t place = append_text(all, text, size), id;
    const char *mended = (const char *)all->text.items + place - 1;
    uint64_t key = jd_hash_bytes(mended, all->text.count - place);
    while ((id = (uint32_t)jd_map_get(&all->string_ids, key)) &&
           strcmp(catalog_string(all, id), mended) != 0)
        key++;
    if (id || all->strings.count >= STRING_LIMIT || all->text.count > STRING_BYTES_LIMIT) {
        all->text.count = place - 1;
        return id ? id : refuse(all);
    }
    ARRAY_COVER(all->strings, 0);
    ARRAY_PUSH(all->strings, place);
    jd_map_put(&all->string_ids, key, all->strings.count - 1);
    return (uint32_t)all->strings.count - 1;
}

uint32_t catalog_add_string(catalog *all, const char *text) {
    return catalog_add_text(all, text, strlen(text));
}

// The arguments may be strings of the catalog, which adding to it moves.
uint32_t catalog_add_format(catalog *all, const char *format, ...) {
    jd_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    jd_put_format_va(&text, format, arguments);
    va_end(arguments);
    uint32_t id = catalog_add_text(all, (const char *)text.items, text.count);
    ARRAY_FREE(text);
    return id;
}

// Leaves `*key` where the row is, or where it would go.
static uint32_t look_up_row(const catalog *all, catalog_table table, const void *row,
                            uint64_t *key) {
    size_t size = shapes[table].width * sizeof(uint32_t);
    uint32_t id;
    *key = jd_hash_bytes(row, size);
    while ((id = (uint32_t)jd_map_get(&all->interned[table], *key)) &&
           memcmp(row_of(all, table, id), row, size) != 0)
        ++*key;
    return id;
}

static uint32_t intern_row(catalog *all, catalog_table table, const void *row) {
    uint64_t key;
    uint32_t id = look_up_row(all, table, row, &key);
    if (!id && (id = add_row(all, table, row))) jd_map_put(&all->interned[table], key, id);
    return id;
}

uint32_t catalog_find_site(const catalog *all, catalog_site site) {
    uint64_t key;
    return look_up_row(all, TABLE_SITES, &site, &key);
}

uint32_t catalog_add_site(catalog *all, catalog_site site) {
    return intern_row(all, TABLE_SITES, &site);
}

uint32_t catalog_add_named_site(catalog *all, const char *name) {
    return catalog_add_site(all, (catalog_site){.name = catalog_add_string(all, name)});
}

uint32_t catalog_add_module(catalog *all, catalog_module module) {
    return intern_row(all, TABLE_MODULES, &module);
}

uint32_t catalog_add_location(catalog *all, catalog_location location) {
    return intern_row(all, TABLE_LOCATIONS, &location);
}

uint32_t catalog_add_named_location(catalog *all, const char *name) {
    return catalog_add_location(all, (catalog_location){.site = catalog_add_named_site(all, name)});
}

uint32_t catalog_add_stack(catalog *all, uint32_t caller, uint32_t location) {
    return intern_row(all, TABLE_STACKS, &(catalog_stack){caller, location});
}

void catalog_set_kind(catalog *all, uint32_t kind, catalog_kind described) {
    set_row(all, TABLE_KINDS, kind + 1, &described);
}

// A reader has to meet this before the first track of the kind.
static void describe_kind(catalog *all, uint32_t kind) {
    if (catalog_get_kind(all, kind)->name) return;
    const track_kind_info *info = &track_kinds[kind];
    catalog_set_kind(all, kind,
                     (catalog_kind){catalog_add_string(all, info->name), info->form,
                                    info->of_integers, info->is_estimated});
}

const event_schema *catalog_load_schema(catalog *all, uint32_t track, jd_reader in) {
    if (all->schemas.count == KIND_LIMIT || catalog_schema_of(all, track)) return NULL;
    event_schema *schema = schema_decode(in, track);
    if (!schema) return NULL;
    if (schema_named(all, schema->kind.name)) {
        schema_free(schema);
        return NULL;
    }
    ARRAY_PUSH(all->schemas, schema);
    return schema;
}

const event_schema *catalog_add_schema(catalog *all, uint32_t track, const event_kind *kind) {
    jd_buffer bytes = {0};
    schema_encode(kind, SCHEMA_WHOLE, &bytes);
    const event_schema *schema = catalog_load_schema(all, track, jd_read(bytes.items, bytes.count));
    ARRAY_FREE(bytes);
    return schema;
}

uint32_t catalog_add_process(catalog *all, catalog_process process) {
    return add_row(all, TABLE_PROCESSES, &process);
}

uint32_t catalog_add_track(catalog *all, catalog_track track) {
    track.exists = 1;
    describe_kind(all, track.kind);
    return add_row(all, TABLE_TRACKS, &track);
}

uint32_t catalog_add_source(catalog *all, catalog_source source) {
    return add_row(all, TABLE_SOURCES, &source);
}

void catalog_set_process(catalog *all, uint32_t id, catalog_process process) {
    set_row(all, TABLE_PROCESSES, id, &process);
}

void catalog_set_calendar_time(catalog *all, int64_t time) {
    catalog_recording recording;
    catalog_store_time(time, &recording.began_high, &recording.began_low);
    if (time >= 0) set_row(all, TABLE_RECORDINGS, 1, &recording);
}

void catalog_set_track(catalog *all, uint32_t id, catalog_track track) {
    track.exists = 1;
    describe_kind(all, track.kind);
    if (memcmp(catalog_get_track(all, id), &track, sizeof track) != 0)
        set_row(all, TABLE_TRACKS, id, &track);
}

void catalog_recount(catalog *all, uint32_t diagnostic, uint64_t more) {
    if (!diagnostic) return;
    catalog_diagnostic entry = *catalog_get_diagnostic(all, diagnostic);
    uint64_t count = diagnostic_count(&entry) + more;
    entry.count_high = (uint32_t)(count >> 32);
    entry.count_low = (uint32_t)count;
    store_row(all, TABLE_DIAGNOSTICS, diagnostic, &entry);
    // A mistake in a hot loop comes here millions of times between two saves.
    uint64_t change = jd_pair(TABLE_DIAGNOSTICS, diagnostic);
    for (size_t i = all->unsaved.count, looked = 0; i-- > 0 && looked++ < DIAGNOSTIC_LIMIT;)
        if (all->unsaved.items[i] == change) return;
    ARRAY_PUSH(all->unsaved, change);
}

void catalog_reword(catalog *all, uint32_t diagnostic, const char *start, const char *rest) {
    const char *message = catalog_string(all, catalog_get_diagnostic(all, diagnostic)->message);
    if (strncmp(message, start, strlen(start)) != 0) return;
    uint32_t reworded = catalog_add_format(all, "%s%s", start, rest);
    ((catalog_diagnostic *)row_of(all, TABLE_DIAGNOSTICS, diagnostic))->message = reworded;
    catalog_recount(all, diagnostic, 0);
}

uint32_t catalog_add_diagnostic(catalog *all, const char *kind, uint64_t count,
                                const char *message) {
    char overflow[64];
    uint64_t kind_key = jd_hash_bytes(kind, strlen(kind));
    uint64_t key = kind_key + jd_hash_bytes(message, strlen(message));
    uint32_t id = (uint32_t)jd_map_get(&all->diagnostic_ids, key);
    if (!id && catalog_end(all, TABLE_DIAGNOSTICS) > DIAGNOSTIC_LIMIT) {
        snprintf(overflow, sizeof overflow, "more of this kind, past the first %d diagnostics",
                 DIAGNOSTIC_LIMIT);
        message = overflow;
        key = kind_key;
        id = (uint32_t)jd_map_get(&all->diagnostic_ids, key);
    }
    if (!id) {
        catalog_diagnostic entry = {catalog_add_string(all, kind), 0, 0, 0};
        entry.message = catalog_add_string(all, message);
        id = add_row(all, TABLE_DIAGNOSTICS, &entry);
        if (id) jd_map_put(&all->diagnostic_ids, key, id);
    }
    catalog_recount(all, id, count);
    return id;
}

uint32_t catalog_diagnose(catalog *all, diagnostic_kind kind, uint64_t count, const char *format,
                          ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return catalog_add_diagnostic(all, diagnostic_kinds[kind].name, count, message);
}

// ---- Saving and loading

static void save_entry(jd_buffer *out, uint32_t type, uint32_t id, const void *data, size_t size) {
    jd_put_varint(out, type);
    jd_put_varint(out, id);
    jd_put_sized(out, data, size);
}

static void save_row(const catalog *all, catalog_table table, uint32_t id, jd_buffer *out) {
    const uint32_t *row = row_of(all, table, id);
    uint8_t fields[WIDEST_ROW * JD_VARINT_MAX], *end = fields;
    for (uint32_t i = 0; i < shapes[table].width; i++) end = jd_write_varint(end, row[i]);
    save_entry(out, table + 1, id, fields, (size_t)(end - fields));
}

static void save_track_page(const catalog *all, uint32_t number, chunk_sink *sink, jd_buffer *out) {
    jd_buffer page = {0};
    paged_tracks_save_page(&all->tracks, number, sink, &page);
    save_entry(out, ENTRY_TRACK_PAGE, number + 1, page.items, page.count);
    ARRAY_FREE(page);
}

bool catalog_start_over(catalog *all) {
    size_t other_bytes = all->text.count, tracks = all->tracks.kinds.count;
    for (int table = 0; table < TABLES; table++)
        other_bytes += all->tables[table].count * sizeof(uint32_t);
    if (tracks <= PAGE_ROWS || tracks * sizeof(catalog_track) < other_bytes) return false;

    all->strings_saved = all->schemas_saved = 0;
    for (catalog_table table = 0; table < TABLES; table++)
        for (uint32_t id = 1; table != TABLE_TRACKS && id < catalog_end(all, table); id++)
            ARRAY_PUSH(all->unsaved, jd_pair(table, id));
    for (uint32_t number = 0; number < all->tracks.pages.count; number++)
        ARRAY_PUSH(all->unsaved, jd_pair(ENTRY_TRACK_PAGE, number));
    return true;
}

bool catalog_save(catalog *all, chunk_sink *sink, jd_buffer *out) {
    size_t start = out->count, done = 0;
    for (; all->strings_saved + 1 < all->strings.count && out->count - start < SAVE_BATCH;) {
        const char *text = catalog_string(all, (uint32_t)++all->strings_saved);
        save_entry(out, ENTRY_STRING, (uint32_t)all->strings_saved, text, strlen(text));
    }
    for (; all->schemas_saved < all->schemas.count; all->schemas_saved++) {
        const event_schema *schema = all->schemas.items[all->schemas_saved];
        save_entry(out, ENTRY_SCHEMA, schema->track, schema->bytes.items, schema->bytes.count);
    }
    for (; done < all->unsaved.count && out->count - start < SAVE_BATCH; done++) {
        uint32_t table = (uint32_t)(all->unsaved.items[done] >> 32);
        uint32_t id = (uint32_t)all->unsaved.items[done];
        if (table == ENTRY_TRACK_PAGE) save_track_page(all, id, sink, out);
        else save_row(all, (catalog_table)table, id, out);
    }
    all->unsaved.count -= done;
    if (done)
        memmove(all->unsaved.items, all->unsaved.items + done,
                all->unsaved.count * sizeof(uint64_t));
    return out->count > start;
}

static bool load_string(catalog *all, uint32_t id, jd_reader text) {
    if (id >= STRING_LIMIT || jd_left(&text) > LONGEST_STRING ||
        all->text.count > STRING_BYTES_LIMIT)
        return false;
    ARRAY_COVER(all->strings, id);
    if (!all->strings.items[id])
        all->strings.items[id] = append_text(all, (const char *)text.at, jd_left(&text));
    return true;
}

static bool load_track(catalog *all, uint32_t id, catalog_track *track) {
    track_kind known = catalog_known_kind(all, track->kind);
    if (known == TRACK_KINDS || !is_sound_track(track, id)) return false;
    read_track_as(track, known);
    // A schema precedes its track, but format version 1 has none.
    const event_kind *builtin = builtin_events(known);
    if (builtin && !schema_named(all, builtin->name)) catalog_add_schema(all, id, builtin);
    return true;
}

static bool load_row(catalog *all, catalog_table table, uint32_t id, jd_reader fields) {
    union {
        uint32_t fields[WIDEST_ROW];
        catalog_track track;
        catalog_stack stack;
    } row = {0};
    for (uint32_t i = 0; i < shapes[table].width && jd_left(&fields); i++)
        row.fields[i] = jd_get_u32(&fields);
    if (fields.failed || id >= shapes[table].limit) return false;
    if (table == TABLE_TRACKS && !load_track(all, id, &row.track)) return false;
    if (table == TABLE_STACKS && row.stack.caller >= id) return false;
    store_row(all, table, id, &row);
    return true;
}

static bool load_track_page(catalog *all, uint32_t number, jd_reader page) {
    if (paged_tracks_has_page(&all->tracks, number)) return true; // each chunk comes twice
    uint8_t known[KIND_LIMIT];
    memset(known, TRACK_KINDS, sizeof known);
    for (uint32_t kind = 0; kind < GREATER(TRACK_KINDS, catalog_end(all, TABLE_KINDS)); kind++)
        known[kind] = (uint8_t)catalog_known_kind(all, kind);
    return paged_tracks_load_page(&all->tracks, number, page, known);
}

bool catalog_load(catalog *all, jd_reader in) {
    while (jd_left(&in)) {
        uint32_t type = jd_get_u32(&in), id = jd_get_u32(&in);
        jd_reader data = jd_get_sized(&in);
        if (in.failed || !id) return false;
        if (type == ENTRY_STRING && !load_string(all, id, data)) return false;
        if (type == ENTRY_TRACK_PAGE && !load_track_page(all, id - 1, data)) return false;
        if (type == ENTRY_SCHEMA && !catalog_schema_of(all, id) &&
            !catalog_load_schema(all, id, data))
            return false;
        if (type != ENTRY_STRING && type <= TABLES && !load_row(all, type - 1, id, data))
            return false;
    }
    return !in.failed;
}

#define COPY_ARRAY(to, from)                                                                       \
    do {                                                                                           \
        ARRAY_RESERVE(to, (from).count + 1);                                                       \
        if ((from).count) memcpy((to).items, (from).items, (from).count * sizeof *(to).items);     \
        (to).count = (from).count;                                                                 \
    } while (0)

void catalog_copy(catalog *empty, const catalog *loaded) {
    COPY_ARRAY(empty->text, loaded->text);
    COPY_ARRAY(empty->strings, loaded->strings);
    for (int table = 0; table < TABLES; table++)
        COPY_ARRAY(empty->tables[table], loaded->tables[table]);
    paged_tracks_copy(&empty->tracks, &loaded->tracks);
    for (size_t i = 0; i < loaded->schemas.count; i++)
        catalog_add_schema(empty, loaded->schemas.items[i]->track, &loaded->schemas.items[i]->kind);
}

void catalog_free(catalog *all) {
    ARRAY_FREE(all->text);
    ARRAY_FREE(all->strings);
    for (int table = 0; table < TABLES; table++) {
        ARRAY_FREE(all->tables[table]);
        jd_map_free(&all->interned[table]);
    }
    paged_tracks_free(&all->tracks);
    jd_map_free(&all->string_ids);
    for (size_t i = 0; i < all->schemas.count; i++) schema_free(all->schemas.items[i]);
    ARRAY_FREE(all->schemas);
    jd_map_free(&all->diagnostic_ids);
    thread_registry_free(&all->threads);
    ARRAY_FREE(all->unsaved);
    *all = (catalog){0};
}
