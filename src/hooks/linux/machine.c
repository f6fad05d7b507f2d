#include "hooks/linux/machine.h"

#include "base/macros.h"
#include "hooks/linux/copies.h"

// clang-format off
#ifdef __x86_64__

long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#define SAVE_THREE "mov %rdi, 0(%rsp)\n mov %rsi, 8(%rsp)\n mov %rdx, 16(%rsp)\n"
#define RESTORE_THREE "mov 0(%rsp), %rdi\n mov 8(%rsp), %rsi\n mov 16(%rsp), %rdx\n"
#define OPEN_FRAME "endbr64\n sub $56, %rsp\n .cfi_adjust_cfa_offset 56\n"
#define CLOSE_FRAME "add $56, %rsp\n .cfi_adjust_cfa_offset -56\n"

__asm__(".hidden signal_entry\n"
        BEGIN_ASSEMBLY("signal_entry") OPEN_FRAME SAVE_THREE
        "lea 56(%rsp), %rcx\n lea 24(%rsp), %r8\n"
        "call prepare_delivery\n"
        "mov 24(%rsp), %rax\n mov 32(%rsp), %rcx\n mov 40(%rsp), %r8\n"
        RESTORE_THREE CLOSE_FRAME
        "add %rax, %rsp\n add %rax, %rsi\n add %rax, %rdx\n"
        "jmp finish_delivery\n"
        END_ASSEMBLY("signal_entry")

        BEGIN_ASSEMBLY("syscall") OPEN_FRAME SAVE_THREE
        "mov %rcx, 24(%rsp)\n mov %r8, 32(%rsp)\n mov %r9, 40(%rsp)\n"
        "call before_syscall\n"
        "mov 24(%rsp), %rcx\n mov 32(%rsp), %r8\n mov 40(%rsp), %r9\n"
        RESTORE_THREE CLOSE_FRAME
        "mov %rax, %r11\n xor %eax, %eax\n"
        "jmp *%r11\n"
        END_ASSEMBLY("syscall"));
// clang-format on

uintptr_t stack_pointer_of(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

uintptr_t program_counter_of(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

void copy_registers(stack_copy *copy, const ucontext_t *context) {
    static const uint8_t by_dwarf_number[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                              REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < COUNT_OF(by_dwarf_number); i++)
        copy->registers[i] = (uint64_t)context->uc_mcontext.gregs[by_dwarf_number[i]];
}

// The instruction keeps its return address in rcx.
bool is_after_system_call(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

bool is_frame_of(uintptr_t frame, const siginfo_t *info, const ucontext_t *context) {
    (void)info;
    return frame + sizeof(void *) == (uintptr_t)context;
}

void adjust_moved_context(ucontext_t *moved, intptr_t shift) {
    uintptr_t registers = (uintptr_t)moved->uc_mcontext.fpregs;
    if (registers) moved->uc_mcontext.fpregs = as_pointer(registers + (uintptr_t)shift);
}

#else

// clang-format off
long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

// The hint is "bti c", and x16 is a register through which a jump may reach another of those.
#define OPEN_FRAME                                                                                 \
    "hint 34\n stp x29, x30, [sp, -80]!\n"                                                         \
    ".cfi_def_cfa_offset 80\n .cfi_offset 29, -80\n .cfi_offset 30, -72\n"                         \
    "stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n"
#define CLOSE_FRAME                                                                                \
    "ldp x0, x1, [sp, 16]\n ldp x29, x30, [sp], 80\n"                                              \
    ".cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n"

__asm__(".hidden signal_entry\n"
        BEGIN_ASSEMBLY("signal_entry") OPEN_FRAME
        "add x3, sp, 80\n add x4, sp, 48\n"
        "bl prepare_delivery\n"
        "ldr x2, [sp, 32]\n ldp x9, x3, [sp, 48]\n ldr x4, [sp, 64]\n"
        CLOSE_FRAME
        "add sp, sp, x9\n add x1, x1, x9\n add x2, x2, x9\n add x29, x29, x9\n"
        "b finish_delivery\n"
        END_ASSEMBLY("signal_entry")

        BEGIN_ASSEMBLY("syscall") OPEN_FRAME
        "stp x4, x5, [sp, 48]\n str x6, [sp, 64]\n"
        "bl before_syscall\n"
        "mov x16, x0\n ldp x2, x3, [sp, 32]\n ldp x4, x5, [sp, 48]\n ldr x6, [sp, 64]\n"
        CLOSE_FRAME
        "br x16\n"
        END_ASSEMBLY("syscall"));
// clang-format on

uintptr_t stack_pointer_of(const ucontext_t *context) { return context->uc_mcontext.sp; }

uintptr_t program_counter_of(const ucontext_t *context) { return context->uc_mcontext.pc; }

void copy_registers(stack_copy *copy, const ucontext_t *context) {
    enum { STACK_POINTER = 31 };
    for (size_t i = 0; i < STACK_POINTER; i++) copy->registers[i] = context->uc_mcontext.regs[i];
    copy->registers[STACK_POINTER] = context->uc_mcontext.sp;
}

bool is_after_system_call(const ucontext_t *context) {
    const uint32_t svc = 0xd4000001;
    uintptr_t before = program_counter_of(context) - sizeof svc;
    return is_readable(before) && *(const uint32_t *)as_pointer(before) == svc;
}

bool is_frame_of(uintptr_t frame, const siginfo_t *info, const ucontext_t *context) {
    (void)context;
    return frame == (uintptr_t)info;
}

// Wide vector registers lie behind the context, and one of its records points at them.
void adjust_moved_context(ucontext_t *moved, intptr_t shift) {
    struct _aarch64_ctx *record = (void *)moved->uc_mcontext.__reserved;
    while (record->magic && record->magic != EXTRA_MAGIC)
        record = as_pointer((uintptr_t)record + record->size);
    if (record->magic) ((struct extra_context *)record)->datap += (uint64_t)shift;
}

#endif
