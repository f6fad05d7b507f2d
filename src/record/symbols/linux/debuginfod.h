// Downloads debug files from the servers of DEBUGINFOD_URLS. libdebuginfod brings some thirty
// other libraries with it, so it is loaded only here.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_DEBUGINFOD_H
#define JUDDER_RECORD_SYMBOLS_LINUX_DEBUGINFOD_H

#include "base/error.h"

// `*path` becomes the file in the library's cache, for the caller to free. Otherwise it is NULL,
// and `*failure` is an errno: ENOENT if no server has it. Returns false if the library is missing.
bool download_debug_file(const char *build_id, char **path, int *failure, jd_error *error);

#endif
