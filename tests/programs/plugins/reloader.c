// Loads, calls and unloads the plugin in argv[1] argv[2] times, and has no library of its own.
// After each time it prints the pages of its address space.
#include <dlfcn.h>

#include "../scenario.h"

static void callback(void) {}

static void print_address_space(void) {
    FILE *sizes = fopen("/proc/self/statm", "r");
    char pages[32];
    REQUIRE(sizes && fscanf(sizes, "%31s", pages) == 1);
    fclose(sizes);
    puts(pages);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        REQUIRE(plugin);
        void (*run)(void (*)(void));
        *(void **)&run = dlsym(plugin, "plugin_run");
        REQUIRE(run);
        run(callback);
        REQUIRE(dlclose(plugin) == 0);
        print_address_space();
    }
    return 0;
}
