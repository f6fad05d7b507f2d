#include "record/observer/linux/rings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "base/os.h"
#include "record/namespaces.h"

enum { PC = -1 };

// A sample has the registers in the order of the kernel's numbers. These are DWARF's for them.
#if defined __x86_64__
static const int sampled_registers[] = {0, 3, 2, 1, 4, 5, 6, 7, PC, 8, 9, 10, 11, 12, 13, 14, 15};
#define REGISTER_MASK UINT64_C(0xff01ff)
#elif defined __aarch64__
static const int sampled_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC};
#define REGISTER_MASK UINT64_C(0x1ffffffff)
#else
static const int sampled_registers[] = {PC};
#define REGISTER_MASK 0
#endif

enum {
    // A sample takes all of its room in the ring, however little of that its stack fills.
    LONGEST_STACK_BYTES = (64 << 10) - 8,
    HOOKED_STACK_BYTES = 32 << 10,
    SHORTEST_STACK_BYTES = 8 << 10,
    // Rings count as locked memory, so they are halved until the kernel grants them.
    SWITCH_RING_BYTES = 512 << 10,
    SAMPLE_RING_BYTES = 4 << 20,
    SMALLEST_RING_BYTES = 32 << 10,
    ALL_RINGS_BYTES = 32 << 20,
    RING_SPAN_NS = 16000000 // of samples that a ring should hold
};

// One event has the ring and tells of threads and code. The others write to it too.
typedef enum { EVENT_THREADS, EVENT_CLOCK, EVENT_FAULTS, EVENT_ROLES } event_role;

typedef struct {
    int cpu, file;
    struct perf_event_mmap_page *control; // its words follow on the next page
    int64_t last_time;
} ring;

typedef ARRAY(int) file_list;

struct kernel_rings {
    int64_t period;
    int64_t clock_offset; // records have the machine's time, whatever the time namespace
    bool is_user_only;    // time in system calls and page faults goes unsampled
    bool lacks_build_ids; // before Linux 5.12
    size_t page_bytes, ring_bytes;
    uint32_t stack_bytes;
    ARRAY(ring) by_cpu;
    file_list thread_files, sample_files;
    ring *current;                   // that has the event which was peeked at
    uint64_t joined[(64 << 10) / 8]; // its record, if that goes round the end of the ring
};

// ---- Opening

kernel_rings *rings_create(int64_t period, bool has_hooks) {
    kernel_rings *rings = jd_alloc(1, sizeof *rings);
    rings->period = period;
    rings->clock_offset = recorder_clock_offset();
    rings->is_user_only = !period;
    rings->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    rings->stack_bytes = has_hooks ? HOOKED_STACK_BYTES : LONGEST_STACK_BYTES;
    return rings;
}

static void ask_for_threads(const kernel_rings *rings, struct perf_event_attr *wish) {
    wish->config = PERF_COUNT_SW_DUMMY;
    wish->context_switch = 1;
    wish->task = 1;
    wish->comm = 1;
    wish->comm_exec = 1;
    wish->mmap = wish->mmap2 = rings->period != 0;
    wish->build_id = rings->period && !rings->lacks_build_ids;
}

// Only a page fault has an address, which tells the two kinds of sample apart.
static void ask_for_samples(const kernel_rings *rings, event_role role,
                            struct perf_event_attr *wish) {
    bool is_clock = role == EVENT_CLOCK;
    wish->config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
    wish->sample_period = is_clock ? (uint64_t)rings->period : FAULTS_PER_SAMPLE;
    wish->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN;
    wish->exclude_callchain_kernel = 1;
    if (!REGISTER_MASK) return;
    wish->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    wish->sample_regs_user = REGISTER_MASK;
    wish->sample_stack_user = is_clock ? rings->stack_bytes : SHORTEST_STACK_BYTES;
}

static int open_event(kernel_rings *rings, event_role role, uint32_t tid, int cpu) {
    struct perf_event_attr wish = {
        .size = sizeof wish,
        .type = PERF_TYPE_SOFTWARE,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = !tid,
        .enable_on_exec = !tid,
        .inherit = 1,
        .exclude_kernel = rings->is_user_only,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    if (role == EVENT_THREADS) ask_for_threads(rings, &wish);
    else ask_for_samples(rings, role, &wish);
    int file = (int)syscall(SYS_perf_event_open, &wish, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    file_list *files = role == EVENT_THREADS ? &rings->thread_files : &rings->sample_files;
    if (file >= 0) ARRAY_PUSH(*files, file);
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
        int file = open_event(rings, EVENT_THREADS, tid, cpu);
        if (file < 0 && errno == EINVAL && !rings->lacks_build_ids) {
            rings->lacks_build_ids = true;
            file = open_event(rings, EVENT_THREADS, tid, cpu);
        }
        if (file < 0 && errno == EACCES && !rings->is_user_only) {
            rings->is_user_only = true;
            file = open_event(rings, EVENT_THREADS, tid, cpu);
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

static void fit_stacks_to_rings(kernel_rings *rings) {
    while (rings->period && rings->stack_bytes >= 2 * SHORTEST_STACK_BYTES &&
           (int64_t)(rings->ring_bytes / rings->stack_bytes) * rings->period < RING_SPAN_NS)
        rings->stack_bytes = rings->stack_bytes / 16 * 8;
}

int rings_watch(kernel_rings *rings, uint32_t tid) {
    event_role first = EVENT_THREADS, end = rings->period ? EVENT_ROLES : EVENT_CLOCK;
    if (!rings->by_cpu.count) {
        int failure = open_rings(rings, tid);
        if (failure) rings->by_cpu.count = 0;
        if (failure) return failure;
        fit_stacks_to_rings(rings);
        first = EVENT_CLOCK;
    }
    for (const ring *each = rings->by_cpu.items; each < rings->by_cpu.items + rings->by_cpu.count;
         each++)
        for (event_role role = first; role < end; role++) {
            int file = open_event(rings, role, tid, each->cpu);
            if (file < 0 || ioctl(file, PERF_EVENT_IOC_SET_OUTPUT, each->file) != 0) return errno;
        }
    return 0;
}

static void close_all(file_list *files) {
    for (size_t i = 0; i < files->count; i++) close(files->items[i]);
    ARRAY_FREE(*files);
}

void rings_stop_sampling(kernel_rings *rings) { close_all(&rings->sample_files); }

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
    close_all(&rings->sample_files);
    close_all(&rings->thread_files);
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

static const uint64_t *word_at(const kernel_rings *rings, const ring *from, size_t index) {
    const char *data = (const char *)from->control + rings->page_bytes;
    return (const void *)(data +
                          ((from->control->data_tail + 8 * index) & (rings->ring_bytes - 1)));
}

static bool is_empty(const ring *from) {
    return __atomic_load_n(&from->control->data_head, __ATOMIC_ACQUIRE) == from->control->data_tail;
}

static size_t place_of_ids(struct perf_event_header header) {
    return header.type == PERF_RECORD_SAMPLE ? 1 : header.size / 8 - 2;
}

static int64_t next_time(const kernel_rings *rings, const ring *from) {
    size_t place = place_of_ids(header_of(word_at(rings, from, 0))) + 1;
    return (int64_t)*word_at(rings, from, place) + rings->clock_offset;
}

static const uint64_t *next_record(kernel_rings *rings, const ring *from) {
    const uint64_t *record = word_at(rings, from, 0);
    size_t count = header_of(record).size / 8;
    if (word_at(rings, from, count - 1) >= record) return record;
    for (size_t i = 0; i < count; i++) rings->joined[i] = *word_at(rings, from, i);
    return rings->joined;
}

static ring *earliest_ring(kernel_rings *rings, int64_t until) {
    ring *earliest = NULL;
    for (size_t i = 0; i < rings->by_cpu.count; i++) {
        ring *each = &rings->by_cpu.items[i];
        if (is_empty(each) || next_time(rings, each) >= until) continue;
        earliest = each;
        until = next_time(rings, each);
    }
    return earliest;
}

// The chain behind its length, the registers behind their kind, and the stack between the size of
// its room and its own.
static raw_stack read_sampled_stack(const uint64_t *word) {
    raw_stack stack = {.chain_length = word[0], .chain = word + 1};
    word += 1 + stack.chain_length;
    // Marks of where the kernel's part and the user's begin.
    for (; stack.chain_length && *stack.chain >= PERF_CONTEXT_MAX; stack.chain++)
        stack.chain_length--;
    if (!REGISTER_MASK || *word++ != PERF_SAMPLE_REGS_ABI_64) return stack;
    for (size_t i = 0; i < COUNT_OF(sampled_registers); i++, word++) {
        if (sampled_registers[i] == PC) stack.top.pc = *word;
        else stack.top.values[sampled_registers[i]] = *word;
    }
    stack.top.known = ALL_REGISTERS;
    stack.start = stack.top.values[UNWIND_SP];
    stack.words = word + 1;
    stack.word_count = *word ? stack.words[*word / 8] / 8 : 0;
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
        event->kind = record[3] ? KERNEL_PAGE_FAULTS : KERNEL_SAMPLE;
        event->sample.stack = read_sampled_stack(record + 4);
        event->sample.is_in_kernel =
            (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
        return event->sample.stack.chain_length > 0;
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

bool rings_peek(kernel_rings *rings, int64_t until, kernel_event *event) {
    for (; (rings->current = earliest_ring(rings, until)); rings_advance(rings)) {
        const uint64_t *record = next_record(rings, rings->current);
        *event = (kernel_event){.time = next_time(rings, rings->current),
                                .processor = (uint32_t)rings->current->cpu};
        if (!decode(record, header_of(record), event)) continue;
        if (event->kind == KERNEL_LOST) event->lost.since = rings->current->last_time;
        return true;
    }
    return false;
}

void rings_advance(kernel_rings *rings) {
    ring *from = rings->current;
    uint64_t next = from->control->data_tail + header_of(word_at(rings, from, 0)).size;
    from->last_time = next_time(rings, from);
    __atomic_store_n(&from->control->data_tail, next, __ATOMIC_RELEASE);
}
