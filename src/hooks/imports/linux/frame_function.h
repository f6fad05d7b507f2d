// `record --frames-at FUNCTION`: stand-ins that mark a frame, and then jump to the function.
//
// They keep every register that can hold an argument, and leave no frame on the stack. So the
// function may have any type, return twice, or go by its caller.
#ifndef JUDDER_HOOKS_IMPORTS_LINUX_FRAME_FUNCTION_H
#define JUDDER_HOOKS_IMPORTS_LINUX_FRAME_FUNCTION_H

#include <link.h>
#include <stdbool.h>

#include "hooks/imports/functions.h"

// `name` may be empty. Call it before the first import is hooked.
void frame_function_start(const char *name);

// For a process that has such a function: whether imports of this name go to hook_frame_import().
bool is_frame_import(const char *name);
void hook_frame_import(const struct dl_phdr_info *module, const ElfW(Rela) * relocation,
                       const ElfW(Sym) * symbol, const char *name);
// The same two for dlsym(). The second gives `callee` itself when the stand-ins have run out.
bool is_frame_function(const char *name);
uintptr_t frame_stand_in_for(uintptr_t callee);
// One of OpenGL's has a stand-in already, which calls this.
void note_hooked_call(const hooked_function *function);

#endif
