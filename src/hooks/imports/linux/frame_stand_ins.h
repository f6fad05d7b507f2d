// The machine code of the stand-ins of frame_function.h.
#ifndef JUDDER_HOOKS_IMPORTS_LINUX_FRAME_STAND_INS_H
#define JUDDER_HOOKS_IMPORTS_LINUX_FRAME_STAND_INS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#define FRAME_STAND_INS 1024

// Before the first is called.
void prepare_frame_stand_ins(void);
uintptr_t frame_stand_in_at(size_t place);
bool is_frame_stand_in(uintptr_t address);
// Whether the function takes or keeps registers that a stand-in does not save.
bool has_own_convention(const ElfW(Sym) * symbol);

// Each calls this, and jumps to the address that it returns.
uintptr_t on_frame_stand_in_called(size_t place);

#endif
