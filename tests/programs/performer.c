// Makes frames until its input ends, and meanwhile does what each line of the input says:
//
//   thread NAME   starts a thread of the group "Workers", which makes one zone
//   zone NAME     makes a zone of 20 ms
//   open NAME     opens a zone
//   close         closes it
//   counter       sets the counter "bodies"
//   queue         gives the GPU queue "Graphics" some work
#include <stdatomic.h>

#include "scenario.h"

enum { LIFETIME_S = 150 }; // so that a failed test leaves nothing behind for long

static atomic_bool is_over;

static void *make_frames(void *unused) {
    judder_thread_name("Main", NULL);
    while (!is_over) {
        JUDDER_FRAME();
        JUDDER_ZONE("update");
        sleep_ms(16);
    }
    return unused;
}

static void *work(void *name) {
    judder_thread_name(name, "Workers");
    make_ticks(1);
    return NULL;
}

static void use_queue(void) {
    int64_t now = judder_now_ns();
    judder_gpu_work(judder_gpu_queue_create(0, "Graphics"), now - 3000, now - 2000, now - 1000);
}

static void obey(void) {
    for (char line[128]; fgets(line, sizeof line, stdin);) {
        char *name = line;
        const char *order = strsep(&name, " \n");
        name[strcspn(name, "\n")] = '\0';
        if (strcmp(order, "close") == 0) return;
        if (strcmp(order, "thread") == 0) join_thread(start_thread(work, name));
        else if (strcmp(order, "counter") == 0) JUDDER_COUNTER("bodies", 7);
        else if (strcmp(order, "queue") == 0) use_queue();
        else {
            JUDDER_ZONE_DYNAMIC(zone, "default", name);
            if (strcmp(order, "open") == 0) obey();
            else sleep_ms(20);
        }
    }
}

int main(void) {
    alarm(LIFETIME_S);
    judder_thread_name("Input", NULL);
    pthread_t frames = start_thread(make_frames, NULL);
    obey();
    is_over = true;
    join_thread(frames);
    return 0;
}
