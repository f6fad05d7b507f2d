// The inside of a draft, shared by the stages that finish it.
#ifndef JUDDER_FORMATS_IMPORT_DRAFT_DRAFT_PRIVATE_H
#define JUDDER_FORMATS_IMPORT_DRAFT_DRAFT_PRIVATE_H

#include "formats/import/draft/draft.h"
#include "formats/import/draft/sorter.h"

// An event on its way through the sorters.
typedef struct {
    draft_event_type type;
    uint32_t track, detail;
    uint32_t label; // a zone's site, or a flow's name
    int64_t time, end;
    int64_t order; // in the input, from 1
    uint64_t id;   // or the bits of a value
    // Of a begin or an end: the hash of its name, or 0. Of a pair of no length: the order of the
    // pair that it lay in.
    uint64_t link;
    text_view extra; // arguments, or the text of a message
} staged_event;

typedef struct {
    uint64_t count, offset;
    char example[128]; // a name, which then stands in for the offset
} repair_count;

typedef struct {
    char sort[64];
    uint64_t count;
} skip_count;

struct draft {
    import_job *job;
    catalog *catalog;
    bool is_refused;
    jd_error refusal;

    repair_count repairs[REPAIRS];
    ARRAY(skip_count) skips;
    jd_map skip_places;
    uint64_t cut_at; // plus 1

    jd_map names, sites; // by hash
    ARRAY(draft_process) processes;
    ARRAY(draft_track) tracks;
    jd_map process_keys, track_keys;
    size_t async_names;

    sorter *halves, *timeline;
    int64_t events, first, last;
    uint64_t staged_bytes, next_weighing;
    jd_buffer scratch;
};

// ---- draft.c

void stage(sorter *into, sort_key key, const staged_event *event);
// The caller has set `time` and `order`, from the key.
void unstage(text_view record, staged_event *event);
// `outlasts` orders the zones that start together: the greatest comes first.
void stage_zone(draft *self, const staged_event *zone, int64_t outlasts);
void close_sorter(draft *self, sorter *finished);
// Call it for each record that a stage takes.
void show_stage(draft *self, const char *activity, uint64_t done, const sorter *of);

// ---- repairs.c

void repair_named(draft *self, repair kind, const char *name);
void report_repairs(draft *self);

// ---- draft_tracks.c

// Adds the used tracks to the catalog, in order of rank. Returns the catalog's id for each number
// of the draft, or 0.
uint32_t *publish_tracks(draft *self);

// ---- The stages

void pair_halves(draft *self);
void place_events(draft *self);
// `points` has staged flows, on tracks of the catalog, by id, time and order.
void draw_arrows(draft *self, sorter *points);

#endif
