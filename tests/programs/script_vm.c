// A VM that makes its samples up, so that the flame chart is known to the nanosecond.
#include "scenario.h"

enum { MS = 1000000, DEEP = 5000 };

// Any argument adds a stack that is too deep.
int main(int argc, char **argv) {
    (void)argv;
    judder_thread_name("Main", NULL);
    judder_script_site tick = judder_script_site_create("tick", "game.vm", 1),
                       think = judder_script_site_create("think", "ai.vm", 20),
                       draw = judder_script_site_create("<b>draw</b>", NULL, 0), none = {0};
    const judder_script_site thinking[] = {think, none, tick}, drawing[] = {draw, tick};
    static judder_script_site deep[DEEP];
    for (int i = 0; i < DEEP; i++) deep[i] = i == DEEP - 1 ? tick : think;

    int64_t start = judder_now_ns();
    judder_zone zone = judder_script_begin(judder_script_site_create("wait", "game.vm", 7));
    sleep_ms(20);
    JUDDER_END(zone);
    for (int64_t ms = 1; ms <= 4; ms++)
        judder_script_sample("VM", ms < 4 ? thinking : drawing, ms < 4 ? 3 : 2, start + ms * MS,
                             MS);
    judder_script_sample("VM", thinking, 3, start + 2 * (int64_t)MS, MS); // out of order
    judder_script_sample("VM", thinking, 3, start + 12 * (int64_t)MS, 5 * (int64_t)MS);
    judder_script_sample("VM", NULL, 2, start + 13 * (int64_t)MS, MS);
    if (argc > 1) judder_script_sample(NULL, deep, DEEP, start + MS, MS);

    judder_system_switch("script", 0);
    judder_script_sample("VM", thinking, 3, start + 14 * (int64_t)MS, MS);
    return judder_script_is_recording();
}
