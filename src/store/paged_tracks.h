// The catalog's tracks. A program that starts a thread for each job has tens of thousands, so only
// their kinds are always at hand. The rest of a row is unpacked with its page, on first use.
//
// Page N has the tracks from the id N * PAGE_ROWS on. It is stored as bytes that have 1 plus the
// kind of each, or 0 for an id with no track, the least parent other than 0, and then a page of
// file/page.h. That has the count
// of rows, the first field of each, then the second, and so on.
// A field is 0 as it is. Any other value is 1 plus
// its zigzagged difference from the last such value of that field.
#ifndef JUDDER_STORE_PAGED_TRACKS_H
#define JUDDER_STORE_PAGED_TRACKS_H

#include "store/file/page.h"
#include "store/model.h"

enum {
    TRACK_LIMIT = 1 << 20,
    KIND_LIMIT = 256 // of tracks, and likewise of events
};

// As in every row of the catalog, a new field goes at the end.
typedef struct {
    uint32_t exists; // 1
    uint32_t kind;   // a track_kind
    uint32_t parent; // a track with a lower id, or 0. A parent of the same kind makes this a lane.
    uint32_t process, tid;
    uint32_t name, group, system, unit; // strings

    // Of a value of a register.
    uint32_t site;
    uint32_t label; // a string; of a GPU's residency, the source of its readings
    uint32_t width; // how many values the register has

    // Of a thread. Each is 0 if it is not known. A set of frames with idle time between them has
    // the start of its unfinished frame or else, as its exit, the time since which it is idle.
    uint32_t start_high, start_low, exit_high, exit_low; // 1 + the time
    uint32_t cpu;                                        // 1 + the one on which it started
    uint32_t nice;                                       // NICE_BIAS + the value
    uint32_t realtime_priority, stack_kib;

    uint32_t level_khz;  // of a GPU's level
    uint32_t has_fences; // of a queue or a thread: 1 if it signals or waits

    uint32_t later_kind; // if `kind` stands in for one that this release lacks, that one

    uint32_t is_pool; // of a counter: 1 if it has the live bytes of a pool of memory
} catalog_track;

typedef struct {
    packed_page packed;
    catalog_track *rows;   // PAGE_ROWS of them, or NULL
    uint32_t least_parent; // no row has a lower one but 0
} track_page;

enum { TRACK_EXISTS = 0x80 };

// A zeroed table is empty.
typedef struct {
    ARRAY(track_page) pages;
    jd_buffer kinds; // by id: the kind and TRACK_EXISTS, or 0
    struct {
        uint32_t first, end;
    } ids_of_kind[TRACK_KINDS]; // they lie in this stretch
} paged_tracks;

// Any number of threads may call these two. The first gives a zeroed row for an id with no track.
const catalog_track *paged_tracks_get(const paged_tracks *tracks, uint32_t id);
// The next track of a kind after the id `after`, or 0.
uint32_t paged_tracks_next(const paged_tracks *tracks, track_kind kind, uint32_t after);

void paged_tracks_set(paged_tracks *tracks, uint32_t id, const catalog_track *track);
void paged_tracks_save_page(const paged_tracks *tracks, uint32_t number, chunk_sink *sink,
                            jd_buffer *out);
// Whether it has been loaded, which may be done once.
bool paged_tracks_has_page(const paged_tracks *tracks, uint32_t number);
// `known` has, for each kind of a file, the one that it is read as, or TRACK_KINDS. Returns false
// if the page is malformed.
bool paged_tracks_load_page(paged_tracks *tracks, uint32_t number, jd_reader in,
                            const uint8_t known[KIND_LIMIT]);
void paged_tracks_copy(paged_tracks *empty, const paged_tracks *from);
void paged_tracks_free(paged_tracks *tracks);

// Whether a row of a file can be the track of this id.
static inline bool is_sound_track(const catalog_track *track, uint32_t id) {
    return track->parent < id && track->kind < KIND_LIMIT - 1 && track->later_kind < KIND_LIMIT - 1;
}

// Makes a row of a file one of the kind that it is read as.
static inline void read_track_as(catalog_track *track, track_kind known) {
    if (known != track->kind) track->later_kind = track->kind;
    track->kind = known;
}

#endif
