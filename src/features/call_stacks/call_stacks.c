#include "table/feature.h"

const feature call_stack_feature = {.records = NULL};
