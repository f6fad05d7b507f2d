#include "store/events/stacks.h"

#include "base/table.h"

static table_cell stack_id(cell_reader *reader, const void *stack) {
    (void)reader;
    uint32_t id = *(const uint32_t *)stack;
    return jd_number_cell(id ? CELL_INTEGER : CELL_NULL, id);
}

static table_cell wait_duration(cell_reader *reader, const void *row) {
    (void)reader;
    const thread_wait *wait = row;
    return (table_cell){CELL_DURATION, .integer = GREATER(wait->end - wait->start, 0)};
}

// clang-format off
#define STACK_COLUMNS(row)                                                                         \
    {"stack_id", COLUMN_ID, FIELD(row, stack), "its stack, for stack_frame()", .compute = stack_id}, \
    {"stack", COLUMN_STACK, FIELD(row, stack),                                                     \
     .help = "the functions of that, outermost first, with semicolons between them"}
// clang-format on

static const typed_column sample_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(stack_sample, thread), "the thread that ran",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(stack_sample, time), "when it was taken", .key = KEY_START},
    {"weight_ns", COLUMN_DURATION, FIELD(stack_sample, weight),
     "the running time that it stands for", .is_summed = true},
    {"mode", COLUMN_CHOICE, FIELD(stack_sample, mode),
     "'user', or 'kernel' in a system call or a page fault", .choices = CHOICES("user", "kernel")},
    {"page_faults", COLUMN_COUNT, FIELD(stack_sample, page_faults),
     "about how many the thread had since its sample before", .is_summed = true},
    STACK_COLUMNS(stack_sample),
    {0},
};

// The zones of the native tracks are made of these.
const event_kind stack_sample_events = {"stack_sample",      "Samples of what threads ran",
                                        sample_columns,      sizeof(stack_sample),
                                        .is_internal = true, .is_ambient = true};

const char *const wait_kind_names[WAIT_KINDS + 1] = {
    "unknown", "lock",   "condition",  "join", "sleep",     "poll",   "file",
    "pipe",    "socket", "page_fault", "call", "processor", "stopped"};

static const typed_column wait_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(thread_wait, thread), "the thread that waited",
     .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(thread_wait, start), "its start", .key = KEY_START},
    {"dur_ns", COLUMN_DURATION, WHOLE_ROW, "its length", .compute = wait_duration},
    {"end_ns", COLUMN_TIME, FIELD(thread_wait, end), "its end", .key = KEY_END},
    {"omitted_ns", COLUMN_DURATION, FIELD(thread_wait, omitted),
     .help = "the time in shorter waits just before it, which have no rows of their own"},
    {"kind", COLUMN_CHOICE, FIELD(thread_wait, kind),
     "'lock', 'condition', 'join', 'sleep', 'poll', 'file', 'pipe', 'socket', 'page_fault', "
     "'call', 'processor', 'stopped' or 'unknown'",
     .choices = wait_kind_names},
    {"call", COLUMN_STRING, FIELD(thread_wait, call), .help = "the system call"},
    {"object", COLUMN_STRING, FIELD(thread_wait, object),
     .help = "the file or socket, or another program that had the processor"},
    {"by_track_id", COLUMN_TRACK, FIELD(thread_wait, ended_by),
     .help = "the thread that woke it, held its lock or had its processor"},
    STACK_COLUMNS(thread_wait),
    {0},
};

const event_kind wait_events = {"wait",           "Where threads waited, and for what",
                                wait_columns,     sizeof(thread_wait),
                                .cut = CUT_CLIPS, .is_ambient = true};

static const typed_column crash_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(thread_crash, thread), "the thread that crashed",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(thread_crash, time), "when it did", .key = KEY_START},
    {"signal", COLUMN_STRING, FIELD(thread_crash, signal), .help = "such as 'SIGSEGV'"},
    {"address", COLUMN_UNSIGNED, FIELD(thread_crash, address),
     .help = "that could not be reached or run, or 0"},
    STACK_COLUMNS(thread_crash),
    {0},
};

const event_kind crash_events = {"crash", "Where programs crashed", crash_columns,
                                 .row_size = sizeof(thread_crash), .is_ambient = true};
