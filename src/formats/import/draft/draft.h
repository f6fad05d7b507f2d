// A draft: a foreign trace as its reader finds it, in any order and on any clock. Finishing it
// makes a trace of it, in bounded memory:
//
//     begins, ends --sort by id--> pairing.c --+
//                                              +--sort by time--> placing.c --> the writer
//     everything else -------------------------+                      |            ^
//                                                     flows --sort by id--> arrows.c
#ifndef JUDDER_FORMATS_IMPORT_DRAFT_DRAFT_H
#define JUDDER_FORMATS_IMPORT_DRAFT_DRAFT_H

#include "formats/import/draft/arguments.h"
#include "formats/import/import.h"

enum {
    IMPORT_EVENT_LIMIT = 64 << 20,    // bytes of an event, a string, a packet or a line
    IMPORT_NESTING_LIMIT = 1000,      // of the values in an event
    IMPORT_TEXT_LIMIT = 1 << 20,      // bytes that are kept of a name or of a value
    IMPORT_ARGUMENTS_LIMIT = 4 << 20, // bytes that are kept of the arguments of an event
    IMPORT_NAME_LIMIT = 1 << 19,      // distinct names, and as many sites
    IMPORT_NAME_BYTES_LIMIT = 64 << 20,
    IMPORT_TRACK_LIMIT = 1 << 17, // and as many processes; with lanes, twice as many
    IMPORT_OPEN_LIMIT = 1 << 18,  // begins that wait for an end on one thread
    IMPORT_LANE_LIMIT = 1 << 16   // of one track
};

typedef struct draft draft;

draft *draft_start(import_job *job);
// Writes the trace unless the draft was refused, reports the repairs and frees the draft.
bool draft_finish(draft *self, jd_error *error);

// Makes the import fail, with "FILE " and then the first of these messages. Returns false.
bool draft_refuse(draft *self, const char *format, ...) JUDDER_PRINTF_(2, 3);
bool draft_is_refused(const draft *self);
// Refuses the draft if what has been read of the file may not stand for so many bytes.
bool draft_allows_expansion(draft *self, uint64_t size);
catalog *draft_catalog(draft *self);

// ---- What was mended or left out

typedef enum {
    REPAIR_DAMAGE,
    REPAIR_BACKSLASH,
    REPAIR_QUOTE,
    REPAIR_ENCODING,
    REPAIR_TEXT_CUT,
    REPAIR_TOO_MANY_NAMES,
    REPAIR_TIME,
    REPAIR_DURATION,
    REPAIR_VALUE,
    REPAIR_TRACK,
    REPAIR_CLOCK,
    REPAIR_LOSS,
    REPAIR_STATE,
    REPAIR_LINE,
    REPAIR_SURPLUS_END,
    REPAIR_UNFINISHED,
    REPAIR_OVERLAP,
    REPAIR_TOO_MANY_LANES,
    REPAIR_FLOW,
    REPAIRS
} repair;

// The first of each kind is reported with the offset at which the source then stands.
void draft_repair(draft *self, repair kind);
// Counts an event of a sort that Judder has no place for.
void draft_skip(draft *self, text_view sort);
// The input ends in the middle of something, at this byte.
void draft_cut_short(draft *self, uint64_t offset);

// ---- Names

// A string of the catalog, or 0 if it is empty or there are too many.
uint32_t draft_name(draft *self, text_view name);
// Adds to a list of arguments, within the limits.
void draft_argument(draft *self, jd_buffer *list, text_view key, argument value);

// ---- Processes and tracks
//
// Both may be described at any time, and only those that are used become part of the trace. Their
// numbers count from 1, and are not those of the catalog. Past the limit, the draft is refused and
// the number is 0, which is a dummy.

typedef struct {
    uint32_t pid, name;
    uint32_t label; // follows the name, in brackets
    int64_t rank;   // the least comes first
} draft_process;

typedef struct {
    catalog_track facts; // `process` and `parent` are numbers of the draft
    int64_t rank;
    uint32_t same_as; // a track that takes its events in its place
    bool is_used;     // an event makes it so
    bool is_declared; // a file of ours has described it in full
    bool is_dropped;  // its events are left out
} draft_track;

// By a key of the reader's choice. `is_new` may be NULL.
uint32_t draft_find_track(draft *self, uint64_t key, bool *is_new);

// The numbers of tracks are those below this.
uint32_t draft_track_end(const draft *self);
// Valid until another is added.
draft_process *draft_process_at(draft *self, uint32_t process);
draft_track *draft_track_at(draft *self, uint32_t track);

// By an id as a file spells it: a number, of any width, or a label.
uint32_t draft_process_of(draft *self, text_view pid);
uint32_t draft_thread(draft *self, uint32_t process, text_view tid);
// The same by numbers.
uint32_t draft_process_with_id(draft *self, int64_t pid);
uint32_t draft_thread_with_ids(draft *self, int64_t pid, int64_t tid);
// The track of that kind and name, of a process or else under a parent.
uint32_t draft_named_track(draft *self, catalog_track facts);
// The track for async zones of this name. Past a thousand names, they go by their category.
uint32_t draft_async_track(draft *self, uint32_t process, text_view name, text_view category);
// Gives a track the kind of that name, if an export can have it, and keeps it even if it is empty.
void draft_declare(draft *self, uint32_t track, text_view kind);

// ---- Events

// Each line gives the fields that it uses besides `track` and `time`.
typedef enum {
    DRAFT_ZONE,       // end, name, arguments, id as for a begin
    DRAFT_UNFINISHED, // the same; an `end` of NO_END is that of the zone around it, or of the trace
    DRAFT_BEGIN,    // name, arguments; id: what it pairs within, and on an async track nests within
    DRAFT_END,      // arguments, id, and a name if it is picky; detail: 1 if the zone is unfinished
    DRAFT_SAMPLE,   // value
    DRAFT_MESSAGE,  // name, arguments; detail: a judder_level
    DRAFT_BOOKMARK, // name, arguments
    DRAFT_FLOW,     // id, name; detail: flow_roles
    DRAFT_STATE,    // detail: a thread_state, or THREAD_STATES when it exits. It uses no track.
    DRAFT_FREQUENCY, // value, in hertz; detail: 1 for a GPU. Its track only lends it a name.
} draft_event_type;

typedef enum {
    FLOW_ARRIVES = 1,      // an arrow comes here from where the flow last left
    FLOW_LEAVES = 2,       // the next arrows start here
    FLOW_ENDS = 4,         // its id is free again
    FLOW_AT_NEXT_ZONE = 8, // and not at the one around its time
} flow_roles;

#define NO_END INT64_MAX

typedef struct {
    draft_event_type type;
    uint32_t track, detail;
    int64_t time, end; // within TIME_RANGE
    uint64_t id;
    double value;
    text_view name, category;
    const catalog_site *place; // a zone's file, line and function, or NULL
    jd_reader arguments;
} draft_event;

void draft_add(draft *self, const draft_event *event);
// The trace runs from the earliest time of an event, or that is given here, to the latest.
void draft_cover(draft *self, int64_t time);
bool draft_covers_any(const draft *self);
// As draft_cover(), for a stretch that a file states, if that makes sense.
void draft_declare_span(draft *self, int64_t start, int64_t duration);
// The file states that the trace which it was exported from lacked events.
void draft_declare_partial(draft *self);

#endif
