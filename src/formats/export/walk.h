// A walk through a trace, for the exports that list its events: first its tracks, and then all that
// they hold in order of time, with each zone's arguments at hand.
#ifndef JUDDER_FORMATS_EXPORT_WALK_H
#define JUDDER_FORMATS_EXPORT_WALK_H

#include "base/table.h"
#include "formats/export/export.h"
#include "formats/import/draft/arguments.h"

// Other tools know a track by two ids. Those that a trace lacks, or has twice, are made up.
typedef struct {
    uint32_t id, parent; // of the catalog; the parent is the nearest that is exported
    uint32_t pid, tid;
    const catalog_track *facts;
    const char *name; // never empty, and valid during the call
} export_track;

typedef struct {
    uint32_t site;
    int64_t start, end;
    bool is_unfinished;
    bool is_left_open;   // it and those around it are unfinished at the trace's own end
    jd_reader arguments; // only at its begin
} export_zone;

// A message, a bookmark, or an event of a kind that the exports have no form for.
typedef struct {
    int64_t time;
    const char *name;
    const char *category; // NULL for a bookmark
    // Of such an event, its columns. They are not null.
    size_t field_count;
    const char *keys[EVENT_COLUMN_LIMIT];
    table_cell values[EVENT_COLUMN_LIMIT];
} export_instant;

typedef struct {
    void (*process)(void *context, uint32_t pid, const char *name);
    void (*track)(void *context, const export_track *track);
    // On one track, these two come properly nested. An end may come after later events of others.
    void (*begin)(void *context, const export_track *track, const export_zone *zone);
    void (*end)(void *context, const export_track *track, const export_zone *zone);
    void (*sample)(void *context, const export_track *track, trace_sample sample);
    // An event of no track gets one whose id is 0.
    void (*instant)(void *context, const export_track *track, const export_instant *instant);
    void (*flow)(void *context, const trace_flow *flow, const export_track *from,
                 const export_track *to);
} export_visitor;

bool walk_for_export(const export_job *job, const export_visitor *visitor, void *context,
                     jd_error *error);

// Chrome JSON and Perfetto say so, lest an export pass a check that its trace would not.
bool is_partial(const export_job *job);

#endif
