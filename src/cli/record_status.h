// What `judder record` tells while it records, and afterwards.
#ifndef JUDDER_CLI_RECORD_STATUS_H
#define JUDDER_CLI_RECORD_STATUS_H

#include "record/recorder.h"

// Callbacks for a record_options.
void show_recording(const record_progress *progress);
void tell_address(const char *address);
void print_address(const char *address);
void tell_of_connection(const char *message);

void tell_endings(const catalog *all);
void print_summary(const record_options *options, const record_result *result);

#endif
