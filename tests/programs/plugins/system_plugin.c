// A plugin with a system of its own, which comes and goes with it.
#include <judder/judder.h>

__attribute__((constructor)) static void on_load(void) { judder_system_register("mod"); }

__attribute__((destructor)) static void on_unload(void) { judder_system_unregister("mod"); }

void plugin_run(void (*callback)(void)) {
    JUDDER_ZONE_IN("mod", "plugin");
    callback();
}
