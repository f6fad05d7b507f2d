// Crashes, and handles crashes. What it prints must not depend on the hook library.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "hooked.h"

enum { PAGE = 65536, BAD_ADDRESS = 24 };

static volatile uintptr_t bad_address = BAD_ADDRESS;

static void fault(long unused) {
    (void)unused;
    *(volatile int *)bad_address = 1; // NOLINT(performance-no-int-to-ptr)
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), unsigned flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = (int)(flags | SA_SIGINFO)};
    action.sa_mask = only_signal(SIGUSR1);
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

// ---- With no handler

static void send_signal(long number) {
    raise((int)number);
    puts("survived");
}

static void ignore_and_send(long number) {
    signal((int)number, SIG_IGN);
    send_signal(number);
    char command[64];
    snprintf(command, sizeof command, "kill -%ld $$; echo survived", number);
    execlp("sh", "sh", "-c", command, NULL);
}

static __attribute__((noinline)) long recurse(long depth) {
    volatile char frame[20000];
    MARK_THIS_FRAME();
    frame[0] = (char)depth;
    return bad_address ? recurse(depth + 1) + frame[0] : 0;
}

static void overflow(long unused) { recurse(unused); }

static void *crash_in_thread(void *overflows) {
    MARK_THIS_FRAME();
    if (overflows) overflow(0);
    fault(0);
    return NULL;
}

static void thread_overflow(long unused) { join_thread(start_thread(crash_in_thread, &unused)); }

static void blocked_thread(long unused) {
    (void)unused;
    block_every_signal();
    join_thread(start_thread(crash_in_thread, NULL));
}

static void unblocked_by_jump(long number) {
    static sigjmp_buf back;
    if (!sigsetjmp(back, true)) {
        block_every_signal();
        siglongjmp(back, 1);
    }
    print_mask("after the jump");
    send_signal(number);
}

static void forked(long unused) {
    pid_t child = fork();
    if (!child) fault(unused);
    printf("%d\n", WTERMSIG(wait_for_child(child)));
}

// ---- With one

static char own_stack[PAGE];
static const char *outer_frame;
static sigjmp_buf escape;
static char *guarded;

static void print_action(int number) {
    struct sigaction action = {0};
    REQUIRE(sigaction(number, NULL, &action) == 0);
    const char *kind = action.sa_handler == SIG_DFL ? "default" : "other";
    printf("%d: %s, flags %x, mask %lx\n", number, kind, action.sa_flags, action.sa_mask.__val[0]);
}

static void describe(int number, siginfo_t *info, void *context) {
    (void)context;
    int error = errno;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    printf("signal %d, code %d, address %p, errno %d\n", number, info->si_code, info->si_addr,
           error);
    printf("on its own stack %d, on the thread's %d\n", here - (uintptr_t)own_stack < PAGE,
           (uintptr_t)outer_frame - here < PAGE);
    print_mask("handler");
    print_action(number);
    siglongjmp(escape, 1);
}

static void every_flag(long unused) {
    outer_frame = __builtin_frame_address(0);
    stack_t stack = {own_stack, 0, sizeof own_stack}, old;
    REQUIRE(sigaltstack(&stack, &old) == 0);
    printf("earlier stack %p, %d\n", old.ss_sp, old.ss_flags);
    static const unsigned flags[] = {0, SA_ONSTACK, SA_NODEFER, SA_RESETHAND | SA_RESTART};
    for (volatile size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        handle(SIGSEGV, describe, flags[i]);
        errno = EDOM;
        if (!sigsetjmp(escape, true)) fault(unused);
    }
}

static void do_nothing(int number) { (void)number; }

static void older_calls(long unused) {
    (void)unused;
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    for (int number = 1; number < 32; number++) print_action(number);
    static const int numbers[] = {SIGBUS, SIGURG};
    for (size_t i = 0; i < 2; i++) {
        int number = numbers[i];
        REQUIRE(signal(number, do_nothing) == SIG_DFL);
        print_action(number);
        REQUIRE(siginterrupt(number, true) == 0);
        print_action(number);
        REQUIRE(sysv_signal(number, do_nothing) == do_nothing);
        raise(number);
        print_action(number);
        REQUIRE(sigset(number, SIG_HOLD) == SIG_DFL);
        REQUIRE(sigset(number, do_nothing) == SIG_HOLD);
        REQUIRE(sigignore(number) == 0);
        REQUIRE(signal(number, SIG_ERR) == SIG_ERR && errno == EINVAL);
        REQUIRE(signal(number, SIG_DFL) == SIG_IGN);
        print_action(number);
    }
}

static void say_handled(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    (void)context;
    puts("handled");
}

static void handled_once(long unused) {
    handle(SIGSEGV, say_handled, SA_RESETHAND);
    fault(unused);
}

static void handled_overflow(long unused) {
    handle(SIGSEGV, say_handled, 0);
    overflow(unused);
}

static void handled_abort(long only_raises) {
    handle(SIGABRT, say_handled, 0);
    if (only_raises) raise(SIGABRT);
    else abort();
}

static enum { BY_ABORT, BY_EXIT, BY_DEFAULT, NO_ENDING } ending;

static void unguard(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_addr == guarded) mprotect(guarded, PAGE, PROT_READ | PROT_WRITE);
    else if (ending == BY_ABORT) abort();
    else if (ending == BY_EXIT) _exit(3);
    else signal(number, SIG_DFL);
}

// As a garbage collector does. The sum lies in a vector register while the handler runs.
static void collect(long how_to_end) {
    ending = (unsigned)how_to_end;
    guarded = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, unguard, 0);
    double sum = 0;
    for (int i = 0; i < 2000; i++) {
        mprotect(guarded, PAGE, PROT_NONE);
        sum += i * 0.5;
        *(volatile double *)guarded = sum;
    }
    printf("%.1f\n", sum);
    if (ending != NO_ENDING) fault(0);
}

static void say_which_stack(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    (void)context;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    printf("on the thread's stack %d\n", (uintptr_t)outer_frame - here < PAGE);
}

// The second is delivered as soon as the mask of the first one's handler lets it.
static void two_at_once(long unused) {
    (void)unused;
    outer_frame = __builtin_frame_address(0);
    handle(SIGTRAP, say_which_stack, 0);
    handle(SIGUSR2, say_which_stack, 0);
    sigset_t both = only_signal(SIGTRAP);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, NULL);
    raise(SIGTRAP);
    raise(SIGUSR2);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
    puts("done");
}

// ---- Under a filter that kills for all but the two calls that the program makes

static void filtered(long by_number) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    void *volatile block = malloc(16); // so that the next one needs no call
    free(block);
    puts("free");
    work_ms(10);
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (by_number) REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
    else REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    block = malloc(16);
    free(block);
    for (volatile int i = 0; i < 20000000; i++) continue;
    REQUIRE(write(STDOUT_FILENO, "filtered\n", 9) == 9);
}

static void inherits_filter(long unused) {
    (void)unused;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sigaltstack, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    execlp("echo", "echo", "filtered", NULL);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"fault", fault},
        {"send", send_signal},
        {"ignore", ignore_and_send},
        {"overflow", overflow},
        {"thread_overflow", thread_overflow},
        {"blocked_thread", blocked_thread},
        {"unblocked_by_jump", unblocked_by_jump},
        {"forked", forked},
        {"every_flag", every_flag},
        {"older_calls", older_calls},
        {"handled_once", handled_once},
        {"handled_overflow", handled_overflow},
        {"handled_abort", handled_abort},
        {"collect", collect},
        {"two_at_once", two_at_once},
        {"filtered", filtered},
        {"inherits_filter", inherits_filter},
        {0},
    };
    return play_marked(all, argc, argv);
}
