#include "record/perf/feed.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>
// A sample has them in the order of their numbers.
#define STACK_REGISTERS (1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP)
#else
#define STACK_REGISTERS 0
#endif

enum {
    STACK_BYTES = 8192,
    // Rings count as locked memory, so they are halved until the kernel grants them.
    SWITCH_RING_BYTES = 512 << 10,
    SAMPLE_RING_BYTES = 4 << 20,
    SMALLEST_RING_BYTES = 32 << 10,
    ALL_RINGS_BYTES = 32 << 20,
    LARGEST_RECORD_BYTES = 1 << 16
};

typedef struct {
    int cpu, file;
    struct perf_event_mmap_page *control; // its words follow on the next page
    uint64_t tail;
    int64_t next_time; // of the record at `tail`, or 0 if that has not been looked at
    int64_t last_time;
} ring;

struct kernel_feed {
    int64_t period;
    bool is_user_only; // time in system calls and page faults goes unsampled
    size_t page_bytes, ring_bytes;
    ARRAY(ring) rings;
    ARRAY(int) files;
    uint64_t record[LARGEST_RECORD_BYTES / 8 + 1];
};

// ---- Opening

kernel_feed *feed_create(int64_t period) {
    kernel_feed *feed = jd_alloc(1, sizeof *feed);
    feed->period = period;
    feed->is_user_only = !period;
    feed->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    return feed;
}

static int open_event(kernel_feed *feed, uint32_t tid, int cpu) {
    struct perf_event_attr wish = {
        .size = sizeof wish,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = !tid,
        .enable_on_exec = !tid,
        .inherit = 1,
        .exclude_kernel = feed->is_user_only,
        .exclude_hv = 1,
        .context_switch = 1,
        .task = 1,
        .comm = 1,
        .comm_exec = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    if (feed->period) {
        wish.config = PERF_COUNT_SW_CPU_CLOCK;
        wish.sample_period = (uint64_t)feed->period;
        wish.sample_type |= PERF_SAMPLE_CALLCHAIN;
        wish.exclude_callchain_kernel = 1;
        wish.mmap = 1;
    }
    if (feed->period && STACK_REGISTERS) {
        wish.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        wish.sample_regs_user = STACK_REGISTERS;
        wish.sample_stack_user = STACK_BYTES;
    }
    int file = (int)syscall(SYS_perf_event_open, &wish, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (file >= 0) ARRAY_PUSH(feed->files, file);
    return file;
}

static void unmap_rings(kernel_feed *feed) {
    for (size_t i = 0; i < feed->rings.count; i++) {
        ring *each = &feed->rings.items[i];
        if (each->control) munmap(each->control, feed->page_bytes + feed->ring_bytes);
        each->control = NULL;
    }
}

static bool map_rings(kernel_feed *feed) {
    for (size_t i = 0; i < feed->rings.count; i++) {
        void *pages = mmap(NULL, feed->page_bytes + feed->ring_bytes, PROT_READ | PROT_WRITE,
                           MAP_SHARED, feed->rings.items[i].file, 0);
        if (pages == MAP_FAILED) {
            unmap_rings(feed);
            return false;
        }
        feed->rings.items[i].control = pages;
    }
    return true;
}

// An event that children inherit can have a ring only if it keeps to one processor.
static int open_rings(kernel_feed *feed, uint32_t tid) {
    for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
        int file = open_event(feed, tid, cpu);
        if (file < 0 && errno == EACCES && !feed->is_user_only) {
            feed->is_user_only = true;
            file = open_event(feed, tid, cpu);
        }
        if (file >= 0) ARRAY_PUSH(feed->rings, (ring){.cpu = cpu, .file = file});
        else if (errno != ENODEV) return errno;
    }
    if (!feed->rings.count) return ENODEV;
    for (feed->ring_bytes = feed->period ? SAMPLE_RING_BYTES : SWITCH_RING_BYTES;
         feed->ring_bytes >= GREATER(SMALLEST_RING_BYTES, feed->page_bytes); feed->ring_bytes /= 2)
        if (feed->ring_bytes * feed->rings.count <= ALL_RINGS_BYTES && map_rings(feed)) return 0;
    return ENOBUFS;
}

int feed_watch(kernel_feed *feed, uint32_t tid) {
    if (!feed->rings.count) {
        int failure = open_rings(feed, tid);
        if (failure) feed->rings.count = 0;
        return failure;
    }
    for (size_t i = 0; i < feed->rings.count; i++) {
        int file = open_event(feed, tid, feed->rings.items[i].cpu);
        if (file < 0 || ioctl(file, PERF_EVENT_IOC_SET_OUTPUT, feed->rings.items[i].file) != 0)
            return errno;
    }
    return 0;
}

uint32_t feed_processors(const kernel_feed *feed) { return (uint32_t)feed->rings.count; }

static long read_paranoia(void) {
    char text[16] = "";
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    bool was_read = file && fgets(text, sizeof text, file);
    if (file) fclose(file);
    return was_read ? strtol(text, NULL, 10) : 0;
}

void feed_explain_refusal(int failure, jd_error *reason) {
    long paranoia = read_paranoia();
    if ((failure == EACCES || failure == EPERM) && paranoia > 2)
        jd_fail(reason,
                "the kernel refused perf_event_open, as kernel.perf_event_paranoid is %ld; allow "
                "it with 'sudo sysctl kernel.perf_event_paranoid=2'",
                paranoia);
    else if (failure == ENOBUFS)
        jd_fail(reason, "the kernel refused perf_event_open the locked memory for its buffers; "
                        "raise 'ulimit -l' or kernel.perf_event_mlock_kb");
    else if (failure == EMFILE || failure == ENFILE)
        jd_fail(reason, "perf_event_open needs a file for each thread on each processor, which is "
                        "more than may be open; raise 'ulimit -Hn'");
    else if (failure == EACCES || failure == EPERM)
        jd_fail(reason,
                "the kernel refused perf_event_open (%s), though kernel.perf_event_paranoid allows "
                "it; let it through the seccomp filter or security policy (in Docker, --cap-add "
                "PERFMON), and record as the program's own user",
                strerror(failure));
    else
        jd_fail(reason,
                "the kernel refused perf_event_open (%s); it takes Linux 4.17 or later with "
                "CONFIG_PERF_EVENTS, and no sandbox or seccomp filter that hides it",
                strerror(failure));
}

void feed_free(kernel_feed *feed) {
    if (!feed) return;
    unmap_rings(feed);
    for (size_t i = 0; i < feed->files.count; i++) close(feed->files.items[i]);
    ARRAY_FREE(feed->files);
    ARRAY_FREE(feed->rings);
    free(feed);
}

// ---- Reading
//
// A record is a header and whole words. The pid and tid, and then the time, are the first two words
// of a sample and the last two of anything else.

static void copy_from_tail(const kernel_feed *feed, const ring *from, size_t skipped, void *to,
                           size_t size) {
    const char *data = (const char *)from->control + feed->page_bytes;
    size_t at = (from->tail + skipped) & (feed->ring_bytes - 1);
    size_t straight = LESSER(size, feed->ring_bytes - at);
    memcpy(to, data + at, straight);
    memcpy((char *)to + straight, data, size - straight);
}

static struct perf_event_header header_at_tail(const kernel_feed *feed, const ring *from) {
    struct perf_event_header header;
    copy_from_tail(feed, from, 0, &header, sizeof header);
    return header;
}

static size_t place_of_ids(struct perf_event_header header) {
    return header.type == PERF_RECORD_SAMPLE ? 1 : header.size / 8 - 2;
}

static ring *earliest_ring(kernel_feed *feed, int64_t until) {
    ring *earliest = NULL;
    for (size_t i = 0; i < feed->rings.count; i++) {
        ring *each = &feed->rings.items[i];
        if (!each->next_time &&
            each->tail != __atomic_load_n(&each->control->data_head, __ATOMIC_ACQUIRE))
            copy_from_tail(feed, each, 8 * (place_of_ids(header_at_tail(feed, each)) + 1),
                           &each->next_time, sizeof each->next_time);
        if (each->next_time && each->next_time < (earliest ? earliest->next_time : until))
            earliest = each;
    }
    return earliest;
}

static raw_stack read_stack(const uint64_t *word) {
    raw_stack stack = {.chain_length = word[0], .chain = word + 1};
    word += 1 + stack.chain_length;
    // Marks of where the kernel's part and the user's begin.
    for (; stack.chain_length && *stack.chain >= PERF_CONTEXT_MAX; stack.chain++)
        stack.chain_length--;
    if (!STACK_REGISTERS || word[0] != PERF_SAMPLE_REGS_ABI_64 || !word[3]) return stack;
    stack.fp = word[1];
    stack.sp = word[2];
    stack.words = word + 4;
    stack.word_count = stack.words[word[3] / 8] / 8;
    return stack;
}

// One of the two 32-bit numbers in a word.
static uint32_t half(const uint64_t *record, size_t word, size_t which) {
    uint32_t halves[2];
    memcpy(halves, &record[word], sizeof halves);
    return halves[which];
}

// Returns false for a record of no interest.
static bool decode(const uint64_t *record, struct perf_event_header header, kernel_event *event) {
    size_t ids = header.type == PERF_RECORD_SWITCH ? place_of_ids(header) : 1;
    event->pid = half(record, ids, 0);
    event->tid = half(record, ids, 1);
    switch (header.type) {
    case PERF_RECORD_SWITCH:
        event->kind = KERNEL_STATE;
        event->state = !(header.misc & PERF_RECORD_MISC_SWITCH_OUT)        ? STATE_RUNNING
                       : header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? STATE_PREEMPTED
                                                                           : STATE_SLEEPING;
        return true;
    case PERF_RECORD_SAMPLE:
        event->kind = KERNEL_SAMPLE;
        event->stack = read_stack(record + 3);
        return event->stack.chain_length > 0;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event->kind = header.type == PERF_RECORD_FORK ? KERNEL_FORK : KERNEL_EXIT;
        event->tid = half(record, 2, 0);
        event->parent.pid = half(record, 1, 1);
        event->parent.tid = half(record, 2, 1);
        return true;
    case PERF_RECORD_COMM:
        event->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? KERNEL_EXEC : KERNEL_RENAME;
        event->name = (const char *)&record[2];
        return true;
    case PERF_RECORD_MMAP:
        event->kind = KERNEL_MAP;
        event->code = (code_range){record[2], record[2] + record[3], record[4]};
        event->name = (const char *)&record[5];
        return true;
    case PERF_RECORD_LOST:
        event->kind = KERNEL_LOST;
        event->lost.count = record[2];
        return true;
    default: return false;
    }
}

bool feed_next(kernel_feed *feed, int64_t until, kernel_event *event) {
    for (ring *from; (from = earliest_ring(feed, until));) {
        struct perf_event_header header = header_at_tail(feed, from);
        copy_from_tail(feed, from, 0, feed->record, header.size);
        from->tail += header.size;
        __atomic_store_n(&from->control->data_tail, from->tail, __ATOMIC_RELEASE);

        *event = (kernel_event){.time = from->next_time};
        bool is_wanted = decode(feed->record, header, event);
        if (event->kind == KERNEL_LOST) event->lost.since = from->last_time;
        from->last_time = from->next_time;
        from->next_time = 0;
        if (is_wanted) return true;
    }
    return false;
}
