#include "hooks/opengl/timer.h"

#include <judder/judder_opengl.h>

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"
#include "hooks/marks/marks.h"

enum { GL_GPU_DISJOINT = 0x8FBB };

enum {
    GROUP_LIMIT = 60,     // deeper ones are not timed; the adapter nests 64 zones
    GROUP_NAME_SIZE = 68, // the adapter then cuts it between two characters
    GROUPS_PER_COLLECTION = 512,
    SPARE_NAMES = 1024,
    QUEUE_LIMIT = 64,     // contexts that are timed at one time
    LONG_WAIT_NS = 500000 // beside which a timestamp and a flush cost little
};

struct gpu_timer {
    context_identity context;
    bool has_tried;
    bool was_current;   // when the driver was last asked
    judder_gl *adapter; // NULL unless it is running
    int queue;

    gl_driver driver;
    void (*flush)(void);
    void (*generate_queries)(int count, unsigned *names);
    unsigned char (*is_query)(unsigned name);
    void (*get_integer)(unsigned question, int64_t *answer);

    bool is_in_frame, is_in_list;
    uint32_t groups, timed_groups, uncollected_groups;
    char group_names[GROUP_LIMIT][GROUP_NAME_SIZE];
    bool has_waited_long[FUNCTION_LIMIT]; // in its last call

    // Taken before the adapter's own, and kept for the program. It may also use them unasked, as
    // older versions of OpenGL allow. 0 is one that it has deleted.
    unsigned spare_names[SPARE_NAMES];
    uint32_t spare_count, spares_given;
    bool is_disjoint_for_program, is_disjoint_for_adapter;
};

// Of the adapter's call that is going on, since its functions take no context.
static THREAD_LOCAL gpu_timer *calling;
static atomic_bool is_queue_taken[QUEUE_LIMIT];

// ---- The driver, as the adapter sees it

static void generate_after_spares(int count, unsigned *names) {
    calling->generate_queries(SPARE_NAMES, calling->spare_names);
    calling->spare_count = SPARE_NAMES;
    calling->generate_queries(count, names);
}

static void get_shared_integer(unsigned question, int64_t *answer) {
    calling->get_integer(question, answer);
    if (question != GL_GPU_DISJOINT) return;
    calling->is_disjoint_for_program |= *answer != 0;
    *answer |= calling->is_disjoint_for_adapter;
    calling->is_disjoint_for_adapter = false;
}

static judder_gl_function load_for_adapter(const char *name) {
    judder_gl_function found = calling->driver.find_function(name);
    if (!found) return NULL;
    if (strcmp(name, "glFlush") == 0) calling->flush = found;
    if (strcmp(name, "glGetInteger64v") == 0) {
        FUNCTION_AS(calling->get_integer, found);
        return (judder_gl_function)get_shared_integer;
    }
    bool is_embedded = strcmp(name, "glGenQueriesEXT") == 0;
    if (!is_embedded && strcmp(name, "glGenQueries") != 0) return found;
    FUNCTION_AS(calling->generate_queries, found);
    FUNCTION_AS(calling->is_query,
                calling->driver.find_function(is_embedded ? "glIsQueryEXT" : "glIsQuery"));
    return calling->is_query ? (judder_gl_function)generate_after_spares : NULL;
}

// ---- Starting

static bool ask_if_current(gpu_timer *timer) {
    timer->was_current = (uintptr_t)timer->driver.current_context() == timer->context.handle;
    return timer->was_current;
}

// Any call of EGL clears its last error, so that one is asked only before a swap, which does too.
static bool is_current(gpu_timer *timer) {
    calling = timer;
    return timer->context.is_of_egl ? timer->was_current : ask_if_current(timer);
}

static bool may_issue(gpu_timer *timer) {
    return timer && timer->adapter && !timer->is_in_list && is_current(timer);
}

static void stop_adapter(gpu_timer *timer) {
    judder_gl_abandon(timer->adapter);
    timer->adapter = NULL;
    is_queue_taken[timer->queue] = false;
}

// A context goes on with the queue of one that has gone.
static void start_adapter(gpu_timer *timer) {
    while (timer->queue < QUEUE_LIMIT && atomic_exchange(&is_queue_taken[timer->queue], true))
        timer->queue++;
    if (timer->queue == QUEUE_LIMIT) return;
    char number[16] = "", name[48];
    if (timer->queue) snprintf(number, sizeof number, " %d", timer->queue + 1);
    snprintf(name, sizeof name, "OpenGL%s%s", number, marks_share_process() ? " (hooks)" : "");
    calling = timer;
    timer->adapter = judder_gl_create(&(judder_gl_options){load_for_adapter, .name = name});
    // With no timers it has made no queries, and would only count each frame as lost.
    if (!timer->spare_count) stop_adapter(timer);
}

gpu_timer *timer_create_for(context_identity context) {
    gpu_timer *timer = calloc(1, sizeof *timer);
    if (timer) timer->context = context;
    return timer;
}

void timer_free(gpu_timer *timer) {
    if (timer && timer->adapter) stop_adapter(timer);
    free(timer);
}

static void start_timer(gpu_timer *timer) {
    if (!timer || timer->has_tried || timer->is_in_list || !judder_gpu_is_recording()) return;
    timer->has_tried = true;
    if (find_driver(&timer->context, &timer->driver) && ask_if_current(timer)) start_adapter(timer);
    dlerror(); // no failure of these lookups is the program's
}

// ---- Frames and groups

static void time_groups(gpu_timer *timer, uint32_t depth) {
    for (; timer->timed_groups > depth; timer->timed_groups--) judder_gl_end(timer->adapter);
    while (timer->timed_groups < LESSER(depth, GROUP_LIMIT))
        judder_gl_begin(timer->adapter, timer->group_names[timer->timed_groups++]);
}

void timer_collect(gpu_timer *timer) {
    if (!may_issue(timer)) return;
    judder_gl_collect(timer->adapter);
    timer->uncollected_groups = 0;
}

// A group that spans a swap has a zone in each frame.
static void end_frame(gpu_timer *timer) {
    time_groups(timer, 0);
    if (timer->is_in_frame) judder_gl_end(timer->adapter);
    timer->is_in_frame = false;
}

static void begin_frame(gpu_timer *timer) {
    judder_gl_begin(timer->adapter, "frame");
    timer->is_in_frame = true;
    time_groups(timer, timer->groups);
}

uint64_t timer_swap(gpu_timer *timer, hooked_call *call, int64_t began) {
    if (timer && timer->adapter) ask_if_current(timer);
    if (may_issue(timer)) end_frame(timer);
    uint64_t result = call->pass_on(call);
    if (has_presented(call, result)) start_timer(timer);
    if (!may_issue(timer)) return result;
    judder_gl_waited(timer->adapter, began);
    // A driver with a thread of its own has just caught up with it, so questions cost least now.
    timer_collect(timer);
    if (!timer->is_in_frame) begin_frame(timer);
    return result;
}

void timer_push_group(gpu_timer *timer, const char *name, int length) {
    if (!timer) return;
    if (timer->groups < GROUP_LIMIT)
        snprintf(timer->group_names[timer->groups], GROUP_NAME_SIZE, "%.*s", length,
                 name ? name : "");
    timer->groups++;
    start_timer(timer);
    if (may_issue(timer)) time_groups(timer, timer->groups);
}

void timer_pop_group(gpu_timer *timer) {
    if (!timer || !timer->groups) return;
    timer->groups--;
    if (may_issue(timer)) time_groups(timer, timer->groups);
    if (++timer->uncollected_groups >= GROUPS_PER_COLLECTION) timer_collect(timer);
}

void timer_note_list(gpu_timer *timer, bool is_compiling) {
    if (!timer) return;
    timer->is_in_list = is_compiling;
    if (may_issue(timer)) time_groups(timer, timer->groups);
}

bool timer_is_in_list(const gpu_timer *timer) { return timer && timer->is_in_list; }

// ---- Waits

uint64_t timer_wait(gpu_timer *timer, hooked_call *call) {
    if (!may_issue(timer)) return call->pass_on(call);
    bool *has_waited_long = &timer->has_waited_long[call->row];
    int64_t began = judder_now_ns();
    bool is_timed = timer->is_in_frame && (*has_waited_long || call->function->role == ROLE_FINISH);
    if (is_timed) {
        judder_gl_begin(timer->adapter, call->function->name);
        judder_gl_end(timer->adapter);
        timer->flush();
    }
    uint64_t result = call->pass_on(call);
    if (is_timed) judder_gl_waited(timer->adapter, began);
    *has_waited_long = judder_now_ns() - began >= LONG_WAIT_NS;
    if (*has_waited_long && !timer->is_in_frame) timer_collect(timer);
    return result;
}

// ---- What the program shares with the timer

bool timer_generate_queries(gpu_timer *timer, int count, unsigned *names) {
    if (!timer || !timer->adapter || count <= 0 || !names || !is_current(timer)) return false;
    int given = 0;
    while (given < count && timer->spares_given < timer->spare_count) {
        unsigned name = timer->spare_names[timer->spares_given++];
        if (name && !timer->is_query(name)) names[given++] = name;
    }
    if (given && given < count) timer->generate_queries(count - given, names + given);
    return given > 0;
}

void timer_note_deleted_queries(gpu_timer *timer, int count, const unsigned *names) {
    if (!timer || !names) return;
    unsigned *spares = timer->spare_names;
    for (int i = 0; i < count; i++)
        for (uint32_t k = timer->spares_given; k < timer->spare_count && spares[k] <= names[i]; k++)
            if (spares[k] == names[i]) spares[k] = 0;
}

void timer_share_state(gpu_timer *timer, uint32_t question, uint8_t *answer) {
    if (question != GL_GPU_DISJOINT || !timer || !answer) return;
    timer->is_disjoint_for_adapter |= *answer != 0;
    *answer |= timer->is_disjoint_for_program;
    timer->is_disjoint_for_program = false;
}
