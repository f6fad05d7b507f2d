// The wrappers that only time a file call. wakes.c has those of write(), and catch_up.c those that
// remove and rename. C++'s streams call fopen(), read() and write().
#include <stdio.h>

#include "hooks/files/linux/timed_calls.h"
#include "hooks/linux/machine.h"

// The C names are not the symbols', whose declarations have other types and differ by build.
#define WRAP_UNLESS(is_quick, symbol, zone, ...)                                                   \
    DECLARE_NEXT_AS(of_##symbol, #symbol);                                                         \
    DECLARE_TIMED(of_##symbol, zone, __VA_ARGS__);                                                 \
    WRAPPER word_function wrapper_of_##symbol __asm__(#symbol);                                    \
    long wrapper_of_##symbol(long a, long b, long c, long d, long e) {                             \
        if (is_quick) return ((word_function *)next_in_line(&next_of_##symbol))(a, b, c, d, e);    \
        return pass_on_timed(&timed_of_##symbol, &next_of_##symbol, a, b, c, d, e);                \
    }
#define WRAP(...) WRAP_UNLESS(false, __VA_ARGS__)

// ---- Paths

WRAP(open, "open", OF_PATH)
WRAP(open64, "open", OF_PATH)
WRAP(__open_2, "open", OF_PATH)
WRAP(__open64_2, "open", OF_PATH)
WRAP(openat, "open", OF_PATH, .subject = 1)
WRAP(openat64, "open", OF_PATH, .subject = 1)
WRAP(__openat_2, "open", OF_PATH, .subject = 1)
WRAP(__openat64_2, "open", OF_PATH, .subject = 1)
WRAP(fopen, "fopen", OF_PATH)
WRAP(fopen64, "fopen", OF_PATH)
WRAP(opendir, "opendir", OF_PATH)
WRAP(access, "access", OF_PATH)
WRAP(mkdir, "mkdir", OF_PATH)
WRAP(stat, "stat", OF_PATH)
WRAP(stat64, "stat", OF_PATH)
WRAP(lstat, "stat", OF_PATH)
WRAP(lstat64, "stat", OF_PATH)
WRAP(fstatat, "stat", OF_PATH, .subject = 1)
WRAP(fstatat64, "stat", OF_PATH, .subject = 1)
WRAP(statx, "stat", OF_PATH, .subject = 1)

// ---- Descriptors

WRAP(read, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(__read_chk, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(readv, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(pread, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(pread64, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(__pread_chk, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(__pread64_chk, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(preadv, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(preadv64, "read", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(pwrite, "write", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(pwrite64, "write", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(pwritev, "write", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(pwritev64, "write", OF_DESCRIPTOR, .gives_bytes = true)
WRAP(fsync, "fsync", OF_DESCRIPTOR)
WRAP(fdatasync, "fdatasync", OF_DESCRIPTOR)
WRAP(ftruncate, "ftruncate", OF_DESCRIPTOR)
WRAP(ftruncate64, "ftruncate", OF_DESCRIPTOR)

// ---- Streams
//
// A call that its buffer can serve takes less time than to read the clock. These look at the buffer
// as getc_unlocked() does, with no lock: a stale answer only times a call, or does not.

static inline const FILE *as_stream(long word) { return as_pointer((uintptr_t)word); }

static inline bool has_input(long word, long bytes) {
    const FILE *stream = as_stream(word);
    return stream && stream->_IO_read_end - stream->_IO_read_ptr >= bytes;
}

static inline bool has_room(long word, long bytes) {
    const FILE *stream = as_stream(word);
    return stream && stream->_IO_write_end - stream->_IO_write_ptr >= bytes;
}

static inline bool is_flushed(long word) {
    const FILE *stream = as_stream(word);
    return stream && stream->_IO_write_ptr <= stream->_IO_write_base;
}

static inline long product(long size, long count) { return (long)((size_t)size * (size_t)count); }

#define ITEMS(stream, size) OF_STREAM, .subject = (stream), .gives_bytes = true, .item_size = (size)

WRAP_UNLESS(has_input(d, product(b, c)), fread, "fread", ITEMS(3, 1))
WRAP_UNLESS(has_input(d, product(b, c)), fread_unlocked, "fread", ITEMS(3, 1))
WRAP_UNLESS(has_input(e, product(c, d)), __fread_chk, "fread", ITEMS(4, 2))
WRAP_UNLESS(has_room(d, product(b, c)), fwrite, "fwrite", ITEMS(3, 1))
WRAP_UNLESS(has_room(d, product(b, c)), fwrite_unlocked, "fwrite", ITEMS(3, 1))
WRAP_UNLESS(has_input(c, (int)b), fgets, "fgets", OF_STREAM, .subject = 2)
WRAP_UNLESS(has_input(d, (int)c), __fgets_chk, "fgets", OF_STREAM, .subject = 3)
WRAP_UNLESS(has_input(a, 1), fgetc, "fgetc", OF_STREAM)
WRAP_UNLESS(has_input(a, 1), getc, "fgetc", OF_STREAM)
WRAP_UNLESS(is_flushed(a), fflush, "fflush", OF_STREAM)
WRAP_UNLESS(is_flushed(a), fclose, "fclose", OF_CLOSING_STREAM)
WRAP(getline, "getline", OF_STREAM, .subject = 2, .gives_bytes = true)
WRAP(getdelim, "getline", OF_STREAM, .subject = 3, .gives_bytes = true)
WRAP(__getdelim, "getline", OF_STREAM, .subject = 3, .gives_bytes = true)
