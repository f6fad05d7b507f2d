#include "support/property.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// SplitMix64.
uint64_t roll_bits(dice *luck) {
    uint64_t bits = luck->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

uint32_t roll(dice *luck, size_t sides) { return (uint32_t)(roll_bits(luck) % sides); }

int64_t roll_between(dice *luck, int64_t least, int64_t most) {
    return least + (int64_t)(roll_bits(luck) % (uint64_t)(most - least + 1));
}

int64_t roll_magnitude(dice *luck, unsigned bits) {
    return roll_between(luck, 0, (INT64_C(1) << roll(luck, bits + 1)) - 1);
}

bool one_in(dice *luck, size_t chances) { return roll(luck, chances) == 0; }

static uint64_t running_seed; // 0 between properties

static void print_seed(void) {
    if (running_seed) fprintf(stderr, "Run it again with JUDDER_SEED=%" PRIu64 "\n", running_seed);
    running_seed = 0;
}

// A sanitizer ends the process without going through cmocka.
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak)); // NOLINT

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

void run_property(void **state) {
    const property *claim = *state;
    if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(print_seed);
    uint64_t last = setting("JUDDER_SEED", setting("JUDDER_SEEDS", claim->seeds));
    for (running_seed = setting("JUDDER_SEED", 1); running_seed <= last; running_seed++)
        claim->check(&(dice){running_seed});
    running_seed = 0;
}

int name_failed_seed(void **state) {
    (void)state;
    print_seed();
    return 0;
}
