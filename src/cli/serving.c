#include "cli/serving.h"

#include <stdio.h>

#include "cli/command.h"
#include "features/sampling/source_file.h"
#include "os/processes.h"
#include "os/threads.h"

const flag serving_flags[] = {
    {"--port", FLAG_COUNT, offsetof(serving_options, port), "N",
     .help = "serve the page on this port of 127.0.0.1 (default: a free one)"},
    {"--no-open", FLAG_SWITCH, offsetof(serving_options, no_open), NULL,
     .help = "only print the URL, and open no browser"},
    {"--source", FLAG_TEXT, offsetof(serving_options, source), "DIR", .help = SOURCE_FLAG_HELP},
    {0},
};

bool check_serving_options(const serving_options *options, jd_error *error) {
    return options->port.value <= UINT16_MAX ||
           jd_fail(error, "--port must be at most %d", UINT16_MAX);
}

static void warn_of_no_browser(void) {
    warn("cannot open a browser with xdg-open; open the URL above yourself");
}

typedef struct {
    trace_feed *const *feeds;
    size_t count;
    uint16_t port;
    jd_error *error;
    server *running;
} server_launch;

static void start_server(void *context) {
    server_launch *launch = context;
    launch->running = server_start(launch->feeds, launch->count, launch->port, launch->error);
}

bool serving_start(serving *page, trace_feed *const *feeds, size_t count,
                   const serving_options *options, jd_error *error) {
    *page = (serving){0};
    if (!choose_source_directory(options->source, error)) return false;
    server_launch launch = {feeds, count, (uint16_t)options->port.value, error, NULL};
    run_without_signals(start_server, &launch); // they are for the caller's thread alone
    page->running = launch.running;
    if (!page->running) return false;
    jd_print(standard_output(), "%s\n", server_url(page->running));
    page->has_url = fflush(stdout) == 0;
    return true;
}

void serving_show(serving *page, const serving_options *options) {
    if (!page->has_url || options->no_open) return;
    page->opener = open_browser(server_opening_url(page->running));
    if (!page->opener) warn_of_no_browser();
}

void serving_wait(const serving *page) {
    while (page->has_url && !wait_for_interrupt(page->opener)) warn_of_no_browser();
}
