// The names of threads. Programs call these with or without TRACY_ENABLE.
#ifndef JUDDER_COMPAT_TRACY_SYSTEM_HPP
#define JUDDER_COMPAT_TRACY_SYSTEM_HPP

#include "../judder_tracy.h"
#include "TracyApi.h"

namespace tracy {

// They are static, since one program may have both forms.
#ifdef JUDDER_TRACY_IS_ON_
JUDDER_WRAPPER_ void SetThreadNameWithHint(const char *name, int32_t group) {
    judder_tracy_name_thread_(name, group);
}
#else
JUDDER_WRAPPER_ void SetThreadNameWithHint(const char *, int32_t) {}
#endif

JUDDER_WRAPPER_ void SetThreadName(const char *name) { SetThreadNameWithHint(name, 0); }

} // namespace tracy

#endif
