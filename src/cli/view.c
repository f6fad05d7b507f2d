#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "server/server.h"

enum { MOST_TRACES = 2 };

typedef struct {
    optional_number port;
    bool no_open;
} view_options;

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

// The signals must be blocked. SIGCHLD among them brings the news of `opener`.
static void wait_for_interrupt(const sigset_t *signals, pid_t opener) {
    int received, status;
    while (sigwait(signals, &received) == 0 && received == SIGCHLD)
        if (opener && waitpid(opener, &status, WNOHANG) == opener && status != 0)
            warn_of_no_browser();
}

static bool serve(trace *const *files, size_t count, const view_options *options, jd_error *error) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    server *running = server_start(files, count, (uint16_t)options->port.value, error);
    if (!running) return false;

    jd_print(standard_output(), "%s\n", server_url(running));
    // Without the URL nobody can use the server. finish_output() reports the failure.
    if (fflush(stdout) == 0) {
        if (isatty(STDERR_FILENO))
            warn("serving %s%s%s; Ctrl-C stops", trace_path(files[0]), count > 1 ? " and " : "",
                 count > 1 ? trace_path(files[1]) : "");
        wait_for_interrupt(&signals, options->no_open ? 0 : open_browser(server_url(running)));
    }
    server_stop(running);
    return true;
}

static int run_view(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--port", FLAG_COUNT, offsetof(view_options, port), "N",
         "listen on this port of 127.0.0.1 (default: a free one)", NULL},
        {"--no-open", FLAG_SWITCH, offsetof(view_options, no_open), NULL,
         "only print the URL, and open no browser", NULL},
        {0},
    };
    view_options options = {0};
    size_t wanted = (size_t)parse_command_line(self, (flag_group[]){{flags, &options}, {0}}, words,
                                               count, 1, MOST_TRACES);
    jd_error error;
    if (options.port.value > UINT16_MAX) {
        jd_fail(&error, "--port must be at most %d", UINT16_MAX);
        return refuse_usage(self, &error);
    }
    trace *files[MOST_TRACES] = {0};
    size_t opened = 0;
    for (; opened < wanted; opened++) {
        files[opened] = open_trace(words[opened], false);
        if (!files[opened]) break;
    }
    int status = EXIT_UNUSABLE;
    if (opened == wanted)
        status = serve(files, opened, &options, &error) ? EXIT_OK : refuse(&error);
    for (size_t i = 0; i < opened; i++) close_trace(files[i]);
    return status;
}

const command view_command = {
    "view",
    "Show a trace as a timeline in the browser, or compare two",
    "TRACE [TRACE] [OPTIONS]",
    "run.judder --port 8080 --no-open",
    run_view,
};
