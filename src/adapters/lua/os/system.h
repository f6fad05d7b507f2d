// What the adapter needs from the system beside a ticker.
#ifndef JUDDER_ADAPTERS_LUA_OS_SYSTEM_H
#define JUDDER_ADAPTERS_LUA_OS_SYSTEM_H

#include <stdio.h>

// For reading. Returns NULL for any other kind of file, which might make the reader wait.
FILE *jd_lua_open_regular_file(const char *path);
// Lets another thread run.
void jd_lua_yield_processor(void);

#endif
