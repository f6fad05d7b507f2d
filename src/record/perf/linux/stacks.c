#include "record/perf/linux/stacks.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"

enum { FRAME_LIMIT = 512 };

// ---- Mappings

// A library that is rebuilt and loaded again is another module under the same path.
static uint64_t key_of(const mapped_file *mapped) {
    const file_identity *file = &mapped->identity;
    uint64_t parts[] = {jd_hash_bytes(mapped->path, strlen(mapped->path)),
                        jd_hash_bytes(file->build_id, file->build_id_size),
                        file->device,
                        file->inode,
                        file->generation,
                        !is_in_file(mapped) && mapped->range.start > UINT32_MAX};
    return jd_hash_bytes(parts, sizeof parts);
}

static module *find_module(const stack_reader *reader, uint64_t key) {
    uint64_t place = jd_map_get(&reader->module_places, key);
    return place ? reader->modules.items[place - 1] : NULL;
}

static module *add_module(stack_reader *reader, uint64_t key, module *code) {
    ARRAY_PUSH(reader->modules, code);
    jd_map_put(&reader->module_places, key, reader->modules.count);
    return code;
}

// A file that is written over keeps its inode, so its key leads to the latest of its modules.
static module *module_of(stack_reader *reader, const mapped_file *mapped) {
    uint64_t key = key_of(mapped);
    module *code = find_module(reader, key);
    if (code && module_is_current(code)) module_retry(code, mapped);
    else code = add_module(reader, key, module_open(mapped, (uint32_t)reader->modules.count));
    if (!module_is_newer_than(code, mapped)) return code;

    uint64_t key_of_lost = jd_hash_word(key);
    code = find_module(reader, key_of_lost);
    if (code) return code;
    code = module_without_file(mapped, (uint32_t)reader->modules.count);
    return add_module(reader, key_of_lost, code);
}

void stacks_open(stack_reader *reader, const mapped_file *mapped) { module_of(reader, mapped); }

void stacks_map(stack_reader *reader, address_space *space, const mapped_file *mapped) {
    code_range range = mapped->range;
    address_space next = {0};
    for (size_t i = 0; i < space->count; i++) {
        code_mapping below = space->items[i];
        below.range.end = LESSER(below.range.end, range.start);
        if (below.range.start < below.range.end) ARRAY_PUSH(next, below);
    }
    ARRAY_PUSH(next, (code_mapping){range, module_of(reader, mapped)});
    for (size_t i = 0; i < space->count; i++) {
        code_mapping above = space->items[i];
        uint64_t covered = GREATER(above.range.start, range.end) - above.range.start;
        above.range.start += covered;
        above.range.offset += covered;
        if (above.range.start < above.range.end) ARRAY_PUSH(next, above);
    }
    ARRAY_FREE(*space);
    *space = next;
}

static int locate(const void *address, const void *mapping) {
    const code_range *range = &((const code_mapping *)mapping)->range;
    uint64_t at = *(const uint64_t *)address;
    return at < range->start ? -1 : at >= range->end;
}

// ---- Unwinding

typedef struct {
    const raw_stack *stack;
    uint64_t pc;
    uint64_t sp, fp; // 0 once they are not known
    size_t link; // the place in the kernel's chain of the address beside `fp`, or 0 if it has none
} cursor;

static bool read_word(const raw_stack *stack, uint64_t address, uint64_t *word) {
    uint64_t offset = address - stack->sp;
    if (offset % 8 || offset / 8 >= stack->word_count) return false;
    *word = stack->words[offset / 8];
    return true;
}

static bool step_by_size(cursor *at, frame_layout frame) {
    uint64_t end = at->sp + frame.size, fp;
    if (!at->sp || !read_word(at->stack, end - 8, &at->pc)) return false;
    if (frame.saved_fp && read_word(at->stack, end - frame.saved_fp, &fp) && fp != at->fp) {
        at->fp = fp;
        at->link = 0;
    }
    at->sp = end;
    return true;
}

static bool step_by_pointer(cursor *at) {
    uint64_t fp = at->fp;
    if (fp >= at->sp && read_word(at->stack, fp + 8, &at->pc) &&
        read_word(at->stack, fp, &at->fp)) {
        at->sp = fp + 16;
    } else if (at->link && at->link < at->stack->chain_length) {
        at->pc = at->stack->chain[at->link];
        at->sp = at->fp = 0;
    } else {
        return false;
    }
    if (at->link) at->link++;
    return true;
}

static const char *name_of(const stack_reader *reader, const stack_frame *frame) {
    return catalog_site_name(reader->lookup.catalog,
                             frame->code->sites.items[frame->point.first_site]);
}

typedef enum { STACK_WHOLE, STACK_CUT, STACK_NOT_YET } stack_outcome;

// Fills `frames`, innermost first. What calls main() or a thread's function is left out: it is the
// same for every stack, and is not always found.
static stack_outcome unwind(stack_reader *reader, const address_space *space,
                            const raw_stack *stack) {
    cursor at = {stack, stack->chain[0], stack->sp, stack->fp, 1};
    module *to_blame = NULL;
    for (reader->frames.count = 0; space->count && reader->frames.count < FRAME_LIMIT;) {
        // A return address may lie past the end of the function that made the call.
        bool is_caller = reader->frames.count > 0;
        uint64_t address = is_caller ? at.pc - 1 : at.pc;
        const code_mapping *found =
            bsearch(&address, space->items, space->count, sizeof *found, locate);
        if (!found) break;
        module *code = found->code;
        uint64_t offset = address - found->range.start + found->range.offset;
        stack_frame frame = {.code = code};
        if (!module_point(code, offset, &reader->lookup, &frame.point)) return STACK_NOT_YET;
        const char *name = name_of(reader, &frame);
        if (is_caller &&
            (frame.point.frame.rule == FRAME_OUTERMOST || strcmp(name, "start_thread") == 0))
            return STACK_WHOLE;
        ARRAY_PUSH(reader->frames, frame);
        if (code->is_program && strcmp(name, "main") == 0) return STACK_WHOLE;

        size_t link = at.link;
        bool has_size = frame.point.frame.rule == FRAME_FROM_SP;
        bool stepped = has_size ? step_by_size(&at, frame.point.frame) : step_by_pointer(&at);
        if (link && !at.link) to_blame = code;
        if (stepped) continue;
        // The kernel's chain ends in the C library's call of the program.
        if (code->is_runtime && at.link && is_caller) return STACK_WHOLE;
        if (has_size) to_blame = code;
        break;
    }
    if (to_blame) to_blame->cuts++;
    return STACK_CUT;
}

static size_t count_own_frames(const stack_reader *reader) {
    size_t count = reader->frames.count;
    while (count && reader->frames.items[count - 1].code->is_runtime) count--;
    return count ? count : reader->frames.count;
}

const site_list *stacks_read(stack_reader *reader, const address_space *space,
                             const raw_stack *stack) {
    stack_outcome outcome = unwind(reader, space, stack);
    if (outcome == STACK_NOT_YET) return NULL;
    reader->samples++;
    reader->sites.count = 0;
    size_t count = outcome == STACK_WHOLE ? count_own_frames(reader) : reader->frames.count;
    if (outcome == STACK_CUT)
        ARRAY_PUSH(reader->sites,
                   catalog_add_named_site(reader->lookup.catalog,
                                          count ? "[unknown callers]" : "[unknown]"));
    // The outermost function is surely the program's own, and as a caller it would have a frame.
    if (outcome == STACK_WHOLE && count > 1) {
        const stack_frame *outermost = &reader->frames.items[count - 1];
        if (outermost->point.frame.rule == FRAME_FROM_FP) outermost->code->framed++;
        if (outermost->point.frame.rule == FRAME_FROM_SP) outermost->code->frameless++;
    }
    while (count--) {
        const stack_frame *frame = &reader->frames.items[count];
        const uint32_t *sites = frame->code->sites.items + frame->point.first_site;
        // Calls within a library that has no symbols would be a tower of one name.
        if (reader->sites.count && ARRAY_LAST(reader->sites) == *sites &&
            name_of(reader, frame)[0] == '[')
            continue;
        for (uint32_t i = 0; i < frame->point.site_count; i++) ARRAY_PUSH(reader->sites, sites[i]);
    }
    return &reader->sites;
}

void stacks_finish(stack_reader *reader, jd_error *warning) {
    for (size_t i = 0; i < reader->modules.count; i++) {
        module *code = reader->modules.items[i];
        // A wrapper or a library of the system is not the user's to rebuild, and is named only once
        // it costs a twentieth of the stacks.
        bool is_users = code->is_program && strncmp(code->path, "/usr/", 5) != 0 &&
                        strncmp(code->path, "/bin/", 5) != 0;
        if ((is_users && code->frameless > code->framed + reader->samples / 20) ||
            (code->cuts > 10 && code->cuts > reader->samples / 20)) {
            jd_error text;
            jd_fail(&text,
                    "%.200s has no frame pointers, so a stack that is deeper than 8 kB loses its "
                    "outer callers (%" PRIu64 " of %" PRIu64
                    " samples); build it with -fno-omit-frame-pointer",
                    code->name, code->cuts, reader->samples);
            catalog_diagnose(reader->lookup.catalog, DIAGNOSTIC_NO_FRAME_POINTERS, 1, "%s",
                             text.message);
            if (!warning->message[0]) *warning = text;
        }
        module_finish(code, reader->lookup.catalog);
    }
    ARRAY_FREE(reader->modules);
    ARRAY_FREE(reader->frames);
    ARRAY_FREE(reader->sites);
    jd_map_free(&reader->module_places);
}
