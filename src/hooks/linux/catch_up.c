#include "hooks/linux/catch_up.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hooks/linux/area.h"
#include "hooks/linux/crashes.h"
#include "hooks/linux/next.h"

// From glibc 2.32 on.
extern char has_had_one_thread __asm__("__libc_single_threaded") __attribute__((weak));

static _Atomic uint64_t reported_loads;
// In the child of a fork, a thread that is no longer there may hold the loader's lock.
static bool may_ask_loader = true;

static int take_loads(struct dl_phdr_info *module, size_t size, void *loads) {
    (void)size;
    *(uint64_t *)loads = module->dlpi_adds;
    return 1;
}

static uint64_t count_loads(void) {
    uint64_t loads = 0;
    dl_iterate_phdr(take_loads, &loads);
    return loads;
}

void catch_up_start(void) {
    if (!sampling_area) return;
    reported_loads = count_loads();
    post_notice(COPY_CATCH_UP, 0, false);
}

void catch_up_follow_fork(void) {
    if (!&has_had_one_thread || !has_had_one_thread) may_ask_loader = false;
    if (sampling_area) post_notice(COPY_CATCH_UP, 0, false);
}

// ---- Removing a file

static NEVER_INLINE void before_removal(void) {
    if (!sampling_area || !may_ask_loader || is_unknown_child()) return;
    uint64_t loads = count_loads();
    if (loads == reported_loads) return;
    post_notice(COPY_CATCH_UP, 0, true);
    reported_loads = loads;
}

DECLARE_NEXT(unlink);
WRAPPER int unlink(const char *path) {
    before_removal();
    return NEXT(unlink)(path);
}

DECLARE_NEXT(unlinkat);
WRAPPER int unlinkat(int directory, const char *path, int flags) {
    before_removal();
    return NEXT(unlinkat)(directory, path, flags);
}

DECLARE_NEXT(remove);
WRAPPER int remove(const char *path) {
    before_removal();
    return NEXT(remove)(path);
}

DECLARE_NEXT(rename);
WRAPPER int rename(const char *from, const char *to) {
    before_removal();
    return NEXT(rename)(from, to);
}

DECLARE_NEXT(renameat);
WRAPPER int renameat(int from_directory, const char *from, int to_directory, const char *to) {
    before_removal();
    return NEXT(renameat)(from_directory, from, to_directory, to);
}

DECLARE_NEXT(renameat2);
WRAPPER int renameat2(int from_directory, const char *from, int to_directory, const char *to,
                      unsigned flags) {
    before_removal();
    return NEXT(renameat2)(from_directory, from, to_directory, to, flags);
}

// ---- Leaving

__attribute__((destructor)) void catch_up_before_leaving(void) {
    if (!active_area || is_unknown_child()) return;
    post_skipped_crash();
    if (has_unread_stack()) post_notice(COPY_CATCH_UP, 0, true);
}

#define WRAP_EXIT(function, symbol)                                                                \
    WRAPPER void function(int status) __asm__(symbol);                                             \
    DECLARE_NEXT_AS(function, symbol);                                                             \
    void function(int status) {                                                                    \
        catch_up_before_leaving();                                                                 \
        NEXT(function)(status);                                                                    \
    }

WRAP_EXIT(posix_exit, "_exit")
WRAP_EXIT(iso_exit, "_Exit")
