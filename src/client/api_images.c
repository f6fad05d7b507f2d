// The public function for frame images. It only scales and copies, and allocates nothing.
#include "client/api.h"
#include "client/images.h"

enum { GIVEN_PIXEL_BYTES = 4 };

// Where pixel `at` of `scaled` takes its first or its second sample among `given`. They lie a
// quarter and three quarters of the way through it, so the cost depends only on the result's size.
static size_t place_of_sample(uint32_t at, uint32_t which, uint32_t scaled, uint32_t given) {
    return (size_t)((4 * (uint64_t)at + 2 * (uint64_t)which + 1) * given / (4 * (uint64_t)scaled));
}

static const uint8_t *given_row(const given_image *image, size_t from_top) {
    size_t row = image->is_bottom_up ? image->size.height - 1 - from_top : from_top;
    return image->pixels + row * image->size.width * GIVEN_PIXEL_BYTES;
}

static void copy_pixels(const given_image *image, uint32_t x, uint32_t y, uint32_t count,
                        uint8_t *out) {
    const uint8_t *in = given_row(image, y) + (size_t)x * GIVEN_PIXEL_BYTES;
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * IMAGE_PIXEL_BYTES, in + i * GIVEN_PIXEL_BYTES, IMAGE_PIXEL_BYTES);
}

static void scale_pixels(const given_image *image, image_size size, uint32_t x, uint32_t y,
                         uint32_t count, uint8_t *out) {
    enum { FRACTION_BITS = 24 };
    const uint8_t *upper = given_row(image, place_of_sample(y, 0, size.height, image->size.height));
    const uint8_t *lower = given_row(image, place_of_sample(y, 1, size.height, image->size.height));
    // As place_of_sample(), with no division in the loop. It is rounded down, and so stays inside.
    uint64_t quarter = ((uint64_t)image->size.width << FRACTION_BITS) / (4 * (uint64_t)size.width);
    for (uint64_t at = x; at < x + count; at++) {
        size_t left = (size_t)((4 * at + 1) * quarter >> FRACTION_BITS) * GIVEN_PIXEL_BYTES;
        size_t right = (size_t)((4 * at + 3) * quarter >> FRACTION_BITS) * GIVEN_PIXEL_BYTES;
        for (size_t i = 0; i < IMAGE_PIXEL_BYTES; i++) {
            int sum = upper[left + i] + upper[right + i] + lower[left + i] + lower[right + i];
            *out++ = (uint8_t)((sum + 2) / 4);
        }
    }
}

// Gives `count` pixels of the picture at that size, from the one numbered `first` on.
static void fill_image_piece(const given_image *image, image_size size, uint32_t first,
                             uint32_t count, uint8_t *out) {
    bool is_scaled = size.width != image->size.width || size.height != image->size.height;
    for (uint32_t at = first, end = first + count; at < end;) {
        uint32_t x = at % size.width, y = at / size.width;
        uint32_t in_row = LESSER(size.width - x, end - at);
        if (is_scaled) scale_pixels(image, size, x, y, in_row, out);
        else copy_pixels(image, x, y, in_row, out);
        out += (size_t)in_row * IMAGE_PIXEL_BYTES;
        at += in_row;
    }
}

void jd_write_image(const given_image *image) {
    const runtime *host = recording(NULL);
    image_size size = image->size;
    if (!host || !host->admit_image(&size.width, &size.height)) return;
    uint64_t payload[IMAGE_HEAD + IMAGE_PIECE * IMAGE_PIXEL_BYTES / 8] = {
        image->ticks, (uint64_t)host->string(image->frame_set) << 32 | image->frames_ago};
    uint32_t total = size.width * size.height;
    for (uint32_t first = 0; first < total; first += IMAGE_PIECE) {
        uint32_t count = LESSER(total - first, IMAGE_PIECE);
        payload[2] = (uint64_t)size.width << 48 | (uint64_t)size.height << 32 | first;
        fill_image_piece(image, size, first, count, (uint8_t *)&payload[IMAGE_HEAD]);
        // The rest would be of no use, and the picture counts as one lost event.
        if (!host->record(RECORD_IMAGE, payload, jd_image_piece_words(count), NULL)) return;
    }
}

void jd_write_image_problem(image_problem problem) {
    const runtime *host = recording(NULL);
    if (host) WRITE_RECORD(host, RECORD_IMAGE, NULL, problem);
}

void judder_frame_image(const void *pixels, uint32_t width, uint32_t height, uint32_t frames_ago,
                        int is_bottom_up) {
    const runtime *host = recording(NULL);
    if (!host) return;
    // A negative int comes as a side that no picture has.
    enum { GIVEN_SIDE_LIMIT = 65536 };
    bool has_size = width && height && GREATER(width, height) <= GIVEN_SIDE_LIMIT;
    if (!pixels || !has_size || frames_ago > FRAMES_AGO_LIMIT) {
        jd_write_image_problem(IMAGE_BAD_CALL);
        return;
    }
    given_image image = {pixels,    {width, height}, is_bottom_up != 0,
                         "default", host->ticks(),   frames_ago};
    jd_write_image(&image);
}
