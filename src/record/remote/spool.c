#include "record/remote/spool.h"

#include <string.h>

#include "os/files.h"

enum { FRONT_BYTES = 4 << 20, RELEASE_BYTES = 64 << 20 };

static size_t front_size(const spool *queue) { return queue->front.count - queue->taken; }

uint64_t spool_size(const spool *queue) {
    return front_size(queue) + (queue->written - queue->read) + queue->back.count;
}

bool spool_has_room(const spool *queue) { return !queue->back.count; }

// Moving is put off until it frees more than it costs.
static void close_up(spool *queue) {
    if (!queue->taken || queue->taken < front_size(queue)) return;
    memmove(queue->front.items, queue->front.items + queue->taken, front_size(queue));
    queue->front.count -= queue->taken;
    queue->taken = 0;
}

void spool_add(spool *queue, const void *bytes, size_t size) {
    if (spool_size(queue) == front_size(queue) && front_size(queue) < FRONT_BYTES) {
        close_up(queue);
        jd_put_bytes(&queue->front, bytes, size);
        return;
    }
    if (!queue->has_file) queue->has_file = (queue->file = temporary_file()) >= 0;
    if (queue->has_file && write_at(queue->file, bytes, size, queue->written) == 0)
        queue->written += size;
    else jd_put_bytes(&queue->back, bytes, size);
}

// Bytes that cannot be read back come as zeros, which no checksum lets pass.
static void read_piece(spool *queue) {
    size_t size = (size_t)LESSER(queue->written - queue->read, SPOOL_PIECE);
    ARRAY_RESERVE(queue->front, queue->front.count + size);
    uint8_t *into = queue->front.items + queue->front.count;
    if (read_at(queue->file, into, size, queue->read) != size) memset(into, 0, size);
    queue->front.count += size;
    if (queue->read / RELEASE_BYTES != (queue->read + size) / RELEASE_BYTES)
        file_discard_start(queue->file, queue->read);
    queue->read += size;
    if (queue->read == queue->written) queue->read = queue->written = 0;
}

jd_reader spool_peek(spool *queue) {
    if (front_size(queue) < SPOOL_PIECE && spool_size(queue) > front_size(queue)) {
        close_up(queue);
        if (queue->written) read_piece(queue);
        if (!queue->written) {
            jd_put_bytes(&queue->front, queue->back.items, queue->back.count);
            queue->back.count = 0;
        }
    }
    return jd_read(front_size(queue) ? queue->front.items + queue->taken : NULL, front_size(queue));
}

void spool_take(spool *queue, size_t size) { queue->taken += size; }

void spool_free(spool *queue) {
    if (queue->has_file) file_close(queue->file);
    ARRAY_FREE(queue->front);
    ARRAY_FREE(queue->back);
    *queue = (spool){0};
}
