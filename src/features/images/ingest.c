// Puts pictures together from their pieces, compresses them, and finds their frames.
#include <string.h>

#include "features/images/images.h"
#include "features/images/jpeg.h"
#include "ingest/records.h"

enum {
    PARTIAL_LIMIT = 64, // threads of a process that are in the midst of a picture
    BYTES_PER_BACKLOG_ITEM = 64
};

// A picture whose last piece has not come yet.
typedef struct {
    const ingest_stream *stream; // only to tell it from others
    uint64_t head[IMAGE_HEAD];   // that its next piece has
    jd_buffer pixels;
} partial_image;

// One that waits for all frame marks before it to be heard of.
typedef struct {
    int64_t time;
    char *jpeg;
    frame_image row;
} waiting_image;

typedef struct {
    trace_writer *writer;
    ARRAY(partial_image) partial; // the oldest first
    ARRAY(waiting_image *) waiting;
    size_t waiting_bytes;
    uint64_t written, frameless;
    bool has_past;
} image_state;

static void *start_images(trace_writer *writer) {
    image_state *state = jd_alloc(1, sizeof *state);
    state->writer = writer;
    return state;
}

static void diagnose(const image_state *state, uint64_t count, const char *message) {
    catalog_diagnose(writer_catalog(state->writer), DIAGNOSTIC_MISSING_IMAGE, count, "%s", message);
}

static void take_problem(const record *event) {
    static const char *const messages[IMAGE_PROBLEMS] = {
        [IMAGE_BAD_CALL] = "judder_frame_image needs pixels, sides of 1 to 65536, and a frames_ago "
                           "of at most 255",
        [IMAGE_UNREADABLE_CONTEXT] =
            "--screenshots needs OpenGL 3.2 or OpenGL ES 3.0, and a window that is current and has "
            "a back buffer; call judder_frame_image instead",
        [IMAGE_UNREADABLE_SWAPCHAIN] =
            "--screenshots cannot copy from a Vulkan swapchain; create it with "
            "VK_IMAGE_USAGE_TRANSFER_SRC_BIT and present from a graphics queue, or call "
            "judder_frame_image"};
    if (event->payload[0] < IMAGE_PROBLEMS) diagnose(event->state, 1, messages[event->payload[0]]);
}

// ---- Pieces

static void drop_partial(image_state *state, size_t index) {
    partial_image *all = state->partial.items;
    ARRAY_FREE(all[index].pixels);
    state->partial.count--;
    memmove(&all[index], &all[index + 1], (state->partial.count - index) * sizeof *all);
}

// The picture that the piece begins or goes on with, or NULL if one before it is missing. The
// stream has counted that loss, unless the trace begins after it.
static partial_image *partial_for(const record *event) {
    image_state *state = event->state;
    for (size_t i = 0; i < state->partial.count; i++) {
        partial_image *each = &state->partial.items[i];
        if (each->stream != event->stream) continue;
        if (memcmp(each->head, event->payload, sizeof each->head) == 0) return each;
        drop_partial(state, i);
        break;
    }
    if ((uint32_t)event->payload[2]) return NULL;
    if (state->partial.count == PARTIAL_LIMIT) {
        diagnose(state, 1, "pictures were dropped where more than 64 threads wrote one at once");
        drop_partial(state, 0);
    }
    partial_image fresh = {.stream = event->stream};
    memcpy(fresh.head, event->payload, sizeof fresh.head);
    ARRAY_PUSH(state->partial, fresh);
    return &ARRAY_LAST(state->partial);
}

static void finish_image(const record *event, const uint8_t *pixels, image_size size) {
    image_state *state = event->state;
    ingest *from = event->from;
    waiting_image *image = jd_alloc(1, sizeof *image);
    image->time = event->time;
    image->row = (frame_image){.width = size.width, .height = size.height};
    image->row.jpeg = image->jpeg = encode_jpeg(pixels, size, &image->row.bytes);
    frame_search search = {.time = event->time,
                           .moment = timebase_ns(from->time, event->payload[0]),
                           .set_name = ingest_string(from, (uint32_t)(event->payload[1] >> 32)),
                           .frames_ago = (uint32_t)event->payload[1],
                           .set = &image->row.set,
                           .start = &image->row.start};
    intervals_find_frame(from->intervals, search);
    ARRAY_PUSH(state->waiting, image);
    state->waiting_bytes += image->row.bytes;
    state->has_past = from->facts.has_past;
}

static void take_piece(const record *event) {
    image_state *state = event->state;
    uint64_t shape = event->payload[2];
    image_size size = {(uint32_t)(shape >> 48), (uint16_t)(shape >> 32)};
    uint32_t first = (uint32_t)shape, total = size.width * size.height;
    uint32_t count = first < total ? LESSER(total - first, IMAGE_PIECE) : 0;
    if (!count || GREATER(size.width, size.height) > IMAGE_SIDE_LIMIT ||
        event->length < jd_image_piece_words(count)) {
        diagnose(state, 1, "pieces of pictures were malformed; look for a stray write");
        return;
    }
    partial_image *image = partial_for(event);
    if (!image) return;
    jd_put_bytes(&image->pixels, &event->payload[IMAGE_HEAD], (size_t)count * IMAGE_PIXEL_BYTES);
    image->head[2] += count;
    if (first + count < total) return;
    finish_image(event, image->pixels.items, size);
    drop_partial(state, (size_t)(image - state->partial.items));
}

static void take_image(const record *event) {
    if (event->length < IMAGE_HEAD) take_problem(event);
    else take_piece(event);
}

// ---- Writing

static void settle_images(void *images, int64_t time) {
    image_state *state = images;
    size_t kept = 0;
    for (size_t i = 0; i < state->waiting.count; i++) {
        waiting_image *image = state->waiting.items[i];
        if (image->time >= time) {
            state->waiting.items[kept++] = image;
            continue;
        }
        if (image->row.set) {
            writer_event(state->writer, &frame_image_events, &image->row);
            state->written++;
        } else {
            state->frameless++;
        }
        state->waiting_bytes -= image->row.bytes;
        free(image->jpeg);
        free(image);
    }
    state->waiting.count = kept;
}

static size_t image_backlog(const void *images) {
    return ((const image_state *)images)->waiting_bytes / BYTES_PER_BACKLOG_ITEM;
}

// A few pictures from before the first mark are usual. Having only such is a mistake.
static void finish_images(void *images, int64_t time) {
    (void)time;
    image_state *state = images;
    settle_images(state, INT64_MAX);
    if (state->frameless && !state->written && !state->has_past)
        diagnose(state, state->frameless,
                 "pictures belong to no frame; mark frames with JUDDER_FRAME()");
    while (state->partial.count) drop_partial(state, 0);
    ARRAY_FREE(state->partial);
    ARRAY_FREE(state->waiting);
    free(state);
}

const record_reader image_reader = {{[RECORD_IMAGE] = {take_image, 1}},
                                    .start = start_images,
                                    .settle = settle_images,
                                    .backlog = image_backlog,
                                    .finish = finish_images};
