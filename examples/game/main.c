// A small game without a window, instrumented with Judder. It plays itself, the same way each time,
// and makes four mistakes that real games make. Each costs it a frame now and then:
//
//   - an explosion adds all of its sparks to the physics at once (world.c)
//   - an alarm has every guard look for a path in the same frame (ai.c)
//   - market day has every villager shop at once, in a script (village.lua)
//   - a teleport needs a terrain that nobody asked the loader for (assets.c)
//
// This file shows frame marks, plain zones and bookmarks. The others each show something more.
#include <errno.h>
#include <inttypes.h>
#include <judder/judder.h>
#include <string.h>
#include <time.h>

#include "ai.h"
#include "assets.h"
#include "common.h"
#include "jobs.h"
#include "render.h"
#include "village.h"
#include "world.h"

enum { WORKER_COUNT = 3, STORY_FRAMES = 300, SECOND_NS = 1000000000, FRAME_NS = 16000000 };

typedef struct options {
    long frames;
    bool pacing;
} options;

typedef struct game {
    job_pool *workers;
    asset_store *assets;
    asset_id level;
    const terrain *land;
    world *scene;
    squad *guards;
    village *people;
    picture *screen;
} game;

// Not judder_now_ns(): that gives zero under JUDDER_DISABLE, and the game needs a clock regardless.
static int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

// Idle time gets a zone too, so that no part of a frame is left unexplained.
static void wait_until(int64_t deadline_ns) {
    JUDDER_ZONE_WITH(zone, "default", "wait for next frame", COLOR_WAIT);
    int64_t left_ns = deadline_ns - clock_ns();
    if (left_ns > 0) nanosleep(&(struct timespec){.tv_nsec = (long)left_ns}, NULL);
}

static void enter_level(game *state, asset_id level) {
    JUDDER_FUNCTION();
    state->land = assets_get(state->assets, level);
    if (level != state->level) assets_unload(state->assets, state->level);
    state->level = level;
    judder_bookmark("level entered");
}

// What the player does, and when. The story starts over after STORY_FRAMES.
static void play_story(game *state, long frame) {
    switch (frame % STORY_FRAMES) {
    case 20: assets_request(state->assets, ASSET_CANYON); break;
    case 80: enter_level(state, ASSET_CANYON); break;   // requested in good time, so it is smooth
    case 170: enter_level(state, ASSET_VOLCANO); break; // the teleport
    case 250: assets_request(state->assets, ASSET_MEADOW); break;
    case 290: enter_level(state, ASSET_MEADOW); break;
    case 50:
    case 210:
        judder_bookmark("explosion");
        world_explode(state->scene);
        break;
    case 120:
    case 270:
        judder_bookmark("alarm");
        ai_raise_alarm(state->guards);
        break;
    default: break;
    }
}

static void update(game *state, long frame) {
    JUDDER_ZONE("update");
    play_story(state, frame);
    world_update(state->scene);
    village_update(state->people, state->land, frame % STORY_FRAMES);
    ai_update(state->guards, state->land);
}

// Returns how many frames took longer than their sixtieth of a second.
static long play(game *state, options chosen) {
    long late_frames = 0;
    for (long frame = 0; frame < chosen.frames; frame++) {
        JUDDER_FRAME();
        int64_t start_ns = clock_ns();
        update(state, frame);
        render(state->screen, state->workers, state->land, state->scene, state->guards);

        int64_t work_ns = clock_ns() - start_ns;
        JUDDER_COUNTER_WITH("default", "frame work", "ms", (double)work_ns / 1e6);
        if (work_ns > FRAME_NS) {
            judder_log(JUDDER_LEVEL_WARNING, "frame %ld missed its deadline", frame);
            late_frames++;
        }
        if (chosen.pacing) wait_until(start_ns + FRAME_NS);
    }
    JUDDER_FRAME(); // a frame runs from one mark to the next, so the last needs one more
    return late_frames;
}

static game start_game(void) {
    JUDDER_FUNCTION();
    game state = {.level = ASSET_MEADOW, .assets = assets_create()};
    assets_request(state.assets, state.level);
    state.workers = job_pool_create("Worker", "Workers", WORKER_COUNT);
    state.scene = world_create();
    state.guards = ai_create(state.workers);
    state.people = village_create();
    state.screen = allocate(1, sizeof(picture));
    enter_level(&state, state.level);
    return state;
}

static void end_game(game *state) {
    JUDDER_FUNCTION();
    free(state->screen);
    village_destroy(state->people);
    ai_destroy(state->guards);
    world_destroy(state->scene);
    job_pool_destroy(state->workers);
    assets_destroy(state->assets);
}

static bool parse_options(int argc, char **argv, options *chosen) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--no-pacing") == 0) {
            chosen->pacing = false;
        } else if (strcmp(argv[i], "--frames") == 0) {
            const char *count = ++i < argc ? argv[i] : "";
            char *end = NULL;
            errno = 0;
            chosen->frames = strtol(count, &end, 10);
            if (errno != 0 || *end != '\0' || chosen->frames < 1) {
                fprintf(stderr, "game: --frames takes a whole number above 0, not '%s'\n", count);
                return false;
            }
        } else {
            fprintf(stderr, "game: unknown argument '%s'\n", argv[i]);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    options chosen = {.frames = STORY_FRAMES, .pacing = true};
    if (!parse_options(argc, argv, &chosen)) {
        fputs("usage: game [--frames N] [--no-pacing]\n", stderr);
        return 2;
    }

    judder_thread_name("Main", NULL);
    game state = start_game();
    long late_frames = play(&state, chosen);
    printf("game: %ld frames, %ld late, last picture %08" PRIx32 "\n", chosen.frames, late_frames,
           picture_checksum(state.screen));
    end_game(&state);
    return 0;
}
