// An input is a stack of layers. The lowest reads, and each one above decodes the one below it.
#include "formats/import/input_stream.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/strings.h"
#include "base/utf16.h"
#include "os/files.h"
#include "os/text.h"

enum { LAYER_LIMIT = 5, READ_SIZE = 256 << 10, LONG_READ_BYTES = 8 << 20 };

typedef struct layer layer;

typedef struct {
    const char *magic;
    size_t magic_size;
    bool (*start)(layer *self);
    // Returns how many bytes it made, which is 0 only at the end.
    size_t (*produce)(input_stream *input, layer *self, uint8_t *into, size_t room);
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
        utf8_converter *text;
    };
};

struct input_stream {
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

static jd_reader peek_layer(input_stream *input, layer *self, size_t least) {
    jd_buffer *held = &self->held;
    while (!self->has_ended && held->count - self->start < least) {
        held->count -= self->start;
        if (self->start) memmove(held->items, held->items + self->start, held->count);
        self->start = 0;
        ARRAY_RESERVE(*held, held->count + READ_SIZE + BYTES_PADDING);
        size_t made = self->coding->produce(input, self, held->items + held->count, READ_SIZE);
        held->count += made;
        self->produced += made;
        self->has_ended = !made;
        if (!is_fair_expansion(input->layers[0].produced, self->produced)) {
            self->has_ended = true;
            input->state = BYTES_FAILED;
            jd_fail(&input->why,
                    "%s expands more than %d-fold by byte %" PRIu64 ", which no trace does; if you "
                    "trust it, unpack it first",
                    input->name, EXPANSION_LIMIT, input->layers[0].produced);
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

static size_t read_input(input_stream *input, layer *self, uint8_t *into, size_t room) {
    if (input->file < 0) {
        size_t size = LESSER(room, jd_left(&input->memory));
        memcpy(into, jd_get_bytes(&input->memory, size).at, size);
        return size;
    }
    if (input->progress && self->produced > LONG_READ_BYTES)
        input->progress("reading", self->produced, input->size);
    ptrdiff_t size = read_some(input->file, into, room);
    if (size >= 0) return (size_t)size;
    input->state = BYTES_FAILED;
    jd_fail(&input->why, "cannot read %s at byte %" PRIu64 ": %s", input->name, self->produced,
            strerror(errno));
    return 0;
}

static const coding plain_coding = {.produce = read_input};

// ---- Compression

static void note_cut(input_stream *input, layer *self, const char *fault) {
    const layer *below = self - 1;
    self->has_ended = true;
    if (input->state != BYTES_SOUND) return;
    input->state = BYTES_CUT;
    jd_fail(&input->why, "the compressed data of %s %s at byte %" PRIu64, input->name, fault,
            below->produced - (below->held.count - below->start));
}

typedef enum { FRAME_GOES_ON, FRAME_ENDED, FRAME_DAMAGED } frame_state;
typedef frame_state expander(layer *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out);

// Frames may follow one another. Whatever else follows one, such as padding, is ignored.
static size_t expand(input_stream *input, layer *self, ZSTD_outBuffer out, expander *step) {
    layer *below = self - 1;
    while (!out.pos) {
        jd_reader stored = peek_layer(input, below, 4);
        if (self->is_between_frames && !starts_with(stored, self->coding)) break;
        ZSTD_inBuffer in = {stored.at, jd_left(&stored), 0};
        frame_state state = step(self, &in, &out);
        below->start += in.pos;
        self->is_between_frames = state == FRAME_ENDED;
        if (state == FRAME_ENDED || (state == FRAME_GOES_ON && in.pos) || out.pos) continue;
        note_cut(input, self, state == FRAME_DAMAGED ? "is damaged" : "stops short");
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

static size_t produce_zlib(input_stream *input, layer *self, uint8_t *into, size_t room) {
    return expand(input, self, (ZSTD_outBuffer){into, room, 0}, step_zlib);
}

static void finish_zlib(layer *self) { inflateEnd(&self->zlib); }

static frame_state step_zstd(layer *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    size_t result = ZSTD_decompressStream(self->zstd, out, in);
    return ZSTD_isError(result) ? FRAME_DAMAGED : result ? FRAME_GOES_ON : FRAME_ENDED;
}

static bool start_zstd(layer *self) { return (self->zstd = ZSTD_createDCtx()) != NULL; }

static size_t produce_zstd(input_stream *input, layer *self, uint8_t *into, size_t room) {
    return expand(input, self, (ZSTD_outBuffer){into, room, 0}, step_zstd);
}

static void finish_zstd(layer *self) { ZSTD_freeDCtx(self->zstd); }

// ---- UTF-16

static bool start_utf16(layer *self) {
    self->text = converter_open(utf16_encoding(window_of(self - 1)));
    return self->text != NULL;
}

static size_t produce_utf16(input_stream *input, layer *self, uint8_t *into, size_t room) {
    static const char replacement[3] = "\xef\xbf\xbd";
    layer *below = self - 1;
    uint8_t *out = into;
    while (out == into) {
        jd_reader stored = peek_layer(input, below, 4);
        if (jd_left(&stored) < 2) break;
        const uint8_t *in = stored.at;
        converter_run(self->text, &in, stored.end, &out, into + room);
        if (in == stored.at) { // half of a surrogate pair
            out = jd_append(out, replacement, sizeof replacement);
            in += 2;
        }
        below->start += (size_t)(in - stored.at);
    }
    return (size_t)(out - into);
}

static void finish_utf16(layer *self) { converter_close(self->text); }

// ---- The input

static const coding codings[] = {
    {"\x1f\x8b", 2, start_zlib, produce_zlib, finish_zlib},
    {"\x28\xb5\x2f\xfd", 4, start_zstd, produce_zstd, finish_zstd},
};

static const coding utf16_coding = {NULL, 0, start_utf16, produce_utf16, finish_utf16};

static bool add_layer(input_stream *input, const coding *kind) {
    if (input->top == &input->layers[LAYER_LIMIT - 1] || !kind->start(input->top + 1)) return false;
    (++input->top)->coding = kind;
    input->is_seekable = false;
    return true;
}

static bool undo_coding(input_stream *input) {
    jd_reader head = bytes_peek(input, UTF16_TELLING_BYTES);
    for (size_t i = 0; i < COUNT_OF(codings); i++)
        if (starts_with(head, &codings[i])) return add_layer(input, &codings[i]);
    return utf16_encoding(head) && add_layer(input, &utf16_coding);
}

static input_stream *start_input(input_stream settings) {
    input_stream *input = jd_alloc(1, sizeof *input);
    *input = settings;
    input->copy = -1;
    input->top = input->layers;
    input->top->coding = &plain_coding;
    while (undo_coding(input)) {
    }
    return input;
}

input_stream *bytes_from_file(const char *name, int file, progress_function *progress) {
    file_facts facts = facts_of_file(file);
    bool is_whole = facts.is_regular && file_is_at_start(file);
    return start_input((input_stream){.name = name,
                                      .file = file,
                                      .size = is_whole ? facts.size : 0,
                                      .is_seekable = is_whole,
                                      .progress = progress});
}

input_stream *bytes_from_memory(const char *name, const void *data, size_t size) {
    return start_input((input_stream){.name = name, .file = -1, .memory = jd_read(data, size)});
}

void bytes_close(input_stream *input) {
    for (layer *each = input->layers; each <= input->top; each++) {
        if (each->coding->finish) each->coding->finish(each);
        ARRAY_FREE(each->held);
    }
    file_close(input->file);
    file_close(input->copy);
    free(input);
}

const char *bytes_name(const input_stream *input) { return input->name; }

int bytes_descriptor(const input_stream *input) { return input->file; }

uint64_t bytes_offset(const input_stream *input) {
    return input->top->produced - (input->top->held.count - input->top->start);
}

uint64_t bytes_stored(const input_stream *input) { return input->layers[0].produced; }

uint64_t bytes_between(const input_stream *input) {
    uint64_t sum = 0;
    for (const layer *each = input->layers + 1; each < input->top; each++) sum += each->produced;
    return sum;
}

jd_reader bytes_peek(input_stream *input, size_t least) {
    return peek_layer(input, input->top, GREATER(least, 1));
}

void bytes_skip(input_stream *input, size_t count) { input->top->start += count; }

void bytes_inflate(input_stream *input) { add_layer(input, &codings[0]); }

int bytes_seekable(input_stream *input, jd_error *error) {
    if (input->is_seekable) return input->file;
    if (input->copy >= 0) return input->copy;
    int failure = (input->copy = temporary_file()) < 0 ? errno : 0;
    for (jd_reader window; !failure && (window = bytes_peek(input, 1), jd_left(&window));) {
        failure = write_all(input->copy, window.at, jd_left(&window));
        bytes_skip(input, jd_left(&window));
    }
    if (failure) temporary_failure(error, input->name, failure);
    return !failure && bytes_get_state(input, error) != BYTES_FAILED ? input->copy : -1;
}

bytes_state bytes_get_state(const input_stream *input, jd_error *why) {
    if (input->state != BYTES_SOUND) *why = input->why;
    return input->state;
}
