#include "hooks/imports/linux/frame_stand_ins.h"

#include "hooks/linux/machine.h"

enum { STAND_IN_BYTES = 16 };

extern const char frame_stand_ins[FRAME_STAND_INS][STAND_IN_BYTES]
    __attribute__((visibility("hidden")));

uintptr_t frame_stand_in_at(size_t place) { return (uintptr_t)frame_stand_ins[place]; }

bool is_frame_stand_in(uintptr_t address) {
    return address - (uintptr_t)frame_stand_ins < sizeof frame_stand_ins;
}

#define EACH_PLACE(count, code)                                                                    \
    ".set place, 0\n .rept " QUOTED(count) "\n .balign 16\n" code ".set place, place + 1\n "       \
                                           ".endr\n"

#ifdef __x86_64__

#include <cpuid.h>

static __attribute__((used)) bool has_xsave;

void prepare_frame_stand_ins(void) {
    unsigned features = 0, unused;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    has_xsave = features & bit_OSXSAVE;
}

bool has_own_convention(const ElfW(Sym) * symbol) {
    (void)symbol;
    return false;
}

// The mask is of the XMM registers and the upper parts of YMM and ZMM, which end at byte 1664.
// XSAVE leaves most of its header, from byte 512 on, as it finds it. Besides the arguments, rax
// counts those in vectors, r10 is a nested function's, and some stubs tell the loader r11.
// clang-format off
#define VECTORS(plain, extended)                                                                   \
    "mov $0x46, %eax\n xor %edx, %edx\n cmpb $0, has_xsave(%rip)\n jne 3f\n"                       \
    plain " (%rsp)\n jmp 4f\n 3: " extended " (%rsp)\n 4:\n"

__asm__(".hidden frame_stand_ins\n"
        BEGIN_ASSEMBLY("frame_stand_ins")
        EACH_PLACE(FRAME_STAND_INS,
                   ".cfi_def_cfa_offset 8\n endbr64\n pushq $place\n .cfi_def_cfa_offset 16\n jmp 2f\n")
        "2: push %rbp\n .cfi_def_cfa_offset 24\n .cfi_offset %rbp, -24\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
        ".irp saved, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n push %\\saved\n .endr\n"
        "sub $1672, %rsp\n and $-64, %rsp\n"
        ".irp word, 0, 1, 2, 3, 4, 5, 6, 7\n movq $0, 512 + 8 * \\word(%rsp)\n .endr\n"
        VECTORS("fxsave", "xsave")
        "mov 8(%rbp), %rdi\n call on_frame_stand_in_called\n mov %rax, 8(%rbp)\n"
        "mov %rdx, 1664(%rsp)\n"
        VECTORS("fxrstor", "xrstor")
        "cmpq $0, 1664(%rsp)\n lea -72(%rbp), %rsp\n"
        ".irp saved, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n pop %\\saved\n .endr\n"
        "pop %rbp\n .cfi_def_cfa %rsp, 16\n .cfi_restore %rbp\n"
        "jne 5f\n add $8, %rsp\n .cfi_def_cfa_offset 8\n jmp *-8(%rsp)\n"
        "5: .cfi_def_cfa_offset 16\n call *(%rsp)\n"
        "mov %rax, (%rsp)\n call on_frame_function_returned\n"
        "pop %rax\n .cfi_def_cfa_offset 8\n ret\n"
        END_ASSEMBLY("frame_stand_ins"));
// clang-format on

#else

void prepare_frame_stand_ins(void) {}

// As one that takes vectors of SVE.
bool has_own_convention(const ElfW(Sym) * symbol) {
    return symbol->st_other & STO_AARCH64_VARIANT_PCS;
}

// Besides the arguments, x8 points at a large result, and x16 tells the loader the slot. The hint
// is "bti c".
// clang-format off
#define ARGUMENTS(move)                                                                            \
    move " x0, x1, [sp, 16]\n" move " x2, x3, [sp, 32]\n" move " x4, x5, [sp, 48]\n"               \
    move " x6, x7, [sp, 64]\n" move " x8, x16, [sp, 80]\n" move " q0, q1, [sp, 96]\n"              \
    move " q2, q3, [sp, 128]\n" move " q4, q5, [sp, 160]\n" move " q6, q7, [sp, 192]\n"

__asm__(".hidden frame_stand_ins\n"
        BEGIN_ASSEMBLY("frame_stand_ins")
        EACH_PLACE(FRAME_STAND_INS, "hint 34\n mov x17, place\n b 2f\n")
        "2: stp x29, x30, [sp, -224]!\n"
        ".cfi_def_cfa_offset 224\n .cfi_offset 29, -224\n .cfi_offset 30, -216\n mov x29, sp\n"
        ARGUMENTS("stp")
        "mov x0, x17\n bl on_frame_stand_in_called\n mov x17, x0\n cmp x1, 0\n"
        ARGUMENTS("ldp")
        "b.eq 3f\n blr x17\n str x0, [sp, 16]\n bl on_frame_function_returned\n"
        "ldr x0, [sp, 16]\n .cfi_remember_state\n"
        "ldp x29, x30, [sp], 224\n .cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n ret\n"
        "3: .cfi_restore_state\n"
        "ldp x29, x30, [sp], 224\n .cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n"
        "br x17\n"
        END_ASSEMBLY("frame_stand_ins"));
// clang-format on

#endif
