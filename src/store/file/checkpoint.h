// A checkpoint: all that a reader needs to open the file as it was when this was written.
// The writer adds one at every flush, so a reader looks for the last.
//
// Its payload is the fields of the struct, in order. Those after `index_version` depend on that,
// which is 1. The roots are a count, and for each the offset of the first chunk that it covers and
// its own, oldest first.
#ifndef JUDDER_STORE_FILE_CHECKPOINT_H
#define JUDDER_STORE_FILE_CHECKPOINT_H

#include "store/index/indexer.h"

typedef struct {
    bool is_last;        // the file was closed here
    int64_t duration;    // of the trace so far
    uint64_t zones;      // on thread tracks, in the blocks before it
    uint64_t lost_zones; // that the program made and the file does not have
    uint64_t catalog;    // the offset of the newest catalog chunk, which names the one before it
    uint32_t index_version;
    uint64_t frontier; // blocks from this offset on are in no node
    place_array roots;
    uint32_t
        checksum; // of all bytes before it, or 0. If it holds, no chunk's own has to be checked.
} checkpoint;

void checkpoint_encode(const checkpoint *state, jd_buffer *out);
// Returns false if it is malformed. The caller frees `roots` either way.
bool checkpoint_decode(checkpoint *out, jd_reader in, uint64_t offset);

#endif
