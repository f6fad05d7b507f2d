// A block: one stretch of one track, stored as a chunk that can be read without any other.
//
// A block of zones starts with the zones that were open before it. A zone belongs to the block in
// which it ends, since only there is all of it known.
//
// It is stored as its track, the track's kind, and the count of the track's items in earlier
// blocks. A block of zones goes on with these fields, of which those before the columns answer a
// range that ends before its first edge:
//
//     previous      the time of the track's last edge before this block
//     count, 3 each the zones open then, outermost first: site, previous minus start, and the time
//                   in ended children
//     lead          the time of the first edge minus previous
//     pause         the length of that edge if it is a pause, or else 0
//     count, 2 each the ends here of those zones, innermost first: the time since the end before or
//                   the first edge, and twice the site plus 1 for a cut
//     4 columns     each is its expanded size and then bytes, a zstd frame if the sizes differ
//
// The columns hold every edge, as steps. The first has the steps. The second has the first byte of
// each step's time since the edge before, and the third that of each leaf's duration. The fourth
// has the other bytes of both, in the order in which they are needed.
//
//     0               the end of the innermost open zone
//     1, kind, value  an end (1) or a cut (2) with its site, or a pause (3) with its length
//     2 + 2 * site    a begin
//     3 + 2 * site    a leaf: a begin and its end
//
// A block of samples has a count, each sample's time since the one before, and then each value.
// That is an f64, or on a track of integers the svar difference from the one before. The blocks of
// such a track may overlap in time.
#ifndef JUDDER_STORE_BLOCK_H
#define JUDDER_STORE_BLOCK_H

#include "store/events/rows.h"
#include "store/file/chunk.h"

enum { BLOCK_ITEMS_LIMIT = 1 << 17 }; // edges, samples or events that a reader accepts in a block

typedef struct {
    int64_t start;
    int64_t in_children; // time so far in children that have ended
    uint32_t site;
} open_zone;

// A zeroed block is empty. Only the arrays of its form are used.
typedef struct {
    uint32_t track;
    track_kind kind;
    uint64_t before; // zones, samples or events of the track in earlier blocks

    int64_t previous; // the time of the track's last edge before this block
    ARRAY(open_zone) inherited;
    ARRAY(edge) edges;
    // Encoding and decoding fill these in: how many zones end, and how many of them are inherited.
    size_t ends, outer_ends;
    jd_buffer columns[4]; // the decoder's working space

    ARRAY(trace_sample) samples; // in order of time

    event_rows events;
} block;

typedef ARRAY(trace_zone) zone_array;

// What encoding needs besides the block. A zeroed one is ready.
typedef struct {
    jd_buffer head, columns[4], packed;
    ARRAY(open_zone) open;
    ARRAY(edge) outer_ends;
    ZSTD_CCtx *zstd[2]; // for steps, and for times
} block_encoder;

// Writes a block that has at least one item. Returns its offset.
uint64_t block_write(block_encoder *encoder, chunk_sink *sink, block *content);
// Gives `next` the zones that were left open by the block of zones encoded last.
void block_inherit(block *next, const block_encoder *encoder);
void block_encoder_free(block_encoder *encoder);

typedef enum {
    READ_WHOLE,
    // Only what is stored apart and uncompressed: a pause, perhaps of no length, at the time of the
    // first edge, and the ends of inherited zones. That is all that matters before the first edge.
    READ_OUTER_ENDS
} block_reading;

// Decodes the payload of a block chunk. Returns false if it is malformed.
bool block_decode(block *out, chunk_reader *chunks, const catalog *all, jd_reader payload,
                  block_reading reading);
// Gives a catalog that has lost the track of a block, or its schema, what the block says of them.
void block_restore_track(catalog *all, jd_reader payload);
// Lists the zones that end in a block, in that order.
void block_zones(const block *content, zone_array *zones);
void block_free(block *content);

// For the codecs of the three forms. This appends the length of some bytes to `head` and then the
// bytes, as a zstd frame if that is shorter. In noise it looks for no repeats.
void pack_bytes(block_encoder *encoder, const jd_buffer *column, bool is_noise);
void encode_zones(block_encoder *encoder, block *content);
bool decode_zones(block *out, chunk_reader *chunks, jd_reader in, block_reading reading);

// Adds a step that was read to a time, and refuses a result that no trace can hold.
static inline int64_t step_time(jd_reader *in, int64_t time, uint64_t step) {
    uint64_t result = (uint64_t)time + step;
    return (int64_t)(result < (uint64_t)TIME_LIMIT ? result : jd_refuse(in));
}

// Reads a time that is stored as its signed distance from another.
static inline int64_t get_time(jd_reader *in, int64_t reference) {
    return step_time(in, reference, (uint64_t)jd_get_signed(in));
}

#endif
