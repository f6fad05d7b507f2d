// What every part of the game shares: zone colours, memory and random numbers.
#ifndef GAME_COMMON_H
#define GAME_COMMON_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLOR_WAIT = 0x8a8f98,
    COLOR_PHYSICS = 0x3f8fd2,
    COLOR_AI = 0x9b6bd3,
    COLOR_RENDER = 0x4caf7d,
    COLOR_TROUBLE = 0xe5533d,
};

// Returns zeroed memory, or ends the game.
static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("game: out of memory\n", stderr);
        abort();
    }
    return memory;
}

// Returns a number in [0, 1) and advances `state`. Each user keeps a state of its own, so that the
// game plays the same however its threads are scheduled.
static inline double random_unit(uint32_t *state) {
    uint32_t bits = *state += 0x9e3779b9U;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return (bits ^ (bits >> 16)) / 4294967296.0;
}

#endif
