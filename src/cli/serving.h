// Serves the page for a command, and opens it in a browser.
#ifndef JUDDER_CLI_SERVING_H
#define JUDDER_CLI_SERVING_H

#include "base/flags.h"
#include "os/processes.h"
#include "server/server.h"

typedef struct {
    optional_number port;
    bool no_open;
    const char *source;
} serving_options;

extern const flag serving_flags[];

bool check_serving_options(const serving_options *options, jd_error *error);

typedef struct {
    server *running; // for the caller to stop
    bool has_url;    // without it nobody can use the server; finish_output() reports the failure
    uint32_t opener; // of the browser, or 0
} serving;

// Prints the URL. The feeds and their array have to outlast the server.
bool serving_start(serving *page, trace_feed *const *feeds, size_t count,
                   const serving_options *options, jd_error *error);
// Opens the browser, unless the options say not to.
void serving_show(serving *page, const serving_options *options);
// Returns on Ctrl-C or SIGTERM. Call hold_interrupts() first.
void serving_wait(const serving *page);

#endif
