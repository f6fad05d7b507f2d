#include "hooks/linux/catch_up.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hooks/files/linux/timed_calls.h"
#include "hooks/linux/area.h"
#include "hooks/linux/crashes.h"
#include "hooks/linux/modules.h"
#include "hooks/linux/next.h"

static _Atomic uint64_t reported_loads;

void catch_up_start(void) {
    if (!sampling_area) return;
    reported_loads = count_loads();
    post_notice(COPY_CATCH_UP, 0, false);
}

void catch_up_follow_fork(void) {
    if (sampling_area) post_notice(COPY_CATCH_UP, 0, false);
}

// ---- Removing a file

static NEVER_INLINE void before_removal(void) {
    if (!sampling_area || !may_ask_loader() || is_unknown_child()) return;
    uint64_t loads = count_loads();
    if (loads == reported_loads) return;
    post_notice(COPY_CATCH_UP, 0, true);
    reported_loads = loads;
}

DECLARE_NEXT(unlink);
DECLARE_TIMED(unlink, "unlink", OF_PATH);
WRAPPER int unlink(const char *path) {
    before_removal();
    return (int)TIMED(unlink, path, 0, 0);
}

DECLARE_NEXT(unlinkat);
DECLARE_TIMED(unlinkat, "unlink", OF_PATH, .subject = 1);
WRAPPER int unlinkat(int directory, const char *path, int flags) {
    before_removal();
    return (int)TIMED(unlinkat, directory, path, flags);
}

DECLARE_NEXT(remove);
DECLARE_TIMED(remove, "unlink", OF_PATH);
WRAPPER int remove(const char *path) {
    before_removal();
    return (int)TIMED(remove, path, 0, 0);
}

DECLARE_NEXT(rename);
DECLARE_TIMED(rename, "rename", OF_PATH, .subject = 1);
WRAPPER int rename(const char *from, const char *to) {
    before_removal();
    return (int)TIMED(rename, from, to, 0);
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
    settle_last_signal();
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
