// Prints a letter for each argument that is evaluated. The tests build this as C11 and as C++11.
#include <stdio.h>

#include <judder/judder.h>

// Only arguments use these two, so a compiler warns if arguments do not count as used.
static int number(int letter) { return putchar(letter); }

static const char *text(int letter) {
    putchar(letter);
    return "text";
}

int main(void) {
    // Capitals are evaluated only while something records.
    JUDDER_ZONE_DYNAMIC(zone, "default", text('A'));
    JUDDER_BEGIN_DYNAMIC(manual, "default", text('B'));
    JUDDER_END(manual);
    JUDDER_COUNTER("plain", number('C'));
    JUDDER_COUNTER_IN("default", "in", number('D'));
    JUDDER_COUNTER_WITH("default", "with", "ms", number('E'));

    judder_zone_int(zone, "int", number('a'));
    judder_zone_double(zone, "double", number('b'));
    judder_zone_text(zone, "text", text('c'));
    judder_zone_color(zone, number('d') > 0);
    judder_thread_name(text('e'), "group");
    judder_log(JUDDER_LEVEL_INFO, "%d", number('f'));
    judder_log_text(JUDDER_LEVEL_INFO, text('g'));
    judder_bookmark(text('h'));
    const judder_span span = judder_span_begin("track", "default", text('i'));
    judder_span_end(span);
    judder_span_end(judder_thread_span_begin("track", "default", text('j')));
    judder_flow_end(judder_flow_begin(text('k')));
    printf(" clock=%d", judder_now_ns() != 0);
    return 0;
}
