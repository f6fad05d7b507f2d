#include "system.h"

#include <sched.h>
#include <sys/stat.h>

FILE *jd_lua_open_regular_file(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
}

void jd_lua_yield_processor(void) { sched_yield(); }
