// Marks the allocations of pools of its own. Their addresses are made up.
#include <stdatomic.h>

#include "reloading.h"
#include "scenario.h"

#define APART __attribute__((noinline))

enum { THREADS = 4, CELLS = 8, STEPS = 40000 };

static judder_pool heap = JUDDER_POOL_INITIALIZER("heap");
static char space[1 << 20];
static volatile long result;

// ---- A few addresses that pass from thread to thread as fast as they can

static atomic_bool is_taken[CELLS];
static _Atomic long handed[CELLS]; // the size, once another thread may free it
static _Atomic long count, bytes;

static void *trade(void *seed) {
    unsigned state = *(unsigned *)seed;
    for (int step = 0; step < STEPS; step++) {
        int cell = rand_r(&state) % CELLS;
        if (atomic_exchange(&handed[cell], 0)) {
            judder_freeing(&heap, &space[cell]);
            is_taken[cell] = false;
        }
        if (atomic_exchange(&is_taken[cell], true)) continue;
        long size = 1 + rand_r(&state) % 1000;
        judder_allocated(&heap, &space[cell], (size_t)size);
        handed[cell] = size;
        count++;
        bytes += size;
    }
    return NULL;
}

static void play_trading(long seed) {
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = (unsigned)(seed + i);
        threads[i] = start_thread(trade, &seeds[i]);
    }
    for (int i = 0; i < THREADS; i++) join_thread(threads[i]);
    long leaks = 0, leaked = 0;
    for (int i = 0; i < CELLS; i++) {
        if (handed[i]) leaks++;
        leaked += handed[i];
    }
    printf("{\"count\": %ld, \"bytes\": %ld, \"leaks\": %ld, \"leaked\": %ld}\n", (long)count,
           (long)bytes, leaks, leaked);
}

// ---- A game. It keeps 4 kB more in each of its 64 frames, and has a storm in frame 40.

APART static void cache_chunk(int frame) {
    judder_allocated_with_stack(&heap, &space[frame], 4096);
    result++;
}

APART static void build_mesh(int vertices) {
    for (int i = 0; i < vertices; i++) {
        judder_allocated_with_stack(&heap, &space[1000 + i], 48);
        for (int step = 0; step < 100; step++) result++;
    }
    for (int i = 0; i < vertices; i++) judder_freeing(&heap, &space[1000 + i]);
}

// The number is how many allocations `render` makes in frame 20.
static void play_game(long in_render) {
    judder_thread_name("Main", NULL);
    judder_pool scratch = judder_pool_create("scratch");
    JUDDER_FRAME();
    for (int frame = 0; frame < 64; frame++) {
        {
            JUDDER_ZONE("update");
            cache_chunk(frame);
            for (int i = 0; i < 10; i++) judder_allocated(&scratch, &space[i], 100);
            JUDDER_ZONE("meshes");
            build_mesh(frame == 40 ? 100000 : 3);
        }
        {
            JUDDER_ZONE("render");
            for (long i = 0; frame == 20 && i < in_render; i++)
                judder_allocated(&scratch, &space[100 + i], 8);
            sleep_ms(3);
        }
        judder_freeing_all(&scratch);
        JUDDER_FRAME();
    }
}

// ---- Lives of all lengths, over a third of a second

static void play_lives(long seed) {
    enum { SLOTS = 2000, ROUNDS = 110 };
    static bool is_live[SLOTS];
    unsigned state = (unsigned)seed;
    for (int round = 0; round < ROUNDS; round++) {
        for (int step = 0; step < 300; step++) {
            int slot = rand_r(&state) % (1 + rand_r(&state) % SLOTS);
            if (is_live[slot]) judder_freeing(&heap, &space[slot]);
            else judder_allocated(&heap, &space[slot], (size_t)(1 + rand_r(&state) % 5000));
            is_live[slot] = !is_live[slot];
        }
        sleep_ms(round % 10 ? 2 : 10);
    }
}

// It keeps 1000 bytes in every tenth of 120 frames.
static void play_seeping(long unused) {
    (void)unused;
    JUDDER_FRAME();
    for (int frame = 0; frame < 120; frame++) {
        if (frame % 10 == 0) judder_allocated(&heap, &space[frame], 1000);
        JUDDER_FRAME();
    }
}

// It has no frames, keeps 100 kB more every second, and frees all of that before it exits.
static void play_hoarding(long unused) {
    (void)unused;
    int64_t start = judder_now_ns();
    for (int64_t i = 0; i < 210; i++) {
        judder_allocated(&heap, &space[i], 1000);
        while (judder_now_ns() - start < i * 10000000) sleep_ms(1);
    }
    judder_freeing_all(&heap);
    sleep_ms(5);
}

static void play_mistakes(long unused) {
    (void)unused;
    JUDDER_ZONE("careless");
    cache_chunk(1);
    judder_freeing(&heap, &space[1]);
    judder_freeing(&heap, &space[1]);
    judder_freeing(&heap, &space[2]);
    judder_freeing(&heap, NULL);
    judder_allocated(NULL, space, 1);
    judder_allocated(&heap, &space[3], 30);
    judder_allocated(&heap, &space[3], 31);
    judder_allocated(&heap, &space[4], 40);
    judder_system_switch("memory", 0);
    judder_allocated(&heap, &space[5], 50);
    judder_freeing(&heap, &space[4]);
    // These two frees are sound, though their allocations go unrecorded.
    judder_allocated(&heap, &space[4], 40);
    judder_freeing(&heap, &space[4]);
    judder_allocated(&heap, &space[4], 40);
    judder_system_switch("memory", 1);
    judder_freeing(&heap, &space[4]);
}

// While its recorder is stopped, it loses an allocation and a free. Each space then adds an event.
static void play_losing(long unused) {
    (void)unused;
    judder_allocated(&heap, &space[1], 10);
    judder_freeing(&heap, &space[1]);
    judder_allocated(&heap, &space[2], 20);
    REQUIRE(getchar() != EOF);
    judder_pool filler = judder_pool_create("filler");
    for (int i = 0; i < 12000000; i++) judder_freeing_all(&filler);
    judder_allocated(&heap, &space[1], 11);
    judder_freeing(&heap, &space[2]);
    REQUIRE(puts("lost") > 0 && fflush(stdout) == 0);
    while (getchar() == ' ') judder_freeing_all(&filler);
    judder_freeing(&heap, &space[1]);
    judder_allocated(&heap, &space[2], 21);
}

// ---- Libraries that come in each other's place

static char **words;

static void keep_for_library(void) { cache_chunk((int)result); }

static void play_reloading(long unused) {
    (void)unused;
    call_through_each(words + 3, keep_for_library);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"trading", play_trading},   {"game", play_game},           {"lives", play_lives},
        {"mistakes", play_mistakes}, {"reloading", play_reloading}, {"losing", play_losing},
        {"seeping", play_seeping},   {"hoarding", play_hoarding},   {0}};
    words = argv;
    return play_scenario(all, argc, argv);
}
