#include "cli/live_page.h"

#include <signal.h>

#include "cli/command.h"
#include "event/handover.h"
#include "os/processes.h"
#include "os/terminal.h"

// The file is a little larger for it, since each flush ends the blocks.
#define LIVE_FLUSH_INTERVAL INT64_C(50000000)

static struct {
    const serving_options *options;
    void (*on_progress)(const record_progress *progress);
    trace_feed *feed;
    serving page;
    bool has_progressed;
} live;

static bool start_serving(const char *path, jd_error *error) {
    live.feed = feed_follow(path);
    if (!live.feed)
        return jd_fail(
            error, "--view needs a regular file on a file system with locks, and %s is none", path);
    // The environment must not have to grow, and so move, once the server's threads read it.
    if (!getenv(HANDOVER_VARIABLE)) set_environment(HANDOVER_VARIABLE, "");
    return serving_start(&live.page, &live.feed, 1, live.options, error);
}

// The browser waits until it is known that there is something to show.
static void note_progress(const record_progress *progress) {
    if (!live.has_progressed) serving_show(&live.page, live.options);
    live.has_progressed = true;
    live.on_progress(progress);
}

void live_page_prepare(record_options *recording, const serving_options *options) {
    live.options = options;
    live.on_progress = recording->on_progress;
    recording->flush_interval = LIVE_FLUSH_INTERVAL;
    recording->on_open = start_serving;
    recording->on_progress = note_progress;
}

void live_page_finish(const record_result *result) {
    // Ctrl-C ends only the recording. Other signals are meant for the whole process.
    bool stays = live.page.running && result && result->is_written &&
                 (!result->interruption || result->interruption == SIGINT);
    if (stays) {
        hold_interrupts();
        feed_advance(live.feed);
        if (is_terminal(stderr))
            warn("still serving %s; Ctrl-C stops", server_url(live.page.running));
        serving_wait(&live.page);
    }
    if (live.page.running) server_stop(live.page.running);
    if (live.feed) trace_close(feed_end(live.feed));
}
