#include "hooks/linux/modules.h"

#include <pthread.h>

#include "client/os/elf_modules.h"
#include "hooks/linux/machine.h"

// From glibc 2.32 on.
extern char has_had_one_thread __asm__("__libc_single_threaded") __attribute__((weak));

static size_t count_at_start;
static bool has_lost_threads;

static void follow_fork(void) {
    if (!&has_had_one_thread || !has_had_one_thread) has_lost_threads = true;
}

void modules_start(void) {
    count_at_start = count_modules();
    pthread_atfork(NULL, NULL, follow_fork);
}

bool may_ask_loader(void) { return !has_lost_threads; }

void for_each_module(module_visitor *visit, void *context) {
    static _Atomic(any_function *) iterate;
    if (!iterate) iterate = find_in_c_library("dl_iterate_phdr", FIRST_GLIBC_VERSION);
    ((__typeof__(&dl_iterate_phdr))iterate)(visit, context);
}

static int add_module(struct dl_phdr_info *module, size_t size, void *count) {
    (void)module;
    (void)size;
    ++*(size_t *)count;
    return 0;
}

size_t count_modules(void) {
    size_t count = 0;
    for_each_module(add_module, &count);
    return count;
}

static int take_loads(struct dl_phdr_info *module, size_t size, void *loads) {
    (void)size;
    *(uint64_t *)loads = module->dlpi_adds;
    return 1;
}

uint64_t count_loads(void) {
    uint64_t loads = 0;
    for_each_module(take_loads, &loads);
    return loads;
}

typedef struct {
    uintptr_t address;
    size_t passed;
    module_place found;
} place_search;

static int look_for_address(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    place_search *search = context;
    size_t number = ++search->passed;
    const ElfW(Phdr) *part = part_with(module, PT_LOAD, search->address);
    if (!part) return 0;
    search->found =
        (module_place){number, number <= count_at_start, part->p_flags & PF_X, module->dlpi_name};
    return 1;
}

module_place place_of(uintptr_t address) {
    place_search search = {.address = address};
    for_each_module(look_for_address, &search);
    return search.found;
}
