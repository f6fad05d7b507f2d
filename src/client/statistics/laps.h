// Laps: how statistics cut up time, for all threads alike.
//
// A lap runs from one start, stop or frame mark to the next. The worst is the longest, except that
// a whole frame outranks any lap that begins at a start or ends at a stop.
#ifndef JUDDER_CLIENT_STATISTICS_LAPS_H
#define JUDDER_CLIENT_STATISTICS_LAPS_H

#include <stdbool.h>
#include <stdint.h>

// Times are ticks.
typedef struct {
    int64_t from, to;
    int64_t excluded; // that the thread which began it spent printing reports
    uint64_t number;  // among the frames, or among the intervals from a start to a stop
    bool is_frame;
} lap;

typedef struct {
    lap worst;                  // of those that have ended; zeroed if there is none
    lap running;                // it has no end yet, and `is_frame` says whether it began at a mark
    uint64_t frames, intervals; // that have ended
} lap_state;

bool jd_laps_are_running(void);
// Whether a lap is worse than another.
bool jd_lap_outranks(const lap *one, const lap *other);

void jd_laps_mark_frame(uint64_t ticks);
// The callers of the rest have signals blocked, and those that change the laps take turns.
lap_state jd_laps_read(void);
void jd_laps_start(int64_t now);
void jd_laps_stop(int64_t now);
void jd_laps_clear(int64_t now);
void jd_laps_exclude(int64_t from, int64_t to);
void jd_laps_after_fork(int64_t now);

#endif
