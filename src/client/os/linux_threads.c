// What Linux knows about the calling thread, and its process.
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/macros.h"
#include "client/os.h"

static char process_name[OS_NAME_SIZE];

uint32_t jd_os_thread_id(void) { return (uint32_t)syscall(SYS_gettid); }

static bool is_main_thread(void) { return jd_os_thread_id() == (uint32_t)getpid(); }

// The raw call is no cancellation point, as its wrapper is.
void jd_os_back_off(int times) {
    syscall(SYS_nanosleep, &(struct timespec){0, 1000L << LESSER(times, 14)}, NULL);
}

// A server may write its title over its arguments before it forks. The name then points into the
// middle of that, so the children get a copy from the time of the first call.
const char *jd_os_program_name(void) {
    static const char *source;
    static char copy[NAME_MAX + 1];
    if (source == program_invocation_short_name) return copy;
    source = program_invocation_short_name;
    size_t length = 0;
    for (; length < NAME_MAX && source[length]; length++) copy[length] = source[length];
    copy[length] = 0;
    return copy;
}

// A main thread that has called pthread_exit() stays behind as a zombie, and is counted.
bool jd_os_is_last_thread(void) {
    enum { STATE_FIELD = 3, THREADS_FIELD = 20 };
    char status[512];
    jd_read_small_file("/proc/self/stat", status, sizeof status);
    const char *at = strrchr(status, ')');
    if (!at || strncmp(at, ") Z", 3) != 0) return false;
    for (int field = STATE_FIELD; at && field <= THREADS_FIELD; field++) at = strchr(at + 1, ' ');
    return at && strtol(at, NULL, 10) <= 2;
}

void jd_os_name_thread(const char *name) { prctl(PR_SET_NAME, name); }

static void read_main_thread_name(char name[OS_NAME_SIZE + 1]) {
    size_t size = jd_read_small_file("/proc/self/comm", name, OS_NAME_SIZE + 1);
    if (size) name[size - 1] = 0; // a newline
}

void jd_os_note_process_name(void) {
    if (is_main_thread()) prctl(PR_GET_NAME, process_name);
}

void jd_os_thread_name(char name[OS_NAME_SIZE]) {
    char inherited[OS_NAME_SIZE + 1] = "";
    name[0] = 0;
    prctl(PR_GET_NAME, name);
    bool is_new = strcmp(name, process_name) != 0;
    if (is_new && (!is_main_thread() || !process_name[0])) read_main_thread_name(inherited);
    if (!is_new || strcmp(name, inherited) == 0) name[0] = 0;
}

static uint32_t kibibytes(uint64_t bytes) { return (uint32_t)LESSER(bytes >> 10, UINT32_MAX); }

void jd_os_describe_thread(segment_stream *stream) {
    struct sched_param scheduling = {0};
    struct rlimit stack;
    stream->cpu = (int16_t)sched_getcpu();
    stream->nice = (int8_t)getpriority(PRIO_PROCESS, 0); // on Linux, that of the thread
    syscall(SYS_sched_getparam, 0, &scheduling);
    stream->realtime_priority = (uint8_t)scheduling.sched_priority;
    if (!is_main_thread()) stream->stack_address = (uintptr_t)__builtin_frame_address(0);
    else if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur != RLIM_INFINITY)
        stream->stack_kib = kibibytes(stack.rlim_cur);
}

uint32_t jd_os_stack_kib(void) {
    pthread_attr_t attributes;
    size_t size = 0;
    if (is_main_thread() || pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return kibibytes(size);
}
