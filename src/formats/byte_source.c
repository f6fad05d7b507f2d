// A source is a stack of layers. The lowest reads, and each one above decodes the one below it.
#include "formats/byte_source.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/files.h"
#include "base/utf16.h"

enum { LAYER_LIMIT = 5, READ_SIZE = 256 << 10, LONG_READ_BYTES = 8 << 20 };

typedef struct layer layer;

typedef struct {
    const char *magic;
    size_t magic_size;
    bool (*start)(layer *self);
    // Returns how many bytes it made, which is 0 only at the end.
    size_t (*produce)(byte_source *source, layer *self, uint8_t *into, size_t room);
    void (*finish)(layer *self);
} coding;

struct layer {
    const coding *coding;
    jd_buffer held; // the window is what lies behind `start`
    size_t start;
    uint64_t produced;
    bool has_ended;
    bool is_between_frames; // of compressed data
    union {
        z_stream zlib;
        ZSTD_DCtx *zstd;
        iconv_t text;
    };
};

struct byte_source {
    const char *name;
    int file, copy;
    jd_reader memory;
    uint64_t size; // 0 if it is not known
    bool is_seekable;
    progress_function *progress;
    layer layers[LAYER_LIMIT], *top;
    bytes_state state;
    jd_error why;
};

static jd_reader window_of(const layer *self) {
    return (jd_reader){self->held.items + self->start, self->held.items + self->held.count, false};
}

static jd_reader peek_layer(byte_source *source, layer *self, size_t least) {
    jd_buffer *held = &self->held;
    while (!self->has_ended && held->count - self->start < least) {
        held->count -= self->start;
        if (self->start) memmove(held->items, held->items + self->start, held->count);
        self->start = 0;
        ARRAY_RESERVE(*held, held->count + READ_SIZE + BYTES_PADDING);
        size_t made = self->coding->produce(source, self, held->items + held->count, READ_SIZE);
        held->count += made;
        self->produced += made;
        self->has_ended = !made;
        if (!is_fair_expansion(source->layers[0].produced, self->produced)) {
            self->has_ended = true;
            source->state = BYTES_FAILED;
            jd_fail(&source->why,
                    "%s expands more than %d-fold by byte %" PRIu64 ", which no trace does; if you "
                    "trust it, unpack it first",
                    source->name, EXPANSION_LIMIT, source->layers[0].produced);
        }
        memset(held->items + held->count, 0, BYTES_PADDING);
    }
    return window_of(self);
}

static bool starts_with(jd_reader bytes, const coding *kind) {
    return jd_left(&bytes) >= kind->magic_size &&
           memcmp(bytes.at, kind->magic, kind->magic_size) == 0;
}

// ---- The lowest layer

static size_t read_input(byte_source *source, layer *self, uint8_t *into, size_t room) {
    if (source->file < 0) {
        size_t size = LESSER(room, jd_left(&source->memory));
        memcpy(into, jd_get_bytes(&source->memory, size).at, size);
        return size;
    }
    if (source->progress && self->produced > LONG_READ_BYTES)
        source->progress("reading", self->produced, source->size);
    ssize_t size;
    do size = read(source->file, into, room);
    while (size < 0 && errno == EINTR);
    if (size >= 0) return (size_t)size;
    source->state = BYTES_FAILED;
    jd_fail(&source->why, "cannot read %s at byte %" PRIu64 ": %s", source->name, self->produced,
            strerror(errno));
    return 0;
}

static const coding plain_coding = {.produce = read_input};

// ---- Compression

static void note_cut(byte_source *source, layer *self, const char *fault) {
    const layer *below = self - 1;
    self->has_ended = true;
    if (source->state != BYTES_SOUND) return;
    source->state = BYTES_CUT;
    jd_fail(&source->why, "the compressed data of %s %s at byte %" PRIu64, source->name, fault,
            below->produced - (below->held.count - below->start));
}

typedef enum { FRAME_GOES_ON, FRAME_ENDED, FRAME_DAMAGED } frame_state;
typedef frame_state expander(layer *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out);

// Frames may follow one another. Whatever else follows one, such as padding, is ignored.
static size_t expand(byte_source *source, layer *self, ZSTD_outBuffer out, expander *step) {
    layer *below = self - 1;
    while (!out.pos) {
        jd_reader stored = peek_layer(source, below, 4);
        if (self->is_between_frames && !starts_with(stored, self->coding)) break;
        ZSTD_inBuffer in = {stored.at, jd_left(&stored), 0};
        frame_state state = step(self, &in, &out);
        below->start += in.pos;
        self->is_between_frames = state == FRAME_ENDED;
        if (state == FRAME_ENDED || (state == FRAME_GOES_ON && in.pos) || out.pos) continue;
        note_cut(source, self, state == FRAME_DAMAGED ? "is damaged" : "stops short");
        break;
    }
    return out.pos;
}

static frame_state step_zlib(layer *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    z_stream *stream = &self->zlib;
    stream->next_in = in->src;
    stream->avail_in = (uInt)in->size;
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    int result = inflate(stream, Z_NO_FLUSH);
    in->pos = in->size - stream->avail_in;
    out->pos = out->size - stream->avail_out;
    if (result == Z_OK || result == Z_BUF_ERROR) return FRAME_GOES_ON;
    if (result != Z_STREAM_END) return FRAME_DAMAGED;
    inflateReset(stream);
    return FRAME_ENDED;
}

static bool start_zlib(layer *self) {
    enum { EITHER_HEADER = 32 };
    return inflateInit2(&self->zlib, MAX_WBITS + EITHER_HEADER) == Z_OK;
}

static size_t produce_zlib(byte_source *source, layer *self, uint8_t *into, size_t room) {
    return expand(source, self, (ZSTD_outBuffer){into, room, 0}, step_zlib);
}

static void finish_zlib(layer *self) { inflateEnd(&self->zlib); }

static frame_state step_zstd(layer *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    size_t result = ZSTD_decompressStream(self->zstd, out, in);
    return ZSTD_isError(result) ? FRAME_DAMAGED : result ? FRAME_GOES_ON : FRAME_ENDED;
}

static bool start_zstd(layer *self) { return (self->zstd = ZSTD_createDCtx()) != NULL; }

static size_t produce_zstd(byte_source *source, layer *self, uint8_t *into, size_t room) {
    return expand(source, self, (ZSTD_outBuffer){into, room, 0}, step_zstd);
}

static void finish_zstd(layer *self) { ZSTD_freeDCtx(self->zstd); }

// ---- UTF-16

static bool start_utf16(layer *self) {
    self->text = iconv_open("UTF-8", utf16_encoding(window_of(self - 1)));
    return (intptr_t)self->text != -1;
}

static size_t produce_utf16(byte_source *source, layer *self, uint8_t *into, size_t room) {
    static const char replacement[3] = "\xef\xbf\xbd";
    layer *below = self - 1;
    char *out = (char *)into;
    while (out == (char *)into) {
        jd_reader stored = peek_layer(source, below, 4);
        char *in = (char *)stored.at;
        size_t left = jd_left(&stored);
        if (left < 2) break;
        iconv(self->text, &in, &left, &out, &room);
        if (in == (char *)stored.at) { // half of a surrogate pair
            out = mempcpy(out, replacement, sizeof replacement);
            in += 2;
        }
        below->start += (size_t)(in - (char *)stored.at);
    }
    return (size_t)(out - (char *)into);
}

static void finish_utf16(layer *self) { iconv_close(self->text); }

// ---- The source

static const coding codings[] = {
    {"\x1f\x8b", 2, start_zlib, produce_zlib, finish_zlib},
    {"\x28\xb5\x2f\xfd", 4, start_zstd, produce_zstd, finish_zstd},
};

static const coding utf16_coding = {NULL, 0, start_utf16, produce_utf16, finish_utf16};

static bool add_layer(byte_source *source, const coding *kind) {
    if (source->top == &source->layers[LAYER_LIMIT - 1] || !kind->start(source->top + 1))
        return false;
    (++source->top)->coding = kind;
    source->is_seekable = false;
    return true;
}

static bool undo_coding(byte_source *source) {
    jd_reader head = bytes_peek(source, UTF16_TELLING_BYTES);
    for (size_t i = 0; i < COUNT_OF(codings); i++)
        if (starts_with(head, &codings[i])) return add_layer(source, &codings[i]);
    return utf16_encoding(head) && add_layer(source, &utf16_coding);
}

static byte_source *start_source(byte_source settings) {
    byte_source *source = jd_alloc(1, sizeof *source);
    *source = settings;
    source->copy = -1;
    source->top = source->layers;
    source->top->coding = &plain_coding;
    while (undo_coding(source)) {
    }
    return source;
}

byte_source *bytes_from_file(const char *name, int file, progress_function *progress) {
    struct stat status;
    bool is_whole =
        fstat(file, &status) == 0 && S_ISREG(status.st_mode) && lseek(file, 0, SEEK_CUR) == 0;
    return start_source((byte_source){.name = name,
                                      .file = file,
                                      .size = is_whole ? (uint64_t)status.st_size : 0,
                                      .is_seekable = is_whole,
                                      .progress = progress});
}

byte_source *bytes_from_memory(const char *name, const void *data, size_t size) {
    return start_source((byte_source){.name = name, .file = -1, .memory = jd_read(data, size)});
}

void bytes_close(byte_source *source) {
    for (layer *each = source->layers; each <= source->top; each++) {
        if (each->coding->finish) each->coding->finish(each);
        ARRAY_FREE(each->held);
    }
    if (source->file >= 0) close(source->file);
    if (source->copy >= 0) close(source->copy);
    free(source);
}

const char *bytes_name(const byte_source *source) { return source->name; }

int bytes_descriptor(const byte_source *source) { return source->file; }

uint64_t bytes_offset(const byte_source *source) {
    return source->top->produced - (source->top->held.count - source->top->start);
}

uint64_t bytes_stored(const byte_source *source) { return source->layers[0].produced; }

uint64_t bytes_between(const byte_source *source) {
    uint64_t sum = 0;
    for (const layer *each = source->layers + 1; each < source->top; each++) sum += each->produced;
    return sum;
}

jd_reader bytes_peek(byte_source *source, size_t least) {
    return peek_layer(source, source->top, GREATER(least, 1));
}

void bytes_skip(byte_source *source, size_t count) { source->top->start += count; }

void bytes_inflate(byte_source *source) { add_layer(source, &codings[0]); }

int bytes_seekable(byte_source *source, jd_error *error) {
    if (source->is_seekable) return source->file;
    if (source->copy >= 0) return source->copy;
    int failure = (source->copy = temporary_file()) < 0 ? errno : 0;
    for (jd_reader window; !failure && (window = bytes_peek(source, 1), jd_left(&window));) {
        failure = write_all(source->copy, window.at, jd_left(&window));
        bytes_skip(source, jd_left(&window));
    }
    if (failure) temporary_failure(error, source->name, failure);
    return !failure && bytes_get_state(source, error) != BYTES_FAILED ? source->copy : -1;
}

bytes_state bytes_get_state(const byte_source *source, jd_error *why) {
    if (source->state != BYTES_SOUND) *why = source->why;
    return source->state;
}
