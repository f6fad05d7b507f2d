// Allocations in odd places. Each has a size of its own, by which a test finds it.
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "reloading.h"
#include "scenario.h"

#define APART __attribute__((noinline))

static void *volatile kept;
static char **words;

APART static void keep(size_t size) { kept = malloc(size); }

// ---- Stacks

static void on_signal(int number) {
    (void)number;
    keep(7002); // NOLINT(bugprone-signal-handler,cert-sig30-c): it interrupts no allocator
}

APART static void signal_self(void) { REQUIRE(raise(SIGUSR1) == 0); }

APART static void run_fiber(void) { keep(7003); }

APART static void recurse(int depth) { // NOLINT(misc-no-recursion)
    if (depth) recurse(depth - 1);
    else keep(7004);
    __asm__ volatile("");
}

APART static void use_alloca(size_t size) {
    volatile char *room = alloca(size);
    room[0] = 1;
    keep(7005);
}

APART static void use_large_frame(void) {
    volatile char room[300000];
    room[0] = 1;
    keep(7006);
    (void)room[0];
}

static int compare_and_keep(const void *left, const void *right) {
    keep(7007);
    return *(const char *)left - *(const char *)right;
}

#define FIBER_BYTES ((size_t)4096)

static void play_stacks(long unused) {
    (void)unused;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    // A fiber's stack may be one page, with none below it.
    char *pages = mmap(NULL, 5 * FIBER_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *fiber_stack = pages + 4 * FIBER_BYTES;
    REQUIRE(mprotect(fiber_stack, FIBER_BYTES, PROT_READ | PROT_WRITE) == 0);
    // The second round goes by what the first has learnt.
    for (size_t round = 1; round <= 2; round++) {
        signal_self();
        ucontext_t own, fiber;
        getcontext(&fiber);
        fiber.uc_stack = (stack_t){.ss_sp = fiber_stack, .ss_size = FIBER_BYTES};
        fiber.uc_link = &own;
        makecontext(&fiber, run_fiber, 0);
        swapcontext(&own, &fiber);
        recurse(300);
        use_alloca(1000 * round);
        use_large_frame();
        qsort((char[]){2, 1}, 2, 1, compare_and_keep);
    }
}

static void keep_for_library(void) { keep(7008); }

static void play_reloading(long unused) {
    (void)unused;
    call_through_each(words + 3, keep_for_library);
}

APART static void xmalloc(size_t size) {
    kept = malloc(size);
    REQUIRE(kept);
}

APART static void Arena_Allocate(size_t size) { xmalloc(size); }

APART static void allocate_level(void) { Arena_Allocate(7013); }

#define TWICE(call) ((call), (call))

static void play_wrapping(long unused) {
    (void)unused;
    TWICE(allocate_level());
}

// Only jemalloc has these.
__attribute__((weak)) void *mallocx(size_t size, int flags);
__attribute__((weak)) void *rallocx(void *block, size_t size, int flags);
__attribute__((weak)) void dallocx(void *block, int flags);
__attribute__((weak)) void sdallocx(void *block, size_t size, int flags);

static void play_jemalloc(long unused) {
    (void)unused;
    sdallocx(malloc(7014), 7014, 0);
    free(mallocx(7015, 0));
    dallocx(rallocx(mallocx(7016, 0), 7017, 0), 0);
    kept = mallocx(7018, 0);
}

// ---- Mappings

static char *map_pages(void *at, size_t count, int flags, int file) {
    return mmap(at, count * 4096, PROT_READ, MAP_PRIVATE | flags, file, 0);
}

// It leaves mappings of 2, 5, 1, 2, 40 and 50 pages.
static void play_mappings(long unused) {
    (void)unused;
    const size_t page = 4096;
    char *holed = map_pages(NULL, 10, MAP_ANONYMOUS, -1);
    munmap(holed + 2 * page, 3 * page);
    int file = open(words[0], O_RDONLY);
    char *covered = map_pages(NULL, 4, MAP_ANONYMOUS, -1);
    map_pages(covered + page, 1, MAP_FIXED, file);
    REQUIRE(mremap(map_pages(NULL, 20, MAP_ANONYMOUS, -1), 20 * page, 40 * page, MREMAP_MAYMOVE) !=
            MAP_FAILED);
    munmap(map_pages(NULL, 30, MAP_ANONYMOUS, -1), 30 * page);
    munmap(mremap(map_pages(NULL, 1, 0, file), page, 2 * page, MREMAP_MAYMOVE), 2 * page);
    char *stubborn = map_pages(NULL, 50, MAP_ANONYMOUS, -1);
    REQUIRE(munmap(stubborn + page, (size_t)1 << 62) != 0 && munmap(stubborn + 1, page) != 0);
    REQUIRE(mremap(stubborn, page, 2 * page, 0) == MAP_FAILED && errno == ENOMEM);
    kept = malloc(8 << 20);
}

// ---- Processes and threads

static void play_forking(long unused) {
    (void)unused;
    void *inherited = kept = malloc(7009);
    for (int is_raw = 0; is_raw < 2; is_raw++) {
        pid_t child = is_raw ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
        if (!child) {
            free(inherited);
            keep(is_raw ? 7011 : 7010);
            _exit(0);
        }
        waitpid(child, NULL, 0);
    }
}

static void *do_nothing(void *unused) { return unused; }

// The C library frees the last of such a thread on the thread itself, after its destructors.
static void play_threads(long count) {
    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&detached, 64 << 20);
    for (pthread_t thread; count > 0; count--)
        while (pthread_create(&thread, &detached, do_nothing, NULL) != 0) sleep_ms(1);
    sleep_ms(100);
}

// The test has these two sizes fail.
static void play_failing(long unused) {
    (void)unused;
    keep(7019);
    REQUIRE(!realloc(kept, 7020)); // NOLINT(clang-analyzer-unix.Malloc)
    void *pages = mmap(NULL, 65536, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(munmap(pages, 7021) != 0);
}

static void play_double_free(long unused) {
    (void)unused;
    keep(24);
    free(kept);
    free(kept); // NOLINT(clang-analyzer-unix.Malloc)
}

// It touches 64 MB, reads 3 MB and writes 2 MB, and then waits for a line.
static void play_using(long unused) {
    (void)unused;
    enum { MEGABYTE = 1 << 20 };
    char *pages = mmap(NULL, (size_t)64 * MEGABYTE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, (size_t)64 * MEGABYTE, MADV_NOHUGEPAGE);
    memset(pages, 1, (size_t)64 * MEGABYTE);
    int zeros = open("/dev/zero", O_RDWR);
    REQUIRE(read(zeros, pages, (size_t)3 * MEGABYTE) > 0 &&
            write(zeros, pages, (size_t)2 * MEGABYTE) > 0);
    keep(7012);
    REQUIRE(puts("used") > 0 && fflush(stdout) == 0 && getchar() != EOF);
}

int main(int argc, char **argv) {
    static const scenario all[] = {{"stacks", play_stacks},
                                   {"reloading", play_reloading},
                                   {"mappings", play_mappings},
                                   {"forking", play_forking},
                                   {"threads", play_threads},
                                   {"double-free", play_double_free},
                                   {"using", play_using},
                                   {"wrapping", play_wrapping},
                                   {"jemalloc", play_jemalloc},
                                   {"failing", play_failing},
                                   {0}};
    words = argv;
    return play_scenario(all, argc, argv);
}
