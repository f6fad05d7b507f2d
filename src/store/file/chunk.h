// The container: a header and then checksummed chunks, only ever appended. A reader can find the
// next chunk from any byte, so damage costs only what it touches.
//
// In this layout and those of the payloads, u8, u32 and f64 are little-endian. A field with no type
// is an unsigned LEB128 varint, an svar is a zigzagged one, and bytes are a length and that many
// bytes. Times are nanoseconds since the start of the trace. Offsets count from the start of the
// file, and 0 is none. Checksums are zlib's CRC-32.
//
//     the file   0  8 bytes  89 4A 55 44 44 52 0D 0A
//                8  u32      the format version
//               12  u32      the checksum of bytes 0 to 11
//     a chunk    0  4 bytes  D7 4A 64 9C
//                4  u8       its chunk_kind
//                5  u8       bit 0 if the payload is a zstd frame, which states its expanded size
//                6  u32      the size of the payload as stored
//               10  u32      its checksum
//               14  u32      the checksum of bytes 0 to 13, seeded with the offset's lower half
//               18           the payload, which the next chunk follows with no padding
//
// The seed makes a chunk sound only where it was written, so a copy of one inside a message is not
// mistaken for it. A payload that would expand past CHUNK_EXPANSION_LIMIT is padded with a
// skippable zstd frame.
#ifndef JUDDER_STORE_FILE_CHUNK_H
#define JUDDER_STORE_FILE_CHUNK_H

#include <zstd.h>

#include "base/bytes.h"

enum {
    FORMAT_VERSION = 2,
    FILE_HEADER_SIZE = 16,
    CHUNK_HEADER_SIZE = 18,
    CHECKSUMMED_FILE_LIMIT = 32 << 20, // bytes of a file that is checked whole at every opening
    CHUNK_LIMIT = 64 << 20,            // bytes of payload, stored or expanded
    CHUNK_EXPANSION_LIMIT = 1024       // times the size of the chunk, header included
};

typedef enum {
    CHUNK_CATALOG = 1,
    CHUNK_BLOCK = 2,
    CHUNK_CHECKPOINT = 3,
    // These three are derived from the blocks, and can be made again.
    CHUNK_NODE = 4,
    CHUNK_SUMMARY = 5,
    CHUNK_TIER = 6
} chunk_kind;

// ---- Writing

typedef struct {
    int file;
    uint64_t offset; // of the next chunk
    int error;       // the errno of the first failed write; nothing is written after it
    uint32_t flushed_checksum;
    jd_buffer unwritten, packed;
    ZSTD_CCtx *zstd;
} chunk_sink;

// `offset` is the address that the file's present position goes by.
void sink_start(chunk_sink *sink, int file, uint64_t offset);
void sink_file_header(chunk_sink *sink);
// Both return the chunk's offset. The second compresses the payload if that pays.
uint64_t sink_chunk(chunk_sink *sink, chunk_kind kind, const jd_buffer *payload);
uint64_t sink_packed_chunk(chunk_sink *sink, chunk_kind kind, const jd_buffer *payload);
// Makes `packed` a zstd frame of the bytes. Returns false if that does not pay.
bool sink_compress(chunk_sink *sink, const jd_buffer *plain);
// The checksum of all bytes so far, or 0 past CHECKSUMMED_FILE_LIMIT.
uint32_t sink_checksum(const chunk_sink *sink);
void sink_flush(chunk_sink *sink);
void sink_free(chunk_sink *sink);

// ---- Reading

typedef enum { HEADER_GOOD, HEADER_DAMAGED, HEADER_CUT, HEADER_NEWER, HEADER_FOREIGN } header_state;

header_state judge_file_header(jd_reader head, uint32_t *version);
header_state read_file_header(int file, uint32_t *version);

// Chunks that a reader has made for itself lie in a scratch file, at addresses from here on.
#define SCRATCH_BASE (UINT64_C(1) << 56)

// One thread's means of reading chunks.
typedef struct {
    int file;
    const _Atomic int *scratch_file;
    jd_buffer stored, expanded;
    ZSTD_DCtx *zstd;
} chunk_reader;

typedef struct {
    chunk_kind kind;
    uint64_t end;      // the offset of the next chunk, or 0 if the header is not sound
    jd_reader payload; // valid until the source reads again
} chunk;

typedef enum {
    CHUNK_GOOD,
    CHUNK_DAMAGED,
    CHUNK_CUT,
    CHUNK_FORGED // its checksums are sound and its size is past a limit, which no accident does
} chunk_state;

chunk_state chunk_read(chunk_reader *chunks, uint64_t offset, chunk *out);
// The same for its checksums and sizes alone, which is much faster. The payload is of no use.
chunk_state chunk_check(chunk_reader *chunks, uint64_t offset, chunk *out);
// The same, for a chunk that has to be of a given kind.
bool chunk_expect(chunk_reader *chunks, uint64_t offset, chunk_kind kind, chunk *out);
// Whether the first `size` bytes of the file have this checksum.
bool file_has_checksum(chunk_reader *chunks, uint64_t size, uint32_t expected);
// The first offset in [from, to) with a sound chunk header, or `to`.
uint64_t chunk_next_header(chunk_reader *chunks, uint64_t from, uint64_t to);
// The last offset with a sound header of that kind, whose chunk lies in [from, to); or 0.
uint64_t chunk_previous_header(chunk_reader *chunks, uint64_t from, uint64_t to, chunk_kind kind);
// Expands a zstd frame of at most `most` bytes into `into`.
jd_reader chunk_expand(chunk_reader *chunks, jd_reader frame, size_t most, jd_buffer *into);
void chunk_reader_free(chunk_reader *chunks);

#endif
