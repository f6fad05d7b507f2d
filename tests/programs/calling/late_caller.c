// A plugin that calls the library of callee.h.
#include "callee.h"

double weigh_from_plugin(void) {
    only_for_plugins();
    return WEIGH_MANY(weigh).sum;
}
