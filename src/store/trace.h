// An open trace file. Opening reads the catalog and the roots of the index; the rest is read as
// queries need it. Any number of threads may query one trace at once.
//
// A file that is cut short or damaged opens too, with what is left of it.
//
// Opening searches backward for the last sound checkpoint, and follows its chain of catalog chunks.
// It checks all bytes of a file up to 32 MB, and indexes the blocks behind the frontier. With no
// checkpoint, a broken chain, another index version or any damage, it scans the whole file.
// Zones that are open where a file stops short are cut, up to 2,097,152 of them.
//
// A damaged block loses the items that end in it. A damaged catalog chunk has a second copy, a node
// is rebuilt, and a summary or a tier is made up for by the level below. In a larger file damage is
// found only when a query reads it, and the index goes on counting a lost block's zones.
#ifndef JUDDER_STORE_TRACE_H
#define JUDDER_STORE_TRACE_H

#include "base/error.h"
#include "store/catalog.h"
#include "store/index/node.h"

typedef struct trace trace;

// Zero means the default.
typedef struct {
    // Checks every checksum while opening. Files up to 32 MB are always checked; in larger ones
    // damage is otherwise found only when a query reads it.
    bool verify;
    bool lazy; // treats a small file like a large one in this, for tests
    // Told of a long scan, with the bytes done and the bytes in all. The last call has them equal.
    void (*progress)(uint64_t done, uint64_t total);
} trace_options;

typedef struct {
    const char *kind, *message;
    uint64_t count;
} trace_diagnostic;

typedef struct {
    int64_t duration;
    uint64_t lost_zones;
    uint64_t file_size;
    bool complete; // closed by its writer, made from a whole input, and no damage has been found
    // Of an edition; see feed.h.
    bool is_growing;
    uint32_t edition;
} trace_facts;

typedef ARRAY(trace_diagnostic) diagnostic_array;

trace *trace_open(const char *path, trace_options options, jd_error *error);
// The same for a descriptor, which it takes over. The path is only for messages.
trace *trace_open_file(int descriptor, const char *path, trace_options options, jd_error *error);
void trace_close(trace *file);

const char *trace_path(const trace *file);
// The file itself, for pread(). It stays the trace's.
int trace_descriptor(const trace *file);
const catalog *trace_catalog(const trace *file);
trace_facts trace_get_facts(trace *file);
// What a track holds in all. NULL if it is empty.
const extent *trace_extent(const trace *file, uint32_t track);
// The same, but NULL too unless that meets the range. Such a track then costs next to nothing.
const extent *trace_extent_in(const trace *file, uint32_t track, time_range range);
// The zones, samples or events of all tracks of a kind.
uint64_t trace_items_of_kind(const trace *file, track_kind kind);
// The first track of a kind, or 0.
uint32_t trace_find_track(const trace *file, track_kind kind);

// Lists what the recorder noted, and then what is wrong with the file as far as it has been read.
// Returns how many are of the first sort. The texts last as long as the trace.
size_t trace_diagnostics(trace *file, diagnostic_array *out);

#endif
