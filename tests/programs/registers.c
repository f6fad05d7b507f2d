// Four frames whose registers are known. It is C and C++ at once.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include <judder/judder.h>

static int evaluations;

static int counted(int value) {
    evaluations++;
    return value;
}

static void mix(void) { JUDDER_ZONE_IN("audio", "mix"); }

static void draw(int triangles) {
    JUDDER_ZONE_IN("render", "draw");
    JUDDER_VALUE_ADD_WITH("render", "draws", "calls, triangles", 1, triangles);
}

static void descend(int levels) {
    JUDDER_ZONE("descend");
    if (levels > 1) descend(levels - 1);
}

static void *assist(void *unused) {
    judder_thread_name("Assistant", "Workers");
    draw(1000);
    return unused;
}

static void set_values(int frame) {
    static const int64_t extremes[] = {INT64_MAX, INT64_MIN, (INT64_C(1) << 53) + 1, -1};
    JUDDER_VALUE_SET("audio", "extreme", extremes[frame]);
    JUDDER_VALUE_ADD("audio", "wraps", INT64_MAX);
    if (frame != 1) return;
    JUDDER_VALUE_SET_WITH("audio", "three", "only", 1u, 2.9, '\3');
    JUDDER_VALUE_SET("audio", "four", 1, 2, 3, 4);
    JUDDER_VALUE_ADD_WITH("audio", "five", "a,b,c,d,e", counted(1), -2, 3, -4, counted(5));
}

static void update(int frame) {
    JUDDER_ZONE("update");
    for (int i = 0; i < frame; i++) draw(10);
    if (frame != 2) mix();
    if (frame == 3) descend(3);
    set_values(frame);
}

int main(void) {
    mix();
    JUDDER_BEGIN(level, "level");
    for (int frame = 0; frame < 4; frame++) {
        JUDDER_FRAME();
        update(frame);
        if (frame == 1) mix();
        pthread_t assistant;
        if (frame == 2 && !pthread_create(&assistant, JUDDER_NULL_, assist, JUDDER_NULL_))
            pthread_join(assistant, JUDDER_NULL_);
    }
    JUDDER_FRAME();
    JUDDER_END(level);
    printf("%d evaluations\n", evaluations);
    return 0;
}
