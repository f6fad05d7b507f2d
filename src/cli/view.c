#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/serving.h"

enum { MOST_TRACES = 2 };

static trace_feed *open_feed(const char *path) {
    trace_feed *growing = input_choices.frames_from ? NULL : feed_follow(path);
    if (growing) return growing;
    trace *file = open_trace(path, false);
    return file ? feed_of(file) : NULL;
}

static int serve(char **paths, trace_feed *const *feeds, size_t count,
                 const serving_options *options) {
    serving page;
    jd_error error;
    hold_interrupts();
    if (!serving_start(&page, feeds, count, options, &error)) return refuse(&error);
    if (page.has_url && isatty(STDERR_FILENO))
        warn("serving %s%s%s; Ctrl-C stops", paths[0], count > 1 ? " and " : "",
             count > 1 ? paths[1] : "");
    serving_show(&page, options);
    serving_wait(&page);
    server_stop(page.running);
    return EXIT_OK;
}

static int run_view(const command *self, char **words, int count) {
    serving_options options = {0};
    size_t wanted = (size_t)parse_command_line(self, (flag_group[]){{serving_flags, &options}, {0}},
                                               words, count, 1, MOST_TRACES);
    jd_error error;
    if (!check_serving_options(&options, &error)) return refuse_usage(self, &error);
    trace_feed *feeds[MOST_TRACES] = {0};
    size_t opened = 0;
    for (; opened < wanted; opened++) {
        feeds[opened] = open_feed(words[opened]);
        if (!feeds[opened]) break;
    }
    int status = opened == wanted ? serve(words, feeds, opened, &options) : EXIT_UNUSABLE;
    for (size_t i = 0; i < opened; i++) close_trace(feed_end(feeds[i]));
    return status;
}

const command view_command = {
    "view",
    "Show a trace as a timeline in the browser, or compare two",
    "TRACE [TRACE] [OPTIONS]",
    "run.judder --port 8080 --no-open",
    run_view,
};
