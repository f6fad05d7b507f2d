#include "client/api.h"

void judder_frame_image(const void *pixels, uint32_t width, uint32_t height, uint32_t frames_ago,
                        int is_bottom_up) {
    (void)pixels, (void)width, (void)height, (void)frames_ago, (void)is_bottom_up;
}
