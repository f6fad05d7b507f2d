// Unwinds its own stack in each scene, and holds the result to libgcc's and to the calls that it
// has watched being made. Prints each mistake, and then a count of each kind of check as JSON.
#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <unwind.h>

#include "base/macros.h"
#include "own_process.h"
#include "scenes.h"

enum { DEPTH_LIMIT = 128, SIDE_STACK_BYTES = 512 << 10 };

typedef struct {
    uint64_t pcs[DEPTH_LIMIT];
    size_t count, signal_frames;
    unwind_outcome outcome;
} walk;

static const scene *playing;
static const char *setting = "";
static uint64_t stack_limit = UINT32_MAX; // bytes
static struct { unsigned compared, blocked, completed, instructions, mistakes; } tally;

static void expect(bool holds, const char *what, const walk *found) {
    if (holds || tally.mistakes++ > 10) return;
    fprintf(stderr, "%s, %s: %s; outcome %d after", playing->name, setting, what, found->outcome);
    for (size_t i = 0; i < found->count; i++) fprintf(stderr, " %" PRIx64, found->pcs[i]);
    fprintf(stderr, "; the scenes start at %p\n", (const void *)scenes_start);
}

static walk walk_from(unwind_cursor cursor, address_range without_table) {
    stack_view view = stack_above(cursor.values[UNWIND_SP]);
    view.range.end = LESSER(view.range.end, view.range.start + stack_limit);
    unwind_target target = own_target(&view);
    walk found = {0};
    while (found.outcome == UNWIND_STEPPED && found.count < DEPTH_LIMIT) {
        view.without_table = without_table;
        found.pcs[found.count++] = cursor.pc;
        unwound_frame frame;
        found.outcome = jd_unwind_step(&cursor, &target, &frame);
        while (found.outcome == UNWIND_LACKS_REGISTER && jd_unwind_complete(&cursor, &target)) {
            tally.completed++;
            found.outcome = jd_unwind_step(&cursor, &target, &frame);
        }
        if (found.outcome != UNWIND_STEPPED || !frame.is_signal_frame) continue;
        found.signal_frames++;
        view = stack_above(cursor.values[UNWIND_SP]);
    }
    return found;
}

static walk walk_by_tables(unwind_cursor cursor) { return walk_from(cursor, (address_range){0}); }

static walk walk_as_blocked(unwind_cursor cursor) {
    unwind_cursor bare = {.pc = cursor.pc, .known = 1u << UNWIND_SP};
    bare.values[UNWIND_SP] = cursor.values[UNWIND_SP];
    return walk_by_tables(bare);
}

static bool is_start_of(const walk *part, const walk *whole) {
    return part->count <= whole->count &&
           memcmp(part->pcs, whole->pcs, part->count * sizeof *part->pcs) == 0;
}

static bool is_same(const walk *found, const walk *truth) {
    return found->outcome == UNWIND_OUTERMOST && found->count == truth->count &&
           is_start_of(found, truth);
}

// `found` is in a callee of the function in which `earlier` started, at another place of it.
static bool is_in_callee(const walk *found, const walk *earlier) {
    size_t outer = earlier->count - 1;
    return found->outcome == UNWIND_OUTERMOST && found->count == outer + 2 &&
           memcmp(found->pcs + 2, earlier->pcs + 1, outer * sizeof *found->pcs) == 0;
}

static void check_as_jit(unwind_cursor cursor, const walk *truth) {
    if (strstr(playing->name, "realigned")) return; // in a way of GCC's own, which no JIT takes
    walk found = walk_from(cursor, (address_range){(uintptr_t)scenes_start, (uintptr_t)scenes_end});
    expect(is_same(&found, truth), "differs with no table", &found);
}

// ---- At the bottom of a scene, against libgcc

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *into) {
    walk *truth = into;
    uint64_t pc = _Unwind_GetIP(context);
    if (!pc || truth->count == DEPTH_LIMIT) return _URC_END_OF_STACK;
    truth->pcs[truth->count++] = pc;
    return _URC_NO_REASON;
}

static size_t expected_signal_frames;
// Once the checks have run on a stack, it is strewn with signal frames and lists of callers.
static bool is_stack_clean;

static void compare_in_handler(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)info;
    unwind_cursor cursor = cursor_at(context);
    walk truth = {0};
    _Unwind_Backtrace(note_frame, &truth);
    while (truth.count && truth.pcs[0] != cursor.pc)
        memmove(truth.pcs, truth.pcs + 1, --truth.count * sizeof *truth.pcs);

    for (int round = 0; round < 2; round++) { // the second finds its rules in the cache
        walk found = walk_by_tables(cursor);
        expect(is_same(&found, &truth), "differs from libgcc", &found);
        expect(found.signal_frames == expected_signal_frames, "miscounts signal frames", &found);
    }
    check_as_jit(cursor, &truth);
    tally.compared++;
    if (expected_signal_frames) return;

    walk found = walk_as_blocked(cursor);
    expect(is_start_of(&found, &truth), "has a wrong caller when blocked", &found);
    bool is_certain =
        playing->when_blocked <= (is_stack_clean ? FOUND_ON_CLEAN_STACK : FOUND_ALWAYS);
    expect(!is_certain || is_same(&found, &truth), "is cut when blocked", &found);
    // The recorder copies only so much of a stack.
    for (stack_limit = 64; stack_limit < 16 << 10; stack_limit *= 3) {
        found = walk_as_blocked(cursor);
        expect(is_start_of(&found, &truth), "has a wrong caller in part of a stack", &found);
    }
    stack_limit = UINT32_MAX;
    tally.blocked++;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    if (sigaction(signal, &action, NULL) != 0) abort();
}

static NEVER_INLINE void wipe_stack(void) {
    volatile uint64_t room[SIDE_STACK_BYTES / sizeof(uint64_t)];
    for (size_t i = COUNT_OF(room); i; i--) room[i - 1] = 0;
}

static void play_scenes(void) {
    for (playing = scenes; playing->name; playing++) playing->play();
}

static void play_in_handler(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)info;
    (void)context;
    expected_signal_frames++;
    play_scenes();
    expected_signal_frames--;
}

static void *play_in_thread(void *unused) {
    read_own_process();
    play_scenes();
    return unused;
}

// The handler's stack lies above the fiber's, so the way out of its frame leads down.
static void play_on_side_stacks(void) {
    static char stacks[2][SIDE_STACK_BYTES];
    static ucontext_t fiber, outside;
    setting = "in a fiber";
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stacks[0], .ss_size = SIDE_STACK_BYTES};
    fiber.uc_link = &outside;
    makecontext(&fiber, play_scenes, 0);
    swapcontext(&outside, &fiber);

    setting = "on a signal stack";
    sigaltstack(&(stack_t){.ss_sp = stacks[1], .ss_size = SIDE_STACK_BYTES}, NULL);
    handle(SIGUSR1, play_in_handler, SA_ONSTACK);
    makecontext(&fiber, (void (*)(void))raise, 1, SIGUSR1);
    swapcontext(&outside, &fiber);
}

// ---- A call through a null pointer

static sigjmp_buf after_crash;
static walk before_crash;

static void walk_from_crash(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)info;
    walk found = walk_by_tables(cursor_at(context));
    expect(is_in_callee(&found, &before_crash) && !found.pcs[0], "loses the caller", &found);
    tally.compared++;
    siglongjmp(after_crash, 1);
}

static NEVER_INLINE void crash(void) {
    static void (*volatile nothing)(void);
    _Unwind_Backtrace(note_frame, &before_crash);
    if (!sigsetjmp(after_crash, 1)) nothing(); // NOLINT(*.CallAndMessage)
}

// ---- At every instruction, against the calls that were seen

#ifdef __x86_64__

static walk callers; // outermost first
static uint64_t return_places[DEPTH_LIMIT];
static unwind_cursor previous;

static void watch_calls(const unwind_cursor *cursor) {
    uint64_t sp = cursor->values[UNWIND_SP];
    uint64_t top = *(const uint64_t *)sp; // NOLINT(*-no-int-to-ptr)
    while (callers.count && return_places[callers.count - 1] < sp) callers.count--;
    if (sp == previous.values[UNWIND_SP] - 8 && top - previous.pc < 9 &&
        cursor->pc - previous.pc > top - previous.pc) {
        return_places[callers.count] = sp;
        callers.pcs[callers.count++] = top;
    }
    previous = *cursor;
}

static void check_instruction(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)info;
    unwind_cursor cursor = cursor_at(context);
    watch_calls(&cursor);
    if (!callers.count) return;
    walk truth = {.pcs = {cursor.pc}, .count = callers.count + 1};
    for (size_t i = 0; i < callers.count; i++) truth.pcs[callers.count - i] = callers.pcs[i];
    walk found = walk_by_tables(cursor);
    expect(found.outcome == UNWIND_OUTERMOST && is_start_of(&truth, &found),
           "differs from the calls", &found);
    // A page fault can block a thread anywhere.
    walk blocked = walk_as_blocked(cursor);
    expect(is_start_of(&blocked, &found), "has a wrong caller when blocked", &blocked);
    tally.instructions++;
    check_as_jit(cursor, &found);
}

// Keeps the end of its frame in the red zone, as OpenSSL's SHA-512 does.
void end_in_red_zone(void);
__asm__(".text\n end_in_red_zone:\n .cfi_startproc\n"
        "mov %rsp, %rax\n .cfi_def_cfa_register rax\n"
        "sub $256, %rsp\n mov %rax, -8(%rsp)\n"
        ".cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8\n" // the word at rsp - 8, plus 8
        "mov -8(%rsp), %rsp\n .cfi_def_cfa rsp, 8\n ret\n .cfi_endproc\n");

static void call_into_red_zone(void) {
    end_in_red_zone();
    __asm__ volatile("");
}

static void step_through_scenes(void) {
    setting = "stepping";
    at_bottom = call_into_red_zone;
    handle(SIGTRAP, check_instruction, SA_ONSTACK);
    for (playing = scenes; playing->name; playing++) {
        if (strstr(playing->name, "stale")) continue;
        wipe_stack();
        __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" : : : "memory", "cc");
        playing->play();
        __asm__ volatile("pushfq; andq $~0x100, (%%rsp); popfq" : : : "memory", "cc");
    }
}

#else

// arm64 cannot step through itself. This function signals its thread after each instruction of a
// frame, which it describes as late as Clang 14 does.
void late_rules(long process, long thread, long signal);
#define SIGNAL "mov x0, x9\n svc 0\n"
__asm__(".text\n .p2align 2\n late_rules:\n .cfi_startproc\n"
        "mov x9, x0\n mov x8, 131\n" // tgkill
        "stp x29, x30, [sp, -32]!\n" SIGNAL "mov x29, sp\n" SIGNAL "sub sp, sp, 64\n"
        ".cfi_def_cfa x29, 32\n .cfi_offset x29, -32\n .cfi_offset x30, -24\n" SIGNAL
        "add sp, sp, 64\n" SIGNAL "ldp x29, x30, [sp]\n" SIGNAL "add sp, sp, 32\n" SIGNAL
        "ret\n .cfi_endproc\n");

static walk callers;

static void check_instruction(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)info;
    walk found = walk_by_tables(cursor_at(context));
    expect(is_in_callee(&found, &callers), "differs from libgcc", &found);
    tally.instructions++;
}

static NEVER_INLINE void step_through_scenes(void) {
    static const scene late = {.name = "late rules"};
    playing = &late;
    handle(SIGTRAP, check_instruction, SA_ONSTACK);
    _Unwind_Backtrace(note_frame, &callers);
    late_rules(getpid(), gettid(), SIGTRAP);
    setting = ""; // so that the call is no jump
}

#endif

// The loader calls this from its entry point, which has no rule.
static void play_before_main(void) {
    wipe_stack();                    // so that its mapping has grown before it is read
    if (!getauxval(AT_BASE)) return; // a static program has yet to tell libgcc of its frames
    read_own_process();
    setting = "before main";
    at_bottom = signal_self_in_leaf;
    handle(SIGUSR2, compare_in_handler, 0);
    for (playing = scenes; strcmp(playing->name, "recursion") != 0;) playing++;
    playing->play();
}

__attribute__((section(".preinit_array"),
               used)) static void (*const first)(void) = play_before_main;

int main(void) {
    static char trap_stack[SIDE_STACK_BYTES];
    read_own_process();
    // First, while the loader has yet to bind the scenes' calls.
    sigaltstack(&(stack_t){.ss_sp = trap_stack, .ss_size = sizeof trap_stack}, NULL);
    step_through_scenes();

    at_bottom = signal_self_in_leaf;
    setting = "on a clean stack";
    is_stack_clean = true;
    handle(SIGUSR2, compare_in_handler, SA_ONSTACK);
    for (playing = scenes; playing->name; playing++) {
        wipe_stack();
        playing->play();
    }
    setting = "on a strewn stack";
    is_stack_clean = false;
    handle(SIGUSR2, compare_in_handler, 0);
    play_scenes();
    setting = "in a handler";
    handle(SIGUSR1, play_in_handler, 0);
    raise(SIGUSR1);
    play_on_side_stacks();
    setting = "in a thread";
    pthread_t thread;
    if (pthread_create(&thread, NULL, play_in_thread, NULL) != 0) abort();
    pthread_join(thread, NULL);

    playing = &(scene){.name = "a null pointer"};
    handle(SIGSEGV, walk_from_crash, 0);
    crash();
    playing = NULL;
    printf("{\"compared\": %u, \"blocked\": %u, \"completed\": %u, \"instructions\": %u}\n",
           tally.compared, tally.blocked, tally.completed, tally.instructions);
    return tally.mistakes ? 1 : 0;
}
