// random_zones SEED LINE...: makes random zones on several threads, then runs each console line.
//
// Threads meet at every frame mark, at whatever depth they are, so zones cross frames but no event
// races with a mark. Some threads exit early, and some are still there at the end.
#include <semaphore.h>
#include <stdint.h>

#include "scenario.h"

enum { THREADS = 5, STAYERS = 3, FRAMES = 12, DEEPEST = 5 }; // the main thread is the first stayer

typedef struct {
    uint64_t random;
    int number, frames_left, zones_left;
} player;

static pthread_barrier_t meeting;
static sem_t finished;

static int roll(player *self, int sides) {
    self->random = self->random * 6364136223846793005u + 1442695040888963407u;
    return (int)((self->random >> 33) % (uint64_t)sides);
}

static void meet(player *self) {
    pthread_barrier_wait(&meeting);
    if (!self->number) JUDDER_FRAME();
    pthread_barrier_wait(&meeting);
    self->frames_left--;
    self->zones_left = 1 << roll(self, 11);
}

static void make_zone(player *self, int depth);

static void make_children(player *self, int depth) {
    if (--self->zones_left <= 0 && self->frames_left > 0) meet(self);
    for (int left = depth < DEEPEST ? roll(self, 3) : 0; left > 0; left--)
        make_zone(self, depth + 1);
}

static void make_zone(player *self, int depth) {
    static const char *const names[] = {"load", "größe", "step"};
    int choice = roll(self, 5);
    if (choice == 0) {
        JUDDER_ZONE("step");
        make_children(self, depth);
    } else if (choice == 1) {
        JUDDER_ZONE_IN("physics", "step");
        make_children(self, depth);
    } else if (choice == 2) {
        JUDDER_BEGIN_IN(zone, "physics", "solve");
        make_children(self, depth);
        JUDDER_END(zone);
    } else if (choice == 3) {
        JUDDER_ZONE_DYNAMIC(zone, "default", names[roll(self, 3)]);
        make_children(self, depth);
    } else {
        make_ticks(roll(self, 12));
        JUDDER_VALUE_ADD("physics", "bursts", 1, depth);
    }
}

static void play(player *self) {
    char name[32];
    snprintf(name, sizeof name, "Player %d", self->number);
    judder_thread_name(name, self->number % 2 ? "Odd" : "Even");
    while (self->frames_left > 0) make_zone(self, 0);
}

static void *play_and_leave(void *argument) {
    play(argument);
    return NULL;
}

static void *play_and_stay(void *argument) {
    play(argument);
    sem_post(&finished);
    for (;;) pause();
    return NULL;
}

static void print_line(void *context, const char *line) { fputs(line, context); }

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    static player players[THREADS];
    pthread_t threads[THREADS];
    uint64_t seed = strtoull(argv[1], NULL, 10);
    REQUIRE(pthread_barrier_init(&meeting, NULL, THREADS) == 0 && sem_init(&finished, 0, 0) == 0);
    for (int i = 0; i < THREADS; i++) {
        players[i] = (player){seed * THREADS + (uint64_t)i, i, FRAMES, 100};
        if (i) threads[i] = start_thread(i < STAYERS ? play_and_stay : play_and_leave, &players[i]);
    }
    play(&players[0]);
    for (int i = 1; i < THREADS; i++) {
        if (i < STAYERS) REQUIRE(sem_wait(&finished) == 0);
        else join_thread(threads[i]);
    }
    for (int i = 2; i < argc; i++) {
        REQUIRE(judder_stats_console(argv[i], print_line, stdout));
        putchar('\n');
    }
    return 0;
}
