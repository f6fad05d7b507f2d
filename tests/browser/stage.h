// What the programs that write a known trace share. Each has one trace open, of one process.
#ifndef JUDDER_TESTS_STAGE_H
#define JUDDER_TESTS_STAGE_H

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "store/writer.h"

#define US INT64_C(1000)
#define MS (1000 * US)

static int stage_file = -1;
static trace_writer *writer;
static catalog *all;
static uint32_t process;

static inline uint32_t string(const char *text) { return catalog_add_string(all, text); }

// Returns false if the file exists or cannot be made.
static inline bool open_stage(const char *path, uint32_t pid, writer_options options) {
    stage_file = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (stage_file < 0) return false;
    writer = writer_create(stage_file, options);
    all = writer_catalog(writer);
    process = catalog_add_process(all, (catalog_process){.pid = pid, .name = string("stage")});
    return true;
}

static inline bool close_stage(int64_t duration) {
    return !writer_close(writer, duration).error && close(stage_file) == 0;
}

static inline uint32_t track(track_kind kind, const char *name, catalog_track rest) {
    rest.kind = kind;
    rest.name = string(name);
    rest.process = process;
    return catalog_add_track(all, rest);
}

static inline void add_message(uint32_t thread, int64_t time, uint32_t level, const char *text) {
    writer_event(writer, &message_events, &(trace_message){time, thread, level, text});
}

static inline void add_argument(trace_argument argument) {
    writer_event(writer, &argument_events, &argument);
}

#endif
