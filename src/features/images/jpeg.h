// Pictures as JPEG files in base64.
#ifndef JUDDER_FEATURES_IMAGES_JPEG_H
#define JUDDER_FEATURES_IMAGES_JPEG_H

#include <stdbool.h>
#include <stddef.h>

#include "event/frame_image.h"

// Takes pixels as event/frame_image.h has them. `bytes` gets the size of the file. The caller frees
// the text.
char *encode_jpeg(const uint8_t *pixels, image_size size, uint64_t *bytes);
// Whether the text is a JPEG of that size, within IMAGE_SIDE_LIMIT. A browser would take gigabytes
// for one that only claims to be huge.
bool is_small_jpeg(const char *text, image_size size);

#endif
