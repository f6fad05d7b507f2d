// Shows async spans that end on another thread, and a zone whose name is made at run time.
#include "assets.h"

#include <math.h>

#include "common.h"

enum { OCTAVES = 6, EROSION_PASSES = 64 };

static const char *const asset_names[ASSET_COUNT] = {"meadow", "canyon", "volcano"};

typedef struct asset {
    asset_id id;
    terrain *land; // NULL until requested, then the loader's until `loading` is done
    job loading;
    judder_span span;
} asset;

struct asset_store {
    job_pool *loader;
    asset assets[ASSET_COUNT];
    size_t bytes;
};

// Sums waves, each half as long and half as high as the one before.
static void raise_hills(terrain *land, uint32_t seed) {
    JUDDER_ZONE_IN("loading", "raise hills");
    for (int octave = 0; octave < OCTAVES; octave++) {
        double frequency = ldexp(0.03, octave), amplitude = ldexp(0.25, -octave);
        double phase = 6 * random_unit(&seed), skew = random_unit(&seed);
        for (int cell = 0; cell < TERRAIN_CELLS; cell++) {
            int x = cell % TERRAIN_SIDE, y = cell / TERRAIN_SIDE;
            double wave = sin(frequency * (x + skew * y) + phase) * cos(frequency * y + phase);
            land->height[cell] += (float)(amplitude * (1 + wave));
        }
    }
}

// Lets soil slide from one cell to the other, if the slope between them is too steep to hold.
static void slide(float *from, float *to) {
    const float steepest = 0.01F;
    float slope = *from - *to;
    if (fabsf(slope) <= steepest) return;
    float soil = (slope - copysignf(steepest, slope)) / 4;
    *from -= soil;
    *to += soil;
}

static void erode(terrain *land) {
    JUDDER_ZONE_IN("loading", "erode");
    for (int cell = 0; cell < TERRAIN_CELLS - TERRAIN_SIDE; cell++) {
        float *here = &land->height[cell];
        if ((cell + 1) % TERRAIN_SIDE != 0) slide(here, here + 1);
        slide(here, here + TERRAIN_SIDE);
    }
}

static void load(void *data) {
    const asset *item = data;
    // Each name gets a row of its own in a report. For a value that varies without end, such as
    // an id, use a fixed name and an argument.
    JUDDER_ZONE_DYNAMIC(zone, "loading", asset_names[item->id]);
    raise_hills(item->land, item->id);
    for (int pass = 0; pass < EROSION_PASSES; pass++) erode(item->land);
    judder_span_end(item->span);
}

asset_store *assets_create(void) {
    asset_store *store = allocate(1, sizeof *store);
    store->loader = job_pool_create("Loader", "Streaming", 1);
    return store;
}

void assets_destroy(asset_store *store) {
    job_pool_destroy(store->loader);
    for (int id = 0; id < ASSET_COUNT; id++) free(store->assets[id].land);
    free(store);
}

void assets_request(asset_store *store, asset_id id) {
    asset *item = &store->assets[id];
    if (item->land) return;
    JUDDER_ZONE_IN("loading", "request asset");
    item->id = id;
    item->land = allocate(1, sizeof(terrain));
    store->bytes += sizeof(terrain);
    JUDDER_COUNTER_WITH("loading", "asset memory", "bytes", store->bytes);

    // The span begins here and ends on the loader, so it includes the time spent in the queue.
    item->span = judder_thread_span_begin("Assets", "loading", asset_names[id]);
    job_submit(store->loader, &item->loading, load, item);
}

const terrain *assets_get(asset_store *store, asset_id id) {
    JUDDER_ZONE_WITH(zone, "loading", "wait for asset", COLOR_WAIT);
    judder_zone_text(zone, "asset", asset_names[id]);
    asset *item = &store->assets[id];
    if (!item->land) {
        judder_log(JUDDER_LEVEL_WARNING, "%s is needed but was never requested", asset_names[id]);
        judder_zone_color(zone, COLOR_TROUBLE);
        assets_request(store, id);
    }
    job_wait(store->loader, &item->loading);
    return item->land;
}

void assets_unload(asset_store *store, asset_id id) {
    asset *item = &store->assets[id];
    if (!item->land) return;
    job_wait(store->loader, &item->loading);
    free(item->land);
    item->land = NULL;
    store->bytes -= sizeof(terrain);
    JUDDER_COUNTER_WITH("loading", "asset memory", "bytes", store->bytes);
}
