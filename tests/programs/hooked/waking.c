// Makes the calls that may wake another thread, and removes a library that it has loaded.
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <threads.h>

#include "hooked.h"

// Prints the note that the call should leave.
#define WAKE(object, call)                                                                         \
    do {                                                                                           \
        printf("%lu %zu\n", (uintptr_t)(&(object)), sizeof(object));                               \
        call;                                                                                      \
    } while (0)

static void wake_objects(long unused) {
    (void)unused;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_barrier_t barrier;
    sem_t semaphore;
    cnd_t c11_condition;
    uint32_t futex = 0;
    pthread_barrier_init(&barrier, NULL, 1);
    sem_init(&semaphore, false, 0);
    cnd_init(&c11_condition);
    pthread_rwlock_wrlock(&lock);
    errno = EDOM;
    WAKE(condition, pthread_cond_signal(&condition));
    WAKE(condition, pthread_cond_broadcast(&condition));
    WAKE(lock, pthread_rwlock_unlock(&lock));
    WAKE(barrier, pthread_barrier_wait(&barrier));
    WAKE(semaphore, sem_post(&semaphore));
    WAKE(c11_condition, cnd_signal(&c11_condition));
    WAKE(c11_condition, cnd_broadcast(&c11_condition));
    // It fails unless the sixth argument arrives.
    WAKE(futex, REQUIRE(syscall(SYS_futex, &futex, FUTEX_WAKE_BITSET_PRIVATE, 1, 0, 0, 1) == 0));
    REQUIRE(errno == EDOM);
    WAKE(futex, REQUIRE(syscall(SYS_futex, &futex, FUTEX_WAKE_BITSET_PRIVATE, 1, 0, 0, 0) == -1));
    REQUIRE(syscall(SYS_futex, &futex, FUTEX_WAIT_PRIVATE, 1, 0, 0, 0) == -1 && errno == EAGAIN);
}

static void write_descriptors(long unused) {
    (void)unused;
    int ends[2], event = eventfd(0, 0);
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct iovec part = {"x", 1};
    REQUIRE(write(ends[0], "x", 1) == 1);
    REQUIRE(writev(ends[1], &part, 1) == 1);
    REQUIRE(send(ends[0], "x", 1, 0) == 1);
    REQUIRE(sendmsg(ends[1], &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0) == 1);
    REQUIRE(eventfd_write(event, 1) == 0);
    printf("%d 0\n%d 0\n%d 0\n%d 0\n%d 0\n", ends[0], ends[1], ends[0], ends[1], event);
}

static void *write_for_ever(void *file) {
    while (write(*(int *)file, "x", 1) == 1) continue;
    return NULL;
}

static void cancel_writer(long unused) {
    (void)unused;
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    pthread_t writer = start_thread(write_for_ever, &ends[1]);
    void *result = NULL;
    REQUIRE(pthread_cancel(writer) == 0 && pthread_join(writer, &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED); // NOLINT(performance-no-int-to-ptr)
}

#ifdef __x86_64__
// Their condition is one pointer, which the current functions would take for a count of waiters.
int old_init(void *condition, const void *attributes), old_signal(void *condition);
int old_wait(void *condition, pthread_mutex_t *mutex);
__asm__(".symver old_init, pthread_cond_init@GLIBC_2.2.5\n"
        ".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
        ".symver old_wait, pthread_cond_wait@GLIBC_2.2.5");
#else
#define old_init pthread_cond_init
#define old_signal pthread_cond_signal
#define old_wait pthread_cond_wait
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t old_condition;

static void *signal_old_condition(void *unused) {
    pthread_mutex_lock(&mutex);
    old_signal(&old_condition);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void use_old_condition(long unused) {
    (void)unused;
    old_init(&old_condition, NULL);
    pthread_mutex_lock(&mutex);
    pthread_t other = start_thread(signal_old_condition, NULL);
    old_wait(&old_condition, &mutex);
    pthread_mutex_unlock(&mutex);
    join_thread(other);
}

static void remove_plugin(long unused) {
    (void)unused;
    unlink("nothing");
    REQUIRE(dlopen("./plugin.so", RTLD_NOW));
    REQUIRE(unlink("plugin.so") == 0);
    unlink("nothing");
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"objects", wake_objects},        {"descriptors", write_descriptors},
        {"cancel", cancel_writer},        {"old_condition", use_old_condition},
        {"remove_plugin", remove_plugin}, {0},
    };
    return play_marked(all, argc, argv);
}
