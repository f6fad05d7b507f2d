#include "hooks/linux/wakes.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <threads.h>
#include <unistd.h>

#include "hooks/files/linux/timed_calls.h"
#include "hooks/linux/area.h"
#include "hooks/linux/next.h"

static NEVER_INLINE void write_note(stack_copies *area, uint64_t object, uint64_t size) {
    int64_t now = monotonic_now();
    uint32_t tid = own_tid();
    uint64_t number = atomic_fetch_add_explicit(&area->notes_begun, 1, memory_order_relaxed);
    wake_note *note = &area->notes[number % WAKE_NOTES];
    atomic_store_explicit(&note->serial, 0, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    note->time = now;
    note->pid = own_pid();
    note->tid = tid;
    note->object = object;
    note->size = size;
    atomic_store_explicit(&note->serial, number + 1, memory_order_release);
}

static inline bool is_marked(const stack_copies *area, uintptr_t address) {
    return atomic_load_explicit(&area->awaited[awaited_mark(address)], memory_order_relaxed);
}

static inline ALWAYS_INLINE void note_if_awaited(uintptr_t object, size_t size) {
    stack_copies *area = atomic_load_explicit(&sampling_area, memory_order_relaxed);
    if (area && UNLIKELY(is_marked(area, object) || is_marked(area, object + size - 1)))
        write_note(area, object, size);
}

static inline ALWAYS_INLINE void note_write(int file) {
    stack_copies *area = atomic_load_explicit(&sampling_area, memory_order_relaxed);
    if (area && file >= 0) write_note(area, (uint64_t)file, 0);
}

// ---- Objects

void note_futex_call(uintptr_t futex, int operation, uintptr_t second) {
    int command = operation & FUTEX_CMD_MASK;
    if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET || command == FUTEX_WAKE_OP ||
        command == FUTEX_REQUEUE || command == FUTEX_CMP_REQUEUE ||
        command == FUTEX_CMP_REQUEUE_PI || command == FUTEX_UNLOCK_PI)
        note_if_awaited(futex, sizeof(uint32_t));
    if (command == FUTEX_WAKE_OP) note_if_awaited(second, sizeof(uint32_t));
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#define WRAP_WAKE(function, type)                                                                  \
    DECLARE_NEXT(function);                                                                        \
    WRAPPER int function(type *object) {                                                           \
        note_if_awaited((uintptr_t)object, sizeof(type));                                          \
        return NEXT(function)(object);                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

WRAP_WAKE(pthread_cond_signal, pthread_cond_t)
WRAP_WAKE(pthread_cond_broadcast, pthread_cond_t)
WRAP_WAKE(pthread_rwlock_unlock, pthread_rwlock_t)
WRAP_WAKE(pthread_barrier_wait, pthread_barrier_t)
WRAP_WAKE(sem_post, sem_t)
WRAP_WAKE(cnd_signal, cnd_t)
WRAP_WAKE(cnd_broadcast, cnd_t)

// ---- Descriptors

DECLARE_NEXT(write);
DECLARE_TIMED(write, "write", OF_DESCRIPTOR, .gives_bytes = true);
WRAPPER ssize_t write(int file, const void *data, size_t size) {
    note_write(file);
    return TIMED(write, file, data, size);
}

DECLARE_NEXT(writev);
DECLARE_TIMED(writev, "write", OF_DESCRIPTOR, .gives_bytes = true);
WRAPPER ssize_t writev(int file, const struct iovec *parts, int count) {
    note_write(file);
    return TIMED(writev, file, parts, count);
}

DECLARE_NEXT(send);
WRAPPER ssize_t send(int file, const void *data, size_t size, int flags) {
    note_write(file);
    return NEXT(send)(file, data, size, flags);
}

DECLARE_NEXT(sendmsg);
WRAPPER ssize_t sendmsg(int file, const struct msghdr *message, int flags) {
    note_write(file);
    return NEXT(sendmsg)(file, message, flags);
}

DECLARE_NEXT(eventfd_write);
WRAPPER int eventfd_write(int file, eventfd_t value) {
    note_write(file);
    return NEXT(eventfd_write)(file, value);
}
