#include "os/processes.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

// ---- This process

void set_environment(const char *name, const char *value) { setenv(name, value, 1); }

bool get_random_bytes(void *into, size_t size) { return getentropy(into, size) == 0; }

void keep_freed_memory(void) {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

// ---- Serving a page

uint32_t open_browser(const char *url) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);

    pid_t opener;
    char *words[] = {(char[]){"xdg-open"}, (char *)url, NULL};
    if (posix_spawnp(&opener, words[0], &actions, &attributes, words, environ) != 0) opener = 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return (uint32_t)opener;
}

static sigset_t awaited_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

void hold_interrupts(void) {
    sigset_t signals = awaited_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    // A recording leaves these blocked.
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGQUIT);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

bool wait_for_interrupt(uint32_t opener) {
    sigset_t signals = awaited_signals();
    int received, status;
    while (sigwait(&signals, &received) == 0 && received == SIGCHLD)
        if (opener && waitpid((pid_t)opener, &status, WNOHANG) > 0 && status != 0) return false;
    return true;
}

// ---- Endings

bool decode_wait_status(int status, uint32_t *code) {
    *code = (uint32_t)(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    return WIFSIGNALED(status);
}

const char *signal_abbreviation(uint32_t number) { return sigabbrev_np((int)number); }

bool signal_is_fault(uint32_t number) {
    return number == SIGILL || number == SIGTRAP || number == SIGABRT || number == SIGBUS ||
           number == SIGFPE || number == SIGSEGV || number == SIGSYS;
}

bool signal_is_stop_request(uint32_t number) {
    return number == SIGHUP || number == SIGINT || number == SIGKILL || number == SIGALRM ||
           number == SIGTERM;
}
