// Waits in known functions, without the client.
//
//   waiting things DIR  for a socket, a poll, a locked file and a thread, 80 ms each; prints its
//   port waiting briefly     a thousand times, for a tenth of a millisecond waiting starved     for
//   2 ms at a time, and then for a processor; prints the milliseconds of both
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { WAIT_US = 80000, NAPS = 30, NAP_US = 2000 };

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
    else if (argc == 2 && strcmp(argv[1], "briefly") == 0) doze();
    else if (argc == 2 && strcmp(argv[1], "starved") == 0) starve();
    else return 2;
    return 0;
}
