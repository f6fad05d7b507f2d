#include "hooks/files/linux/timed_calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "hooks/linux/area.h"
#include "hooks/linux/copies.h"
#include "hooks/linux/machine.h"

// A zone is written when its call is over, so it could not begin before those inside it.
static PER_THREAD bool is_in_outer_call;

// Most calls are over by the first test, which is less than a millisecond on any counter.
static inline bool was_slow(const marks_services *marks, uint64_t began) {
    enum { FEWEST_TICKS = 1 << 14 };
    return UNLIKELY(marks->ticks() - began >= FEWEST_TICKS) && marks->is_long_ago(began);
}

static bool may_add_zone(void) {
    return !is_in_outer_call && !marking.forbids_client && !is_unknown_child();
}

// ---- Paths

// To wait for a pipe, a socket or a device is no file call.
static bool is_stored(const struct stat *facts) {
    return S_ISREG(facts->st_mode) || S_ISDIR(facts->st_mode) || S_ISBLK(facts->st_mode);
}

// Returns false for what is no stored file. The path is empty where there is no /proc.
static bool find_path(int file, char path[PATH_BYTES]) {
    struct stat facts = {0};
    if (KERNEL(fstat, file, &facts) != 0 || !is_stored(&facts)) return false;
    char link[] = "/proc/thread-self/fd/2147483647";
    char *end = link + sizeof "/proc/thread-self/fd/";
    for (int rest = file; rest >= 10; rest /= 10) end++;
    *end = 0;
    for (int rest = file; end[-1] != '/'; rest /= 10) *--end = (char)('0' + rest % 10);
    long size = KERNEL(readlinkat, AT_FDCWD, link, path, PATH_BYTES - 1);
    path[size > 0 ? size : 0] = 0;
    return true;
}

static int descriptor_of(const timed_function *function, long subject) {
    if (function->kind == OF_DESCRIPTOR) return (int)subject;
    const FILE *stream = as_pointer((uintptr_t)subject);
    return stream ? stream->_fileno : -1;
}

// ---- File calls

typedef struct {
    timed_function *function;
    long arguments[5];
    const void *caller;
    const marks_services *marks;
    uint64_t began;
    long result;
} file_call;

// Returns whether it was slow.
static inline ALWAYS_INLINE bool make_call(file_call *call) {
    const long *words = call->arguments;
    word_function *next = (word_function *)next_in_line(call->function->next);
    bool is_timed = !marking.forbids_client; // seccomp's strict mode forbids the counter too
    if (is_timed) call->began = call->marks->ticks();
    call->result = next(words[0], words[1], words[2], words[3], words[4]);
    return is_timed && was_slow(call->marks, call->began);
}

static void add_zone(const file_call *call, const char *path) {
    timed_function *function = call->function;
    int64_t bytes = function->gives_bytes ? call->result : -1;
    if (function->item_size) bytes *= call->arguments[function->item_size];
    call->marks->add_slow_call(
        &(slow_call){&function->site, call->began, path, bytes, call->caller});
}

static NEVER_INLINE void report(const file_call *call) {
    if (!may_add_zone()) return;
    long subject = call->arguments[call->function->subject];
    char path[PATH_BYTES];
    if (call->function->kind != OF_PATH) {
        if (find_path(descriptor_of(call->function, subject), path)) add_zone(call, path);
    } else if (is_readable((uintptr_t)subject)) {
        add_zone(call, as_pointer((uintptr_t)subject));
    }
}

static NEVER_INLINE void close_stream(file_call *call) {
    char path[PATH_BYTES];
    bool has_path =
        may_add_zone() && find_path(descriptor_of(call->function, call->arguments[0]), path);
    if (make_call(call) && has_path) add_zone(call, path);
}

long time_call(long a, long b, long c, long d, long e, timed_function *function) {
    file_call call = {function, {a, b, c, d, e}, CALLERS_CODE(), .marks = marking.started};
    if (function->kind == OF_CLOSING_STREAM) close_stream(&call);
    else if (make_call(&call)) report(&call);
    return call.result;
}

// ---- Outer calls

outer_call begin_outer_call(void) {
    const marks_services *marks = marking.started;
    if (!marks || is_in_outer_call || marking.forbids_client) return (outer_call){0};
    is_in_outer_call = true;
    return (outer_call){marks, marks->ticks()};
}

void end_outer_call(outer_call call, judder_site_ *site, const char *path) {
    if (!call.marks) return;
    is_in_outer_call = false;
    if (was_slow(call.marks, call.began) && may_add_zone())
        call.marks->add_slow_call(&(slow_call){site, call.began, path, .bytes = -1});
}
