// Maps the ticks of a device's counter to nanoseconds, with a bound on the error.
//
// It interpolates between knots, which are the calibrations that told it something new, and
// extrapolates beyond them at the rate that it has measured. The bound holds for a counter that
// starts within 500 ppm of its nominal rate and then wanders by no more than 50 ppm. One that is
// seen to do worse is followed all the same, and given a wider bound from then on.
#ifndef JUDDER_EVENT_CLOCK_MAP_H
#define JUDDER_EVENT_CLOCK_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CLOCK_KNOTS = 64,
    // Sound drivers place a timestamp up to this far outside the window in which it was written.
    CLOCK_TOLERANCE_NS = 250000
};

// Both count from the first calibration, so that doubles hold them to the nanosecond for months.
typedef struct {
    double ticks; // with the wraps added back
    double ns, error;
} clock_knot;

typedef struct {
    double nominal; // nanoseconds per tick
    uint64_t mask;  // the valid bits
    double wander;  // as a share of the rate

    int64_t origin;
    // The latest calibration, which says in which wrap a reading lies.
    uint64_t last_reading;
    double last_ticks;

    clock_knot knots[CLOCK_KNOTS]; // rising in ticks and in time
    size_t count;
    // The furthest answer beyond the last knot, or else that knot. It becomes a knot itself, so
    // that the answers before and after a calibration stay in order.
    clock_knot promised;
} clock_map;

typedef struct {
    int64_t ns, error;
} mapped_time;

// The begin and the end of something, both written at some time from `earliest` to `latest`.
typedef struct {
    uint64_t readings[2];
    int64_t earliest, latest;
} timestamp_pair;

typedef struct {
    int64_t begin, end, error;
} mapped_pair;

void jd_clock_map_start(clock_map *map, double tick_ns, uint32_t valid_bits);
// The counter showed `reading` at some moment from `earliest` to `latest`. Returns false if it
// cannot have got there from the calibrations before, as when it was restarted.
bool jd_clock_map_add(clock_map *map, uint64_t reading, int64_t earliest, int64_t latest);
// Returns false if there has been no calibration.
bool jd_clock_map_find(clock_map *map, uint64_t reading, mapped_time *found);
// Needs a calibration. Returns by how much the times miss their window, beyond their error.
int64_t jd_clock_map_find_pair(clock_map *map, const timestamp_pair *pair, mapped_pair *found);
// Whether the rate that it has measured is clearly not the nominal one. Needs a calibration.
bool jd_clock_map_has_other_rate(const clock_map *map);

// ---- Arithmetic that no nonsense from a driver can overflow

double jd_ns_between(int64_t from, int64_t to);
int64_t jd_ns_after(int64_t from, double ns);
// Of the counts of ticks that can lie between two readings, the nearest to one that is expected.
double jd_ticks_between(uint64_t from, uint64_t to, uint64_t mask, double expected);
// Where in its window to look for a begin. Of several wraps that fit, that picks the first.
double jd_likely_delay(double window_ns, double wrap_ns);

#endif
