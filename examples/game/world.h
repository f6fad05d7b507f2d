// The physics: boulders that tumble in a turning drum, and the sparks of explosions.
#ifndef GAME_WORLD_H
#define GAME_WORLD_H

#include <chipmunk/chipmunk.h>
#include <stddef.h>

// Metres from the middle of the drum, which is the origin, to its corners.
#define WORLD_RADIUS 20.0

typedef struct world world;

world *world_create(void);
void world_destroy(world *scene);

// Advances by one frame, a sixtieth of a second.
void world_update(world *scene);
void world_explode(world *scene);

size_t world_body_count(const world *scene);
cpVect world_body_position(const world *scene, size_t index);

#endif
