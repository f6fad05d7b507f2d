// How a frame's picture travels: as records of the type RECORD_IMAGE, one after another in one
// stream. Each has a head of three words, and then up to IMAGE_PIECE pixels.
//
//     0   the ticks at which the picture was taken, which tell its pieces from another's
//     1   the name string of the set of frames, above how many frames before that moment it shows
//     2   width << 48 | height << 32 | how many pixels the pieces before have had
//
// A pixel is three bytes: red, green and blue. Rows go from the top down, with nothing between
// them. A picture that lacks a piece is dropped.
//
// A record of one word has an `image_problem` in place of a picture.
#ifndef JUDDER_EVENT_FRAME_IMAGE_H
#define JUDDER_EVENT_FRAME_IMAGE_H

#include <stdint.h>

enum {
    IMAGE_SIDE_LIMIT = 320, // pixels
    FRAMES_AGO_LIMIT = 255,
    IMAGE_HEAD = 3,    // words
    IMAGE_PIECE = 128, // pixels, so that a record fits the smallest block
    IMAGE_PIXEL_BYTES = 3
};

typedef enum {
    IMAGE_BAD_CALL,
    IMAGE_UNREADABLE_CONTEXT,
    IMAGE_UNREADABLE_SWAPCHAIN,
    IMAGE_PROBLEMS
} image_problem;

typedef struct {
    uint32_t width, height;
} image_size;

// The same shape, with no side above `limit`. A side that is not 0 stays so.
static inline image_size jd_fit_image(image_size size, uint32_t limit) {
    uint64_t longer = size.width > size.height ? size.width : size.height;
    if (longer <= limit) return size;
    return (image_size){(uint32_t)(((uint64_t)size.width * limit + longer - 1) / longer),
                        (uint32_t)(((uint64_t)size.height * limit + longer - 1) / longer)};
}

// The length of a record with so many pixels.
static inline uint32_t jd_image_piece_words(uint32_t pixels) {
    return IMAGE_HEAD + (pixels * IMAGE_PIXEL_BYTES + 7) / 8;
}

#endif
