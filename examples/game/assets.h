// Terrains, the game's assets. A loader thread makes them while the game goes on.
#ifndef GAME_ASSETS_H
#define GAME_ASSETS_H

#include "jobs.h"

enum { TERRAIN_SIDE = 256, TERRAIN_CELLS = TERRAIN_SIDE * TERRAIN_SIDE };

typedef struct terrain {
    float height[TERRAIN_CELLS]; // row by row, each from 0 to 1
} terrain;

typedef enum asset_id { ASSET_MEADOW, ASSET_CANYON, ASSET_VOLCANO, ASSET_COUNT } asset_id;

// All calls on a store come from one thread.
typedef struct asset_store asset_store;

asset_store *assets_create(void);
void assets_destroy(asset_store *store);

// Starts loading, unless the asset is loaded or on its way.
void assets_request(asset_store *store, asset_id id);
// Blocks until the asset is loaded. The terrain is valid until it is unloaded.
const terrain *assets_get(asset_store *store, asset_id id);
void assets_unload(asset_store *store, asset_id id);

#endif
