// Turns the readings of a processor's clock into tracks. Every source of them goes through here.
//
// Any clock becomes a counter in hertz. A GPU's hangs under a track of residency, which has a zone
// for each window, and which also gets a counter of the levels used and a track for each level:
//
//     window      |--------------------------------|
//     level       |-----------------|                  the time at that level in the window
//                 |-------------|                      of which the load is known
//                 |-------|                            of which the GPU was running
//
// Those three start with their window and only their lengths have meaning. As zones they add up in
// tiers, so a tile of an hour is as exact and as cheap as one of a second.
#ifndef JUDDER_STORE_FREQUENCY_H
#define JUDDER_STORE_FREQUENCY_H

#include "store/writer.h"

#define FREQUENCY_WINDOW INT64_C(100000000)
#define FREQUENCY_SYSTEM "frequency" // of the counters
#define FREQUENCY_LIMIT 1e12         // hertz
#define LOAD_UNKNOWN (-1.0)

enum { LEVEL_LIMIT = 256 }; // of one GPU
enum { DEPTH_AT_LEVEL, DEPTH_MEASURED, DEPTH_RUNNING, LEVEL_DEPTHS };

typedef struct {
    const char *name;   // such as "GPU 0" or "CPU 3"
    const char *source; // such as "devfreq" or "ftrace"
    bool is_gpu;
    uint32_t process; // of the catalog, if the readings are one program's
    // For a clock that varies without steps: levels are its nearest multiples of this. 0 is 1 kHz.
    uint32_t step_khz;
} meter_options;

typedef struct frequency_meter frequency_meter;

// It makes no track before the first reading. The texts are copied.
frequency_meter *meter_open(trace_writer *writer, meter_options options);
// The clock is `hertz` from `time` on, or unknown if that is NaN, negative or above the limit.
// `load` is the share of the time since the reading before in which the GPU was running, from 0 to
// 1, or LOAD_UNKNOWN. A reading from before the last one counts as made at the same time.
void meter_read(frequency_meter *meter, int64_t time, double hertz, double load);
// Holds the last reading until `end`, and frees the meter.
void meter_close(frequency_meter *meter, int64_t end);

#endif
