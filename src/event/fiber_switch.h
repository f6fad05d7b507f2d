// A RECORD_FIBER, for those who follow a stream's zones: the words after it are of another fiber.
#ifndef JUDDER_EVENT_FIBER_SWITCH_H
#define JUDDER_EVENT_FIBER_SWITCH_H

#include "event/word.h"

// The system of the zones that the recorder makes of switches: on a thread, one for each time that
// it ran a fiber; and within a fiber's zones, one with this name for each time that it did not run.
#define FIBER_SYSTEM "[fiber]"
#define SUSPENDED_ZONE "[suspended]"

enum { FIBER_SWITCH_WORDS = 3 }; // the record's own, the name and the id

static inline bool jd_is_fiber_switch(uint64_t word) {
    return jd_word_tag(word) == jd_record_tag(RECORD_FIBER, FIBER_SWITCH_WORDS - 1);
}

#endif
