// Loads, calls and unloads the plugin in argv[1] three times, on a thread that then exits. Forks
// last. Either would crash on a hook that the plugin had left behind.
#include <dlfcn.h>
#include <sys/wait.h>

#include "../scenario.h"

static void callback(void) { JUDDER_ZONE("callback"); }

static void *use_plugin(void *path) {
    JUDDER_ZONE("host");
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(path, RTLD_NOW);
        REQUIRE(plugin);
        void (*run)(void (*)(void));
        *(void **)&run = dlsym(plugin, "plugin_run");
        REQUIRE(run);
        run(callback);
        REQUIRE(dlclose(plugin) == 0);
        REQUIRE(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
    return NULL;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    join_thread(start_thread(use_plugin, argv[1]));
    pid_t child = fork();
    if (!child) _exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    return 0;
}
