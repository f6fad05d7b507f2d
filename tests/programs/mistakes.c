// Instrumentation gone wrong. Each scenario ends with zones that must come out right regardless.
#include "scenario.h"

static void forget_end(void) { JUDDER_BEGIN(zone, "forgotten"); }

static void play_missing(long times) {
    for (long i = 0; i < times; i++) {
        JUDDER_ZONE("caller");
        forget_end();
    }
}

// No enclosing zone ever ends, so the leaked ones pile up.
static void play_leak(long times) {
    for (long i = 0; i < times; i++) forget_end();
}

static void play_surplus(long times) {
    JUDDER_ZONE("caller");
    for (long i = 0; i < times; i++) {
        JUDDER_BEGIN(zone, "ended twice");
        JUDDER_END(zone);
        JUDDER_END(zone); // the second end
    }
    make_ticks(1);
}

static void play_crossed(long times) {
    for (long i = 0; i < times; i++) {
        JUDDER_BEGIN(first, "first");
        JUDDER_BEGIN(second, "second");
        JUDDER_END(first);
        JUDDER_END(second);
    }
}

static void *end_zone(void *zone) {
    JUDDER_END(*(judder_zone *)zone);
    return NULL;
}

static void play_other_thread(long times) {
    for (long i = 0; i < times; i++) {
        JUDDER_ZONE("caller");
        JUDDER_BEGIN(zone, "migrant");
        join_thread(start_thread(end_zone, &zone));
    }
}

static void play_late_argument(long times) {
    JUDDER_BEGIN(zone, "over");
    JUDDER_END(zone);
    for (long i = 0; i < times; i++) judder_zone_int(zone, "late", i);
}

static void play_spans(long times) {
    for (long i = 0; i < times; i++) {
        judder_span_begin("Leaky", NULL, "never ended");
        judder_span span = judder_span_begin("Sound", NULL, "ended again");
        judder_span_end(span);
        judder_span_end(span);
    }
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"missing", play_missing},
        {"leak", play_leak},
        {"surplus", play_surplus},
        {"crossed", play_crossed},
        {"other-thread", play_other_thread},
        {"late-argument", play_late_argument},
        {"spans", play_spans},
        {0},
    };
    play_scenario(all, argc, argv);
    JUDDER_ZONE("afterwards");
    make_ticks(5);
    return 0;
}
