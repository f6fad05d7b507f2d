#include "store/file/page.h"

#include "os/threads.h"

void page_encode(chunk_sink *sink, const jd_buffer *rows, jd_buffer *out) {
    bool is_compressed = sink_compress(sink, rows);
    const jd_buffer *stored = is_compressed ? &sink->packed : rows;
    jd_put_varint(out, 1 + stored->count);
    jd_put_fixed(out, is_compressed, 1);
    jd_put_bytes(out, stored->items, stored->count);
}

void page_keep(packed_page *empty, jd_reader *in) {
    jd_reader stored = jd_get_sized(in);
    ARRAY_RESERVE(empty->stored, jd_left(&stored) + 1);
    jd_put_bytes(&empty->stored, stored.at, jd_left(&stored));
    empty->is_packed = true;
}

// A page takes some microseconds, and is unpacked once. So one lock serves for all.
static os_mutex unpacking = MUTEX_INITIALIZER;

void page_unpack(packed_page *page, size_t most_bytes, page_decoder *decode, void *context) {
    mutex_lock(&unpacking);
    if (page_is_packed(page)) {
        chunk_reader chunks = {0};
        jd_reader rows = jd_read(page->stored.items, page->stored.count);
        if (jd_get_fixed(&rows, 1))
            rows = chunk_expand(&chunks, rows, most_bytes, &chunks.expanded);
        decode(rows, context);
        chunk_reader_free(&chunks);
        page->is_packed = false;
    }
    mutex_unlock(&unpacking);
}
