#include "record/program.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "event/handover.h"
#include "record/hooks.h"
#include "record/pidfd.h"

// Signals are blocked rather than handled or ignored, so the program inherits what its caller set.
static int take_over_signals(sigset_t *original) {
    static const int watched[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(watched); i++) sigaddset(&set, watched[i]);
    // Under nohup a hangup is not meant to stop anything.
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(&set, SIGHUP);
    int signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);

    // These two turn into errors of write().
    sigaddset(&set, SIGXFSZ);
    sigaddset(&set, SIGPIPE);
    sigprocmask(SIG_BLOCK, &set, original);
    signal(SIGCHLD, SIG_DFL);
    return signals;
}

// Each recorded process costs a descriptor.
static void raise_file_limit(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

void program_watch(program *other, uint32_t pid) {
    *other = (program){
        .pid = pid, .handle = pid ? pidfd_of(pid) : -1, .signals = take_over_signals(NULL)};
    raise_file_limit();
}

bool program_start(program *child, char *const *arguments, const char *recorder, jd_error *error) {
    sigset_t original;
    *child = (program){.is_child = true, .handle = -1, .signals = take_over_signals(&original)};
    // Orphans become this process's children, which shows whether a wrapper left anything running.
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t pid = 0;
    int failure =
        child->signals < 0 || setenv(HANDOVER_VARIABLE, recorder, 1) != 0
            ? errno
            : posix_spawnp(&pid, arguments[0], NULL, &attributes, arguments, hooks_environment());
    posix_spawnattr_destroy(&attributes);
    child->pid = (uint32_t)pid;
    if (failure == ENOENT && !strchr(arguments[0], '/') && access(arguments[0], X_OK) == 0)
        return jd_fail(error, "cannot run %s: it is not on the PATH; did you mean ./%s?",
                       arguments[0], arguments[0]);
    if (failure) return jd_fail(error, "cannot run %s: %s", arguments[0], strerror(failure));

    raise_file_limit(); // the program keeps the one that it was given
    return true;
}

// The children of other threads are the recorder's own helpers.
static void reap(program *child, process_watch *endings) {
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0) {
        process_watch_reaped(endings, (uint32_t)ended, status);
        if ((uint32_t)ended != child->pid) continue;
        child->has_exited = true;
        child->exited_at = jd_monotonic_ns();
        child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    child->has_descendants = ended == 0;
}

void program_poll(program *child, process_watch *endings) {
    if (!child->is_child && child->pid)
        child->has_exited = process_has_ended(child->pid, child->handle);
    for (struct signalfd_siginfo info; read(child->signals, &info, sizeof info) == sizeof info;) {
        if (info.ssi_signo == SIGCHLD) {
            if (child->is_child) reap(child, endings);
            continue;
        }
        if (!child->interruptions++) child->interrupted_at = jd_monotonic_ns();
        child->last_signal = (int)info.ssi_signo;
        // What the terminal sends reaches the program by itself.
        if (child->is_child && !child->has_exited && info.ssi_code != SI_KERNEL)
            kill((pid_t)child->pid, child->last_signal);
    }
}
