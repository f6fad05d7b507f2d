// A tour of a trace, for the exports that list its events: first its tracks, and then all that they
// hold in order of time, with each zone's arguments at hand.
#ifndef JUDDER_FORMATS_TOUR_H
#define JUDDER_FORMATS_TOUR_H

#include "formats/arguments.h"
#include "formats/export.h"

// Other tools know a track by two ids. Those that a trace lacks, or has twice, are made up.
typedef struct {
    uint32_t id, parent; // of the catalog; the parent is the nearest that is on the tour
    uint32_t pid, tid;
    const catalog_track *facts;
    const char *name; // never empty, and valid during the call
} tour_track;

typedef struct {
    uint32_t site;
    int64_t start, end;
    bool is_unfinished;
    bool is_left_open;   // it and those around it are unfinished at the trace's own end
    jd_reader arguments; // only at its begin
} tour_zone;

typedef struct {
    void (*process)(void *context, uint32_t pid, const char *name);
    void (*track)(void *context, const tour_track *track);
    // On one track, these two come properly nested. An end may come after later events of others.
    void (*begin)(void *context, const tour_track *track, const tour_zone *zone);
    void (*end)(void *context, const tour_track *track, const tour_zone *zone);
    void (*sample)(void *context, const tour_track *track, trace_sample sample);
    // A message, a bookmark or a flow. A note of no track gets one whose id is 0.
    void (*note)(void *context, track_kind kind, const trace_note *note, const tour_track *track,
                 const tour_track *end_track);
} tour_guide;

bool take_tour(const export_job *job, const tour_guide *guide, void *context, jd_error *error);

#endif
