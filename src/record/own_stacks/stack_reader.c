#include "record/own_stacks/stack_reader.h"

#include "event/stack_strings.h"

typedef struct {
    uint32_t id, caller, module_string;
    uint64_t address;
} frame_string;

static void read_string(const ingest *from, uint32_t id, char text[TEXT_LIMIT + 1]) {
    uint32_t size = 0;
    if (id && !from->dictionary.string(from->dictionary.context, id, text, &size)) size = 0;
    text[size] = 0;
}

// A caller is made before its callee, so no chain can close.
static bool read_frame(const ingest *from, uint32_t id, frame_string *frame) {
    char text[TEXT_LIMIT + 1], *at = text;
    read_string(from, id, text);
    uint64_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *start = at;
        numbers[i] = strtoull(start, &at, 16);
        if (at == start) return false;
    }
    *frame = (frame_string){id, (uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2]};
    return !*at && numbers[0] < id;
}

static uint32_t module_of_string(stack_reader *stacks, const ingest *from, uint32_t id) {
    uint64_t known = jd_map_get(&stacks->modules, id);
    if (known) return (uint32_t)known - 1;
    char text[TEXT_LIMIT + 1];
    read_string(from, id, text);
    uint32_t pid = *from->facts.host ? 0 : from->facts.process.pid;
    uint32_t added = add_named_module(stacks->names, text, pid);
    jd_map_put(&stacks->modules, id, 1 + (uint64_t)added);
    return added;
}

// Gives UNKNOWN_CALLERS for a string that is no frame.
static uint32_t frame_of_string(stack_reader *stacks, const ingest *from, uint32_t id) {
    ARRAY(frame_string) fresh = {0}; // innermost first
    uint64_t outer = 0;
    frame_string frame;
    while (id && !(outer = jd_map_get(&stacks->frames, id)) &&
           fresh.count < OWN_STACK_DEPTH_LIMIT && read_frame(from, id, &frame)) {
        ARRAY_PUSH(fresh, frame);
        id = frame.caller;
    }
    uint32_t caller = outer ? (uint32_t)outer - 1 : id ? UNKNOWN_CALLERS : THREAD_START;
    while (fresh.count) {
        frame = fresh.items[--fresh.count];
        uint32_t module_id = module_of_string(stacks, from, frame.module_string);
        caller = add_unnamed_frame(stacks->names, caller, module_id, frame.address);
        jd_map_put(&stacks->frames, frame.id, 1 + (uint64_t)caller);
    }
    ARRAY_FREE(fresh);
    return caller;
}

uint32_t read_own_stack(stack_reader *stacks, const ingest *from, uint32_t string) {
    if (!string) return 0;
    if (!stacks->names) stacks->names = stack_names_of(from->writer);
    uint32_t frame = frame_of_string(stacks, from, string);
    return frame > UNKNOWN_CALLERS ? frame : 0;
}

void stack_reader_free(stack_reader *stacks) {
    jd_map_free(&stacks->frames);
    jd_map_free(&stacks->modules);
}
