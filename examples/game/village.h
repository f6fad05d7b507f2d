// Villagers, whose logic is a Lua script.
#ifndef GAME_VILLAGE_H
#define GAME_VILLAGE_H

#include "assets.h"

typedef struct village village;

village *village_create(void);
void village_destroy(village *people);

// `frame` counts from the start of the story.
void village_update(village *people, const terrain *land, long frame);

#endif
