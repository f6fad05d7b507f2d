// What Linux knows about the calling thread, and its signals and scheduling.
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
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

// The raw calls here and below are no cancellation points, as their wrappers are.
void jd_os_back_off(int times) {
    syscall(SYS_nanosleep, &(struct timespec){0, 1000L << LESSER(times, 14)}, NULL);
}

void jd_os_yield(void) { jd_os_back_off(0); }

size_t jd_os_read_file(const char *path, char *text, size_t size) {
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long got = file >= 0 ? syscall(SYS_read, file, text, size - 1) : 0;
    if (file >= 0) syscall(SYS_close, file);
    text[GREATER(got, 0)] = 0;
    return (size_t)GREATER(got, 0);
}

_Static_assert(sizeof(signal_guard) >= sizeof(sigset_t), "the guard holds a signal set");

// Signals that report a fault cannot wait, and would kill the process if they were blocked.
void jd_os_block_signals(signal_guard *guard) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t most, before;
    sigfillset(&most);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&most, faults[i]);
    sigemptyset(&before);
    pthread_sigmask(SIG_BLOCK, &most, &before);
    memcpy(guard, &before, sizeof before);
}

void jd_os_restore_signals(const signal_guard *guard) {
    sigset_t before;
    memcpy(&before, guard, sizeof before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void read_main_thread_name(char name[OS_NAME_SIZE + 1]) {
    size_t size = jd_os_read_file("/proc/self/comm", name, OS_NAME_SIZE + 1);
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
