// planted COUNT MS TRUTH: a game loop with COUNT hitches of nine kinds in turn, each of MS to 2 MS
// milliseconds. The file TRUTH gets a line for each: frame, kind of excess, kind of evidence or
// "-", and the innermost zone or "-".
//
// Every zone's time varies from frame to frame, and a background thread has long spells of its own,
// which no frame waits for.
#include <semaphore.h>
#include <stdatomic.h>

#include <judder/judder_pthread.h>

#include "scenario.h"

enum { SPACING = 15 };

typedef enum {
    MORE_CALLS,
    SLOW_CALL,
    RARE_PATH,
    NO_ZONE,
    SLOW_PARENT,
    SLEEP,
    LOCK,
    SLOW_JOB,
    SLOW_BESIDE_BACKGROUND,
    NOTHING
} plant;

static const char *const truths[] = {
    [MORE_CALLS] = "more_calls - contact",
    [SLOW_CALL] = "slower_calls - draw",
    [RARE_PATH] = "rare_path - compile",
    [NO_ZONE] = "no_zone - -",
    [SLOW_PARENT] = "slower_calls - physics",
    [SLEEP] = "slower_calls sleeping read",
    [LOCK] = "slower_calls lock lookup",
    [SLOW_JOB] = "slower_calls awaited skin",
    [SLOW_BESIDE_BACKGROUND] = "slower_calls - think",
};

// A thread that does one thing each time it is told to. A length of 0 ends it.
typedef struct {
    const char *name;
    void (*act)(int64_t ns);
    sem_t told, done;
    _Atomic int64_t ns;
} helper;

static judder_mutex cache = JUDDER_MUTEX_INITIALIZER("cache");
static sem_t is_cache_held;
static atomic_bool is_cache_wanted;
static uint64_t luck = 1;

static int64_t vary(int64_t ns) {
    luck = luck * 6364136223846793005u + 1442695040888963407u;
    return ns + (int64_t)((luck >> 33) % (uint64_t)ns);
}

static void spin(int64_t ns) {
    for (int64_t end = judder_now_ns() + ns; judder_now_ns() < end;) continue;
}

static void skin(int64_t ns) {
    JUDDER_ZONE("skin");
    spin(ns);
}

static void evict(int64_t ns) {
    JUDDER_ZONE("evict");
    judder_mutex_lock(&cache);
    sem_post(&is_cache_held);
    // Even on one processor, the frame has to get as far as the lock.
    while (!is_cache_wanted) sleep_ms(0);
    is_cache_wanted = false;
    spin(ns);
    judder_mutex_unlock(&cache);
}

// It sleeps, so as not to take the processor that the frame needs.
static void compress(int64_t ns) {
    JUDDER_ZONE("compress");
    sleep_ms((long)(ns / 1000000));
}

static helper worker = {.name = "Worker", .act = skin}, janitor = {.name = "Janitor", .act = evict},
              background = {.name = "Background", .act = compress};

static void *serve(void *argument) {
    helper *self = argument;
    judder_thread_name(self->name, NULL);
    while (sem_wait(&self->told) == 0 && self->ns) {
        self->act(self->ns);
        sem_post(&self->done);
    }
    return NULL;
}

static void tell(helper *who, int64_t ns) {
    who->ns = ns;
    sem_post(&who->told);
}

static void update(plant now, int64_t extra) {
    JUDDER_ZONE("update");
    {
        JUDDER_ZONE("physics");
        spin(vary(50000) + (now == SLOW_PARENT ? extra : 0));
        for (int64_t left = vary(8) + (now == MORE_CALLS ? extra / 30000 : 0); left; left--) {
            JUDDER_ZONE("contact");
            spin(vary(20000));
        }
    }
    if (now == SLOW_BESIDE_BACKGROUND) tell(&background, 2 * extra);
    {
        JUDDER_ZONE("think");
        spin(vary(150000) + (now == SLOW_BESIDE_BACKGROUND ? extra : 0));
    }
    {
        JUDDER_ZONE_WITH(zone, "default", "read", 0);
        spin(vary(20000));
        if (now == SLEEP) judder_zone_text(zone, "file", "level.pak");
        if (now == SLEEP) sleep_ms((long)(extra / 1000000));
    }
    JUDDER_ZONE("lookup");
    if (now == LOCK) tell(&janitor, extra);
    if (now == LOCK) sem_wait(&is_cache_held);
    if (now == LOCK) is_cache_wanted = true;
    judder_mutex_lock(&cache);
    spin(vary(20000));
    judder_mutex_unlock(&cache);
}

static void render(plant now, int64_t extra) {
    JUDDER_ZONE("render");
    tell(&worker, vary(200000) + (now == SLOW_JOB ? extra : 0));
    for (int i = 0; i < 10; i++) {
        JUDDER_ZONE("draw");
        spin(vary(20000) + (now == SLOW_CALL && i == 6 ? extra : 0));
        if (now != RARE_PATH || i != 3) continue;
        JUDDER_ZONE("compile");
        spin(extra);
    }
    JUDDER_ZONE("gather");
    sem_wait(&worker.done);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 4);
    long count = strtol(argv[1], NULL, 10), least_ms = strtol(argv[2], NULL, 10);
    FILE *truth = fopen(argv[3], "w");
    REQUIRE(truth && least_ms > 0);
    judder_thread_name("Main", NULL);
    sem_init(&is_cache_held, 0, 0);
    helper *helpers[] = {&worker, &janitor, &background};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        sem_init(&helpers[i]->told, 0, 0);
        sem_init(&helpers[i]->done, 0, 0);
        threads[i] = start_thread(serve, helpers[i]);
    }

    for (long frame = 0; frame < (count + 1) * SPACING; frame++) {
        JUDDER_FRAME();
        plant now =
            frame && frame % SPACING == 0 ? (plant)((frame / SPACING - 1) % NOTHING) : NOTHING;
        int64_t extra = vary(least_ms * 1000000);
        if (now != NOTHING) fprintf(truth, "%ld %s\n", frame, truths[now]);
        update(now, extra);
        spin(vary(20000) + (now == NO_ZONE ? extra : 0));
        render(now, extra);
    }
    JUDDER_FRAME();

    for (int i = 0; i < 3; i++) {
        tell(helpers[i], 0);
        join_thread(threads[i]);
    }
    return fclose(truth) != 0;
}
