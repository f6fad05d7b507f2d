#include "cli/serving.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"

const flag serving_flags[] = {
    {"--port", FLAG_COUNT, offsetof(serving_options, port), "N",
     .help = "serve the page on this port of 127.0.0.1 (default: a free one)"},
    {"--no-open", FLAG_SWITCH, offsetof(serving_options, no_open), NULL,
     .help = "only print the URL, and open no browser"},
    {0},
};

bool check_serving_options(const serving_options *options, jd_error *error) {
    return options->port.value <= UINT16_MAX ||
           jd_fail(error, "--port must be at most %d", UINT16_MAX);
}

static void warn_of_no_browser(void) {
    warn("cannot open a browser with xdg-open; open the URL above yourself");
}

// The browser gets a session of its own, so that Ctrl-C here leaves it open, and none of our
// standard streams, so that the URL stays all that is printed. Returns 0 if it cannot be started.
static pid_t open_browser(const char *url) {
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
    if (posix_spawnp(&opener, words[0], &actions, &attributes, words, environ) != 0) {
        warn_of_no_browser();
        opener = 0;
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return opener;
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

// Signals are for the caller's thread alone.
static server *start_server(trace_feed *const *feeds, size_t count, uint16_t port,
                            jd_error *error) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    server *running = server_start(feeds, count, port, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return running;
}

bool serving_start(serving *page, trace_feed *const *feeds, size_t count,
                   const serving_options *options, jd_error *error) {
    *page = (serving){.running = start_server(feeds, count, (uint16_t)options->port.value, error)};
    if (!page->running) return false;
    jd_print(standard_output(), "%s\n", server_url(page->running));
    page->has_url = fflush(stdout) == 0;
    return true;
}

void serving_show(serving *page, const serving_options *options) {
    if (page->has_url && !options->no_open)
        page->opener = open_browser(server_opening_url(page->running));
}

void serving_wait(const serving *page) {
    sigset_t signals = awaited_signals();
    int received, status;
    while (page->has_url && sigwait(&signals, &received) == 0 && received == SIGCHLD)
        if (page->opener && waitpid(page->opener, &status, WNOHANG) == page->opener && status != 0)
            warn_of_no_browser();
}
