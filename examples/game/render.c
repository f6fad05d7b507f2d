// Shows zones that begin and end by hand, for stages that share a scope.
#include "render.h"

#include <math.h>

#include "common.h"

enum { BANDS = 4, BAND_CELLS = TERRAIN_CELLS / BANDS };

typedef struct band {
    picture *screen;
    const terrain *land;
    int first_cell;
    job shading;
} band;

// Lights the ground by the angle between its slope and a sun that stands overhead.
static void shade_band(void *data) {
    JUDDER_ZONE_WITH(zone, "render", "shade band", COLOR_RENDER);
    const band *part = data;
    const float *height = part->land->height;
    for (int cell = part->first_cell; cell < part->first_cell + BAND_CELLS; cell++) {
        float east = 50 * (height[(cell + 1) % TERRAIN_CELLS] - height[cell]);
        float south = 50 * (height[(cell + TERRAIN_SIDE) % TERRAIN_CELLS] - height[cell]);
        float light = 1 / sqrtf(east * east + south * south + 1);
        part->screen->pixels[cell] = (uint8_t)(200 * powf(light, 1 / 2.2F));
    }
}

static void draw_body(picture *screen, cpVect position) {
    double x = TERRAIN_SIDE * (0.5 + position.x / (2 * WORLD_RADIUS));
    double y = TERRAIN_SIDE * (0.5 - position.y / (2 * WORLD_RADIUS));
    if (x >= 0 && x < TERRAIN_SIDE && y >= 0 && y < TERRAIN_SIDE)
        screen->pixels[(int)y * TERRAIN_SIDE + (int)x] = UINT8_MAX;
}

void render(picture *screen, job_pool *workers, const terrain *land, const world *scene,
            const squad *guards) {
    JUDDER_ZONE_WITH(zone, "render", "render", COLOR_RENDER);

    JUDDER_BEGIN_IN(ground, "render", "draw ground");
    band bands[BANDS];
    for (int i = 0; i < BANDS; i++) {
        bands[i] = (band){.screen = screen, .land = land, .first_cell = i * BAND_CELLS};
        job_submit(workers, &bands[i].shading, shade_band, &bands[i]);
    }
    for (int i = 0; i < BANDS; i++) job_wait(workers, &bands[i].shading);
    JUDDER_END(ground);

    JUDDER_BEGIN_IN(sprites, "render", "draw sprites");
    for (size_t i = 0; i < world_body_count(scene); i++)
        draw_body(screen, world_body_position(scene, i));
    for (int i = 0; i < GUARD_COUNT; i++) screen->pixels[ai_guard_cell(guards, i)] = 0;
    JUDDER_VALUE_ADD_WITH("render", "drawn", "bodies,guards", world_body_count(scene), GUARD_COUNT);
    JUDDER_END(sprites);
}

// FNV-1a.
uint32_t picture_checksum(const picture *screen) {
    uint32_t hash = 2166136261U;
    for (int cell = 0; cell < TERRAIN_CELLS; cell++)
        hash = (hash ^ screen->pixels[cell]) * 16777619U;
    return hash;
}
