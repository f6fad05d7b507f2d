// Libraries that come in each other's place, each of which calls back into the program.
#ifndef JUDDER_TESTS_RELOADING_H
#define JUDDER_TESTS_RELOADING_H

#include <dlfcn.h>

#include "scenario.h"

static inline void call_through_each(char **paths, void (*allocate)(void)) {
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        REQUIRE(library);
        void (*call_back)(void (*allocate)(void));
        *(void **)&call_back = dlsym(library, "call_back");
        call_back(allocate);
        dlclose(library);
    }
}

#endif
