// Starts to record the allocator's calls, before any constructor can make one.
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/os.h"
#include "client/os/elf_modules.h"
#include "client/stacks/linux/loaded_code.h"
#include "hooks/marks/marks.h"
#include "hooks/memory/linux/wrapping.h"
#include "hooks/memory/memory.h"

static const bool never;
static bool *wiped_by_fork;
static uintptr_t allocator_start, allocator_size;

PER_THREAD wrapping_state wrapping;
const volatile bool *is_wrapping = &never;
judder_pool heap_pool = JUDDER_POOL_INITIALIZER("malloc");

DECLARE_NEXT_AS(allocator, "malloc");

bool records_memory(void) { return *is_wrapping; }

bool is_in_other_allocator(uintptr_t address) { return address - allocator_start < allocator_size; }

static void find_allocator(void) {
    loaded_module module;
    if (!jd_find_loaded_module((uintptr_t)next_in_line(&next_allocator), &module) ||
        part_with(&module.headers, PT_LOAD, (uintptr_t)getauxval))
        return;
    allocator_start = module.start;
    allocator_size = module.end - module.start;
}

// The client's handler has been registered earlier, and so has run.
static void go_on_in_child(void) { *wiped_by_fork = true; }

// The C library has not started either. It will set these to the same values.
static void anticipate_c_library(char **arguments, char **variables) {
    environ = variables;
    if (!arguments || !arguments[0]) return;
    char *slash = strrchr(arguments[0], '/');
    program_invocation_name = arguments[0];
    program_invocation_short_name = slash ? slash + 1 : arguments[0];
}

void start_memory(hooks_link *link, char **arguments, char **variables) {
    anticipate_c_library(arguments, variables);
    find_next_functions();
    size_t page = getauxval(AT_PAGESZ);
    wiped_by_fork = marks_start() ? jd_os_map(page) : NULL;
    if (!wiped_by_fork) return;
    madvise(wiped_by_fork, page, MADV_WIPEONFORK);
    pthread_atfork(NULL, NULL, go_on_in_child);
    jd_trust_loaded_code();
    find_allocator();
    find_allocator_forms();
    link->records_memory = true;
    *wiped_by_fork = true;
    is_wrapping = wiped_by_fork;
}

// To name a new stack, or to wait for the recorder, takes calls for which the filter may kill.
void stop_memory(void) {
    if (!*is_wrapping) return;
    is_wrapping = &never;
    const runtime *host = recording(NULL);
    if (host) host->record(RECORD_NAMED, (uint64_t[5]){host->string(MEMORY_STOPS_RECORD)}, 5, NULL);
}

// The C library frees after a thread's last destructor. A stream that began only then would never
// be closed.
void open_thread_for_memory(void) {
    if (*is_wrapping && recording(NULL)) jd_host()->thread();
}
