// The public functions that attach a stack to a zone or a message.
#include "client/api.h"
#include "client/stacks/own_stack.h"

NEVER_INLINE void judder_zone_stack(judder_zone zone) {
    uint32_t site = zone.tag_ & ~JUDDER_ENDED_;
    const runtime *host = site ? recording(NULL) : NULL;
    uint32_t stack = host ? jd_callers_stack() : 0;
    if (stack) WRITE_RECORD(host, RECORD_CALL_STACK, NULL, site, stack);
}

NEVER_INLINE void judder_log_stack(void) {
    const runtime *host = recording(NULL);
    uint32_t stack = host ? jd_callers_stack() : 0;
    if (stack) WRITE_RECORD(host, RECORD_CALL_STACK, NULL, 0, stack);
}
