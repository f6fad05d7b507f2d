#include "table/feature.h"

const feature fiber_feature = {.records = NULL};
