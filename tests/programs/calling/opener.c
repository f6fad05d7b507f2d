// A library that takes long to load, and opens others.
#include <dlfcn.h>

#include "scenario.h"

__attribute__((constructor)) static void take_long(void) { sleep_ms(3); }

// The variable keeps the call from being a jump, with which its caller would be another.
void *open_from_here(const char *name) {
    void *volatile library = dlopen(name, RTLD_NOW);
    return library;
}
