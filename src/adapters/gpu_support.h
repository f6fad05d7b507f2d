// What the adapters for GPUs share.
#ifndef JUDDER_ADAPTERS_GPU_SUPPORT_H
#define JUDDER_ADAPTERS_GPU_SUPPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "os/lock.h"

enum { NAME_SIZE = 64 };

// A name that is too long is cut between two characters.
static inline void copy_name(char to[NAME_SIZE], const char *name) {
    size_t size = 0;
    while (name && name[size] && size < NAME_SIZE - 1) size++;
    while (size && (name[size] & 0xc0) == 0x80) size--;
    if (size) memcpy(to, name, size);
    to[size] = 0;
}

// Reads options that a program compiled at `given_size`. Fields that it does not know become zero.
static inline void copy_options(void *to, size_t size, const void *given, size_t given_size) {
    memset(to, 0, size);
    if (given) memcpy(to, given, given_size < size ? given_size : size);
}

// An adapter's set-up probes the queue with timestamps that it waits for. Their narrow windows show
// a calibration that is off by little, and over a few milliseconds a wrong period.
typedef struct {
    int count;
    int64_t first, last; // when those probes began
} probe_series;

// It goes by when the probes began, so that a preemption after one does not cut the series short.
static inline bool next_probe(probe_series *series) {
    enum { FEWEST_PROBES = 5, MOST_PROBES = 1000, PROBING_NS = 4000000 };
    bool is_long_enough = series->last - series->first >= PROBING_NS;
    if (series->count >= (is_long_enough ? FEWEST_PROBES : MOST_PROBES)) return false;
    series->last = judder_now_ns();
    if (series->count == 0) series->first = series->last;
    series->count++;
    return true;
}

// The time for judder_gpu_settle() while something is pending. The clock's error may put that a
// little before the moment at which it was issued.
static inline int64_t safely_before(int64_t issued_ns) {
    enum { MARGIN_NS = 10000000 };
    return issued_ns - MARGIN_NS;
}

static inline int64_t later_of(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t earlier_of(int64_t a, int64_t b) { return a < b ? a : b; }

#endif
