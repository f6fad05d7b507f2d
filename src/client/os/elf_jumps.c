// Tells the library of each setjmp and longjmp, by standing in for them.
#include <sys/stat.h>

#include "base/compiler.h"
#include "client/os.h"
#include "client/os/elf_imports.h"

#if defined __LP64__ && (defined __x86_64__ || defined __AARCH64EL__)

// They are declared by their symbols, since <setjmp.h> turns some of the names into others. Not
// every C library has the weak ones.
extern any_function jd_real_setjmp __asm__("setjmp"), jd_real_bsd_setjmp __asm__("_setjmp"),
    jd_real_sigsetjmp __asm__("__sigsetjmp") __attribute__((weak));
typedef void jump_function(void *buffer, int value);
extern jump_function jd_real_longjmp __asm__("longjmp"), jd_real_bsd_longjmp __asm__("_longjmp"),
    jd_real_siglongjmp __asm__("siglongjmp");
extern jump_function jd_real_checked_longjmp __asm__("__longjmp_chk") __attribute__((weak));

// Volatile, or the compiler would call them by name, and so come back here.
static any_function *volatile real_setters[] = {jd_real_setjmp, jd_real_bsd_setjmp,
                                                jd_real_sigsetjmp};
static jump_function *volatile real_jumps[] = {jd_real_longjmp, jd_real_bsd_longjmp,
                                               jd_real_siglongjmp, jd_real_checked_longjmp};

static jump_watcher jump_listener;

// ---- setjmp

// Returns the function to go on to.
static any_function *before_setjmp(const void *buffer, uintptr_t stack, uintptr_t code,
                                   size_t which) {
    jump_listener.before_setjmp((jump_target){buffer, stack ^ code}, stack);
    return real_setters[which];
}

#define ONLY_HERE __attribute__((visibility("hidden")))
extern ONLY_HERE any_function jd_watched_setjmp, jd_watched_bsd_setjmp, jd_watched_sigsetjmp;
KEPT_FOR_ASSEMBLY any_function *(*const jd_before_setjmp)(const void *, uintptr_t, uintptr_t,
                                                          size_t) = before_setjmp;

#define LABEL_OF(name) ".globl " name "\n.hidden " name "\n.type " name ", %%function\n" name ":\n"

// setjmp saves its caller's frame, so a stand-in has to leave by a jump, with that frame as it was.
// The assembly is inside a function since only there can it follow -masm=intel.
__attribute__((used, noinline)) static void define_setjmp_stand_ins(void) {
    // clang-format off
#ifdef __x86_64__
// The bytes are "mov $which, %ecx". Under -masm=intel, clang would drop the dollar sign.
#define STAND_IN(name, which) LABEL_OF(name) "endbr64\n .byte 0xb9\n .long " which "\n jmp 2f\n"
#define SHARED_PART                                                                                \
    "push %%rdi\n push %%rsi\n push %%rsi\n"                                                       \
    "lea 32(%%rsp), %%rsi\n mov 24(%%rsp), %%rdx\n"                                                \
    "call *jd_before_setjmp(%%rip)\n"                                                              \
    "pop %%rsi\n pop %%rsi\n pop %%rdi\n"                                                          \
    "jmp *%%rax\n"
#define IN_ATT_SYNTAX(text) "{|.att_syntax prefix\n}" text "{|.intel_syntax noprefix\n}"
#else
// The hint is "bti c", and x16 is a register through which a jump may reach another of those.
#define STAND_IN(name, which) LABEL_OF(name) "hint 34\n mov x3, " which "\n b 2f\n"
#define SHARED_PART                                                                                \
    "mov x9, sp\n stp x29, x30, [sp, -32]!\n stp x0, x1, [sp, 16]\n"                               \
    "mov x1, x9\n mov x2, x30\n"                                                                   \
    "adrp x9, jd_before_setjmp\n ldr x9, [x9, :lo12:jd_before_setjmp]\n blr x9\n"                  \
    "mov x16, x0\n ldp x0, x1, [sp, 16]\n ldp x29, x30, [sp], 32\n"                                \
    "br x16\n"
#define IN_ATT_SYNTAX(text) text
#endif
    __asm__(IN_ATT_SYNTAX(".pushsection .text.judder_setjmp, \"ax\", %%progbits\n"
                          ".balign 16\n"
                          STAND_IN("jd_watched_setjmp", "0")
                          STAND_IN("jd_watched_bsd_setjmp", "1")
                          STAND_IN("jd_watched_sigsetjmp", "2")
                          "2:\n" SHARED_PART
                          ".popsection\n") : : : "memory");
    // clang-format on
}

// ---- longjmp

// glibc scrambles the stack pointer and the place in the code with one secret, which cancels out
// here. With a C library that keeps them elsewhere no target is known, and no harm is done.
MAY_READ_ANY_FRAME static jump_target target_in(const void *buffer) {
    const uintptr_t *words = buffer;
#ifdef __x86_64__
    uintptr_t place = words[6] ^ words[7];
#ifdef __GLIBC__
    place = place >> 17 | place << 47;
#endif
#else
    uintptr_t place = words[13] ^ words[11];
#endif
    return (jump_target){buffer, place};
}

#define DEFINE_JUMP(name, which)                                                                   \
    static void name(void *buffer, int value) {                                                    \
        jump_listener.before_longjmp(target_in(buffer), (uintptr_t)CALLERS_STACK());               \
        real_jumps[which](buffer, value);                                                          \
    }

DEFINE_JUMP(watched_longjmp, 0)
DEFINE_JUMP(watched_bsd_longjmp, 1)
DEFINE_JUMP(watched_siglongjmp, 2)
DEFINE_JUMP(watched_checked_longjmp, 3)

// From glibc 2.32 on.
extern char jd_libc_has_one_thread __asm__("__libc_single_threaded") __attribute__((weak));

// Unlike jd_os_is_single_threaded() it opens no file, which a program that is not recorded must
// not. A directory has two links, and one for each directory in it.
static bool has_one_thread(void) {
    if (&jd_libc_has_one_thread) return jd_libc_has_one_thread;
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 3;
}

void jd_os_watch_jumps(const jump_watcher *wanted) {
    if (!has_one_thread()) return;
    jump_listener = *wanted;
    watched_import imports[] = {
        {"setjmp", jd_watched_setjmp, real_setters[0]},
        {"_setjmp", jd_watched_bsd_setjmp, real_setters[1]},
        {"__sigsetjmp", jd_watched_sigsetjmp, real_setters[2]},
        {"longjmp", (any_function *)watched_longjmp, (any_function *)real_jumps[0]},
        {"_longjmp", (any_function *)watched_bsd_longjmp, (any_function *)real_jumps[1]},
        {"siglongjmp", (any_function *)watched_siglongjmp, (any_function *)real_jumps[2]},
        {"__longjmp_chk", (any_function *)watched_checked_longjmp, (any_function *)real_jumps[3]},
        {0},
    };
    jd_redirect_imports(imports);
}

#else

void jd_os_watch_jumps(const jump_watcher *wanted) { (void)wanted; }

#endif
