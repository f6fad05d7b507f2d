// Draws the game into memory, since it has no window.
#ifndef GAME_RENDER_H
#define GAME_RENDER_H

#include "ai.h"
#include "world.h"

// One grey pixel for each cell of the terrain.
typedef struct picture {
    uint8_t pixels[TERRAIN_CELLS];
} picture;

void render(picture *screen, job_pool *workers, const terrain *land, const world *scene,
            const squad *guards);
uint32_t picture_checksum(const picture *screen);

#endif
