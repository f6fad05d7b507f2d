// Tracy's functions for the process, its threads and its fibers.
#include <inttypes.h>
#include <stdio.h>

#include <judder/compat/judder_tracy_functions.h>

#include "cache.h"
#include "texts.h"

// Judder needs no start. But programs ask whether they have made one.
static atomic_bool is_started;

void ___tracy_startup_profiler(void) { is_started = true; }

void ___tracy_shutdown_profiler(void) { is_started = false; }

int32_t ___tracy_profiler_started(void) { return is_started; }

int32_t ___tracy_connected(void) { return judder_is_recording(); }

int64_t ___tracy_get_time(void) { return judder_now_ns(); }

// Each call adds a text, where a tag would replace the one before.
void ___tracy_emit_message_appinfo(const char *text, size_t size) {
    static atomic_uint count;
    unsigned number = ++count;
    char key[32];
    snprintf(key, sizeof key, number == 1 ? "app_info" : "app_info_%u", number);
    made_text made;
    judder_tag(key, jd_tracy_terminate(&made, text, size));
    jd_tracy_free_text(&made);
}

// ---- Sampling, which `judder record --sample` starts and the program cannot

int ___tracy_begin_sampling_profiling(void) { return 0; }

void ___tracy_end_sampling_profiling(void) {}

int ___tracy_begin_sampling_profiler(void) { return 0; }

void ___tracy_end_sampling_profiler(void) {}

// ---- Threads

void ___tracy_init_thread(void) {}

void judder_tracy_name_thread_(const char *name, int32_t group) {
    char numbered[32];
    if (group) snprintf(numbered, sizeof numbered, "Group %" PRId32, group);
    judder_thread_name(name, group ? numbered : NULL);
}

void ___tracy_set_thread_name(const char *name) { judder_thread_name(name, NULL); }

// ---- Fibers, each of which is the address of its name

static cache fibers;

static judder_fiber fiber_called(const char *name) {
    cache_entry *known = cache_find(&fibers, (uintptr_t)name);
    if (known) return known->fiber;
    judder_fiber fiber = judder_fiber_at(name, name);
    cache_entry *added = fiber.id_ ? cache_claim(&fibers, (uintptr_t)name) : NULL;
    if (added) {
        added->fiber = fiber;
        added->is_ready = true;
    }
    return fiber;
}

void ___tracy_fiber_enter(const char *fiber) { judder_fiber_switch(fiber_called(fiber)); }

void ___tracy_fiber_leave(void) { judder_fiber_switch(JUDDER_NO_FIBER); }
