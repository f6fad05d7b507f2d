// Memory, signals, hooks and threads, as all POSIX systems have them.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "client/os.h"
#include "client/os/signal_frames.h"

// ---- Memory

void *jd_os_map(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    jd_os_note_mapping(memory, size);
    return memory;
}

void jd_os_unmap(void *memory, size_t size) {
    jd_os_forget_mapping(memory);
    munmap(memory, size);
}

// ---- The process

static pthread_key_t thread_key;
static atomic_bool has_thread_key;
static void (*_Atomic unload_watcher)(bool is_alone);

uint32_t jd_os_process_id(void) { return (uint32_t)getpid(); }

void jd_os_host_name(char name[OS_HOST_SIZE]) {
    memset(name, 0, OS_HOST_SIZE);
    gethostname(name, OS_HOST_SIZE - 1);
}

bool jd_os_watch_forks(void (*before)(void), void (*in_child)(void)) {
    return pthread_atfork(before, NULL, in_child) == 0;
}

bool jd_os_watch_threads(void (*on_exit)(void *)) {
    has_thread_key = pthread_key_create(&thread_key, on_exit) == 0;
    return has_thread_key;
}

void jd_os_watch_thread(void) {
    if (has_thread_key) pthread_setspecific(thread_key, &thread_key);
}

void jd_os_watch_unload(void (*on_unload)(bool is_alone)) { unload_watcher = on_unload; }

// If this copy of the library is inside a plugin that is being unloaded, threads must not call
// into it when they exit. The C library withdraws the fork hook by itself.
__attribute__((destructor(101))) static void unload(void) {
    if (unload_watcher) unload_watcher(false);
    if (atomic_exchange(&has_thread_key, false)) pthread_key_delete(thread_key);
}

// ---- The calling thread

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

enum { SIGNALS = 64 };

static uint64_t blocked_before(const signal_guard *guard) {
    sigset_t set;
    memcpy(&set, guard, sizeof set);
    uint64_t bits = 0;
    for (int number = 1; number <= SIGNALS; number++)
        if (sigismember(&set, number) == 1) bits |= UINT64_C(1) << (number - 1);
    return bits;
}

// It starts with the one found last, since it runs for each event of such a handler.
static bool has_nodefer_handler(void) {
    static atomic_int found_last;
    for (int tried = 0, first = found_last; tried < SIGNALS; tried++) {
        int index = (first + tried) % SIGNALS;
        struct sigaction action;
        if (sigaction(index + 1, NULL, &action) != 0 || !(action.sa_flags & SA_NODEFER)) continue;
        found_last = index;
        return true;
    }
    return false;
}

// A handler runs with its signal blocked, unless it was installed with SA_NODEFER.
bool jd_os_may_be_in_handler(const signal_guard *guard) {
    uint64_t blocked = blocked_before(guard);
    if (blocked && jd_os_may_have_signal_frame(blocked)) return true;
    return jd_os_may_have_signal_frame(UINT64_MAX) && has_nodefer_handler();
}

bool jd_os_allow_cancellation(bool allows) {
    int before;
    pthread_setcancelstate(allows ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, &before);
    return before == PTHREAD_CANCEL_ENABLE;
}

os_errors jd_os_save_errors(void) { return (uint32_t)errno; }

void jd_os_restore_errors(os_errors saved) { errno = (int)saved; }

// ---- Threads of the library's own

_Static_assert(sizeof(pthread_t) <= sizeof(uint64_t), "the handle holds a pthread_t");

static void *run_thread(void *argument) {
    os_thread *thread = argument;
    thread->run();
    thread->has_ended = true;
    jd_futex_wake(&thread->has_ended, 1);
    return NULL;
}

bool jd_os_start_thread(os_thread *thread, void (*run)(void)) {
    *thread = (os_thread){.run = run};
    signal_guard guard;
    pthread_t started;
    jd_os_block_signals(&guard);
    int failure = pthread_create(&started, NULL, run_thread, thread);
    jd_os_restore_signals(&guard);
    if (failure) errno = failure;
    else memcpy(&thread->handle, &started, sizeof started);
    return !failure;
}

bool jd_os_join_thread(os_thread *thread, int64_t patience_ns) {
    pthread_t joined;
    memcpy(&joined, &thread->handle, sizeof joined);
    if (pthread_equal(joined, pthread_self())) return true;
    for (int64_t began = jd_monotonic_ns();
         !thread->has_ended && jd_monotonic_ns() - began < patience_ns;)
        jd_futex_wait(&thread->has_ended, false, 50000000);
    return thread->has_ended && pthread_join(joined, NULL) == 0;
}
