// loading [--apart] NAME...: opens the first library, which opens the second, and so on. It prints
// the path and the namespace of each, or the error. --apart starts a new namespace.
#include <dlfcn.h>
#include <link.h>

#include "scenario.h"

int main(int argc, char **argv) {
    getppid();
    bool is_apart = argc > 1 && strcmp(argv[1], "--apart") == 0;
    void *(*open_next)(const char *name) = NULL;
    void *library = NULL;
    for (int i = is_apart ? 2 : 1; i < argc; i++) {
        if (open_next) library = open_next(argv[i]);
        else if (is_apart) library = dlmopen(LM_ID_NEWLM, argv[i], RTLD_NOW);
        else library = dlopen(argv[i], RTLD_NOW);
        if (!library) {
            puts(dlerror());
            return 0;
        }
        struct link_map *module;
        Lmid_t space = 0;
        REQUIRE(!dlinfo(library, RTLD_DI_LINKMAP, &module) &&
                !dlinfo(library, RTLD_DI_LMID, &space));
        printf("%s in %ld\n", module->l_name, space);
        *(void **)&open_next = dlsym(library, "open_from_here");
    }
    getppid();
    return library ? dlclose(library) : 0;
}
