// Takes a trace file apart and alters it, by the layouts in the store's headers and not its code.
#ifndef JUDDER_TESTS_CHUNKS_H
#define JUDDER_TESTS_CHUNKS_H

#include "store/file/chunk.h"

typedef struct {
    size_t offset, end;
    unsigned kind;
    bool is_packed;
} chunk_place;

typedef ARRAY(chunk_place) chunk_list;

// The caller frees what these return.
chunk_list list_chunks(const jd_buffer *file);
jd_buffer copy_bytes(const jd_buffer *bytes);
// Expanded, if it is packed.
jd_buffer chunk_payload(const jd_buffer *file, chunk_place place);

// Writes a chunk with sound checksums at `place.offset`, over whatever is there or past the end.
void put_chunk(jd_buffer *file, chunk_place place, const jd_buffer *payload);
void put_format_version(jd_buffer *file, uint32_t version);

#endif
