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

typedef struct {
    uintptr_t callee;
    // Only for a function that takes nothing on the stack, and gives one word.
    uintptr_t awaits_return;
} stand_in_order;

// Each calls this, and jumps to the callee. Or it calls the callee, and then the second function.
stand_in_order on_frame_stand_in_called(size_t place);
void on_frame_function_returned(void);

#endif
