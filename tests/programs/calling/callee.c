#include "callee.h"

#include <stdarg.h>

total weigh(int count, ...) {
    va_list pairs;
    va_start(pairs, count);
    total made = {0};
    for (int place = 1; place <= count; place++) {
        made.sum += place * (double)va_arg(pairs, long);
        made.sum += 100 * place * va_arg(pairs, double);
    }
    va_end(pairs);
    return made;
}

double weigh_from_inside(void) { return WEIGH_MANY(weigh).sum; }

void only_for_plugins(void) {}

#ifdef __x86_64__
double add_lanes(four_doubles lanes) { return lanes[0] + lanes[1] + lanes[2] + lanes[3]; }
#endif
