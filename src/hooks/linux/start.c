#include "hooks/linux/start.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "hooks/imports/linux/frame_function.h"
#include "hooks/imports/linux/imports.h"
#include "hooks/linux/area.h"
#include "hooks/linux/catch_up.h"
#include "hooks/linux/dispositions.h"
#include "hooks/linux/environment.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/modules.h"
#include "hooks/linux/threads.h"
#include "hooks/linux/timers.h"

// ---- Other tools, which have signals and threads to themselves

#define IF_LINKED(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))
extern any_function address_sanitizer IF_LINKED("__asan_init"),
    tagged_address_sanitizer IF_LINKED("__hwasan_init"), leak_sanitizer IF_LINKED("__lsan_init"),
    memory_sanitizer IF_LINKED("__msan_init"), thread_sanitizer IF_LINKED("__tsan_init");

static bool is_sanitized(void) {
    return address_sanitizer || tagged_address_sanitizer || leak_sanitizer || memory_sanitizer ||
           thread_sanitizer;
}

// Its waits pass no wrapper. See timers.h.
extern any_function liburing IF_LINKED("io_uring_queue_init");

// The recorder puts this into ASAN_OPTIONS too, for a program that has defaults of its own. Here it
// serves one whose launcher replaces that variable.
WRAPPER const char *address_sanitizer_defaults(void) __asm__("__asan_default_options");
const char *address_sanitizer_defaults(void) { return HOOKS_ASAN_OPTION; }

static bool is_under_valgrind(char *const *variables) {
    return strstr(value_of_variable(variables, "LD_PRELOAD"), "/vgpreload_core");
}

// ---- The life of a process

void stop_hooks(void) {
    if (!active_area) return;
    give_up_timer_signal();
    dispositions_stop();
    update_hidden_signals();
    if (!is_unknown_child()) area_leave();
}

static void follow_fork(void) {
    if (!active_area) return;
    bool may_use_area = area_follow_fork();
    dispositions_follow_fork();
    threads_follow_fork();
    if (may_use_area) catch_up_follow_fork();
    else stop_hooks();
}

// The library is linked to start before all others, whose constructors may start threads or crash.
__attribute__((constructor)) static void start_hooks(int count, char **arguments,
                                                     char **variables) {
    (void)count;
    int saved = errno;
    find_next_functions();
    const char *area_path = value_of_variable(variables, STACK_COPIES_VARIABLE);
    bool has_other_tool = is_sanitized() || is_under_valgrind(variables);
    bool uses_area = !has_other_tool && can_own_dispositions() && area_open(area_path);
    modules_start();
    environment_start(variables);
    marking_start(area_path, *value_of_variable(variables, MARKS_ALL_VARIABLE));
    if (has_other_tool) tell_of_sanitizer();
    frame_function_start(value_of_variable(variables, FRAMES_AT_VARIABLE));
    if (!has_other_tool) start_preloaded_marks(arguments, variables);
    imports_start();
    if (uses_area) {
        catch_up_start();
        dispositions_start(sampling_area && sampling_area->has_timers && !liburing);
        threads_start((uintptr_t)arguments);
        pthread_atfork(NULL, NULL, follow_fork);
    }
    errno = saved;
}
