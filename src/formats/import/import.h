// Opens a trace of any format, told by its content. A format is a file that defines an
// input_format, and a row in import.c.
//
// A plain .judder file opens in place. Anything else is first imported into a temporary one.
//
// An import bounds every size that comes from its input. Besides the bounds that the manual lists,
// it refuses a packet that unpacks to over 192 MB, over 4 layers of compression, over 256 MB of
// Perfetto's interned data, over 128 MB of arguments that wait for an end, and broken JSON that
// takes over 128 MB plus 4 times its size to search. It degrades past these:
//
//     global clocks of Perfetto     4,096             further ones are taken as they are
//     the key of a nested argument  1,024 bytes       it grows no longer
//     names of async tracks         1,000             further ones go by their category
//     nesting of tracks             8                 the outer ones are left out
//     nesting of zones              4,096             deeper ones go to a lane
//     lanes                         65,536 a track    zones are lost, as past 262,144 tracks
//     open flows with one id        16 names          the oldest is unmatched
//     flows that wait for a zone    1,024 a track     they stay at their own time
//     GPUs with residency           64, for 55 hours  further ones have only their clock
//     time from the first event     73 years          the event is left out
#ifndef JUDDER_FORMATS_IMPORT_IMPORT_H
#define JUDDER_FORMATS_IMPORT_IMPORT_H

#include "formats/import/input_stream.h"
#include "store/trace.h"
#include "store/writer.h"

// Zero means the default.
typedef struct {
    trace_options trace;
    progress_function *progress;
    // Told of each kind of thing that an importer mended or left out.
    void (*warn)(const char *message);
    size_t sort_memory; // bytes for each sort, past which it uses a temporary file
} import_options;

// "-" is stdin. Both return NULL if the input is unusable.
trace *import_path(const char *path, const import_options *options, jd_error *error);
trace *import_bytes(input_stream *input, const import_options *options, jd_error *error);

// ---- For importers

typedef struct {
    input_stream *input;
    const import_options *options;
    trace_writer *writer; // the caller closes it
    int64_t duration;     // for the importer to set
} import_job;

enum { HEAD_BYTES = 64 << 10 };

typedef struct {
    const char *name; // as in "FILE is not a Judder trace, NAME or NAME"
    // `head` is the start of the input: HEAD_BYTES or more, unless that is all of it.
    bool (*recognises)(jd_reader head);
    // Starts at offset 0, and ends or cuts every zone that it begins. It need not check whether the
    // source or the writer failed.
    bool (*import)(import_job *job, jd_error *error);
} input_format;

extern const input_format wire_format, ring_format, perfetto_format, chrome_format, ftrace_format;

// Adds a diagnostic and warns of it. With the kind `cut_short` or `damaged`, the trace will not
// count as complete.
void import_warn(import_job *job, diagnostic_kind kind, uint64_t count, const char *format, ...)
    JUDDER_PRINTF_(4, 5);

#endif
