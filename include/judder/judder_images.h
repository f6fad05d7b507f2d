// Frame images: what was on the screen. <judder/judder.h> includes this.
#ifndef JUDDER_JUDDER_IMAGES_H
#define JUDDER_JUDDER_IMAGES_H

#include <stddef.h>
#include <stdint.h>

#include "judder_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// Gives a frame of the set "default" its picture. `pixels` has `height` rows of `width` pixels,
// each of a byte for red, green, blue and one that is ignored. They are copied before it returns.
// `frames_ago` is 0 for the frame that is under way, and at most 255. `is_bottom_up` is for rows as
// OpenGL reads them. A picture with a side above 320 is scaled down.
JUDDER_API_ void judder_frame_image(const void *pixels, uint32_t width, uint32_t height,
                                    uint32_t frames_ago, int is_bottom_up);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
#define judder_frame_image(...) JUDDER_SKIP_(judder_frame_image(__VA_ARGS__))
#endif

#endif
