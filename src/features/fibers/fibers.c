#include "store/events/fiber_runs.h"

#include "table/feature.h"

extern const struct record_reader fiber_reader;
extern const struct clue_finder fiber_clues;

const feature fiber_feature = {
    .events = {&fiber_runs}, .records = &fiber_reader, .clues = &fiber_clues};
