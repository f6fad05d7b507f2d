// Shows zones around a library that has none, a named frame set, and counters.
#include "world.h"

#include <fcntl.h>
#include <judder/judder.h>
#include <unistd.h>

#include "common.h"

enum { WALLS = 6, BOULDERS = 300, SPARKS = 1700, SPARK_FRAMES = 6, STEPS_PER_FRAME = 2 };

struct world {
    cpSpace *space;
    cpBody *drum;
    cpShape *walls[WALLS];
    cpShape *balls[BOULDERS + SPARKS]; // the boulders, then any sparks; each has its own body
    size_t ball_count;
    int spark_frames_left;
    uint32_t random;
};

static cpShape *add_ball(world *scene, cpVect position, cpVect velocity, double radius) {
    double mass = radius * radius;
    cpBody *body = cpBodyNew(mass, cpMomentForCircle(mass, 0, radius, cpvzero));
    cpBodySetPosition(body, position);
    cpBodySetVelocity(body, velocity);
    cpSpaceAddBody(scene->space, body);

    cpShape *ball = cpSpaceAddShape(scene->space, cpCircleShapeNew(body, radius, cpvzero));
    cpShapeSetFriction(ball, 0.6);
    scene->balls[scene->ball_count++] = ball;
    return ball;
}

static void remove_last_ball(world *scene) {
    cpShape *ball = scene->balls[--scene->ball_count];
    cpBody *body = cpShapeGetBody(ball);
    cpSpaceRemoveShape(scene->space, ball);
    cpSpaceRemoveBody(scene->space, body);
    cpShapeFree(ball);
    cpBodyFree(body);
}

// Debug builds of Chipmunk, Debian's among them, print a banner with their first space.
static cpSpace *create_space_quietly(void) {
    int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
    if (output >= 0 && nowhere >= 0) dup2(nowhere, STDOUT_FILENO);
    cpSpace *space = cpSpaceNew();
    fflush(stdout);
    if (nowhere >= 0) close(nowhere);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    return space;
}

static cpVect drum_corner(int number) {
    return cpvmult(cpvforangle(2 * CP_PI * number / WALLS), WORLD_RADIUS);
}

world *world_create(void) {
    JUDDER_ZONE_IN("physics", "create world");
    world *scene = allocate(1, sizeof *scene);
    scene->space = create_space_quietly();
    cpSpaceUseSpatialHash(scene->space, 0.8, 4000); // cells the size of a boulder
    cpSpaceSetGravity(scene->space, cpv(0, -9.81));

    scene->drum = cpSpaceAddBody(scene->space, cpBodyNewKinematic());
    cpBodySetAngularVelocity(scene->drum, 0.4);
    for (int i = 0; i < WALLS; i++) {
        cpShape *wall = cpSegmentShapeNew(scene->drum, drum_corner(i), drum_corner(i + 1), 1);
        cpShapeSetFriction(wall, 1);
        scene->walls[i] = cpSpaceAddShape(scene->space, wall);
    }

    const int columns = 25;
    for (int i = 0; i < BOULDERS; i++) {
        int column = i % columns, row = i / columns;
        cpVect position = cpv(0.7 * column - 8.4, 0.7 * row - 15.9);
        add_ball(scene, position, cpvzero, 0.3 + 0.1 * random_unit(&scene->random));
    }
    return scene;
}

void world_destroy(world *scene) {
    // Freeing a space still touches its bodies, so it goes first.
    cpSpaceFree(scene->space);
    for (size_t i = 0; i < scene->ball_count; i++) {
        cpBodyFree(cpShapeGetBody(scene->balls[i]));
        cpShapeFree(scene->balls[i]);
    }
    for (int i = 0; i < WALLS; i++) cpShapeFree(scene->walls[i]);
    cpBodyFree(scene->drum);
    free(scene);
}

// The sparks all start at one point. They pass through each other, but the broad phase still has
// to pair each with every other, so the cost grows with the square of their number.
void world_explode(world *scene) {
    JUDDER_ZONE_WITH(zone, "physics", "explode", COLOR_TROUBLE);
    judder_zone_int(zone, "sparks", SPARKS);
    const cpShapeFilter sparks = cpShapeFilterNew(1, CP_ALL_CATEGORIES, CP_ALL_CATEGORIES);
    while (scene->ball_count < BOULDERS + SPARKS) {
        cpVect direction = cpvforangle(2 * CP_PI * random_unit(&scene->random));
        cpVect velocity = cpvmult(direction, 60 + 90 * random_unit(&scene->random));
        cpShapeSetFilter(add_ball(scene, cpv(0, 4), velocity, 0.05), sparks);
    }
    scene->spark_frames_left = SPARK_FRAMES;
}

void world_update(world *scene) {
    JUDDER_ZONE_WITH(zone, "physics", "physics", COLOR_PHYSICS);
    for (int i = 0; i < STEPS_PER_FRAME; i++) {
        JUDDER_FRAME_NAMED("physics"); // steps keep a pace of their own
        JUDDER_ZONE_IN("physics", "step");
        cpSpaceStep(scene->space, 1.0 / (60 * STEPS_PER_FRAME));
    }
    if (scene->ball_count > BOULDERS && --scene->spark_frames_left == 0) {
        JUDDER_ZONE_IN("physics", "remove sparks");
        while (scene->ball_count > BOULDERS) remove_last_ball(scene);
    }
    JUDDER_COUNTER_IN("physics", "bodies", scene->ball_count);
}

size_t world_body_count(const world *scene) { return scene->ball_count; }

cpVect world_body_position(const world *scene, size_t index) {
    return cpBodyGetPosition(cpShapeGetBody(scene->balls[index]));
}
