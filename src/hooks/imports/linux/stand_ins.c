#include "hooks/imports/linux/stand_ins.h"

#include "base/macros.h"
#include "hooks/imports/linux/frame_function.h"
#include "hooks/imports/linux/imports.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/marking.h"

#define STAND_INS 2048
enum { STAND_IN_BYTES = 16 };

typedef struct {
    uintptr_t callee;
    uintptr_t *lazy_slot;
    uintptr_t lazy_register;                   // what the module's stub has there for the loader
    _Atomic(const hooked_function *) function; // it is set last
} binding;

static binding bindings[STAND_INS];
static _Atomic size_t bindings_taken;

// ---- The code

#define ONLY_HERE __attribute__((visibility("hidden")))
#define FOUR_WORDS uint64_t, uint64_t, uint64_t, uint64_t

// Each passes its own address to on_stand_in_called(), with the arguments that came in registers
// and those that are on the stack.
extern ONLY_HERE const char stand_in_code[STAND_INS][STAND_IN_BYTES];
uint64_t on_stand_in_called(uintptr_t address, const uint64_t *registers, const uint64_t *stack);
// Jumps to `callee` with the arguments before it, and `lazy_register` in r11 or x16.
ONLY_HERE uint64_t jump_to_callee(FOUR_WORDS, FOUR_WORDS, FOUR_WORDS, uintptr_t lazy_register,
                                  uintptr_t callee);

#define REPEATED(count, code) ".rept " QUOTED(count) "\n .balign 16\n" code ".endr\n"

// clang-format off
#ifdef __x86_64__

enum { REGISTER_ARGUMENTS = 6 };

__asm__(".hidden stand_in_code, jump_to_callee\n"
        BEGIN_ASSEMBLY("stand_in_code")
        REPEATED(STAND_INS, "1: endbr64\n lea 1b(%rip), %r11\n jmp 2f\n")
        "2: sub $56, %rsp\n .cfi_adjust_cfa_offset 56\n"
        "mov %rdi, 0(%rsp)\n mov %rsi, 8(%rsp)\n mov %rdx, 16(%rsp)\n"
        "mov %rcx, 24(%rsp)\n mov %r8, 32(%rsp)\n mov %r9, 40(%rsp)\n"
        "mov %r11, %rdi\n mov %rsp, %rsi\n lea 64(%rsp), %rdx\n"
        "call on_stand_in_called\n"
        "add $56, %rsp\n .cfi_adjust_cfa_offset -56\n ret\n"
        END_ASSEMBLY("stand_in_code")

        BEGIN_ASSEMBLY("jump_to_callee")
        "mov 56(%rsp), %r11\n jmp *64(%rsp)\n"
        END_ASSEMBLY("jump_to_callee"));

#define LAZY_REGISTER(slot, index) (index) // which the stubs of mold pass so

#else

enum { REGISTER_ARGUMENTS = 8 };

// The hint is "bti c".
__asm__(".hidden stand_in_code, jump_to_callee\n"
        BEGIN_ASSEMBLY("stand_in_code")
        REPEATED(STAND_INS, "1: hint 34\n adr x16, 1b\n b 2f\n")
        "2: stp x29, x30, [sp, -80]!\n"
        ".cfi_def_cfa_offset 80\n .cfi_offset 29, -80\n .cfi_offset 30, -72\n mov x29, sp\n"
        "stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n stp x4, x5, [sp, 48]\n stp x6, x7, [sp, 64]\n"
        "mov x0, x16\n add x1, sp, 16\n add x2, sp, 80\n"
        "bl on_stand_in_called\n"
        "ldp x29, x30, [sp], 80\n .cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n ret\n"
        END_ASSEMBLY("stand_in_code")

        BEGIN_ASSEMBLY("jump_to_callee")
        "ldp x16, x17, [sp, 32]\n br x17\n"
        END_ASSEMBLY("jump_to_callee"));

#define LAZY_REGISTER(slot, index) ((void)(index), (uintptr_t)(slot))

#endif
// clang-format on

// ---- Handing them out

bool is_stand_in(uintptr_t address) {
    return address - (uintptr_t)stand_in_code < sizeof stand_in_code;
}

// Two threads may each add the same one, which does no harm.
static uintptr_t bind(const hooked_function *function, binding wanted) {
    size_t taken = bindings_taken;
    for (size_t i = 0; i < LESSER(taken, STAND_INS); i++) {
        const binding *known = &bindings[i];
        if (known->function == function && known->callee == wanted.callee &&
            known->lazy_slot == wanted.lazy_slot && known->lazy_register == wanted.lazy_register)
            return (uintptr_t)stand_in_code[i];
    }
    size_t place = bindings_taken++;
    if (place >= STAND_INS) return wanted.callee;
    bindings[place].callee = wanted.callee;
    bindings[place].lazy_slot = wanted.lazy_slot;
    bindings[place].lazy_register = wanted.lazy_register;
    bindings[place].function = function;
    return (uintptr_t)stand_in_code[place];
}

uintptr_t stand_in_for(const hooked_function *function, uintptr_t callee) {
    if (!callee || is_stand_in(callee)) return callee;
    return bind(function, (binding){.callee = callee});
}

uintptr_t stand_in_for_lazy_slot(const hooked_function *function, uintptr_t *slot, size_t index) {
    return bind(function, (binding){*slot, slot, .lazy_register = LAZY_REGISTER(slot, index)});
}

// ---- Calls

typedef struct {
    hooked_call call;
    const binding *bound;
} bound_call;

// The loader has written the real function over the stand-in.
static NEVER_INLINE void take_slot_back(hooked_call *call, uintptr_t *slot) {
    call->callee = *slot;
    *slot = stand_in_for(call->function, call->callee);
}

static uint64_t pass_on(hooked_call *call) {
    const binding *bound = ((bound_call *)call)->bound;
    const uint64_t *a = call->arguments;
    uint64_t result = jump_to_callee(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                     a[10], a[11], bound->lazy_register, bound->callee);
    if (UNLIKELY(bound->lazy_slot)) take_slot_back(call, bound->lazy_slot);
    return result;
}

static uint64_t look_up(hooked_call *call) {
    uint64_t found = pass_on(call);
    const char *name = as_pointer(call->arguments[0]);
    const hooked_function *function = found && name ? find_hooked_function(name) : NULL;
    return function ? stand_in_for(function, found) : found;
}

uint64_t on_stand_in_called(uintptr_t address, const uint64_t *registers, const uint64_t *stack) {
    const binding *bound = &bindings[(address - (uintptr_t)stand_in_code) / STAND_IN_BYTES];
    const hooked_function *function = bound->function;
    bound_call made = {{function, .pass_on = pass_on, .callee = bound->callee}, bound};
    made.call.row = (size_t)(function - hooked_functions);
    for (size_t i = 0; i < REGISTER_ARGUMENTS; i++) made.call.arguments[i] = registers[i];
    for (size_t i = REGISTER_ARGUMENTS; function->parameters[i]; i++)
        made.call.arguments[i] = stack[i - REGISTER_ARGUMENTS];

    if (marking.frame_function) note_hooked_call(function);
    if (function->role == ROLE_LOOK_UP) return look_up(&made.call);
    if (function->role == ROLE_SWAP) hook_new_modules();
    const marks_services *marks = start_marks();
    return marks ? marks->call_opengl(&made.call) : pass_on(&made.call);
}
