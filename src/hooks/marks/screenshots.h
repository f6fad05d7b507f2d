// What OpenGL and Vulkan share for `record --screenshots`.
//
// Before a present, the GPU is told to scale the image down and copy it to memory. A later present
// finds that done and hands the pixels over, so nobody waits. One is under way at a time.
#ifndef JUDDER_HOOKS_MARKS_SCREENSHOTS_H
#define JUDDER_HOOKS_MARKS_SCREENSHOTS_H

#include "client/images.h"
#include "hooks/marks/marks.h"

// Twice that of the stored picture, whose pixels then are means of more than a blit looks at.
enum {
    SCREENSHOT_SIDE_LIMIT = 2 * IMAGE_SIDE_LIMIT,
    SCREENSHOT_BYTES = SCREENSHOT_SIDE_LIMIT * SCREENSHOT_SIDE_LIMIT * 4
};

bool marks_takes_screenshots(void);
// Call it before each present. If the frame should have a picture and the caller `is_free` to take
// it, this returns true and says in `image` which frame that is.
bool marks_screenshot_is_due(window_id window, bool is_free, given_image *image);

// Tells, on the zone of the call that presents, why that may take longer than usual.
static inline void note_screenshot(judder_zone present) {
    judder_zone_int(present, "screenshot", 1);
}

#endif
