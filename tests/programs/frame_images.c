// Gives frames their pictures. Each is of one colour, which tells its frame, over a white foot.
#include "scenario.h"

static unsigned char *pixels;

// Red is 16 times the frame's number, modulo 256. The last quarter of the rows in memory is white.
static void give(long frame, uint32_t width, uint32_t height, uint32_t frames_ago, int is_flipped) {
    size_t count = (size_t)width * height;
    pixels = realloc(pixels, 4 * count);
    REQUIRE(pixels);
    unsigned char color[4] = {(unsigned char)(16 * frame), 160, 32, (unsigned char)frame};
    for (size_t i = 0; i < count; i++) memcpy(pixels + 4 * i, color, 4);
    size_t foot = (size_t)(height / 4) * width;
    memset(pixels + 4 * (count - foot), 255, 4 * foot);
    judder_frame_image(pixels, width, height, frames_ago, is_flipped);
}

static void play_sizes(long unused) {
    (void)unused;
    static const uint32_t sizes[][2] = {{64, 48},  {1920, 1080}, {33, 17},  {1, 1},
                                        {5000, 2}, {600, 900},   {320, 320}};
    give(0, 8, 8, 0, 0); // before any frame
    JUDDER_FRAME();
    for (long frame = 0; frame < 7; frame++) {
        give(frame, sizes[frame][0], sizes[frame][1], 0, frame == 5);
        JUDDER_FRAME();
    }
}

static void *give_late(void *frame) {
    give(*(long *)frame - 3, 40, 40, 3, 0);
    return NULL;
}

// Another thread has each picture three frames later, as one that reads the GPU does.
static void play_late(long frames) {
    JUDDER_FRAME();
    for (long frame = 0; frame < frames; frame++) {
        join_thread(start_thread(give_late, &frame));
        JUDDER_FRAME();
    }
}

// Frames 0 and 1 have no picture, and neither has frame 9. Frame 6 is by far the longest.
static void play_hitch(long unused) {
    (void)unused;
    JUDDER_FRAME();
    for (long frame = 0; frame < 10; frame++) {
        if (frame >= 2 && frame < 9) give(frame, 640, 360, 0, 0);
        sleep_ms(frame == 6 ? 400 : 10);
        JUDDER_FRAME();
    }
}

static void play_flood(long frames) {
    JUDDER_FRAME();
    give(0, 320, 180, 0, 0);
    for (long frame = 0; frame < frames; frame++) {
        make_ticks(100);
        JUDDER_FRAME();
        judder_frame_image(pixels, 320, 180, 0, 0);
    }
    JUDDER_FRAME();
}

// A program that is still looking for its recorder skips pictures.
static void play_flood_when_told(long frames) {
    make_ticks(1);
    getchar();
    play_flood(frames);
}

static void play_bad_calls(long unused) {
    (void)unused;
    JUDDER_FRAME();
    judder_frame_image(NULL, 8, 8, 0, 0);
    judder_frame_image("", 0, 8, 0, 0);
    judder_frame_image("", 8, (uint32_t)-8, 0, 0);
    give(0, 8, 8, 256, 0);
    JUDDER_FRAME();
}

static void play_frameless(long unused) {
    (void)unused;
    give(0, 8, 8, 0, 0);
}

static void play_death(long unused) {
    (void)unused;
    JUDDER_FRAME();
    JUDDER_FRAME();
    give(1, 8, 8, 0, 0);
    abort();
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {{"sizes", play_sizes},
                                         {"late", play_late},
                                         {"hitch", play_hitch},
                                         {"flood", play_flood},
                                         {"bad_calls", play_bad_calls},
                                         {"frameless", play_frameless},
                                         {"death", play_death},
                                         {"flood_when_told", play_flood_when_told},
                                         {0}};
    int status = play_scenario(scenarios, argc, argv);
    free(pixels);
    return status;
}
