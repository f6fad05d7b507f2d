// Frames: each set is a track with one zone per frame, whose number is the frame's.
#ifndef JUDDER_ANALYSIS_FRAMES_H
#define JUDDER_ANALYSIS_FRAMES_H

#include "analysis/zones.h"

// The track of a frame set, or 0. Without a name, the set called "default" or else the first.
// Where several processes have the set, it is that of the one with the most frames.
uint32_t find_frame_set(const trace *file, const char *name);
// The same among the processes of a name or a pid. NULL is any.
uint32_t find_frame_set_in(const trace *file, const char *name, const char *process);
// Whether that is its name or its pid.
bool is_process_called(const catalog *all, uint32_t id, const char *name);
// The set of that name that a track's own process has, or else `set` itself.
uint32_t own_frame_set(const trace *file, uint32_t set, uint32_t track);
// The thread that marks a set's frames, or 0 if that is not known.
uint32_t find_marking_thread(const catalog *all, uint32_t set);
uint64_t frame_count(const trace *file, uint32_t set);
// The time from a set's last mark to the death of its process, as a frame with the next number.
// It is where a program hangs. One that exits from a signal handler in the midst of a hang has
// died too. Returns false if the process did not die, or had left the set behind.
bool find_unfinished_frame(query *asking, uint32_t set, trace_zone *frame);
// Whether an unfinished frame of this length counts as a longest frame and as a hitch. A death is
// seen only some time after it, and a run that is merely stopped must not get a hitch from that.
static inline bool is_stall(int64_t unfinished) { return unfinished >= 100000000; }
// A stall of this length is no mere hitch, however long the run was.
enum { SURE_HANG_NS = 1000000000 };
// A whole frame, or the unfinished one.
bool find_frame(query *asking, uint32_t set, uint64_t number, trace_zone *frame);
// The longest frame that overlaps the range.
bool find_worst_frame(query *asking, uint32_t set, time_range range, trace_zone *frame);

enum { PERCENT = 10000 }; // in millionths

void sort_durations(int64_t *durations, size_t count);
// The least of some sorted durations that so many millionths of them, at least one, do not exceed.
int64_t percentile_of(const int64_t *sorted, size_t count, uint32_t millionths);

typedef struct {
    uint64_t count, over_budget;
    double mean;
    int64_t p50, p95, p99;
    int64_t max;        // also of the unfinished frame, if that is a stall
    int64_t unfinished; // the length of that, or 0
    zone_array worst;   // longest first
} frame_summary;

// Sums up the frames that overlap the range. The caller frees `worst`.
frame_summary summarise_frames(query *asking, uint32_t set, time_range range, int64_t budget,
                               size_t worst);

#endif
