// A plugin that makes zones when it is loaded, called and unloaded.
#include <judder/judder.h>

__attribute__((constructor)) static void on_load(void) { JUDDER_ZONE("load"); }

__attribute__((destructor)) static void on_unload(void) { JUDDER_ZONE("unload"); }

void plugin_run(void (*callback)(void)) {
    JUDDER_ZONE("plugin");
    callback();
}
