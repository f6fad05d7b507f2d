// Calls functions of shared libraries a known number of times, and prints what they give.
#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include "callee.h"
#include "scenario.h"

// Each of the five ways makes four calls.
static void call_from_everywhere(long unused) {
    (void)unused;
    total (*volatile pointer)(int, ...) = weigh;
    total (*looked_up)(int, ...);
    double (*from_plugin)(void);
    *(void **)&looked_up = dlsym(RTLD_DEFAULT, "weigh");
    *(void **)&from_plugin = dlsym(dlopen("liblate_caller.so", RTLD_LAZY), "weigh_from_plugin");
    REQUIRE(looked_up && from_plugin);
    for (int i = 0; i < 4; i++) {
        errno = EDOM;
        double direct = WEIGH_MANY(weigh).sum;
        REQUIRE(errno == EDOM);
        printf("%g %g %g %g %g\n", direct, WEIGH_MANY(pointer).sum, WEIGH_MANY(looked_up).sum,
               weigh_from_inside(), from_plugin());
    }
}

#ifdef __x86_64__
static __attribute__((target("avx"))) void pass_vectors(long count) {
    for (long i = 0; i < count; i++) printf("%g\n", add_lanes((four_doubles){1, 20, 300, 4000}));
}
#endif

static void return_twice(long count) {
    static jmp_buf point;
    for (volatile long i = 0; i < count; i++) {
        if (_setjmp(point)) puts("again");
        else _longjmp(point, 1);
    }
}

static void serve(long rounds) {
    int events = epoll_create1(0);
    while (rounds--) REQUIRE(epoll_wait(events, &(struct epoll_event){0}, 1, 1) <= 0);
}

static pthread_barrier_t all_served;

static void *serve_beside_others(void *rounds) {
    serve(*(const long *)rounds);
    pthread_barrier_wait(&all_served);
    return NULL;
}

// The first thread makes 11 calls, and two others 21 and 31.
static void serve_in_threads(long unused) {
    (void)unused;
    static long rounds[] = {21, 31};
    pthread_barrier_init(&all_served, NULL, 2);
    serve(11);
    pthread_t one = start_thread(serve_beside_others, &rounds[0]);
    pthread_t other = start_thread(serve_beside_others, &rounds[1]);
    join_thread(one);
    join_thread(other);
}

static void serve_in_child(long rounds) {
    serve(3);
    *program_invocation_short_name = '?'; // as in setting the title of the process
    pid_t child = fork();
    if (child == 0) serve(rounds);
    else REQUIRE(waitpid(child, NULL, 0) == child);
}

// The parent has more frames, and the child a stall.
static void stall_in_child(long ms) {
    serve(20);
    pid_t child = fork();
    if (child == 0) {
        serve(5);
        usleep((useconds_t)ms * 1000);
        serve(5);
    }
    REQUIRE(child == 0 || waitpid(child, NULL, 0) == child);
}

// Idle for 100 ms at a time, and in between busy for none, 30 ms and none. Then it is killed, after
// 200 ms of work or, if it `ends_idle`, of waiting.
static void serve_seldom(long ends_idle) {
    int events = epoll_create1(0);
    struct epoll_event event;
    for (int round = 0; round < 4; round++) {
        if (round == 2) usleep(30000);
        REQUIRE(epoll_wait(events, &event, 1, 100) == 0);
    }
    ualarm(200000, 0);
    if (ends_idle) epoll_wait(events, &event, 1, -1);
    pause();
}

static void wait_in_vain(long count) {
    while (count--) {
        int result = epoll_wait(-1, &(struct epoll_event){0}, 1, 0);
        printf("%d %d\n", result, errno);
    }
}

static void on_signal(int number) {
    (void)number;
    getppid();
}

static void call_in_handler(long count) {
    signal(SIGUSR1, on_signal);
    while (count--) raise(SIGUSR1);
}

static void allocate(long count) {
    while (count--) {
        void *volatile memory = malloc(1);
        free(memory);
    }
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"everywhere", call_from_everywhere},
#ifdef __x86_64__
        {"vectors", pass_vectors},
#endif
        {"twice", return_twice},
        {"threads", serve_in_threads},
        {"child", serve_in_child},
        {"stall", stall_in_child},
        {"seldom", serve_seldom},
        {"vain", wait_in_vain},
        {"handler", call_in_handler},
        {"allocate", allocate},
        {0},
    };
    return play_scenario(all, argc, argv);
}
