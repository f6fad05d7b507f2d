// Threads that hold and wait for locks, in an order that no scheduler can upset.
#include <judder/judder_pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "scenario.h"

static judder_mutex scene = JUDDER_MUTEX_INITIALIZER("scene"),
                    audio = JUDDER_MUTEX_INITIALIZER("audio");

// Returns once the thread is asleep in a futex of the mutex, and so has marked its wait.
static void await_blocked(const atomic_int *tid, const judder_mutex *mutex) {
    for (;; sleep_ms(1)) {
        char path[64], call[128] = "", address[32];
        snprintf(path, sizeof path, "/proc/self/task/%d/syscall", *tid);
        snprintf(address, sizeof address, " %p ", (const void *)mutex);
        FILE *file = fopen(path, "r");
        bool is_blocked = file && fgets(call, sizeof call, file) && strstr(call, address);
        if (file) fclose(file);
        if (is_blocked) return;
    }
}

typedef struct {
    const char *name;
    judder_mutex *first, *wanted; // `first` may be NULL
    atomic_int tid;
    pthread_t thread;
} contender;

static void *contend(void *argument) {
    contender *self = argument;
    judder_thread_name(self->name, NULL);
    JUDDER_ZONE("contend");
    if (self->first) judder_mutex_lock(self->first);
    self->tid = gettid();
    judder_mutex_lock(self->wanted);
    judder_mutex_unlock(self->wanted);
    return NULL;
}

static void start_blocked(contender *other) {
    other->thread = start_thread(contend, other);
    await_blocked(&other->tid, other->wanted);
}

static void handover(long unused) {
    (void)unused;
    judder_thread_name("Loader", NULL);
    contender renderer = {"Renderer", NULL, &scene, 0, 0};
    JUDDER_FRAME();
    {
        JUDDER_ZONE("rebuild");
        judder_mutex_lock(&scene);
        start_blocked(&renderer);
        sleep_ms(5);
        judder_mutex_unlock(&scene);
    }
    join_thread(renderer.thread);
    JUDDER_FRAME();
    for (int i = 0; i < 1000; i++) {
        judder_mutex_lock(&audio);
        judder_mutex_unlock(&audio);
    }
    JUDDER_FRAME();
}

static void crowd(long count) {
    REQUIRE(count > 0);
    judder_thread_name("Holder", NULL);
    contender *all = calloc((size_t)count, sizeof *all);
    judder_mutex_lock(&scene);
    for (long i = 0; i < count; i++) {
        all[i] = (contender){"Waiter", NULL, &scene, 0, 0};
        all[i].thread = start_thread(contend, &all[i]);
    }
    for (long i = 0; i < count; i++) await_blocked(&all[i].tid, &scene);
    judder_mutex_unlock(&scene);
    for (long i = 0; i < count; i++) join_thread(all[i].thread);
    free(all);
}

static atomic_int main_tid;

static void *kill_when_stuck(void *unused) {
    await_blocked(&main_tid, &audio);
    raise(SIGKILL);
    return unused;
}

static void deadlock(long unused) {
    (void)unused;
    judder_thread_name("Game", NULL);
    JUDDER_ZONE("play sound");
    judder_mutex_lock(&scene);
    static contender mixer = {"Mixer", &audio, &scene, 0, 0},
                     bystander = {"Bystander", NULL, &scene, 0, 0};
    start_blocked(&mixer);
    start_blocked(&bystander);
    main_tid = gettid();
    start_thread(kill_when_stuck, NULL);
    judder_mutex_lock(&audio);
}

static struct timespec soon(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec += 3000000) / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return deadline;
}

static void *give_up(void *unused) {
    judder_thread_name("Impatient", NULL);
    REQUIRE(judder_mutex_trylock(&scene) == EBUSY);
    struct timespec deadline = soon();
    REQUIRE(judder_mutex_timedlock(&scene, &deadline) == ETIMEDOUT);
    return unused;
}

static void timeout(long unused) {
    (void)unused;
    judder_thread_name("Holder", NULL);
    REQUIRE(judder_mutex_trylock(&scene) == 0);
    join_thread(start_thread(give_up, NULL));
    judder_mutex_unlock(&scene);
}

// Each holds its lock twice.
static void kinds(long unused) {
    (void)unused;
    char name[] = "recursive";
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    judder_mutex recursive;
    REQUIRE(judder_mutex_init(&recursive, name, &attributes) == 0);
    name[0] = '?';
    for (int step = 0; step < 12; step++)
        REQUIRE((step % 6 < 3 ? judder_mutex_lock : judder_mutex_unlock)(&recursive) == 0);
    REQUIRE(judder_mutex_destroy(&recursive) == 0);

    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    struct timespec deadline = soon();
    judder_mutex_lock(&audio);
    REQUIRE(judder_cond_timedwait(&never, &audio, &deadline) == ETIMEDOUT);
    judder_mutex_unlock(&audio);

    // Hand over hand, along two nodes of a list.
    judder_lock nodes[] = {judder_lock_create("node"), judder_lock_create("node")};
    judder_lock_acquired(&nodes[0]);
    judder_lock_acquired(&nodes[1]);
    judder_lock_releasing(&nodes[0]);
    judder_lock_releasing(&nodes[1]);

    judder_lock zeroed = judder_lock_create(NULL);
    judder_lock_releasing(&zeroed);
    judder_lock_acquired(NULL);
    for (int i = 0; i < 2; i++) {
        judder_lock_gave_up(&zeroed);
        judder_lock_acquired_shared(&zeroed);
        judder_lock_releasing(&zeroed);
    }
}

// The system goes off in one hold, and comes on in another, for which a thread then waits.
static void switches(long unused) {
    (void)unused;
    judder_thread_name("Holder", NULL);
    judder_mutex_lock(&audio);
    judder_system_switch("locks", 0);
    judder_mutex_unlock(&audio);
    judder_mutex_lock(&audio);
    judder_mutex_unlock(&audio);

    judder_mutex_lock(&scene);
    judder_system_switch("locks", 1);
    contender waiter = {"Waiter", NULL, &scene, 0, 0};
    start_blocked(&waiter);
    judder_mutex_unlock(&scene);
    join_thread(waiter.thread);
}

static void hoard(long count) {
    judder_lock *all = calloc((size_t)count, sizeof *all);
    for (long i = 0; i < count; i++) judder_lock_acquired(&all[i]);
    for (long i = 0; i < count; i++) judder_lock_releasing(&all[i]);
    free(all);
}

int main(int argc, char **argv) {
    static const scenario all[] = {{"handover", handover}, {"crowd", crowd},
                                   {"deadlock", deadlock}, {"timeout", timeout},
                                   {"kinds", kinds},       {"switches", switches},
                                   {"hoard", hoard},       {0}};
    return play_scenario(all, argc, argv);
}
