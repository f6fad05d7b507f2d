// Guards who patrol the terrain, and find their way around its hills on the job pool.
#ifndef GAME_AI_H
#define GAME_AI_H

#include "assets.h"
#include "jobs.h"

enum { GUARD_COUNT = 48 };

typedef struct squad squad;

squad *ai_create(job_pool *workers);
void ai_destroy(squad *guards);

// Moves each guard one cell, and plans a route for those that need one.
void ai_update(squad *guards, const terrain *land);
// Makes every guard need a new route at once.
void ai_raise_alarm(squad *guards);

// The guard's place, as an index into the terrain.
int ai_guard_cell(const squad *guards, int index);

#endif
