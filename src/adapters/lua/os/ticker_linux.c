// The kernel's task clock is a precise timer that can leave out the time in system calls, so that
// none is ever interrupted. Where that is refused, a timer on the thread's CPU time stands in. The
// kernel looks at those only on its tick, which comes 100 to 1,000 times a second.
#include "ticker.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <judder/judder.h>

// It is ignored by default, debuggers pass it on in silence, and other profilers take SIGPROF.
enum { TICK_SIGNAL = SIGURG, NS_PER_SECOND = 1000000000 };

typedef enum { STOPPED, BY_TASK_CLOCK, BY_CPU_TIMER } ticker_source;

struct ticker {
    _Atomic ticker_source source;
    _Atomic int64_t period_ns;
    int task_clock;
    timer_t cpu_timer;
};

static _Thread_local ticker self;
static _Atomic(const ticker_hooks *) hooks;
static struct sigaction previous_action;
static pthread_key_t exit_key;
static bool is_installed;

ticker *jd_ticker_own(void) { return &self; }

int64_t jd_ticker_period(const ticker *own) { return own->period_ns; }

// ---- The two sources

static bool open_task_clock(void) {
    struct perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE,
                                     .size = sizeof wanted,
                                     .config = PERF_COUNT_SW_TASK_CLOCK,
                                     .sample_period = (uint64_t)self.period_ns,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    int file = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0) return false;
    self.task_clock = file;
    self.source = BY_TASK_CLOCK;
    if (fcntl(file, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0 &&
        fcntl(file, F_SETSIG, TICK_SIGNAL) == 0 && fcntl(file, F_SETFL, O_ASYNC) == 0)
        return true;
    self.source = STOPPED;
    close(file);
    return false;
}

static void wind_cpu_timer(const ticker *own) {
    struct timespec period = {own->period_ns / NS_PER_SECOND, own->period_ns % NS_PER_SECOND};
    timer_settime(own->cpu_timer, 0, &(struct itimerspec){period, period}, NULL);
}

static bool open_cpu_timer(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TICK_SIGNAL,
                             .sigev_value.sival_ptr = &self};
    event._sigev_un._tid = gettid(); // glibc has no other name for it
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self.cpu_timer) != 0) return false;
    self.source = BY_CPU_TIMER;
    wind_cpu_timer(&self);
    return true;
}

void jd_ticker_set_period(ticker *own, int64_t period_ns) {
    if (atomic_exchange(&own->period_ns, period_ns) == period_ns) return;
    if (own->source == BY_TASK_CLOCK) ioctl(own->task_clock, PERF_EVENT_IOC_PERIOD, &period_ns);
    if (own->source == BY_CPU_TIMER) wind_cpu_timer(own);
}

// ---- The process

// How many periods a signal stands for, or 0 if it is not the ticker's.
static int64_t periods_in(const siginfo_t *info) {
    if (info->si_code == POLL_IN)
        return self.source == BY_TASK_CLOCK && info->si_fd == self.task_clock;
    bool is_own = info->si_code == SI_TIMER && info->si_value.sival_ptr == &self;
    return is_own ? 1 + (int64_t)info->si_overrun : 0;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    int64_t periods = periods_in(info);
    if (periods) {
        int saved_errno = errno;
        atomic_load(&hooks)->tick(&self, periods * self.period_ns);
        errno = saved_errno;
    } else if (previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN) {
        if (previous_action.sa_flags & SA_SIGINFO)
            previous_action.sa_sigaction(number, info, context);
        else previous_action.sa_handler(number);
    }
}

static void stop_source(void) {
    ticker_source source = atomic_exchange(&self.source, STOPPED);
    if (source == BY_TASK_CLOCK) close(self.task_clock);
    if (source == BY_CPU_TIMER) timer_delete(self.cpu_timer);
}

static void on_thread_exit(void *own) {
    stop_source();
    atomic_load(&hooks)->thread_exit(own);
}

// The child has its parent's task clock, which goes on ticking there, and none of its timers.
static void after_fork(void) {
    int saved_errno = errno;
    ticker_source source = atomic_exchange(&self.source, STOPPED);
    if (source == BY_TASK_CLOCK) close(self.task_clock);
    if (source == BY_CPU_TIMER || (source == BY_TASK_CLOCK && !open_task_clock())) open_cpu_timer();
    errno = saved_errno;
}

// Another handler that jumped out of a tick would leave it half done, and lua_close() waiting for
// it. Signals that report a fault cannot be held back.
static void fill_with_deferrable(sigset_t *signals) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigfillset(signals);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(signals, faults[i]);
}

// A module that is unloaded must leave no pointer to its code behind. Other threads cannot be
// reached from here, so their timers stay, and raise a signal that is ignored by default.
__attribute__((destructor)) static void uninstall(void) {
    if (!is_installed) return;
    stop_source();
    pthread_key_delete(exit_key);
    struct sigaction present;
    if (sigaction(TICK_SIGNAL, NULL, &present) == 0 && present.sa_sigaction == on_signal)
        sigaction(TICK_SIGNAL, &previous_action, NULL);
}

static void install(void) {
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    fill_with_deferrable(&action.sa_mask);
    is_installed = pthread_key_create(&exit_key, on_thread_exit) == 0 &&
                   pthread_atfork(NULL, NULL, after_fork) == 0 &&
                   sigaction(TICK_SIGNAL, &action, &previous_action) == 0;
}

bool jd_ticker_start(const ticker_hooks *given, int64_t period_ns, bool avoids_perf_events) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (self.source != STOPPED) return true;
    hooks = given;
    pthread_once(&once, install);
    if (!is_installed || pthread_setspecific(exit_key, &self) != 0) return false;

    // Engines often start their workers with every signal blocked.
    sigset_t own_signal;
    sigemptyset(&own_signal);
    sigaddset(&own_signal, TICK_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &own_signal, NULL);
    self.period_ns = period_ns;
    if (avoids_perf_events) return open_cpu_timer();
    if (open_task_clock()) return true;
    judder_log_text(JUDDER_LEVEL_WARNING,
                    "perf_event_open was refused, so Lua is sampled no faster than the kernel's "
                    "tick; 'sysctl kernel.perf_event_paranoid=2' allows it");
    return open_cpu_timer();
}
