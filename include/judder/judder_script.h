// Scripts: the calls by which any virtual machine reports what it runs. <judder/judder.h> includes
// this, and <judder/judder_lua.h> is built on it. All belong to the system "script".
#ifndef JUDDER_JUDDER_SCRIPT_H
#define JUDDER_JUDDER_SCRIPT_H

#include <stdint.h>

#include "judder_base.h"

// A function or a zone of a script. It is a plain value that holds for the life of the process, so
// a VM can keep one for each function. A zeroed one is left out wherever it is used.
typedef struct judder_script_site {
    uint32_t id_;
} judder_script_site;

#ifdef __cplusplus
extern "C" {
#endif

// Equal arguments give the same site. For a function, `line` is that of its definition.
JUDDER_API_ judder_script_site judder_script_site_create(const char *name, const char *file,
                                                         uint32_t line);

// Whether samples and zones are being recorded. If not, a VM can spare itself the work.
JUDDER_API_ int judder_script_is_recording(void);

// Says that `stack`, innermost first, was running during the `period_ns` up to `time_ns`, which is
// by judder_now_ns(). Samples go to the calling thread's track of the name `vm`, in order of time.
// Submit none while the VM is idle.
JUDDER_API_ void judder_script_sample(const char *vm, const judder_script_site *stack,
                                      uint32_t depth, int64_t time_ns, int64_t period_ns);

// Begins an ordinary zone on the calling thread. JUDDER_END ends it.
JUDDER_API_ judder_zone judder_script_begin(judder_script_site site);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
JUDDER_UNUSED_ static inline judder_script_site judder_no_script_site_(void) {
    judder_script_site none = {0};
    return none;
}

#define judder_script_site_create(...)                                                             \
    (JUDDER_SKIP_(judder_script_site_create(__VA_ARGS__)), judder_no_script_site_())
#define judder_script_is_recording() judder_zero_()
#define judder_script_sample(...) JUDDER_SKIP_(judder_script_sample(__VA_ARGS__))
#define judder_script_begin(...) (JUDDER_SKIP_(judder_script_begin(__VA_ARGS__)), judder_no_zone_())
#endif

#endif
