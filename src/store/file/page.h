// A page: some rows of a long table, which stay packed in memory until one of them is wanted. So a
// query about a few tracks does not pay for thousands of others.
//
// It is stored as bytes: a u8 that is 1 if the rest is a zstd frame, and 0 if it is the rows as
// they are. The checksum of its chunk covers it, so only a forged one can turn out to be malformed.
#ifndef JUDDER_STORE_FILE_PAGE_H
#define JUDDER_STORE_FILE_PAGE_H

#include <stdatomic.h>

#include "store/file/chunk.h"

enum { PAGE_ROWS = 256 };

// A zeroed one has nothing to unpack. Its owner frees `stored`.
typedef struct {
    _Atomic bool is_packed;
    jd_buffer stored;
} packed_page;

// Appends the rows as a page.
void page_encode(chunk_sink *sink, const jd_buffer *rows, jd_buffer *out);
// Keeps a copy of the page that `in` is at, in a zeroed one.
void page_keep(packed_page *empty, jd_reader *in);

static inline bool page_is_packed(const packed_page *page) { return atomic_load(&page->is_packed); }

// The reader has failed already if the rows do not expand to at most the size that was given.
typedef void page_decoder(jd_reader rows, void *context);
// Calls `decode` unless that has been done. Any number of threads may ask at once.
void page_unpack(packed_page *page, size_t most_bytes, page_decoder *decode, void *context);

#endif
