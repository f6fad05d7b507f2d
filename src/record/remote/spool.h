// A queue of bytes whose front is in memory, and whose rest goes to a temporary file.
#ifndef JUDDER_RECORD_REMOTE_SPOOL_H
#define JUDDER_RECORD_REMOTE_SPOOL_H

#include "base/bytes.h"

enum { SPOOL_PIECE = 256 << 10 };

// A zeroed one is empty.
typedef struct {
    jd_buffer front;
    size_t taken; // of the front
    bool has_file;
    int file;
    uint64_t read, written; // of the file
    jd_buffer back;         // what the file could not take
} spool;

uint64_t spool_size(const spool *queue);
// False while the file cannot be written and memory holds a piece in its place.
bool spool_has_room(const spool *queue);
// Adds up to a piece.
void spool_add(spool *queue, const void *bytes, size_t size);
// The front: at least a piece, unless that is all. It is valid until the next call but
// spool_take().
jd_reader spool_peek(spool *queue);
void spool_take(spool *queue, size_t size);
void spool_free(spool *queue);

#endif
