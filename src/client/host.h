// The runtime that this copy of the library serves its callers from.
#ifndef JUDDER_CLIENT_HOST_H
#define JUDDER_CLIENT_HOST_H

#include "client/runtime.h"

const runtime *jd_host(void);

static inline const char *or_empty(const char *text) { return text ? text : ""; }

#endif
