#include "hooks/linux/marking.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "client/os/elf_note.h"
#include "hooks/linux/area.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/modules.h"

hooks_link marking;

static char counted_path[64]; // of the area; the program may change its environment
static atomic_bool is_wanted;

// ---- The area's counts, which also take the processes that cannot use the rest of it

static stack_copies *borrow_area(void) {
    stack_copies *area = active_area;
    return area ? area : map_area(counted_path);
}

static void return_area(stack_copies *area) {
    if (area != active_area) KERNEL(munmap, area, sizeof *area);
}

static void count_own_client(void) {
    stack_copies *area = marking.forbids_client ? NULL : borrow_area();
    if (!area) return;
    area->own_clients++;
    return_area(area);
}

void tell_of_frame_function(frame_function_flag flag) {
    stack_copies *area = marking.forbids_client ? NULL : borrow_area();
    if (!area) return;
    area->frame_function |= flag;
    return_area(area);
}

void tell_of_sanitizer(void) {
    stack_copies *area = borrow_area();
    if (!area) return;
    if (!marking.linked || area->records_memory) area->sanitized_programs++;
    return_area(area);
}

// ---- The start of a process

static int find_linked_client(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size;
    (void)unused;
    marking.linked = runtime_of_module(module);
    return marking.linked != NULL;
}

void marking_start(const char *area_path, bool is_all_in_environment) {
    for (size_t i = 0; area_path[i] && i < sizeof counted_path - 1; i++)
        counted_path[i] = area_path[i];
    for_each_module(find_linked_client, NULL);
    marking.count_own_client = count_own_client;
    marking.marks_all = is_all_in_environment;
    stack_copies *area = marking.linked ? borrow_area() : NULL;
    if (area) {
        area->linked_clients++;
        marking.marks_all |= area->marks_all != 0;
        if (area->samples_only_unmarked) sampling_area = NULL;
        return_area(area);
    }
    is_wanted = *area_path && (!marking.linked || marking.marks_all);
}

bool may_be_marked(void) { return is_wanted; }

// ---- The marks library

// Its address is NULL unless that library has been preloaded.
extern WRAPPER const marks_services preloaded_marks __asm__(MARKS_SERVICES_SYMBOL)
    __attribute__((weak));

void start_preloaded_marks(char **arguments, char **variables) {
    if (&preloaded_marks && is_wanted) preloaded_marks.start_memory(&marking, arguments, variables);
}

// This library was loaded through the link in a directory below its own.
static const marks_services *load_marks(void) {
    Dl_info self;
    const char *slash = dladdr(counted_path, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (!slash) return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/../" MARKS_LIBRARY, (int)(slash - self.dli_fname),
             self.dli_fname);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const marks_services *services = library ? dlsym(library, MARKS_SERVICES_SYMBOL) : NULL;
    if (!services) dlerror(); // the program must not take the failure for its own
    return services;
}

const marks_services *start_marks(void) {
    const marks_services *services = marking.started;
    if (LIKELY(services)) return services->start() ? services : NULL;
    if (!is_wanted || marking.forbids_client) return NULL;
    int saved = errno;
    services = load_marks();
    bool has_started = services && services->start();
    if (!has_started) is_wanted = false;
    errno = saved;
    return has_started ? services : NULL;
}
