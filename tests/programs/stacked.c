// Attaches stacks to zones and messages. With the argument "mistakes" it does so in a leaked zone,
// and after a zone's end. With "fiber" it does so on a fiber.
#include <string.h>
#include <unistd.h>

#include <judder/judder.h>

#define KEPT __attribute__((noinline))

// Work after a call keeps that from becoming a jump.
static volatile int calls;

// These stand for the wrappers of Tracy's interface: one in a library, and one in a header.
KEPT void ___tracy_log_with_stack(const char *text);  // NOLINT(*-reserved-identifier,cert-dcl*)
KEPT void ___tracy_log_with_stack(const char *text) { // NOLINT(*-reserved-identifier,cert-dcl*)
    judder_log_stack();
    judder_log_text(JUDDER_LEVEL_WARNING, text);
    calls++;
}

static inline __attribute__((always_inline)) void judder_wrapped_stack(judder_zone zone) {
    judder_zone_stack(zone);
}

static KEPT void read_asset(void) {
    JUDDER_ZONE_WITH(zone, "io", "load", 0);
    judder_wrapped_stack(zone); // the zone's line
    judder_zone_int(zone, "bytes", 7);
    usleep(20000);
    ___tracy_log_with_stack("asset is late"); // the message's line
    judder_log_text(JUDDER_LEVEL_INFO, "no stack");
    calls++;
}

static KEPT void enter_level(void) {
    JUDDER_ZONE("level");
    read_asset();
    calls += 2;
}

static KEPT void open_menu(void) {
    JUDDER_ZONE("menu");
    read_asset();
    calls += 3;
}

static KEPT void make_mistakes(void) {
    JUDDER_ZONE("outer");
    JUDDER_BEGIN(leaked, "leaked");
    (void)leaked;
    open_menu();
    JUDDER_BEGIN(ended, "ended");
    JUDDER_END(ended);
    judder_zone_stack(ended);
    calls++;
}

int main(int argc, char **argv) {
    judder_thread_name("Main", NULL);
    if (argc > 1 && strcmp(argv[1], "mistakes") == 0) {
        make_mistakes();
        return 0;
    }
    if (argc > 1 && strcmp(argv[1], "fiber") == 0) {
        JUDDER_ZONE("scheduler");
        judder_fiber_switch(judder_fiber_at(argv, "loader"));
        open_menu();
        judder_fiber_switch(JUDDER_NO_FIBER);
        return 0;
    }
    enter_level();
    open_menu();
    return 0;
}
