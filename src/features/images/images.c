#include "table/feature.h"

const feature image_feature = {.records = NULL};
