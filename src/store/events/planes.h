// The codec of dense kinds of event, which stores each byte of a column apart from the others. A
// byte of an address or a size has few values among its own, and would be noise in a varint.
//
// After the count of rows comes the svar end of the first. Then each column has its numbers. An end
// is the difference from the end before it, and any other time is its distance before its row's
// end. The ends come first.
//
//     least    svar: what has been taken from each number
//     shift    the low bits that all then had clear, and have lost
//     planes   how many bytes the greatest has. Each follows as pack_bytes() has it, lowest first.
#ifndef JUDDER_STORE_EVENTS_PLANES_H
#define JUDDER_STORE_EVENTS_PLANES_H

#include "store/block.h"

// Appends to the encoder's `head`.
void encode_planes(block_encoder *encoder, const event_rows *rows);
// Fills the block's rows, which are empty and have their schema. `in` starts with the copy of that.
// Returns false if it is malformed.
bool decode_planes(block *out, chunk_reader *chunks, jd_reader in);

#endif
