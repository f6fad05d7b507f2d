// staged_images TRACE writes six frames. The first has a sound picture, and the rest forged ones.
#include <stdlib.h>

#include "features/images/images.h"
#include "features/images/jpeg.h"
#include "stage.h"

enum { SIDE = 16, HUGE_SIDE = 2000 };

static uint32_t set;

static void add_frame(uint32_t side, const char *jpeg) {
    static int64_t start;
    writer_zone(writer, set, catalog_add_named_site(all, "default"), start, start + 10 * MS);
    writer_event(writer, &frame_image_events, &(frame_image){start, set, side, side, 1, jpeg});
    start += 10 * MS;
}

int main(int argc, char **argv) {
    if (argc < 2 || !open_stage(argv[1], 1, (writer_options){0})) return 1;
    set = track(TRACK_FRAMES, "default", (catalog_track){0});
    uint8_t *black = jd_alloc((size_t)HUGE_SIDE * HUGE_SIDE, IMAGE_PIXEL_BYTES);
    uint64_t bytes;
    char *small = encode_jpeg(black, (image_size){SIDE, SIDE}, &bytes);
    char *huge = encode_jpeg(black, (image_size){HUGE_SIDE, HUGE_SIDE}, &bytes);
    add_frame(SIDE, small);
    add_frame(SIDE, huge);
    add_frame(HUGE_SIDE, huge);
    add_frame(SIDE, "<img src=x onerror=alert(1)>");
    add_frame(SIDE, "");
    small[40] = 0;
    add_frame(SIDE, small);
    free(black);
    free(small);
    free(huge);
    return !close_stage(60 * MS);
}
