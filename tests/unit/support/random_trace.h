// A random trace, both as a file and as plain lists to work out what the file should answer.
#ifndef JUDDER_TESTS_RANDOM_TRACE_H
#define JUDDER_TESTS_RANDOM_TRACE_H

#include "analysis/range.h"
#include "store/writer.h"
#include "support/property.h"

// Zero means chosen at random.
typedef struct {
    size_t steps;   // edges, samples and notes, roughly
    size_t flushes; // roughly; 3 by default
    writer_options writing;
    bool modest; // all sums stay below 2^53, where doubles are exact
    // Few paths, no long silences and no flushes, as in a game that runs well. One zone is called
    // "rare" and is the longest without children; one sample of each counter is SPIKE.
    bool steady;
} trace_recipe;

#define SPIKE 1e9

typedef struct {
    const char *name, *system;
} known_site;

// By site id. Ids from PLAIN_SITES on are the same sites again in another colour.
enum { RARE_SITE = 8, PLAIN_SITES, KNOWN_SITES = 2 * PLAIN_SITES - 1 };
known_site site_of(uint32_t id);

enum { INNER_NS = 3, OUTER_NS = 8 }; // the overhead that the trace claims

typedef struct {
    uint32_t parent, site;
} known_path;

typedef struct {
    trace_zone is; // with the site of its end
    uint32_t path; // with those of the begins
} known_zone;

typedef struct {
    time_range during;
    uint32_t path;
} known_pause;

typedef struct {
    track_kind kind;
    ARRAY(known_zone) zones; // in the order in which they end
    ARRAY(known_pause) pauses;
    ARRAY(trace_sample) samples; // in the order in which they were written; likewise the next
    ARRAY(trace_message) messages;
} known_track;

typedef struct {
    ARRAY(known_track) tracks; // by id
    ARRAY(known_path) paths;   // 0 is the root, and a parent precedes its children
    track_list zone_tracks, threads;
    uint32_t frames, counter, log; // tracks
    ARRAY(int64_t) moments;        // of every edge and sample
    int64_t duration;
    jd_buffer bytes; // the file
    trace *file;     // opened from them
    query asking;
} random_trace;

random_trace *random_trace_make(dice *luck, trace_recipe recipe);
void random_trace_free(random_trace *known);

// Often exactly on an edge, or a nanosecond off one.
int64_t random_moment(const random_trace *known, dice *luck);
time_range random_range(const random_trace *known, dice *luck);
// Some tracks with zones, in order of id. The caller frees the list.
track_list random_tracks(const random_trace *known, dice *luck);

// Opens bytes as a trace file.
trace *open_bytes(const uint8_t *bytes, size_t size, trace_options options, jd_error *error);

#endif
