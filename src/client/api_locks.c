// The public functions for locks. They share nothing between threads: each writes what its own
// thread did, and the recorder works out who waited for whom.
#include "client/api.h"

static const char locks_gate = GATE_UNKNOWN;
static judder_site_ locks = {.gate = &locks_gate, .system = "locks"};

// The thread's recorded holds and waits that have not ended. While it has any, it records whether
// the system is on or not, or they would never end.
static THREAD_LOCAL struct {
    uint32_t holds;
    bool is_waiting;
} ongoing;

judder_lock judder_lock_create(const char *name) {
    const runtime *host = started();
    return (judder_lock){.name_ = host ? host->name(name) : 0};
}

void judder_lock_rename(judder_lock *lock, const char *name) {
    uint32_t id = judder_lock_create(name).name_;
    if (lock && id) *AS_ATOMIC(uint32_t, &lock->name_) = id;
}

static bool mark_slowly(judder_lock *lock, record_type type) {
    const runtime *host = recording(ongoing.holds || ongoing.is_waiting ? NULL : &locks);
    if (!host || !lock) return false;
    uint32_t name = *AS_ATOMIC(uint32_t, &lock->name_);
    if (!name) {
        name = host->string(lock->literal_ && *lock->literal_ ? lock->literal_ : "unnamed lock");
        *AS_ATOMIC(uint32_t, &lock->name_) = name;
    }
    return WRITE_RECORD(host, type, NULL, name, (uintptr_t)lock);
}

// Returns whether it was recorded.
JUDDER_INLINE_ bool mark(judder_lock *lock, record_type type) {
    int gate = judder_is_on_(&locks);
    if (!gate && !ongoing.holds && !ongoing.is_waiting) return false;
    uint32_t name = lock ? *AS_ATOMIC(uint32_t, &lock->name_) : 0;
    if (LIKELY(gate == 1 && name &&
               judder_write_(jd_record_tag(type, 2), 1, name, &(int64_t){(intptr_t)lock}, 1)))
        return true;
    return mark_slowly(lock, type);
}

void judder_lock_waiting(judder_lock *lock) {
    ongoing.is_waiting = mark(lock, RECORD_LOCK_WAITING);
}

void judder_lock_gave_up(judder_lock *lock) {
    mark(lock, RECORD_LOCK_GAVE_UP);
    ongoing.is_waiting = false;
}

void judder_lock_acquired(judder_lock *lock) {
    if (mark(lock, RECORD_LOCK_ACQUIRED)) ongoing.holds++;
    ongoing.is_waiting = false;
}

void judder_lock_acquired_shared(judder_lock *lock) {
    if (mark(lock, RECORD_LOCK_SHARED)) ongoing.holds++;
    ongoing.is_waiting = false;
}

void judder_lock_releasing(judder_lock *lock) {
    mark(lock, RECORD_LOCK_RELEASING);
    if (ongoing.holds > 0) ongoing.holds--;
}
