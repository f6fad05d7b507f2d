#include "table/feature.h"

const feature tag_feature = {.records = NULL};
