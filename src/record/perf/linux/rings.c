#include "record/perf/linux/rings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/os.h"
#include "record/namespaces.h"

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
    BACKLOG_BYTES = 128 << 20
};

typedef struct {
    int cpu, file;
    struct perf_event_mmap_page *control; // its words follow on the next page
    jd_buffer backlog;                    // the records that have been copied out
    size_t taken;                         // bytes of those
    int64_t last_time;
} ring;

struct kernel_rings {
    int64_t period;
    int64_t clock_offset; // records have the machine's time, whatever the time namespace
    bool is_user_only;    // time in system calls and page faults goes unsampled
    bool lacks_build_ids; // before Linux 5.12
    size_t page_bytes, ring_bytes;
    ARRAY(ring) by_cpu;
    ARRAY(int) files;
    uint64_t samples;
    ring *current; // that has the event which was peeked at
};

// ---- Opening

kernel_rings *rings_create(int64_t period) {
    kernel_rings *rings = jd_alloc(1, sizeof *rings);
    rings->period = period;
    rings->clock_offset = recorder_clock_offset();
    rings->is_user_only = !period;
    rings->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    return rings;
}

static int open_event(kernel_rings *rings, uint32_t tid, int cpu) {
    struct perf_event_attr wish = {
        .size = sizeof wish,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = !tid,
        .enable_on_exec = !tid,
        .inherit = 1,
        .exclude_kernel = rings->is_user_only,
        .exclude_hv = 1,
        .context_switch = 1,
        .task = 1,
        .comm = 1,
        .comm_exec = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    if (rings->period) {
        wish.config = PERF_COUNT_SW_CPU_CLOCK;
        wish.sample_period = (uint64_t)rings->period;
        wish.sample_type |= PERF_SAMPLE_CALLCHAIN;
        wish.exclude_callchain_kernel = 1;
        wish.mmap = 1;
        wish.mmap2 = 1;
        wish.build_id = !rings->lacks_build_ids;
    }
    if (rings->period && STACK_REGISTERS != 0) {
        wish.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        wish.sample_regs_user = STACK_REGISTERS;
        wish.sample_stack_user = STACK_BYTES;
    }
    int file = (int)syscall(SYS_perf_event_open, &wish, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (file >= 0) ARRAY_PUSH(rings->files, file);
    return file;
}

static void unmap_rings(kernel_rings *rings) {
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        ring *each = &rings->by_cpu.items[i];
        if (each->control) munmap(each->control, rings->page_bytes + rings->ring_bytes);
        each->control = NULL;
    }
}

static bool map_rings(kernel_rings *rings) {
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        void *pages = mmap(NULL, rings->page_bytes + rings->ring_bytes, PROT_READ | PROT_WRITE,
                           MAP_SHARED, rings->by_cpu.items[i].file, 0);
        if (pages == MAP_FAILED) {
            unmap_rings(rings);
            return false;
        }
        rings->by_cpu.items[i].control = pages;
    }
    return true;
}

// An event that children inherit can have a ring only if it keeps to one processor.
static int open_rings(kernel_rings *rings, uint32_t tid) {
    for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
        int file = open_event(rings, tid, cpu);
        if (file < 0 && errno == EINVAL && !rings->lacks_build_ids) {
            rings->lacks_build_ids = true;
            file = open_event(rings, tid, cpu);
        }
        if (file < 0 && errno == EACCES && !rings->is_user_only) {
            rings->is_user_only = true;
            file = open_event(rings, tid, cpu);
        }
        if (file >= 0) ARRAY_PUSH(rings->by_cpu, (ring){.cpu = cpu, .file = file});
        else if (errno != ENODEV) return errno;
    }
    if (!rings->by_cpu.count) return ENODEV;
    for (rings->ring_bytes = rings->period ? SAMPLE_RING_BYTES : SWITCH_RING_BYTES;
         rings->ring_bytes >= GREATER(SMALLEST_RING_BYTES, rings->page_bytes);
         rings->ring_bytes /= 2)
        if (rings->ring_bytes * rings->by_cpu.count <= ALL_RINGS_BYTES && map_rings(rings))
            return 0;
    return ENOBUFS;
}

int rings_watch(kernel_rings *rings, uint32_t tid) {
    if (!rings->by_cpu.count) {
        int failure = open_rings(rings, tid);
        if (failure) rings->by_cpu.count = 0;
        return failure;
    }
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        int file = open_event(rings, tid, rings->by_cpu.items[i].cpu);
        if (file < 0 || ioctl(file, PERF_EVENT_IOC_SET_OUTPUT, rings->by_cpu.items[i].file) != 0)
            return errno;
    }
    return 0;
}

uint32_t rings_processors(const kernel_rings *rings) { return (uint32_t)rings->by_cpu.count; }

bool rings_are_user_only(const kernel_rings *rings) { return rings->is_user_only; }

static long read_paranoia(void) {
    char text[16];
    jd_read_small_file("/proc/sys/kernel/perf_event_paranoid", text, sizeof text);
    return strtol(text, NULL, 10);
}

void rings_explain_refusal(int failure, jd_error *reason) {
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

void rings_free(kernel_rings *rings) {
    if (!rings) return;
    unmap_rings(rings);
    for (size_t i = 0; i < rings->files.count; i++) close(rings->files.items[i]);
    for (size_t i = 0; i < rings->by_cpu.count; i++) ARRAY_FREE(rings->by_cpu.items[i].backlog);
    ARRAY_FREE(rings->files);
    ARRAY_FREE(rings->by_cpu);
    free(rings);
}

// ---- Reading
//
// A record is a header and whole words. The pid and tid, and then the time, are the first two words
// of a sample and the last two of anything else.

static struct perf_event_header header_of(const uint64_t *record) {
    struct perf_event_header header;
    memcpy(&header, record, sizeof header);
    return header;
}

static const uint64_t *next_record(const ring *from) {
    return (const void *)(from->backlog.items + from->taken);
}

static size_t place_of_ids(struct perf_event_header header) {
    return header.type == PERF_RECORD_SAMPLE ? 1 : header.size / 8 - 2;
}

static int64_t time_of(const kernel_rings *rings, const uint64_t *record) {
    return (int64_t)record[place_of_ids(header_of(record)) + 1] + rings->clock_offset;
}

static ring *earliest_ring(kernel_rings *rings, int64_t until) {
    ring *earliest = NULL;
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        ring *each = &rings->by_cpu.items[i];
        if (each->taken == each->backlog.count || time_of(rings, next_record(each)) >= until)
            continue;
        earliest = each;
        until = time_of(rings, next_record(each));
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

// Words 5 to 7 are the build id's size, three spare bytes and the id; or else the device, the inode
// and its generation.
static file_identity read_identity(const uint64_t *record, struct perf_event_header header) {
    const uint8_t *bytes = (const uint8_t *)&record[5];
    file_identity file = {0};
    if (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        file.build_id_size = LESSER(bytes[0], BUILD_ID_LIMIT);
        memcpy(file.build_id, bytes + 4, file.build_id_size);
        return file;
    }
    file.device = makedev(half(record, 5, 0), half(record, 5, 1));
    file.inode = record[6];
    file.generation = record[7];
    return file;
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
    case PERF_RECORD_MMAP2:
        event->kind = KERNEL_MAP;
        event->mapped = (mapped_file){.pid = event->pid,
                                      .range = {record[2], record[2] + record[3], record[4]},
                                      .path = (const char *)&record[9],
                                      .identity = read_identity(record, header),
                                      .time = event->time};
        return true;
    case PERF_RECORD_LOST:
        event->kind = KERNEL_LOST;
        event->lost.count = record[2];
        return true;
    default: return false;
    }
}

static size_t backlog_room(const kernel_rings *rings) {
    return BACKLOG_BYTES / rings->by_cpu.count;
}

static void copy_out(const kernel_rings *rings, ring *from) {
    const char *data = (const char *)from->control + rings->page_bytes;
    uint64_t head = __atomic_load_n(&from->control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = from->control->data_tail; tail != head;) {
        size_t at = tail & (rings->ring_bytes - 1);
        size_t size = LESSER(head - tail, rings->ring_bytes - at);
        jd_put_bytes(&from->backlog, data + at, size);
        tail += size;
    }
    __atomic_store_n(&from->control->data_tail, head, __ATOMIC_RELEASE);
}

void rings_collect(kernel_rings *rings, kernel_event_taker *preview, void *context) {
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        ring *each = &rings->by_cpu.items[i];
        jd_buffer *backlog = &each->backlog;
        if (each->taken && each->taken >= backlog->count / 2) {
            backlog->count -= each->taken;
            memmove(backlog->items, backlog->items + each->taken, backlog->count);
            each->taken = 0;
        }
        if (backlog->count - each->taken > backlog_room(rings)) continue;
        size_t fresh = backlog->count;
        copy_out(rings, each);
        while (fresh < backlog->count) {
            const uint64_t *record = (const void *)(backlog->items + fresh);
            struct perf_event_header header = header_of(record);
            kernel_event event = {0};
            if (header.type == PERF_RECORD_MMAP2) event.time = time_of(rings, record);
            if (header.type == PERF_RECORD_SAMPLE) rings->samples++;
            if (header.type == PERF_RECORD_MMAP2 && decode(record, header, &event))
                preview(context, &event);
            fresh += header.size;
        }
    }
}

bool rings_are_crowded(const kernel_rings *rings) {
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        const ring *each = &rings->by_cpu.items[i];
        if (each->backlog.count - each->taken > backlog_room(rings) / 2) return true;
    }
    return false;
}

uint64_t rings_samples(const kernel_rings *rings) { return rings->samples; }

bool rings_peek(kernel_rings *rings, int64_t until, kernel_event *event) {
    for (; (rings->current = earliest_ring(rings, until)); rings_advance(rings)) {
        const uint64_t *record = next_record(rings->current);
        *event = (kernel_event){.time = time_of(rings, record),
                                .processor = (uint32_t)rings->current->cpu};
        if (!decode(record, header_of(record), event)) continue;
        if (event->kind == KERNEL_LOST) event->lost.since = rings->current->last_time;
        return true;
    }
    return false;
}

void rings_advance(kernel_rings *rings) {
    const uint64_t *record = next_record(rings->current);
    rings->current->last_time = time_of(rings, record);
    rings->current->taken += header_of(record).size;
}
