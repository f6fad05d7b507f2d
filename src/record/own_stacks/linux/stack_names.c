#include "record/own_stacks/stack_names.h"

#include <string.h>

#include "base/assert.h"
#include "os/threads.h"
#include "record/symbols/linux/names.h"
#include "unwind/table.h"

#define LOOKUP_PATIENCE (10 * SECONDS)
#define FINISH_PATIENCE (60 * SECONDS) // for DWARF, after which the symbols have to do
#define SLICE (1 * MILLISECONDS)

enum {
    LOOKUP_NAP_NS = 200000,
    CROWDED_REQUESTS = 1 << 20 // from which on the symbols have to do, so that memory stays bounded
};

typedef struct {
    uint64_t address;
    uint32_t function; // 1 + how far before the address it starts, or 0 if that is not known
    uint32_t caller, module_id;
    uint32_t stack; // 1 + that of the catalog, once it has been named
} unnamed_frame;

typedef struct {
    const event_kind *kind;
    uint64_t row[WAITING_ROW_BYTES / sizeof(uint64_t)];
    uint32_t frame;
} naming_request;

struct stack_names {
    trace_writer *writer;
    module_list modules;
    stack_namer namer;
    ARRAY(unnamed_frame) frames;
    ARRAY(naming_request) requests;
    size_t next; // of those
    call_stack in_hand;
    int64_t next_slice;
};

// ---- Modules and frames

static const char *read_build_id(const char *text, file_identity *identity) {
    for (char digits[3] = ""; identity->build_id_size < BUILD_ID_LIMIT; text += 2) {
        if (strspn(text, "0123456789abcdef") < 2) break;
        memcpy(digits, text, 2);
        identity->build_id[identity->build_id_size++] = (uint8_t)strtoul(digits, NULL, 16);
    }
    return text + strcspn(text, " ");
}

uint32_t add_named_module(stack_names *names, const char *text, uint32_t pid) {
    mapped_file mapped = {.pid = pid, .path = ""};
    char *rest;
    mapped.identity.device = strtoull(text, &rest, 16);
    mapped.identity.inode = strtoull(rest, &rest, 16);
    const char *path = *rest == ' ' ? read_build_id(rest + 1, &mapped.identity) : "";
    if (*path) mapped.path = path + 1;
    module *code = module_of_file(&names->modules, &mapped);
    code->has_linked_addresses = true;
    if (code->file >= 0 && !names->namer.symbols)
        names->namer.symbols = symbolizer_start(LOOKUP_PATIENCE);
    return code->id;
}

uint32_t add_unnamed_frame(stack_names *names, uint32_t caller, uint32_t module_id,
                           uint64_t address) {
    unnamed_frame frame = {address, .caller = caller, .module_id = module_id};
    unwind_table *table = module_unwind_table(names->modules.all.items[module_id]);
    frame_entry entry;
    if (table && jd_unwind_find_entry(table, address, &entry))
        frame.function = 1 + (uint32_t)(address - entry.start);
    ARRAY_PUSH(names->frames, frame);
    return (uint32_t)names->frames.count - 1;
}

// ---- Rows

static void write_request(const stack_names *names, naming_request *request) {
    const typed_column *column = request->kind->columns;
    while (column->type != COLUMN_STACK) column++;
    uint32_t stack = names->frames.items[request->frame].stack - 1;
    JD_ASSERT(column->field.size == sizeof stack);
    memcpy((char *)request->row + column->field.offset, &stack, sizeof stack);
    writer_event(names->writer, request->kind, request->row);
}

bool write_when_named(stack_names *names, uint32_t frame, const event_kind *kind, const void *row) {
    JD_ASSERT(kind->row_size <= WAITING_ROW_BYTES);
    naming_request request = {kind, .frame = frame};
    memcpy(request.row, row, kind->row_size);
    bool is_named = names->frames.items[frame].stack != 0;
    if (is_named) write_request(names, &request);
    else ARRAY_PUSH(names->requests, request);
    return is_named;
}

// ---- Naming

static void list_frames(stack_names *names, uint32_t id) {
    call_stack *stack = &names->in_hand;
    stack->frames.count = 0;
    for (; id > UNKNOWN_CALLERS; id = names->frames.items[id].caller) {
        const unnamed_frame *frame = &names->frames.items[id];
        uint64_t function = frame->function ? frame->address - (frame->function - 1) : 0;
        ARRAY_PUSH(stack->frames, (code_address){names->modules.all.items[frame->module_id],
                                                 frame->address, function, 0});
    }
    stack->is_whole = id == THREAD_START;
}

// Returns false while an address is being looked up.
static bool name_next(stack_names *names) {
    naming_request *request = &names->requests.items[names->next];
    unnamed_frame *frame = &names->frames.items[request->frame];
    if (!frame->stack) {
        uint32_t stack;
        list_frames(names, request->frame);
        if (!name_stack(&names->namer, &names->in_hand, &stack)) return false;
        frame->stack = 1 + stack;
    }
    write_request(names, request);
    if (++names->next == names->requests.count) names->next = names->requests.count = 0;
    return true;
}

// A program that keeps coming up with new stacks never lets the queue run empty.
static void drop_served_requests(stack_names *names) {
    if (names->next <= names->requests.count / 2) return;
    names->requests.count -= names->next;
    memmove(names->requests.items, names->requests.items + names->next,
            names->requests.count * sizeof *names->requests.items);
    names->next = 0;
}

// The program waits if the recorder falls behind, so naming gets a fifth of the time.
void continue_naming(stack_names *names) {
    int64_t began = names->requests.count ? jd_monotonic_ns() : 0, now = began;
    if (began <= names->next_slice) return;
    names->namer.is_hurried = names->requests.count - names->next > CROWDED_REQUESTS;
    while (names->requests.count && name_next(names) && now - began < SLICE)
        now = jd_monotonic_ns();
    drop_served_requests(names);
    now = jd_monotonic_ns();
    names->next_slice = now + 4 * (now - began);
}

// ---- The writer's task

static void *start_names(trace_writer *writer) {
    stack_names *names = jd_alloc(1, sizeof *names);
    names->writer = writer;
    names->namer.catalog = writer_catalog(writer);
    ARRAY_COVER(names->frames, UNKNOWN_CALLERS);
    return names;
}

static void flush_names(void *names) { continue_naming(names); }

static void finish_names(void *state) {
    stack_names *names = state;
    for (int64_t began = jd_monotonic_ns(); names->requests.count;) {
        if (name_next(names)) continue;
        sleep_for(LOOKUP_NAP_NS);
        names->namer.is_hurried = jd_monotonic_ns() - began > FINISH_PATIENCE;
    }
    stack_namer_finish(&names->namer, &(jd_error){0});
    symbolizer_stop(names->namer.symbols);
    modules_free(&names->modules);
    ARRAY_FREE(names->frames);
    ARRAY_FREE(names->requests);
    ARRAY_FREE(names->in_hand.frames);
    free(names);
}

stack_names *stack_names_of(trace_writer *writer) {
    static const writer_task naming = {start_names, flush_names, finish_names};
    return writer_task_state(writer, &naming);
}
