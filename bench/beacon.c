// A game for the live page: 60 frames a second, of 2,000 zones each. For each line of its input, a
// second thread makes a zone whose colour, 0xff00NN for the NNth, it gets only as it ends. It then
// prints when that was, in milliseconds since 1970.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include <judder/judder.h>

enum { FRAME_US = 16000, JOBS = 40, STEPS = 49, BEACON_US = 20000 };

static atomic_int is_over;

static void *play(void *unused) {
    for (; !is_over; usleep(FRAME_US)) {
        JUDDER_FRAME();
        for (int job = 0; job < JOBS; job++) {
            JUDDER_ZONE("job");
            for (int step = 0; step < STEPS; step++) {
                JUDDER_ZONE("step");
            }
        }
    }
    return unused;
}

int main(void) {
    pthread_t game;
    judder_thread_name("Beacons", NULL);
    if (pthread_create(&game, NULL, play, NULL) != 0) return 1;
    char line[16];
    for (uint32_t number = 0; fgets(line, sizeof line, stdin); number++) {
        JUDDER_BEGIN(zone, "beacon");
        usleep(BEACON_US);
        judder_zone_color(zone, 0xff0000 + number);
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        JUDDER_END(zone);
        printf("%.1f\n", (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6);
        fflush(stdout);
    }
    is_over = 1;
    return pthread_join(game, NULL);
}
