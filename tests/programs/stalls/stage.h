// Where stalls.cpp plays: with the client's marks, or as an OpenGL program that has none.
#ifndef STALLS_STAGE_H
#define STALLS_STAGE_H

#include <chrono>
#include <vector>

#define APART __attribute__((noinline))
#define STALL(function) (Stall{#function, function})

using Clock = std::chrono::steady_clock;
using Moment = Clock::time_point;

struct Stall {
    const char *name;
    void (*run)(Moment end);
};

// Returns the stalls that only this stage has.
std::vector<Stall> open_stage();
void end_frame();

#endif
