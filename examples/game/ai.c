// Shows arguments, which tell one call of a zone from the next, and a lock that is fought over.
#include "ai.h"

#include <judder/judder_pthread.h>
#include <math.h>

#include "common.h"

// A guard plans within a square of cells around itself, and starts from its middle.
enum { SIGHT = 61, SIGHT_CELLS = SIGHT * SIGHT, MIDDLE = SIGHT_CELLS / 2, ROUTE_LIMIT = 256 };

// How worn the ground is. All guards share it.
typedef struct trails {
    judder_mutex mutex;
    float wear[TERRAIN_CELLS];
} trails;

typedef struct guard {
    int cell;
    int route[ROUTE_LIMIT], route_length; // cells to visit, the next one last
    bool needs_route;
    uint32_t random;
    const terrain *land;
    trails *ground;
    job planning;
} guard;

struct squad {
    job_pool *workers;
    guard members[GUARD_COUNT];
    trails ground;
    int turn;
};

// The terrain's cell at `place` in the guard's square. The terrain wraps around.
static int cell_in_sight(const guard *walker, int place) {
    int offset = (place / SIGHT - SIGHT / 2) * TERRAIN_SIDE + place % SIGHT - SIGHT / 2;
    return (walker->cell + offset + TERRAIN_CELLS) % TERRAIN_CELLS;
}

// Finds the cheapest way from the middle to each place by the Bellman-Ford method: sweep until
// nothing improves. High ground costs more. Returns the number of sweeps.
static int search(const guard *walker, int came_from[SIGHT_CELLS]) {
    static const int neighbours[] = {-1, 1, -SIGHT, SIGHT};
    float cost[SIGHT_CELLS];
    for (int place = 0; place < SIGHT_CELLS; place++) cost[place] = INFINITY;
    cost[MIDDLE] = 0;

    int sweeps = 0;
    for (bool improved = true; improved; sweeps++) {
        improved = false;
        for (int place = SIGHT; place < SIGHT_CELLS - SIGHT; place++) {
            if (place % SIGHT == 0 || place % SIGHT == SIGHT - 1) continue;
            float effort = 0.1F + walker->land->height[cell_in_sight(walker, place)];
            for (int side = 0; side < 4; side++) {
                int from = place + neighbours[side];
                if (cost[from] + effort >= cost[place]) continue;
                cost[place] = cost[from] + effort;
                came_from[place] = from;
                improved = true;
            }
        }
    }
    return sweeps;
}

// A row or column of the square, short of its rim, which the search leaves out.
static int random_line(guard *walker) {
    return 1 + (int)((SIGHT - 2) * random_unit(&walker->random));
}

// Old trails fade while the lock is held, so guards who plan at the same time stand in line.
static void wear_trail(const guard *walker) {
    JUDDER_ZONE_WITH(zone, "ai", "wear trail", COLOR_AI);
    float *wear = walker->ground->wear;
    judder_mutex_lock(&walker->ground->mutex);
    for (int cell = 0; cell < TERRAIN_CELLS; cell++) wear[cell] *= expf(-0.1F * wear[cell]);
    for (int step = 0; step < walker->route_length; step++) wear[walker->route[step]] += 1;
    judder_mutex_unlock(&walker->ground->mutex);
}

static void find_path(void *data) {
    JUDDER_ZONE_WITH(zone, "ai", "find path", COLOR_AI);
    guard *walker = data;
    int came_from[SIGHT_CELLS] = {0};
    // JUDDER_DISABLE does not evaluate arguments, so work that has to happen stays outside them.
    int sweeps = search(walker, came_from);
    judder_zone_int(zone, "sweeps", sweeps);

    int place = random_line(walker) * SIGHT;
    place += random_line(walker);
    walker->route_length = 0;
    for (; place != MIDDLE && walker->route_length < ROUTE_LIMIT; place = came_from[place])
        walker->route[walker->route_length++] = cell_in_sight(walker, place);
    judder_zone_int(zone, "steps", walker->route_length);
    wear_trail(walker);
}

squad *ai_create(job_pool *workers) {
    squad *guards = allocate(1, sizeof *guards);
    guards->workers = workers;
    judder_mutex_init(&guards->ground.mutex, "trails", NULL);
    for (uint32_t i = 0; i < GUARD_COUNT; i++) {
        guard *walker = &guards->members[i];
        walker->random = i;
        walker->ground = &guards->ground;
        walker->cell = (int)(TERRAIN_CELLS * random_unit(&walker->random));
    }
    return guards;
}

void ai_destroy(squad *guards) {
    judder_mutex_destroy(&guards->ground.mutex);
    free(guards);
}

void ai_update(squad *guards, const terrain *land) {
    JUDDER_ZONE_WITH(zone, "ai", "ai", COLOR_AI);
    // Guards take turns to plan, which spreads the cost over frames until an alarm upsets it.
    guards->members[guards->turn].needs_route = true;
    guards->turn = (guards->turn + 1) % GUARD_COUNT;

    int searches = 0;
    for (guard *walker = guards->members; walker < guards->members + GUARD_COUNT; walker++) {
        if (walker->route_length > 0) walker->cell = walker->route[--walker->route_length];
        if (!walker->needs_route) continue;
        walker->land = land;
        job_submit(guards->workers, &walker->planning, find_path, walker);
        searches++;
    }
    JUDDER_COUNTER_IN("ai", "path searches", searches);

    JUDDER_ZONE_WITH(waiting, "ai", "wait for paths", COLOR_WAIT);
    for (guard *walker = guards->members; walker < guards->members + GUARD_COUNT; walker++) {
        if (walker->needs_route) job_wait(guards->workers, &walker->planning);
        walker->needs_route = false;
    }
}

void ai_raise_alarm(squad *guards) {
    judder_log(JUDDER_LEVEL_INFO, "%d guards heard the alarm", GUARD_COUNT);
    for (int i = 0; i < GUARD_COUNT; i++) guards->members[i].needs_route = true;
}

int ai_guard_cell(const squad *guards, int index) { return guards->members[index].cell; }
