// Tags: facts about the run, such as its build or its level. <judder/judder.h> includes this.
#ifndef JUDDER_JUDDER_TAGS_H
#define JUDDER_JUDDER_TAGS_H

#include <stddef.h>
#include <stdint.h>

#include "judder_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// Sets a tag of this process, also while nothing records. A later value replaces an earlier one,
// and the same value again records nothing. A NULL value is empty, and an empty key is ignored.
// The child of a fork inherits the tags. The first call reserves the client's address space.
JUDDER_API_ void judder_tag(const char *key, const char *value);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
#define judder_tag(...) JUDDER_SKIP_(judder_tag(__VA_ARGS__))
#endif

#endif
