// Records what the system knows of the recorded processes: when each thread ran and where it
// crashed, and on request the stacks in which it worked and waited.
//
// A thread gets its states once it has a track, from a client or from its first sample or wait. So
// a shell that only starts the program leaves no mark.
#ifndef JUDDER_RECORD_SAMPLING_SAMPLER_H
#define JUDDER_RECORD_SAMPLING_SAMPLER_H

#include "base/clock.h"
#include "base/error.h"
#include "event/stack_copies.h"
#include "record/symbols/better_names.h"
#include "store/writer.h"

enum { SAMPLE_RATE_LIMIT = 10000 };

typedef struct {
    uint32_t rate; // stacks for each second that a thread runs; 0 for none
    // Nobody has asked for that rate. It holds only for a program that does not link the client, so
    // nothing is written until that is known.
    bool is_for_unmarked;
    bool no_switches;
} sampler_options;

static inline int64_t sample_period(sampler_options options) {
    return options.rate ? SECONDS / options.rate : 0;
}

typedef struct {
    uint64_t samples; // and waits
    uint64_t crashes;
    int64_t waited;   // ns that the last names took, which are no part of the recording
    jd_error warning; // of why stacks are missing or cut short; or empty
    // Of generated code that was named after its samples had been written. The caller frees them.
    better_names late_names;
} sampler_result;

typedef struct sampler sampler;

sampler *sampler_create(sampler_options options);
// Call it on the thread that is about to start the program, so as to miss nothing of it. `hooks`
// may be NULL, and has to last until the sampler stops.
void sampler_expect_child(sampler *self, stack_copies *hooks);
// `pid` is that program or, if none was expected, one that is running. `origin` is the start of the
// trace, on the monotonic clock.
void sampler_start(sampler *self, trace_writer *writer, int64_t origin, uint32_t pid);
// A client has arrived, which may be the hook library's own.
void sampler_meet_client(sampler *self, uint32_t pid);
// Whether it has sampled more than a wrapper would run for before it fails.
bool sampler_has_stacks(const sampler *self);
// Writes what happened before `until`, on the monotonic clock. The clients' threads that had begun
// by then have to be in the registry.
void sampler_read(sampler *self, int64_t until);
// Reads the rest, and ends every open stretch.
void sampler_stop(sampler *self);
// Writes the crashes, once the catalog says how each process ended, and frees the sampler. It need
// not have started.
sampler_result sampler_finish(sampler *self);

#endif
