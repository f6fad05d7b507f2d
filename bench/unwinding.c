// Unwinds copies of real stacks with libdw and with Judder's own unwinder. The stacks run through a
// recursion and the C library's qsort(). Both have seen every stack before they are timed, by the
// processor time of this thread.
#include <elfutils/libdwfl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../tests/programs/unwound/own_process.h"
#include "harness.h"

enum { STACKS = 64, OWN_REPEATS = 200, LIBDW_REPEATS = 4 };

typedef struct {
    unwind_cursor cursor;
    stack_view view;
    void *bytes;
} stack_copy;

// The walks agree if these do.
typedef struct {
    uint64_t frames, sum_of_addresses;
} digest;

static ARRAY(stack_copy) copies;
static const stack_copy *current;

// ---- Stacks

static int compare_and_copy_stack(const void *first, const void *second) {
    static unsigned calls;
    ucontext_t context;
    if (calls++ % 7 == 0 && copies.count < STACKS && getcontext(&context) == 0) {
        stack_copy copy = {.cursor = cursor_at(&context)};
        copy.view = stack_above(copy.cursor.values[UNWIND_SP]);
        address_range range = copy.view.range;
        copy.bytes = jd_alloc_uncleared(range.end - range.start);
        memcpy(copy.bytes, (void *)range.start, range.end - range.start); // NOLINT(*-no-int-to-ptr)
        copy.view.shift = (uintptr_t)copy.bytes - range.start;
        ARRAY_PUSH(copies, copy);
    }
    return ORDER(*(const double *)first, *(const double *)second);
}

static NEVER_INLINE double sort_at_depth(size_t depth, uint64_t *seed) {
    double numbers[16];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) numbers[i] = random_share(seed);
    if (depth) numbers[0] = sort_at_depth(depth - 1, seed);
    qsort(numbers, COUNT_OF(numbers), sizeof *numbers, compare_and_copy_stack);
    return numbers[0];
}

// ---- libdw

static pid_t next_thread(Dwfl *session, void *context, void **thread_context) {
    (void)session;
    if (*thread_context) return 0;
    *thread_context = context;
    return getpid();
}

static bool read_memory(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context) {
    (void)session;
    (void)context;
    stack_view view = current->view;
    return own_target(&view).read_word(&view, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context) {
    (void)context;
    dwfl_thread_state_register_pc(thread, current->cursor.pc);
    unsigned count = GREATER(UNWIND_SP + 1, UNWIND_RETURN);
    return dwfl_thread_state_registers(thread, 0, count, current->cursor.values);
}

static Dwfl *open_libdw(void) {
    static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = dwfl_build_id_find_debuginfo};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
                                                  .memory_read = read_memory,
                                                  .set_initial_registers = set_registers};
    Dwfl *session = dwfl_begin(&files);
    if (!session || dwfl_linux_proc_report(session, getpid()) != 0 ||
        dwfl_report_end(session, NULL, NULL) != 0 ||
        !dwfl_attach_state(session, NULL, getpid(), &threads, &copies))
        give_up("libdw cannot read this process: %s", dwfl_errmsg(-1));
    return session;
}

static int note_frame(Dwfl_Frame *frame, void *context) {
    digest *found = context;
    Dwarf_Addr pc = 0;
    dwfl_frame_pc(frame, &pc, NULL);
    found->frames++;
    found->sum_of_addresses += pc;
    return DWARF_CB_OK;
}

static int walk_thread(Dwfl_Thread *thread, void *found) {
    for (current = copies.items; current < copies.items + copies.count; current++)
        dwfl_thread_getframes(thread, note_frame, found);
    return DWARF_CB_ABORT;
}

// ---- Timing

static digest walk_with_own(void) {
    digest found = {0};
    for (size_t i = 0; i < copies.count; i++) {
        unwind_cursor cursor = copies.items[i].cursor;
        unwind_target target = own_target(&copies.items[i].view);
        unwound_frame frame;
        do {
            found.frames++;
            found.sum_of_addresses += cursor.pc;
        } while (jd_unwind_step(&cursor, &target, &frame) == UNWIND_STEPPED);
    }
    return found;
}

static double thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void bench_unwinding(void) {
    read_own_process();
    uint64_t seed = 1;
    sort_at_depth(16, &seed);
    Dwfl *session = open_libdw();
    digest own = walk_with_own(), of_libdw = {0};
    dwfl_getthreads(session, walk_thread, &of_libdw);
    if (own.frames != of_libdw.frames || own.sum_of_addresses != of_libdw.sum_of_addresses)
        give_up("libdw and Judder find different frames");

    samples own_ns = {0}, libdw_ns = {0}, ratios = {0};
    for (int round = 0; round < bench.rounds; round++) {
        double start = thread_ns();
        for (int i = 0; i < LIBDW_REPEATS; i++) dwfl_getthreads(session, walk_thread, &of_libdw);
        double middle = thread_ns();
        for (int i = 0; i < OWN_REPEATS; i++) walk_with_own();
        ARRAY_PUSH(own_ns, (thread_ns() - middle) / OWN_REPEATS / (double)own.frames);
        ARRAY_PUSH(libdw_ns, (middle - start) / LIBDW_REPEATS / (double)own.frames);
        ARRAY_PUSH(ratios, ARRAY_LAST(own_ns) / ARRAY_LAST(libdw_ns));
    }
    figure(settle(&libdw_ns), "ns", 0, "libdw, a frame of stacks %zu deep",
           (size_t)own.frames / copies.count);
    figure(settle(&own_ns), "ns", 0, "Judder, a frame");
    figure(settle(&ratios), "x libdw", 0.1, "Judder, a frame");
    dwfl_end(session);
    for (size_t i = 0; i < copies.count; i++) free(copies.items[i].bytes);
    ARRAY_FREE(copies);
}
