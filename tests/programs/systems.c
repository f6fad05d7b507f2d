// Systems: switched, registered, and in their thousands.
#include "scenario.h"

static int noted(const char *what) { return printf("%s evaluated\n", what); }

static void use_each(void) {
    JUDDER_ZONE("update");
    {
        JUDDER_ZONE_IN("render", "draw");
        JUDDER_ZONE_IN("audio", "mix");
    }
    JUDDER_ZONE_IN("ai", "think");
}

static void each(long number) {
    (void)number;
    JUDDER_FRAME();
    use_each();
    JUDDER_COUNTER_IN("audio", "volume", noted("counter"));
    JUDDER_VALUE_SET("audio", "voices", noted("value"));
    judder_span_end(judder_span_begin("Streams", "audio", "decode"));
    JUDDER_FRAME();
}

static void by_api(long number) {
    (void)number;
    REQUIRE(!judder_system_switch("audio", 0)); // ahead of its first use
    REQUIRE(!judder_system_is_on("audio") && judder_system_is_on("render"));
    use_each();
    REQUIRE(judder_system_switch("audio", 1) && judder_system_is_on("audio"));
    use_each();
    judder_set_systems(" render , ai");
    REQUIRE(!judder_system_is_on("default") && !judder_system_is_on("unheard of"));
    use_each();
    judder_set_systems("");
    use_each();
}

static void inside_zones(long number) {
    (void)number;
    {
        JUDDER_ZONE_IN("audio", "on at its begin");
        judder_system_switch("audio", 0);
        JUDDER_ZONE_IN("audio", "off at its begin");
        make_ticks(1);
    }
    {
        JUDDER_BEGIN_IN(zone, "audio", "off at its begin");
        judder_system_switch("audio", 1);
        make_ticks(2);
        JUDDER_END(zone);
    }
    make_ticks(4);
}

// A span for each system, with every other switched off. The systems of the zones come last.
static void many(long count) {
    char name[32];
    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof name, "system %ld", i);
        judder_system_register(name);
        if (i % 2) judder_system_switch(name, 0);
    }
    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof name, "system %ld", i);
        judder_span_end(judder_span_begin("Spans", name, "span"));
    }
    judder_system_switch("audio", 0);
    use_each();
    printf("%d\n", judder_system_is_on("audio"));
}

static void only_spans(long number) {
    (void)number;
    judder_span_end(judder_span_begin("Streams", "audio", "decode"));
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"each", each}, {"by_api", by_api},         {"inside_zones", inside_zones},
        {"many", many}, {"only_spans", only_spans}, {0}};
    return play_scenario(all, argc, argv);
}
