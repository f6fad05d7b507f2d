#include "record/usage.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/os/linux.h"
#include "os/threads.h"

#define LOOK_INTERVAL (10 * MILLISECONDS)

// With many processes or threads, looks become rarer so as to take at most so small a part of the
// time.
enum { TIME_SHARE = 200 };

enum { RESIDENT, PAGE_FAULTS, BYTES_READ, BYTES_WRITTEN, USAGE_COUNTERS };

static const char *const counters[USAGE_COUNTERS][2] = {{"resident memory", "bytes"},
                                                        {"page faults", ""},
                                                        {"bytes read", "bytes"},
                                                        {"bytes written", "bytes"}};

struct process_usage {
    uint32_t tracks[USAGE_COUNTERS];
    int64_t values[USAGE_COUNTERS];
};

static void read_process_file(uint32_t pid, const char *name, char *text, size_t size) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    *text = 0;
    jd_read_small_file(path, text, size);
}

static int64_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : -1;
}

// The name before the fields may hold anything.
static int64_t field_of_stat(const char *text, int number) {
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++) at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : -1;
}

// A value is negative if it is not known. A process that is ending has no pages left.
static void read_usage(uint32_t pid, int64_t values[USAGE_COUNTERS]) {
    enum { MINOR_FAULTS = 10, MAJOR_FAULTS = 12, RESIDENT_PAGES = 24 };
    char text[1024];
    read_process_file(pid, "stat", text, sizeof text);
    int64_t pages = field_of_stat(text, RESIDENT_PAGES);
    values[RESIDENT] = pages > 0 ? pages * sysconf(_SC_PAGESIZE) : -1;
    values[PAGE_FAULTS] = field_of_stat(text, MINOR_FAULTS) + field_of_stat(text, MAJOR_FAULTS);
    read_process_file(pid, "io", text, sizeof text);
    values[BYTES_READ] = number_after(text, "rchar:");
    values[BYTES_WRITTEN] = number_after(text, "wchar:");
}

static void sample_process(usage_sampler *sampler, uint32_t pid, uint32_t row) {
    catalog *all = writer_catalog(sampler->writer);
    int64_t values[USAGE_COUNTERS];
    read_usage(pid, values);
    int64_t time = jd_monotonic_ns() - sampler->origin;
    ARRAY_COVER(sampler->by_row, row);
    struct process_usage *known = &sampler->by_row.items[row];
    for (size_t i = 0; i < USAGE_COUNTERS; i++) {
        if (values[i] < 0 || (known->tracks[i] && values[i] == known->values[i])) continue;
        if (!known->tracks[i]) {
            catalog_track counter = {.kind = TRACK_COUNTER, .process = row};
            counter.name = catalog_add_string(all, counters[i][0]);
            counter.system = catalog_add_string(all, "process");
            counter.unit = catalog_add_string(all, counters[i][1]);
            known->tracks[i] = catalog_add_track(all, counter);
        }
        known->values[i] = values[i];
        writer_ambient_sample(sampler->writer, known->tracks[i],
                              (trace_sample){time, .value = (double)values[i]});
    }
}

void sample_usage(usage_sampler *sampler, const process_watch *processes) {
    int64_t began = jd_monotonic_ns();
    if (!sampler->writer || began < sampler->next_look) return;
    int64_t spent = -thread_cpu_ns();
    bool has_looked = false;
    for (size_t i = 0; i < processes->open.count; i++) {
        const watched_process *process = processes->open.items[i];
        if (!process->rows.count || process->ended_at >= 0) continue;
        sample_process(sampler, process->pid, process->rows.items[0]);
        has_looked = true;
    }
    spent += thread_cpu_ns();
    if (has_looked) sampler->next_look = began + GREATER(LOOK_INTERVAL, spent * TIME_SHARE);
}

void usage_sampler_free(usage_sampler *sampler) { ARRAY_FREE(sampler->by_row); }
