
#include "cli/command.h"
#include "cli/input.h"
#include "cli/serving.h"
#include "os/processes.h"
#include "os/terminal.h"

enum { MOST_TRACES = 2 };

static serving_options given;

static trace_feed *open_feed(const char *path) {
    trace_feed *growing = input_choices.frames_from ? NULL : feed_follow(path);
    if (growing) return growing;
    trace *file = open_trace(path, false);
    return file ? feed_of(file) : NULL;
}

static int serve(char **paths, trace_feed *const *feeds, size_t count) {
    serving page;
    jd_error error;
    hold_interrupts();
    if (!serving_start(&page, feeds, count, &given, &error)) return refuse(&error);
    if (page.has_url && is_terminal(stderr))
        warn("serving %s%s%s; Ctrl-C stops", paths[0], count > 1 ? " and " : "",
             count > 1 ? paths[1] : "");
    serving_show(&page, &given);
    serving_wait(&page);
    server_stop(page.running);
    return EXIT_OK;
}

static int run_view(const command *self, char **words, int count) {
    size_t wanted = (size_t)count;
    jd_error error;
    if (!check_serving_options(&given, &error)) return refuse_usage(self, &error);
    trace_feed *feeds[MOST_TRACES] = {0};
    size_t opened = 0;
    for (; opened < wanted; opened++) {
        feeds[opened] = open_feed(words[opened]);
        if (!feeds[opened]) break;
    }
    int status = opened == wanted ? serve(words, feeds, opened) : EXIT_UNUSABLE;
    for (size_t i = 0; i < opened; i++) close_trace(feed_end(feeds[i]));
    return status;
}

const command view_command = {
    .name = "view",
    .purpose = "Show a trace as a timeline in the browser, or compare two",
    .usage = "TRACE [TRACE] [OPTIONS]",
    .details = "It serves the page on this machine alone, prints its URL as the first line of "
               "stdout, and runs until Ctrl-C. A trace that is still being written is shown live. "
               "In the page, ? lists the keys.",
    .examples = {{"Open a trace", "run.judder"},
                 {"Compare two", "before.judder after.judder"},
                 {"Only print the URL, as for a tunnel", "run.judder --port 8080 --no-open"}},
    .groups = {{serving_flags, &given}, INPUT_FLAGS},
    .least_words = 1,
    .most_words = MOST_TRACES,
    .run = run_view,
};
