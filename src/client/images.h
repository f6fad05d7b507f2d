// What judder_frame_image() is made of, for the hooks too.
#ifndef JUDDER_CLIENT_IMAGES_H
#define JUDDER_CLIENT_IMAGES_H

#include <stdbool.h>

#include "event/frame_image.h"

typedef struct {
    const uint8_t *pixels; // of four bytes each
    image_size size;       // not empty
    bool is_bottom_up;
    const char *frame_set;
    uint64_t ticks;      // of the runtime
    uint32_t frames_ago; // from the frame that was under way then
} given_image;

// These do nothing unless something records.
void jd_write_image(const given_image *image);
void jd_write_image_problem(image_problem problem);

#endif
