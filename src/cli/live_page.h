// The page of `judder record --view`. A process has one at most.
#ifndef JUDDER_CLI_LIVE_PAGE_H
#define JUDDER_CLI_LIVE_PAGE_H

#include "cli/serving.h"
#include "record/recorder.h"

// Makes a recording serve its trace from its start. `options` has to outlast the recording.
void live_page_prepare(record_options *recording, const serving_options *options);
// Goes on serving until the user stops that. `result` is NULL if the recording could not start.
// Does nothing if no page was prepared.
void live_page_finish(const record_result *result);

#endif
