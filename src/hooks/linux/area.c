#include "hooks/linux/area.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "base/macros.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/masks.h"

enum {
    RESERVED_SLOTS = 16, // which timers leave to the rarer reasons
    CRASH_SLOTS = 4,     // of them, those that only signals get
    NAP_NS = 200000,
    WAIT_LIMIT_NS = 2000000000
};

stack_copies *_Atomic active_area, *_Atomic sampling_area;

static uint32_t process_id;
static PER_THREAD uint32_t thread_id;
static _Atomic bool has_posted_stack;
static int (*read_clock)(clockid_t clock, struct timespec *time);

// ---- Who may use it

static bool is_other_namespace(const char *path, uint64_t recorders) {
    struct stat own = {0};
    return KERNEL(newfstatat, AT_FDCWD, path, &own) == 0 && own.st_ino != recorders;
}

static bool has_other_namespaces(const stack_copies *area) {
    return is_other_namespace("/proc/self/ns/pid", area->pid_namespace) ||
           is_other_namespace("/proc/self/ns/time", area->time_namespace);
}

static uint32_t status_number(const char *status, const char *label) {
    const char *line = strstr(status, label);
    if (!line) return 0;
    uint32_t number = 0;
    for (const char *digit = line + strlen(label); *digit >= '0' && *digit <= '9'; digit++)
        number = number * 10 + (uint32_t)(*digit - '0');
    return number;
}

// A debugger would stop twice for each crash, and a filter may kill for a call that it does not
// expect. The recorder's own filters are those of a container, which are meant for any program.
static bool is_traced_or_filtered(const stack_copies *area) {
    char status[8192];
    long file = KERNEL(openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0) return true;
    long size = KERNEL(read, file, status, sizeof status - 1);
    KERNEL(close, file);
    status[GREATER(size, 0)] = 0;
    return status_number(status, "\nTracerPid:\t") ||
           status_number(status, "\nSeccomp:\t") > area->seccomp_mode ||
           status_number(status, "\nSeccomp_filters:\t") > area->seccomp_filters;
}

// Once the recorder has gone, the path may lead to a file of whichever process got its id.
stack_copies *map_area(const char *path) {
    struct stat facts = {0};
    if (KERNEL(newfstatat, AT_FDCWD, path, &facts) != 0) return NULL;
    if (!S_ISREG(facts.st_mode) || facts.st_size != sizeof(stack_copies)) return NULL;
    long file = KERNEL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (file < 0) return NULL;
    long address = KERNEL(mmap, NULL, facts.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    KERNEL(close, file);
    if (address < 0) return NULL;
    stack_copies *area = as_pointer((uintptr_t)address);
    if (area->magic == STACK_COPIES_MAGIC) return area;
    KERNEL(munmap, area, sizeof *area);
    return NULL;
}

bool area_open(const char *path) {
    stack_copies *area = map_area(path);
    if (!area) return false;
    if (is_traced_or_filtered(area) || has_other_namespaces(area)) {
        KERNEL(munmap, area, sizeof *area);
        return false;
    }
    KERNEL(madvise, area, sizeof *area, MADV_DONTDUMP);
    // Another preloaded library may be there to fake the time.
    read_clock = (__typeof__(read_clock))find_in_c_library("clock_gettime", "GLIBC_2.17");
    process_id = (uint32_t)KERNEL(getpid);
    active_area = area;
    if (area->period > 0) sampling_area = area;
    return true;
}

// A child cannot see a parent outside its PID namespace. That tells even where there is no /proc.
bool area_follow_fork(void) {
    process_id = (uint32_t)KERNEL(getpid);
    thread_id = 0;
    has_posted_stack = false;
    return KERNEL(getppid) != 0 && !has_other_namespaces(active_area);
}

void area_leave(void) {
    sampling_area = NULL;
    active_area = NULL;
}

bool is_unknown_child(void) { return active_area && KERNEL(getpid) != process_id; }

uint32_t own_pid(void) { return process_id; }

uint32_t own_tid(void) {
    if (thread_id) return thread_id;
    uint32_t id = (uint32_t)KERNEL(gettid);
    if (!is_unknown_child()) thread_id = id;
    return id;
}

int64_t monotonic_now(void) {
    struct timespec now;
    read_clock(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

// ---- Slots

// Returns false, at once, if the recorder is not to be waited for any longer.
static bool nap(const stack_copies *area, int64_t waiting_since) {
    int64_t now = monotonic_now();
    int64_t looked_at = area->looked_at;
    if (!looked_at || now - RECORDER_SILENCE_NS > looked_at) return false;
    if (now - waiting_since > WAIT_LIMIT_NS) return false;
    struct timespec length = {0, NAP_NS};
    KERNEL(nanosleep, &length);
    return true;
}

static stack_copy *claim_one_of(stack_copies *area, size_t count) {
    for (stack_copy *slot = area->slots; slot < area->slots + count; slot++) {
        uint32_t state = atomic_load_explicit(&slot->state, memory_order_relaxed);
        if (state == SLOT_FREE &&
            atomic_compare_exchange_strong(&slot->state, &state, SLOT_WRITING))
            return slot;
    }
    return NULL;
}

stack_copy *claim_slot(copy_reason reason) {
    stack_copies *area = active_area;
    if (!area) return NULL;
    int64_t now = monotonic_now();
    stack_copy *slot = NULL;
    if (reason == COPY_TIMER) {
        slot = claim_one_of(area, COPY_SLOTS - RESERVED_SLOTS);
    } else if (reason == COPY_CATCH_UP) {
        slot = claim_one_of(area, COPY_SLOTS - CRASH_SLOTS);
    } else {
        do slot = claim_one_of(area, COPY_SLOTS);
        while (!slot && nap(area, now));
    }
    if (!slot) return NULL;
    slot->pid = process_id;
    slot->tid = own_tid();
    slot->reason = reason;
    slot->time = now;
    slot->signal = 0;
    slot->fault_address = 0;
    slot->cpu_ns = 0;
    slot->page_faults = 0;
    slot->is_after_system_call = false;
    slot->word_count = 0;
    return slot;
}

// Returns the slot's count of reads so far.
static uint32_t make_ready(stack_copy *slot) {
    if (slot->word_count) has_posted_stack = true;
    uint32_t reads = slot->reads;
    atomic_store_explicit(&slot->state, SLOT_READY, memory_order_release);
    return reads;
}

static void wait_until_read(const stack_copy *slot, uint32_t reads) {
    const stack_copies *area = active_area;
    int64_t began = monotonic_now();
    while (area && slot->reads == reads && nap(area, began)) continue;
}

void post_slot(stack_copy *slot, bool waits) {
    uint32_t reads = make_ready(slot);
    if (waits) wait_until_read(slot, reads);
}

void post_notice(copy_reason reason, int signal, bool waits) {
    signal_bits before = block_all_signals();
    stack_copy *slot = claim_slot(reason);
    if (slot) {
        slot->signal = (uint32_t)signal;
        post_slot(slot, waits);
    }
    set_real_mask(before);
}

bool has_unread_stack(void) {
    const stack_copies *area = active_area;
    if (!area || !has_posted_stack) return false;
    for (const stack_copy *slot = area->slots; slot < area->slots + COPY_SLOTS; slot++)
        if (slot->state == SLOT_READY && slot->pid == process_id && slot->word_count) return true;
    return false;
}
