// Names that are made at run time. With an argument, it renames a zone whose begin lies so many
// zones back.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <judder/judder.h>

static const char words[] = "alphabetagamma";

static void sized(void) {
    JUDDER_ZONE_DYNAMIC(zone, "default", JUDDER_SIZED(words, 5));
    judder_zone_text_sized(zone, "word", words + 5, 4);
    judder_log_text_sized(JUDDER_LEVEL_INFO, words + 9, 3);
    JUDDER_BEGIN_DYNAMIC(inner, "default", JUDDER_SIZED(words + 5, 4));
    JUDDER_END(inner);
}

static void counters_and_frames(void) {
    char name[16];
    for (int i = 0; i < 6; i++) {
        snprintf(name, sizeof name, "queue %d", i % 2);
        JUDDER_COUNTER_DYNAMIC("default", name, "", i);
        JUDDER_FRAME_DYNAMIC(name);
    }
    JUDDER_COUNTER_DYNAMIC("default", JUDDER_SIZED(name, 7), "jobs", 6);
    for (int i = 0; i < 3; i++) {
        JUDDER_FRAME_BEGIN("mixer");
        judder_bookmark("within");
        JUDDER_FRAME_END("mixer");
        judder_bookmark("between");
    }
}

static void child(void) { JUDDER_FUNCTION(); }

static void job(const char *name, long children_before) {
    JUDDER_ZONE_WITH(zone, "default", "job", 0);
    judder_zone_color(zone, 0x123456);
    for (long i = 0; i < children_before; i++) child();
    JUDDER_ZONE("inner");
    JUDDER_ZONE_RENAME(zone, "first thought");
    JUDDER_ZONE_RENAME(zone, name);
    child();
}

static void described(void) {
    judder_site_options options;
    memset(&options, 0, sizeof options);
    options.function = words;
    options.function_size = 9;
    options.file = "lib.rs";
    options.line = 7;
    options.color = 0xabcdef;
    judder_zone outer = judder_site_begin(judder_site_create(&options));
    options.name = "described";
    judder_site site = judder_site_create(&options);
    int64_t start = judder_now_ns();
    judder_zone inner = judder_site_begin(site);
    JUDDER_END(inner);
    JUDDER_END(outer);
    judder_site_gpu_zone(site, judder_gpu_queue_create(0, "queue"), start, judder_now_ns());
}

static void renamed_lock(void) {
    judder_lock lock = JUDDER_LOCK_INITIALIZER("unnamed");
    judder_lock_rename(&lock, words + 9);
    judder_lock_acquired(&lock);
    judder_lock_releasing(&lock);
}

static void numbered(void) {
    for (int i = 0; i < 100; i++) {
        char name[32];
        JUDDER_ZONE_WITH(zone, "default", "step", 0);
        snprintf(name, sizeof name, "%s %d", i % 2 ? "pass" : "frame", i % 2 ? i % 4 : i);
        JUDDER_ZONE_RENAME(zone, name);
        JUDDER_ZONE_RENAME(zone, "");
    }
}

int main(int argc, char **argv) {
    printf("%s\n", judder_is_recording() ? "recording" : "idle");
    if (argc > 2) {
        numbered();
        return 0;
    }
    sized();
    counters_and_frames();
    job("load", 0);
    job("save", argc > 1 ? strtol(argv[1], NULL, 10) : 2);
    job("load", 0);
    described();
    renamed_lock();
    return 0;
}
