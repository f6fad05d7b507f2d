// Decides whether this process is marked, and which runtime takes the events.
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/compiler.h"
#include "client/host.h"
#include "client/os.h"
#include "client/os/elf_note.h"
#include "client/process.h"
#include "client/stacks/own_stack.h"
#include "event/handover.h"
#include "event/stack_copies.h"
#include "hooks/link.h"
#include "hooks/marks/linux/slow_calls.h"
#include "hooks/marks/linux/thread_frames.h"
#include "hooks/marks/marks.h"
#include "hooks/marks/screenshots.h"
#include "hooks/memory/memory.h"
#include "hooks/opengl/calls.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED const marks_services services __asm__(MARKS_SERVICES_SYMBOL) = {
    .start = marks_start,
    .call_opengl = call_opengl,
    .ticks = read_client_ticks,
    .is_long_ago = is_long_ago,
    .add_slow_call = add_slow_call,
    .mark_thread_frame = mark_thread_frame,
    .start_memory = start_memory,
    .stand_in_for_allocator = stand_in_for_allocator,
    .open_thread = open_thread_for_memory,
    .stop_memory = stop_memory,
    .forget_code = jd_forget_loaded_code,
};

// Its address is NULL in a process without the hook library.
extern EXPORTED hooks_link hook_library __asm__(HOOKS_LINK_SYMBOL) __attribute__((weak));

static const runtime *host = &jd_own_runtime;
static bool marks_all, takes_screenshots;
static atomic_bool is_marked, has_other_client;
static _Atomic uint64_t loads_seen;

static THREAD_LOCAL bool is_known_thread;
static THREAD_LOCAL uintptr_t outermost_hook; // its place on the stack, or 0

// ---- In the place of two files of the client

// Unlike client/host.c, this starts nothing when the library is loaded.
const runtime *jd_host(void) { return host; }

// A program that knows nothing of Judder keeps its setjmp and longjmp.
void jd_os_watch_jumps(const jump_watcher *watcher) { (void)watcher; }

// ---- Other clients

static int find_other_client(struct dl_phdr_info *module, size_t size, void *is_first) {
    (void)size;
    if (*(bool *)is_first && atomic_exchange(&loads_seen, module->dlpi_adds) == module->dlpi_adds)
        return 1;
    *(bool *)is_first = false;
    const runtime *found = runtime_of_module(module);
    if (found && found != &jd_own_runtime) has_other_client = true;
    return has_other_client;
}

void marks_look_for_clients(void) {
    if (has_other_client) return;
    dl_iterate_phdr(find_other_client, &(bool){true});
    if (has_other_client && !marks_all) is_marked = false;
}

bool marks_share_process(void) { return has_other_client; }

bool marks_has_frame_function(void) { return &hook_library && hook_library.frame_function; }

bool marks_takes_screenshots(void) { return takes_screenshots; }

bool marks_is_marking(void) { return is_marked; }

// A plugin that serves itself is no choice, since it may be unloaded.
static const runtime *choose_runtime(void) {
    const runtime *resident = jd_os_resident_runtime();
    if (resident && resident != &jd_own_runtime) return resident;
    const runtime *linked = &hook_library ? hook_library.linked : NULL;
    return linked && jd_can_serve(linked) ? linked : &jd_own_runtime;
}

// ---- Starting

static void decide(void) {
    hooks_link *link = &hook_library;
    if (!secure_getenv(HANDOVER_VARIABLE) || (link && link->forbids_client)) return;
    marks_all = link ? link->marks_all : getenv(MARKS_ALL_VARIABLE) != NULL;
    takes_screenshots = getenv(SCREENSHOTS_VARIABLE) != NULL;
    marks_look_for_clients();
    if (has_other_client && !marks_all) return;
    if (link) jd_sandbox_flag = &link->forbids_client;
    host = choose_runtime();
    if (link && !has_other_client) {
        link->count_own_client();
        // The child of a fork comes to the recorder as one more client.
        pthread_atfork(link->count_own_client, NULL, NULL);
    }
    is_marked = host->start() != NULL;
    if (!link || !is_marked) return;
    slow_calls_start();
    thread_frames_start();
    link->started = &services;
}

static NEVER_INLINE void meet_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    // First, in case the start calls a hook.
    is_known_thread = true;
    pthread_once(&once, decide);
    if (is_marked && !has_other_client && gettid() == getpid()) judder_thread_name("Main", NULL);
    errno = saved;
}

bool marks_start(void) {
    if (UNLIKELY(!is_known_thread)) meet_thread();
    return is_marked;
}

// ---- One API on top of another

// An exception or a longjmp may have left a hook. One that is called no deeper shows that.
NEVER_INLINE bool marks_enter(void) {
    uintptr_t place = (uintptr_t)CALLERS_STACK();
    if (place < outermost_hook) return false;
    outermost_hook = place;
    return true;
}

void marks_leave(void) { outermost_hook = 0; }
