// Makes observations of what the kernel and the hook library report.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_EVENTS_H
#define JUDDER_RECORD_OBSERVER_LINUX_EVENTS_H

#include "record/observer/linux/polling.h"
#include "record/observer/linux/rings.h"

typedef struct {
    wait_watch *waits;
    int64_t began;
    uint32_t child; // the process whose descendants are recorded
    int64_t period; // of the kernel's samples, or 0 if it takes none
    bool lacks_kernel_samples;
} event_reader;

void take_kernel_event(event_reader *reader, const kernel_event *event);
// The program can still write to the copy, and nothing in it is trusted.
void take_stack_copy(event_reader *reader, const stack_copy *copy, int64_t time);

#endif
