// Works in ways that a timer's signal could disturb. What it prints must not depend on the hook
// library.
#include <dirent.h>
#include <errno.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <threads.h>
#include <ucontext.h>

#include "hooked.h"

enum { WORK_MS = 40, PAGE = 65536 };

static void *work_in_thread(void *unused) {
    MARK_THIS_FRAME();
    print_mask("thread");
    work_ms(WORK_MS);
    return unused;
}

static int work_in_c11_thread(void *unused) {
    work_in_thread(unused);
    return -7;
}

static void everywhere(long unused) {
    (void)unused;
    block_every_signal();
    work_ms(WORK_MS);
    join_thread(start_thread(work_in_thread, NULL));
    thrd_t thread;
    int result = 0;
    REQUIRE(thrd_create(&thread, work_in_c11_thread, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, &result) == thrd_success && result == -7);
    pid_t child = fork();
    if (!child) _exit(work_in_thread(NULL) != NULL);
    REQUIRE(wait_for_child(child) == 0);
}

static void *end_at_once(void *unused) { pthread_exit(unused); }

static int count_lines(const char *path) {
    FILE *file = fopen(path, "re");
    int count = 0;
    for (int letter; file && (letter = getc(file)) != EOF;)
        if (letter == '\n') count++;
    if (file) fclose(file);
    return count;
}

static int count_entries(const char *path) {
    DIR *directory = opendir(path);
    REQUIRE(directory);
    int count = 0;
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

static void leaves_nothing(long unused) {
    (void)unused;
    printf("%d descriptors, %d threads\n", count_entries("/proc/self/fd"),
           count_entries("/proc/self/task"));
    join_thread(start_thread(end_at_once, NULL));
    int before = count_lines("/proc/self/maps") + count_lines("/proc/self/timers");
    for (int i = 0; i < 100; i++) join_thread(start_thread(end_at_once, NULL));
    REQUIRE(count_lines("/proc/self/maps") + count_lines("/proc/self/timers") == before);
}

// Most of the time goes into calls that work in the kernel and then sleep.
static void never_interrupted(long unused) {
    (void)unused;
    enum { FILES = 500 };
    static struct pollfd files[FILES];
    static char zeros[1 << 20];
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    for (size_t i = 0; i < FILES; i++) files[i] = (struct pollfd){ends[0], POLLIN, 0};
    FILE *source = fopen("/dev/zero", "re");
    REQUIRE(source);
    for (int64_t end = thread_ns() + 200000000; thread_ns() < end;) {
        REQUIRE(ppoll(files, FILES, &(struct timespec){0, 20000}, NULL) == 0);
        REQUIRE(read(fileno(source), zeros, sizeof zeros) == sizeof zeros);
    }
    fclose(source);
}

// Each call submits work for the kernel, and then waits for a timeout that is part of it.
static void waits_on_ring(long unused) {
    (void)unused;
    enum { ENTRIES = 256 };
    struct io_uring_params layout = {0};
    int ring = (int)syscall(SYS_io_uring_setup, ENTRIES, &layout);
    if (ring < 0) return;
    char *queues = mmap(NULL, layout.sq_off.array + ENTRIES * sizeof(unsigned),
                        PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entries = mmap(NULL, ENTRIES * sizeof *entries, PROT_READ | PROT_WRITE,
                                        MAP_SHARED, ring, IORING_OFF_SQES);
    unsigned *order = (unsigned *)(queues + layout.sq_off.array);
    for (unsigned i = 0; i < ENTRIES; i++) order[i] = i;
    struct __kernel_timespec instant = {0, 50000};
    entries[ENTRIES - 1] =
        (struct io_uring_sqe){.opcode = IORING_OP_TIMEOUT, .addr = (uintptr_t)&instant, .len = 1};
    atomic_uint *taken = (atomic_uint *)(queues + layout.cq_off.head);
    atomic_uint *completed = (atomic_uint *)(queues + layout.cq_off.tail);
    for (int64_t end = thread_ns() + WORK_MS * 1000000L; thread_ns() < end;) {
        *(atomic_uint *)(queues + layout.sq_off.tail) += ENTRIES;
        syscall(SYS_io_uring_enter, ring, ENTRIES, ENTRIES, IORING_ENTER_GETEVENTS, NULL, 0);
        REQUIRE(*completed - *taken == ENTRIES);
        *taken += ENTRIES;
    }
}

static void touch_pages(long unused) {
    (void)unused;
    size_t size = 64 << 20;
    volatile char *pages =
        mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += PAGE) pages[at] = 1;
    work_ms(WORK_MS);
}

// ---- Small stacks

static void work_on_fiber(void) {
    MARK_THIS_FRAME();
    work_ms(WORK_MS);
}

// It has no room for a signal, and a page that cannot be read on either side.
static void fiber(long unused) {
    (void)unused;
    enum { FIBER_BYTES = 1024 };
    char *pages = mmap(NULL, 3 * (size_t)PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
    thread_ns(); // binding it takes more stack
    ucontext_t back, context;
    getcontext(&context);
    context.uc_stack = (stack_t){pages + PAGE, 0, FIBER_BYTES};
    context.uc_link = &back;
    makecontext(&context, work_on_fiber, 0);
    REQUIRE(swapcontext(&back, &context) == 0);
}

static void print_alternate_stack(void) {
    stack_t stack;
    REQUIRE(sigaltstack(NULL, &stack) == 0);
    printf("%zu bytes, flags %d\n", stack.ss_size, stack.ss_flags);
}

static void alternate_stacks(long unused) {
    (void)unused;
    static char room[PAGE];
    const stack_t stacks[] = {{room, 0, PAGE}, {room, 0, 2048}, {NULL, SS_DISABLE, 0}};
    for (size_t i = 0; i < 3; i++) {
        print_alternate_stack();
        printf("%d\n", sigaltstack(&stacks[i], NULL));
        work_ms(WORK_MS / 2);
    }
    print_alternate_stack();
}

// ---- Masks

static void leave_tick_pending(void) {
    uint64_t all = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    work_ms(WORK_MS / 2);
}

static void waits_for_signals(long unused) {
    (void)unused;
    sigset_t none, all, pending;
    sigemptyset(&none);
    sigfillset(&all);
    struct timespec instant = {0, 1000};
    leave_tick_pending();
    printf("ppoll %d\n", ppoll(NULL, 0, &instant, &none));
    printf("pselect %d\n", pselect(0, NULL, NULL, NULL, &instant, &none));
    printf("sigtimedwait %d\n", sigtimedwait(&all, NULL, &instant));
    leave_tick_pending();
    REQUIRE(sigpending(&pending) == 0);
    printf("pending %d\n", sigismember(&pending, SIGURG));
    leave_tick_pending();
    struct signalfd_siginfo info;
    printf("signalfd %zd\n", read(signalfd(-1, &all, SFD_NONBLOCK), &info, sizeof info));
}

static void takes_sent_signals(long unused) {
    (void)unused;
    block_every_signal();
    static const int numbers[] = {SIGURG, SIGSEGV};
    for (size_t i = 0; i < 2; i++) {
        kill(getpid(), numbers[i]);
        sigset_t wanted = only_signal(numbers[i]);
        siginfo_t info;
        REQUIRE(sigwaitinfo(&wanted, &info) == numbers[i]);
        printf("code %d, own %d\n", info.si_code, info.si_pid == getpid());
    }
}

static atomic_int urgent_signals;

static void count_urgent(int number) {
    (void)number;
    urgent_signals++;
}

static void wants_the_signal(long unused) {
    (void)unused;
    block_every_signal();
    work_ms(WORK_MS / 2);
    signal(SIGURG, count_urgent);
    raise(SIGURG);
    printf("%d while blocked\n", urgent_signals);
    sigset_t urgent = only_signal(SIGURG);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    work_ms(WORK_MS / 2);
    printf("%d in all\n", urgent_signals);
}

// ---- Random calls

static void print_signal(int number) { printf("got %d\n", number); }

static unsigned pick(unsigned count) {
    return (unsigned)rand() % count; // NOLINT(cert-msc30-c,cert-msc50-cpp): it has to repeat
}

static void random_call(int number) {
    sigset_t set = only_signal(number), old;
    sigemptyset(&old);
    struct sigaction action = {0};
    unsigned choice = pick(8);
    if (choice < 4) {
        if (pick(2)) sigfillset(&set);
        if (pick(4) == 0) sigdelset(&set, number);
        REQUIRE(pthread_sigmask((int)pick(3), &set, &old) == 0);
        printf("mask %lx\n", old.__val[0]);
    } else if (choice == 4) {
        const sighandler_t handlers[] = {SIG_DFL, SIG_DFL, SIG_IGN, print_signal};
        const unsigned flags[] = {0, SA_ONSTACK, SA_NODEFER, SA_RESETHAND, SA_RESTART};
        action.sa_handler = handlers[pick(4)];
        action.sa_flags = (int)flags[pick(5)];
        action.sa_mask = set;
        struct sigaction wanted = action;
        REQUIRE(sigaction(number, &wanted, &action) == 0);
        printf("action %d %x %lx\n", action.sa_handler == SIG_DFL, action.sa_flags,
               action.sa_mask.__val[0]);
    } else if (choice == 5) {
        for (volatile int i = 0; i < 100000; i++) continue;
    } else {
        REQUIRE(sigaction(number, NULL, &action) == 0 && sigprocmask(SIG_BLOCK, NULL, &old) == 0);
        if (action.sa_handler == SIG_DFL && number != SIGURG && !sigismember(&old, number)) return;
        if (choice == 6) raise(number);
        else kill(getpid(), number);
        printf("took %d\n", sigtimedwait(&set, NULL, &(struct timespec){0}));
    }
}

// The timers last until the program first asks for their signal, so it comes up late.
static void random_calls(long seed) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGABRT, SIGUSR1, SIGURG};
    srand((unsigned)seed);
    for (int i = 0; i < 2000; i++) random_call(numbers[pick(i < 1500 ? 4 : 5)]);
}

// ---- Other programs

static void print_own_mask(long unused) {
    (void)unused;
    print_mask("child");
}

static void starts_programs(long unused) {
    (void)unused;
    char *arguments[] = {"/proc/self/exe", "mask", NULL};
    block_every_signal();
    pid_t child;
    REQUIRE(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0);
    REQUIRE(wait_for_child(child) == 0);
    // NOLINTBEGIN(*vfork,*Vfork): it is what the runtimes of other languages do
    child = vfork();
    if (!child) {
        sigset_t none;
        sigemptyset(&none);
        signal(SIGURG, SIG_IGN);
        signal(SIGSEGV, count_urgent);
        sigprocmask(SIG_SETMASK, &none, NULL);
        execv(arguments[0], arguments);
        _exit(BROKEN_TEST);
    }
    // NOLINTEND(*vfork,*Vfork)
    REQUIRE(wait_for_child(child) == 0);
    REQUIRE(signal(SIGSEGV, SIG_DFL) == SIG_DFL);
    REQUIRE(execl("/nowhere", "nothing", NULL) == -1 && errno == ENOENT);
    print_mask("parent");
    work_ms(WORK_MS);
    execle(arguments[0], arguments[0], arguments[1], NULL, environ);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"work", work_ms},
        {"everywhere", everywhere},
        {"leaves_nothing", leaves_nothing},
        {"never_interrupted", never_interrupted},
        {"waits_on_ring", waits_on_ring},
        {"random_calls", random_calls},
        {"touch_pages", touch_pages},
        {"fiber", fiber},
        {"alternate_stacks", alternate_stacks},
        {"waits_for_signals", waits_for_signals},
        {"takes_sent_signals", takes_sent_signals},
        {"wants_the_signal", wants_the_signal},
        {"mask", print_own_mask},
        {"starts_programs", starts_programs},
        {0},
    };
    return play_marked(all, argc, argv);
}
