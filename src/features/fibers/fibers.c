#include "features/fibers/fibers.h"

#include "table/feature.h"

const feature fiber_feature = {
    .events = {&fiber_runs}, .records = &fiber_reader, .clues = &fiber_clues};
