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

enum { CLOCK_KNOTS = 64 };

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

void jd_clock_map_start(clock_map *map, double tick_ns, uint32_t valid_bits);
// The counter showed `reading` at some moment from `earliest` to `latest`.
void jd_clock_map_add(clock_map *map, uint64_t reading, int64_t earliest, int64_t latest);
// Returns false if there has been no calibration.
bool jd_clock_map_find(clock_map *map, uint64_t reading, mapped_time *found);

#endif
