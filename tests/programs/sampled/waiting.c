// Waits in known functions, without the client. `waiting HOW [DIR]` waits:
//
//   things   for a socket, a poll, a locked file and a thread, 80 ms each; prints its port
//   others   for a thread that ends each wait in another way, and while it is stopped
//   briefly  a thousand times, for a tenth of a millisecond
//   starved  for 2 ms at a time, and then for a processor; prints the milliseconds of both
//   never    but has page faults in a system call and in its own code; prints the count of each
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { WAIT_US = 160000, NAPS = 30, NAP_US = 2000 };

static void require(bool is_so) {
    if (!is_so) abort();
}

static void *close_later(void *descriptor) {
    pthread_setname_np(pthread_self(), "Closer");
    usleep(WAIT_US);
    close(*(int *)descriptor);
    return NULL;
}

APART static void receive_reply(int connection) {
    char byte;
    require(recv(connection, &byte, 1, 0) == 0);
}

APART static void poll_display(int connection) {
    require(poll(&(struct pollfd){connection, POLLIN, 0}, 1, -1) == 1);
}

APART static void lock_save(int file) { require(flock(file, LOCK_EX) == 0); }

APART static void join_closer(pthread_t closer) { require(pthread_join(closer, NULL) == 0); }

// The wait ends when `other` is closed.
static void wait_for_close(void (*wait)(int descriptor), int descriptor, int other) {
    pthread_t closer;
    require(pthread_create(&closer, NULL, close_later, &other) == 0);
    if (wait) wait(descriptor);
    join_closer(closer);
}

static void wait_on_socket(void (*wait)(int descriptor), struct sockaddr *address, socklen_t size) {
    int server = socket(address->sa_family, SOCK_STREAM, 0);
    int client = socket(address->sa_family, SOCK_STREAM, 0);
    require(bind(server, address, size) == 0 && listen(server, 1) == 0);
    require(getsockname(server, address, &size) == 0 && connect(client, address, size) == 0);
    wait_for_close(wait, client, accept(server, NULL, NULL));
}

static void wait_for_things(const char *folder) {
    require(chdir(folder) == 0);
    struct sockaddr_in loopback = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    wait_on_socket(receive_reply, (struct sockaddr *)&loopback, sizeof loopback);
    printf("%d\n", ntohs(loopback.sin_port));
    struct sockaddr_un local = {AF_UNIX, "display"};
    wait_on_socket(poll_display, (struct sockaddr *)&local, sizeof local);
    int held = open("slot1.sav", O_WRONLY | O_CREAT, 0600);
    require(flock(held, LOCK_EX) == 0);
    wait_for_close(lock_save, open("slot1.sav", O_RDONLY), held);
    wait_for_close(NULL, -1, dup(STDERR_FILENO));
}

static pthread_mutex_t timed = PTHREAD_MUTEX_INITIALIZER, robust;
static atomic_bool has_locked;
static int fifo, ends[2];

static void *release_in_turn(void *unused) {
    pthread_setname_np(pthread_self(), "Other");
    pthread_mutex_lock(&timed);
    pthread_mutex_lock(&robust);
    has_locked = true;
    usleep(WAIT_US);
    pthread_mutex_unlock(&timed);
    usleep(WAIT_US);
    pthread_mutex_unlock(&robust);
    usleep(WAIT_US);
    require(write(fifo, "x", 1) == 1);
    usleep(WAIT_US);
    require(write(ends[1], "x", 1) == 1);
    // Only reading makes room in the pipe, whoever else tries to write to it.
    usleep(WAIT_US);
    require(write(ends[1], "", 0) == 0);
    static char bytes[1 << 16];
    require(read(ends[0], bytes, sizeof bytes) > 0);
    return unused;
}

APART static void lock_in_time(void) {
    require(pthread_mutex_timedlock(&timed, &(struct timespec){time(NULL) + 600, 0}) == 0);
}

APART static void lock_robustly(void) { require(pthread_mutex_lock(&robust) == 0); }

APART static void read_fifo(void) { require(read(fifo, &(char){0}, 1) == 1); }

APART static void await_events(void) {
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    require(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) == 0);
    require(epoll_pwait(set, &event, 1, -1, NULL) == 1);
}

APART static void fill_pipe(void) {
    static char bytes[1 << 16];
    require(fcntl(ends[1], F_SETPIPE_SZ, sizeof bytes) > 0);
    require(write(ends[1], bytes, sizeof bytes) > 0);
}

APART static void spin_until_stopped(pid_t stopper) {
    while (!waitpid(stopper, NULL, WNOHANG))
        for (volatile int i = 0; i < 1000000; i++) continue;
}

APART static void sleep_through_stop(void) { require(usleep(4 * WAIT_US) == 0); }

static pid_t have_self_stopped(void) {
    pid_t parent = getpid(), child = fork();
    if (child) return child;
    usleep(WAIT_US / 2);
    kill(parent, SIGSTOP);
    usleep(WAIT_US);
    kill(parent, SIGCONT);
    _exit(0);
}

static void wait_for_others(const char *folder) {
    require(chdir(folder) == 0 && mkfifo("fifo", 0600) == 0 && pipe(ends) == 0);
    fifo = open("fifo", O_RDWR);
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &kind);
    pthread_t other;
    require(pthread_create(&other, NULL, release_in_turn, NULL) == 0);
    while (!has_locked) sched_yield();
    lock_in_time();
    lock_robustly();
    read_fifo();
    await_events();
    fill_pipe();
    pthread_join(other, NULL);
    spin_until_stopped(have_self_stopped());
    have_self_stopped();
    sleep_through_stop();
}

enum { FRESH_BYTES = 96 << 20 };

APART static void read_into(char *pages) {
    require(read(open("/dev/zero", O_RDONLY), pages, FRESH_BYTES) > 0);
}

APART static void touch(char *pages) {
    for (size_t i = 0; i < FRESH_BYTES; i += 4096) ((volatile char *)pages)[i] = 1;
}

static void count_faults(void (*fill)(char *pages)) {
    char *pages =
        mmap(NULL, FRESH_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, FRESH_BYTES, MADV_NOHUGEPAGE);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    fill(pages);
    getrusage(RUSAGE_SELF, &after);
    printf("%ld\n", after.ru_minflt - before.ru_minflt);
}

static void have_faults(void) {
    count_faults(read_into);
    count_faults(touch);
}

APART static void doze(void) {
    for (int i = 0; i < 1000; i++) usleep(100);
}

static atomic_bool is_done;

static void *hog(void *unused) {
    pthread_setname_np(pthread_self(), "Hog");
    while (!is_done) continue;
    return unused;
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// A thread of this policy does not take the processor from another when it wakes.
static void starve(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    pthread_t other;
    require(sched_setaffinity(0, sizeof one, &one) == 0);
    require(pthread_create(&other, NULL, hog, NULL) == 0);
    require(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) == 0);
    double began = now_ms();
    for (int i = 0; i < NAPS; i++) usleep(NAP_US);
    printf("%d %.0f\n", NAPS * NAP_US / 1000, now_ms() - began - NAPS * NAP_US / 1e3);
    is_done = true;
    pthread_join(other, NULL);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "things") == 0) wait_for_things(argv[2]);
    else if (argc == 3 && strcmp(argv[1], "others") == 0) wait_for_others(argv[2]);
    else if (argc == 2 && strcmp(argv[1], "never") == 0) have_faults();
    else if (argc == 2 && strcmp(argv[1], "briefly") == 0) doze();
    else if (argc == 2 && strcmp(argv[1], "starved") == 0) starve();
    else return 2;
    return 0;
}
