// The catalog: the strings, call sites, stacks, processes, tracks and kinds that blocks refer to.
// Ids count from 1. Id 0, and any id whose entry was lost to damage, reads as a placeholder.
//
// A catalog chunk has the offset of the one before it, and then entries up to its end. It precedes
// the blocks that use its ids. Each is written twice in a row, and offsets name the second copy.
//
// An entry is a type, an id and bytes. Type 0 is a string in UTF-8. A row of a catalog_table has
// the table's number plus 1 as its type, and the fields of its struct as varints. It replaces an
// earlier entry of that type and id.
//
// Where tracks are many and make up most of the catalog, the writer ends the file with a new chain
// of chunks that has all of it once more. There the tracks lie in entries of type 65, a page in
// each. The id is 1 plus the page's number, and paged_tracks.h has the rest.
#ifndef JUDDER_STORE_CATALOG_H
#define JUDDER_STORE_CATALOG_H

#include "base/bytes.h"
#include "base/map.h"
#include "store/diagnostics.h"
#include "store/paged_tracks.h"
#include "store/thread_registry.h"

enum {
    STRING_LIMIT = 1 << 23,
    STRING_BYTES_LIMIT = 256 << 20,
    SITE_LIMIT = 1 << 22,
    PROCESS_LIMIT = 1 << 20,
    MODULE_LIMIT = 1 << 16,
    LOCATION_LIMIT = 1 << 21,
    STACK_LIMIT = 1 << 23,
    SOURCE_LIMIT = 256,
    DIAGNOSTIC_LIMIT = 256
};

typedef struct event_kind event_kind;     // events/kind.h
typedef struct event_schema event_schema; // events/schema.h

// Every entry is a row of 32-bit fields, stored in order, so a new field goes at the end.

typedef struct {
    uint32_t name, system, function, file; // strings
    uint32_t line;
    uint32_t color; // 0xRRGGBB, or 0
} catalog_site;

typedef struct {
    uint32_t pid;
    uint32_t name;  // a string
    uint32_t clock; // a string: what its events were timed with
    // In picoseconds: what an empty zone reports, and what it adds to its parent.
    uint32_t inner_ps, outer_ps;
    uint32_t host; // a string; empty for the machine that recorded it
    // In nanoseconds, how far its times may be from the recorder's. 0 if they are on one clock.
    uint32_t clock_error;
    uint32_t end_kind, end_code, end_high, end_low; // see store/process_end.h
} catalog_process;

typedef struct {
    uint32_t kind, message; // strings
    uint32_t count_high, count_low;
} catalog_diagnostic;

// Something that the recorder tried to sample.
typedef struct {
    uint32_t name;    // a string
    uint32_t devices; // that it read
    uint32_t remark;  // a string: why there are none, or what they lack
} catalog_source;

// An executable or a library, or other code such as "[vdso]".
typedef struct {
    uint32_t path, build_id; // strings; the second is in hexadecimal, or empty
    uint32_t is_program;     // and no library
    uint32_t has_offsets;    // its file was out of reach, so its addresses are offsets in that
    uint32_t generated_by;   // of code that lies in no file, the pid of the process that made it
} catalog_module;

// A place in a function. An address has one for its function, and one for each call inlined there.
typedef struct {
    uint32_t site; // the function: its system is the module's name, and its line is its first
    uint32_t file; // a string
    uint32_t line; // that runs, or that makes the call; 0 if it is not known
    uint32_t is_inlined;
    uint32_t module; // 0 for a stand-in, such as "[unknown callers]"
    // As the module's linker gave it. In a caller it is the last byte of the call.
    uint32_t address_high, address_low;
    uint32_t is_vague; // the thread was in that function, but not known to be at that address
} catalog_location;

// The innermost frame of a stack.
typedef struct {
    uint32_t caller; // the stack around it, which has a lower id; or 0
    uint32_t location;
} catalog_stack;

// What the tracks of a kind hold, for a reader that does not know it. Its id is 1 + the kind.
typedef struct {
    uint32_t name; // a string
    uint32_t form, of_integers, is_estimated;
} catalog_kind;

// Only id 1 is used. A cut has that of the recording which it is from.
typedef struct {
    uint32_t began_high, began_low; // 1 + the nanoseconds since 1970, in UTC
} catalog_recording;

typedef enum {
    TABLE_SITES,
    TABLE_PROCESSES,
    TABLE_TRACKS,
    TABLE_DIAGNOSTICS,
    TABLE_SOURCES,
    TABLE_STACKS,
    TABLE_KINDS,
    TABLE_MODULES,
    TABLE_LOCATIONS,
    TABLE_RECORDINGS,
    TABLES
} catalog_table;

// A zeroed catalog is empty.
typedef struct {
    jd_buffer text;                 // each string, with a zero byte after it
    ARRAY(uint32_t) strings;        // offsets into `text`, plus 1
    ARRAY(uint32_t) tables[TABLES]; // but for that of the tracks
    paged_tracks tracks;
    ARRAY(event_schema *) schemas; // each has a name and a track of its own

    // Only while writing.
    jd_map string_ids, diagnostic_ids;
    jd_map interned[TABLES]; // from a hash of a row to its id
    thread_registry threads;
    size_t strings_saved, schemas_saved;
    ARRAY(uint64_t) unsaved; // a table above an id, or a page's type of entry above its number
    bool overflowed;         // something was refused for a limit
} catalog;

// The ids of a table are those below this.
uint32_t catalog_end(const catalog *all, catalog_table table);
// These four cost much less than a track's row, so a loop over all tracks begins with them.
static inline bool catalog_has_track(const catalog *all, uint32_t id) {
    return id < all->tracks.kinds.count && all->tracks.kinds.items[id];
}

static inline track_kind catalog_track_kind(const catalog *all, uint32_t id) {
    return (track_kind)(id < all->tracks.kinds.count ? all->tracks.kinds.items[id] & ~TRACK_EXISTS
                                                     : 0);
}

// False if the track is sure to have no parent from 1 to `highest`. The track has to exist.
static inline bool catalog_may_lie_under(const catalog *all, uint32_t id, uint32_t highest) {
    return all->tracks.pages.items[id / PAGE_ROWS].least_parent <= highest;
}

// The next track of a kind after the id `after`, or 0.
static inline uint32_t catalog_next_track(const catalog *all, track_kind kind, uint32_t after) {
    return paged_tracks_next(&all->tracks, kind, after);
}

// What these return stays valid until the catalog is added to.
const char *catalog_string(const catalog *all, uint32_t id);
const catalog_site *catalog_get_site(const catalog *all, uint32_t id);
const catalog_process *catalog_get_process(const catalog *all, uint32_t id);
const catalog_track *catalog_get_track(const catalog *all, uint32_t id);
const catalog_diagnostic *catalog_get_diagnostic(const catalog *all, uint32_t id);
const catalog_source *catalog_get_source(const catalog *all, uint32_t id);
const catalog_module *catalog_get_module(const catalog *all, uint32_t id);
const catalog_location *catalog_get_location(const catalog *all, uint32_t id);
const catalog_stack *catalog_get_stack(const catalog *all, uint32_t id);
// That of a stack's innermost frame.
const catalog_location *catalog_stack_location(const catalog *all, uint32_t stack);
const catalog_kind *catalog_get_kind(const catalog *all, uint32_t kind);
// When the recording began, in nanoseconds since 1970, or -1 if the trace does not say.
int64_t catalog_calendar_time(const catalog *all);
// A site's name, or a stand-in if the site is not known.
const char *catalog_site_name(const catalog *all, uint32_t id);
const char *catalog_site_system(const catalog *all, uint32_t id);
const char *catalog_track_name(const catalog *all, uint32_t id);
// The name of a track's kind, also if a later release has added that.
const char *catalog_kind_name(const catalog *all, uint32_t track);

enum { STACK_TEXT_LIMIT = 1 << 20 }; // bytes
// The names of its frames, outermost first, with semicolons between them. It is made in `room`.
// Outer frames are left out past DEPTH_LIMIT of them, or STACK_TEXT_LIMIT.
const char *catalog_stack_text(const catalog *all, uint32_t id, jd_buffer *room);

// Each gives NULL if there is none. A schema lasts as long as its catalog.
const event_schema *catalog_find_schema(const catalog *all, const char *name);
const event_schema *catalog_schema_of(const catalog *all, uint32_t track);

enum { THREAD_LABEL_SIZE = 24 };
// A thread's name or, made in `room`, "Thread" and its id.
const char *catalog_thread_label(const catalog *all, uint32_t track, char room[THREAD_LABEL_SIZE]);

// The track that a lane belongs to, or the track itself if it is no lane.
uint32_t catalog_lane_owner(const catalog *all, uint32_t track);

// These return 0 past a limit. Strings, sites, modules, locations and stacks are interned. Text
// that is not valid UTF-8 is mended with U+FFFD, so every string can be printed or put into JSON.
uint32_t catalog_add_text(catalog *all, const char *text, size_t size);
uint32_t catalog_add_string(catalog *all, const char *text);
uint32_t catalog_add_format(catalog *all, const char *format, ...) JUDDER_PRINTF_(2, 3);
uint32_t catalog_add_site(catalog *all, catalog_site site);
// A site that has nothing but a name.
uint32_t catalog_add_named_site(catalog *all, const char *name);
// The id of a site that was added earlier, or 0.
uint32_t catalog_find_site(const catalog *all, catalog_site site);
uint32_t catalog_add_module(catalog *all, catalog_module module);
uint32_t catalog_add_location(catalog *all, catalog_location location);
// A location that has nothing but the name of its site.
uint32_t catalog_add_named_location(catalog *all, const char *name);
uint32_t catalog_add_stack(catalog *all, uint32_t caller, uint32_t location);
uint32_t catalog_add_process(catalog *all, catalog_process process);
uint32_t catalog_add_track(catalog *all, catalog_track track);
uint32_t catalog_add_source(catalog *all, catalog_source source);
void catalog_set_process(catalog *all, uint32_t id, catalog_process process);
void catalog_set_track(catalog *all, uint32_t id, catalog_track track);
void catalog_set_kind(catalog *all, uint32_t kind, catalog_kind described);
void catalog_set_calendar_time(catalog *all, int64_t time);
// Makes a track the one of a kind of event. NULL if it or the name is taken, the kind is malformed,
// or there are too many. The second takes what schema_encode() wrote.
const event_schema *catalog_add_schema(catalog *all, uint32_t track, const event_kind *kind);
const event_schema *catalog_load_schema(catalog *all, uint32_t track, jd_reader in);
// Adds to the count of a diagnostic. Returns its id, by which catalog_recount() can add more.
uint32_t catalog_diagnose(catalog *all, diagnostic_kind kind, uint64_t count, const char *format,
                          ...) JUDDER_PRINTF_(4, 5);
// The same for one that is copied from another trace, whose kind this release may not know.
uint32_t catalog_add_diagnostic(catalog *all, const char *kind, uint64_t count,
                                const char *message);
void catalog_recount(catalog *all, uint32_t diagnostic, uint64_t more);
// Replaces what its message says after `start`, if it begins with that.
void catalog_reword(catalog *all, uint32_t diagnostic, const char *start, const char *rest);

static inline bool holds_zones(const catalog_track *track) {
    return track->exists && track_kinds[track->kind].form == FORM_ZONES;
}

static inline bool holds_events(const catalog_track *track) {
    return track_kinds[track->kind].form == FORM_EVENTS;
}

// The fields of a thread's track, as plain numbers.
typedef struct {
    int64_t start, exit, cpu; // -1 if not known
    bool has_nice;
    int64_t nice;
    int64_t stack_bytes; // 0 if not known
} thread_facts;

enum { NICE_BIAS = 21 };

thread_facts catalog_thread_facts(const catalog_track *track);
// A moment takes two fields. A time of -1 is not known.
void catalog_store_time(int64_t time, uint32_t *high, uint32_t *low);
int64_t catalog_load_time(uint32_t high, uint32_t low);

static inline uint64_t location_address(const catalog_location *location) {
    return jd_pair(location->address_high, location->address_low);
}

static inline uint64_t diagnostic_count(const catalog_diagnostic *entry) {
    return jd_pair(entry->count_high, entry->count_low);
}

// The kind as which this release reads one that a file has, or TRACK_KINDS if it cannot.
track_kind catalog_known_kind(const catalog *all, uint32_t stored);

// Appends a chunk's worth of the entries added or changed since they were last saved.
// Returns false if there are none.
bool catalog_save(catalog *all, chunk_sink *sink, jd_buffer *out);
// Has all entries saved once more, with the tracks in pages, if that pays. Returns whether it does.
bool catalog_start_over(catalog *all);
// Applies what catalog_save() wrote. Returns false if it is malformed.
bool catalog_load(catalog *all, jd_reader in);
// Makes an empty catalog a copy of one that was loaded.
void catalog_copy(catalog *empty, const catalog *loaded);
void catalog_free(catalog *all);

#endif
