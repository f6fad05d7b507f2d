// The bytes of a trace, from a file, a pipe or memory, as a window that slides forward.
//
// Compression and UTF-16 are told by content and undone on the way, so offsets count in the result.
#ifndef JUDDER_FORMATS_IMPORT_INPUT_STREAM_H
#define JUDDER_FORMATS_IMPORT_INPUT_STREAM_H

#include "base/bytes.h"
#include "base/error.h"

enum {
    // So many zero bytes follow the window, so that a scanner can stop at them and read ahead.
    BYTES_PADDING = 32,
    // Compressed data may expand to EXPANSION_GRACE bytes, plus this many times its own size.
    EXPANSION_LIMIT = 500,
    EXPANSION_GRACE = 128 << 20
};

typedef struct input_stream input_stream;

// Told how far a long job has come. `total` is 0 if it is not known. The last call has no activity.
typedef void progress_function(const char *activity, uint64_t done, uint64_t total);

// For a loop over many small things. It tells a `progress` that is not NULL now and then.
static inline void show_step(progress_function *progress, const char *activity, uint64_t done,
                             uint64_t total) {
    enum { STEP = 1 << 17 };
    if (done % STEP == STEP - 1 && progress) progress(activity, LESSER(done, total), total);
}

// Takes over the descriptor. `name` is for messages, and has to outlive the source.
input_stream *bytes_from_file(const char *name, int file, progress_function *progress);
// The same for memory, which is not copied.
input_stream *bytes_from_memory(const char *name, const void *data, size_t size);
void bytes_close(input_stream *input);

const char *bytes_name(const input_stream *input);
// Of the file itself, or -1 for memory.
int bytes_descriptor(const input_stream *input);
// Of the start of the window.
uint64_t bytes_offset(const input_stream *input);
// How much of the file itself has been read, compressed or not.
uint64_t bytes_stored(const input_stream *input);
// How much has been made on the way to the window, by all decoders but the last.
uint64_t bytes_between(const input_stream *input);
// The window, which has at least `least` bytes unless the source ends first. It is valid until the
// next peek, and takes as much memory, so bound a size that comes from the input.
jd_reader bytes_peek(input_stream *input, size_t least);
// Moves the start of the window, by no more than it holds.
void bytes_skip(input_stream *input, size_t count);

// From here on, the source gives what the zlib stream at the start of its window expands to.
void bytes_inflate(input_stream *input);

// All the bytes as a regular file, for pread(): the source's own, or else a temporary copy. Nothing
// may have been skipped, and nothing can be peeked afterwards. The descriptor is closed with the
// source. Returns -1 if it fails.
int bytes_seekable(input_stream *input, jd_error *error);

typedef enum {
    BYTES_SOUND,  // so far
    BYTES_CUT,    // compressed data stops short or is damaged; what came before it was given
    BYTES_FAILED, // a read failed, or a limit was passed
} bytes_state;

// Unless the source is sound, `why` is filled in.
bytes_state bytes_get_state(const input_stream *input, jd_error *why);

// Whether so much compressed data may expand to so much.
static inline bool is_fair_expansion(uint64_t stored, uint64_t expanded) {
    return expanded <= EXPANSION_GRACE + stored * EXPANSION_LIMIT;
}

#endif
