// A program written against release 1.0. It uses all of <judder/judder.h>, and it made the samples
// beside it. Every later release has to compile and record it as it is.
//
//     program                   for `judder record`
//     program file PATH         writes a wire stream
//     program connect ADDRESS   sends one
//     program ring PATH COPY    keeps a ring, and saves a snapshot of it
#include <stdio.h>
#include <string.h>

#include <judder/judder_pthread.h>

enum { FRAMES = 2, STEP_NS = 200000 };

#if JUDDER_VERSION_MAJOR < 1 || JUDDER_VERSION_MINOR < 0 || JUDDER_VERSION_PATCH < 0
#error "this is older than the first release"
#endif

static int64_t later(void) {
    int64_t start = judder_now_ns(), now;
    while ((now = judder_now_ns()) < start + STEP_NS) {
    }
    return now;
}

// ---- A worker, which the main thread waits for

static judder_mutex queue = JUDDER_MUTEX_INITIALIZER("queue");
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;

typedef struct {
    judder_flow flow;
    judder_span span;
    int is_done;
} job;

static void *work(void *argument) {
    job *given = argument;
    judder_thread_name("Worker", "Workers");
    JUDDER_FUNCTION_IN("jobs");
    judder_flow_end(given->flow);
    later();
    judder_span_end(given->span);
    judder_mutex_lock(&queue);
    given->is_done = 1;
    pthread_cond_signal(&finished);
    judder_mutex_unlock(&queue);
    return NULL;
}

static void load(void) {
    JUDDER_ZONE_WITH(zone, "io", "load", 0xe0a030);
    judder_zone_text(zone, "path", "höhle/größe.map");
    judder_zone_int(zone, "bytes", INT64_C(9007199254740993));
    judder_zone_double(zone, "ratio", 0.25);
    job asked = {judder_flow_begin("hand over"), judder_span_begin("Assets", "io", "cave"), 0};
    pthread_t worker;
    judder_mutex_lock(&queue);
    if (pthread_create(&worker, NULL, work, &asked) != 0) return;
    while (!asked.is_done) judder_cond_wait(&finished, &queue);
    judder_mutex_unlock(&queue);
    pthread_join(worker, NULL);
}

// ---- A frame

static void simulate(int frame) {
    JUDDER_FUNCTION();
    JUDDER_FRAME_NAMED("physics");
    JUDDER_BEGIN_IN(step, "physics", "step");
    judder_zone_color(step, 0xff0000);
    JUDDER_COUNTER("bodies", 10 + frame);
    JUDDER_COUNTER_IN("physics", "energy", frame / 4.0);
    JUDDER_COUNTER_WITH("memory", "heap", "bytes", 4096 << frame);
    JUDDER_VALUE_ADD("physics", "contacts", 1, frame);
    JUDDER_VALUE_ADD_WITH("render", "draws", "calls,triangles", 2, 300);
    JUDDER_VALUE_SET("audio", "voices", frame, -2, 3, 4, INT64_MAX);
    JUDDER_VALUE_SET_WITH("audio", "streams", "open", 1);
    later();
    JUDDER_END(step);

    judder_span span = judder_thread_span_begin("Timers", NULL, "cool down");
    JUDDER_BEGIN_DYNAMIC(rule, "ai", frame ? "chase" : "wander");
    later();
    JUDDER_END(rule);
    judder_span_end(span);
}

static void mark_locks(void) {
    static judder_lock world = JUDDER_LOCK_INITIALIZER("world");
    judder_lock navigation = judder_lock_create("navigation");
    JUDDER_BEGIN_WITH(zone, "ai", "plan", 0x3060c0);
    judder_lock_waiting(&world);
    later();
    judder_lock_acquired(&world);
    judder_lock_waiting(&navigation);
    later();
    judder_lock_gave_up(&navigation);
    judder_lock_acquired_shared(&navigation);
    later();
    judder_lock_releasing(&navigation);
    judder_lock_releasing(&world);
    JUDDER_END(zone);
}

static void run_script(void) {
    JUDDER_ZONE_DYNAMIC(zone, "lua", "update");
    if (!judder_script_is_recording()) return;
    judder_script_site stack[] = {judder_script_site_create("think", "npc.lua", 12),
                                  judder_script_site_create("update", "main.lua", 3)};
    judder_zone inner = judder_script_begin(stack[0]);
    judder_script_sample("Lua", stack, 2, later(), STEP_NS);
    JUDDER_END(inner);
}

static void render(judder_gpu_queue graphics, judder_gpu_fence rendered, int frame) {
    JUDDER_ZONE_IN("render", "render");
    if (!judder_gpu_is_recording()) return;
    int64_t submit = later();
    judder_gpu_clock *clock = judder_gpu_clock_create(graphics, 10, 48);
    judder_gpu_clock_calibrate(clock, 0, submit - 500, submit + 500);
    int64_t begin = judder_gpu_clock_ns(clock, STEP_NS / 20), end = later();
    judder_gpu_clock_destroy(clock);

    judder_gpu_work(graphics, submit, begin, end);
    judder_gpu_zone(graphics, "shadows", begin, end);
    judder_gpu_wait(JUDDER_GPU_HOST, rendered, (uint64_t)frame + 1, begin);
    judder_gpu_signal(graphics, rendered, (uint64_t)frame + 1, end);
    judder_gpu_frequency(0, 3e8 * (1 + frame), frame ? 0.5 : JUDDER_GPU_LOAD_UNKNOWN, end);
    later();
}

// ---- The rest

static void print_line(void *context, const char *line) { fprintf(context, "%s\n", line); }

static void print_row(void *context, const judder_stats_row *row) {
    fprintf(context, "%s in %s: %d\n", row->name, row->system, (int)row->count);
}

static int gather_statistics(void) {
    judder_stats_start(JUDDER_STATS_KEEP);
    judder_stats_clear();
    judder_stats_start(JUDDER_STATS_RESET);
    { JUDDER_ZONE_LOGGED("save"); }
    judder_stats_stop();
    return judder_stats_visit("--by zone", print_row, stdout) &&
           judder_stats_console("clear", print_line, stdout);
}

static int switch_systems(void) {
    judder_set_systems("-debris");
    judder_system_register("debris");
    JUDDER_ZONE_LOGGED_IN("debris", "never seen");
    judder_system_switch("debris", 1);
    judder_system_unregister("debris");
    return judder_system_is_on("debris");
}

static int start_capture(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "file") == 0) return judder_capture_to_file(argv[2]);
    if (argc == 3 && strcmp(argv[1], "connect") == 0)
        return judder_capture_to_recorder(argv[2], NULL);
    judder_set_snapshot_policy(0, 0, 0);
    return argc == 1 || (argc == 4 && judder_capture_to_ring(argv[2], 256 << 10));
}

int main(int argc, char **argv) {
    judder_set_printer(print_line, stdout);
    if (!start_capture(argc, argv)) return 2;
    judder_thread_name("Main", NULL);
    judder_gpu_queue graphics = judder_gpu_queue_create(0, "Graphics");
    judder_gpu_fence rendered = judder_gpu_fence_create("rendered");

    JUDDER_BEGIN(start, "start up");
    load();
    judder_bookmark("level loaded");
    printf("Judder %s\n", JUDDER_VERSION);
    judder_log_text(JUDDER_LEVEL_DEBUG, "a \"quoted\", <b>plain</b> text");
    judder_log(JUDDER_LEVEL_WARNING, "%d files are old", 3);
    judder_gpu_lost(graphics, 2);
    JUDDER_END(start);

    JUDDER_FRAME();
    for (int frame = 0; frame < FRAMES; frame++) {
        {
            JUDDER_ZONE("update");
            simulate(frame);
            mark_locks();
            run_script();
        }
        render(graphics, rendered, frame);
        JUDDER_FRAME();
    }

    if (!switch_systems() || !gather_statistics()) return 1;
    if (argc == 4) return !judder_snapshot(argv[3]);
    if (argc == 3) judder_capture_stop();
    else judder_stats_print_at_exit("--depth 1");
    return 0;
}
