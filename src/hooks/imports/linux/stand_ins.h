// Addresses that a program gets in the place of a driver's functions.
//
// A stand-in belongs to one address, not to one name. So a process may have several drivers, and an
// overlay that looks a function up to call it is not led back to itself.
#ifndef JUDDER_HOOKS_IMPORTS_LINUX_STAND_INS_H
#define JUDDER_HOOKS_IMPORTS_LINUX_STAND_INS_H

#include <stddef.h>

#include "hooks/imports/functions.h"

// Gives `callee` itself if that is 0 or a stand-in, and when the stand-ins have run out.
uintptr_t stand_in_for(const hooked_function *function, uintptr_t callee);
// For a slot that the loader will fill in at its first call. The call is left to do that, since
// only the loader knows where the module looks. `index` is that of its relocation.
uintptr_t stand_in_for_lazy_slot(const hooked_function *function, uintptr_t *slot, size_t index);
bool is_stand_in(uintptr_t address);

#endif
