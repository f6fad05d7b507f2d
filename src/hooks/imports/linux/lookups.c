// Has dlsym() give stand-ins for the hooked functions.
//
// With RTLD_DEFAULT and RTLD_NEXT, dlsym() goes by the address that it returns to. So whatever is
// not answered here is passed on by a jump, and is as the program would have had it.
#include <dlfcn.h>

#include "hooks/imports/linux/frame_function.h"
#include "hooks/imports/linux/imports.h"
#include "hooks/imports/linux/stand_ins.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/modules.h"

DECLARE_NEXT(dlsym);

// What a module that was loaded later finds among the libraries that it links.
static void *find_from_plugin(module_place caller, const char *name) {
    void *own = dlopen(caller.path, RTLD_LAZY | RTLD_NOLOAD);
    if (!own) return NULL;
    void *found = NEXT(dlsym)(own, name);
    dlclose(own);
    return found;
}

static void *find_default(module_place caller, const char *name) {
    void *found = NEXT(dlsym)(RTLD_DEFAULT, name);
    return found || caller.is_from_start ? found : find_from_plugin(caller, name);
}

// The first definition is the next one too, unless it lies in the caller or before it. That caller
// is an overlay, whose own function has been hooked.
static void *find_next(module_place caller, const char *name) {
    void *found =
        caller.is_from_start ? NEXT(dlsym)(RTLD_DEFAULT, name) : find_from_plugin(caller, name);
    size_t definer = place_of((uintptr_t)found).number;
    bool is_next = caller.is_from_start ? definer > caller.number : definer != caller.number;
    return is_next ? found : NULL;
}

static void *find_for(uintptr_t code, void *handle, const char *name) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) return NEXT(dlsym)(handle, name);
    module_place caller = place_of(code);
    if (handle == RTLD_NEXT) return caller.number ? find_next(caller, name) : NULL;
    // The loader takes generated code for the executable's.
    if (!caller.number) caller.is_from_start = true;
    return find_default(caller, name);
}

static NEVER_INLINE void *find_stand_in(uintptr_t code, void *handle, const char *name) {
    const hooked_function *function = name ? find_hooked_function(name) : NULL;
    if (function || may_ask_loader()) hook_new_modules();
    bool is_wanted = function || (name && may_ask_loader() && is_frame_function(name));
    uintptr_t found = is_wanted ? (uintptr_t)find_for(code, handle, name) : 0;
    if (!found || !is_code(found)) return NULL;
    return as_pointer(function ? stand_in_for(function, found) : frame_stand_in_for(found));
}

WRAPPER void *dlsym(void *handle, const char *name) {
    void *stand_in =
        may_be_marked() ? find_stand_in((uintptr_t)CALLERS_CODE(), handle, name) : NULL;
    return stand_in ? stand_in : NEXT(dlsym)(handle, name);
}
