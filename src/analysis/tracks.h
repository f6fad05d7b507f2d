// Chooses the tracks that an analysis is about.
#ifndef JUDDER_ANALYSIS_TRACKS_H
#define JUDDER_ANALYSIS_TRACKS_H

#include "analysis/range.h"
#include "base/flags.h"

// Adds the tracks of a kind that are `owner` or lie below it. With a queue, that gives its zones'
// lanes for TRACK_GPU, and those of its work for TRACK_GPU_WORK.
void list_tracks_under(const catalog *all, uint32_t owner, track_kind kind, track_list *out);

// Whether a list that is in order of id has a track.
bool lists_track(const track_list *tracks, uint32_t track);

// Lists the zone tracks of the given kinds, or else the threads and fibers, that are or hang under
// one of the named threads, or that only those have run. Refuses a kind or a name that matches
// nothing.
bool select_tracks(trace *file, const text_list *kinds, const text_list *threads, track_list *out,
                   jd_error *error);

// Whether a track is or hangs under one of the named threads. An empty list matches all.
bool is_under_threads(const catalog *all, uint32_t track, const text_list *threads);
// Refuses a system that no call site belongs to.
bool check_systems(const trace *file, const text_list *systems, jd_error *error);

#endif
