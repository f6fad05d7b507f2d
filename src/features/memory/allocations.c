#include "features/memory/allocations.h"

#include <ctype.h>
#include <string.h>

#include "features/sampling/own_code.h"

static const event_kind *const kinds[] = {&brief_allocations, &lasting_allocations,
                                          &unfreed_allocations};
enum { KINDS = COUNT_OF(kinds), UNFREED_KIND = KINDS - 1 };

// A range of -1 asks for the unfreed. In a cut, those of the other kinds reach the end of it.
static void start_kind(allocation_cursor *cursor) {
    time_range range = cursor->range;
    if (range.from < 0 && cursor->kind != UNFREED_KIND)
        range.from = trace_get_facts(cursor->asking->file).duration;
    range.from = GREATER(range.from, 0);
    event_cursor_start(&cursor->rows, cursor->asking, kinds[cursor->kind], range, WALK_FORWARD);
}

static void start_cursor(allocation_cursor *cursor, query *asking, time_range range) {
    cursor->asking = asking;
    cursor->range = range;
    cursor->kind = 0;
    start_kind(cursor);
}

void allocation_cursor_start(allocation_cursor *cursor, query *asking, time_range range) {
    start_cursor(cursor, asking, (time_range){GREATER(range.from, 0), range.to});
}

void unfreed_cursor_start(allocation_cursor *cursor, query *asking) {
    start_cursor(cursor, asking, (time_range){-1, TIME_LIMIT});
}

const allocation *allocation_cursor_next(allocation_cursor *cursor) {
    for (;;) {
        allocation *row = (allocation *)event_cursor_next(&cursor->rows);
        if (LIKELY(row)) {
            if (UNLIKELY(row->end < row->start || (cursor->range.from < 0 && !row->is_unfreed)))
                continue;
            row->size = LESSER(row->size, ALLOCATION_SIZE_LIMIT);
            return row;
        }
        if (cursor->kind == UNFREED_KIND) return NULL;
        event_cursor_end(&cursor->rows);
        cursor->kind++;
        start_kind(cursor);
    }
}

int64_t allocation_cursor_id(const allocation_cursor *cursor) {
    const block *content = &cursor->rows.content;
    uint64_t place = content->before + content->events.count - cursor->rows.rows_left - 1;
    return (int64_t)(place * KINDS + cursor->kind);
}

void allocation_cursor_end(allocation_cursor *cursor) { event_cursor_end(&cursor->rows); }

uint64_t count_allocations(const trace *file) {
    return trace_event_count(file, &brief_allocations) +
           trace_event_count(file, &begun_allocations);
}

// ---- Origins

origin_map read_origins(query *asking) {
    origin_map origins = {0};
    uint32_t end = catalog_end(trace_catalog(asking->file), TABLE_STACKS);
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &allocation_origins, ALL_TIME, WALK_FORWARD);
    for (const allocation_origin *row; (row = event_cursor_next(&cursor));) {
        uint64_t both =
            jd_pair(row->stack < end ? row->stack : 0, row->zones < end ? row->zones : 0);
        if (both) jd_map_put(&origins, jd_pair(row->pool, row->number), both);
    }
    event_cursor_end(&cursor);
    return origins;
}

// ---- The frame that tells who allocated

enum { PLAIN_NAME_BYTES = 64 };

// Without its scope and the arguments of templates, in lower case.
static size_t find_plain_name(const char *name, char plain[PLAIN_NAME_BYTES]) {
    size_t length = 0;
    for (int depth = 0; *name; name++) {
        if (*name == '<') depth++;
        else if (*name == '>' && depth) depth--;
        else if (!depth && *name == ':') length = 0;
        else if (!depth && length + 1 < PLAIN_NAME_BYTES)
            plain[length++] = (char)tolower((unsigned char)*name);
    }
    plain[length] = 0;
    return length;
}

// Such as xmalloc() or Arena::Allocate(), through which all of a program's allocations may go.
static bool is_allocator(const catalog *all, uint32_t stack) {
    static const char *const parts[] = {"operator new", "malloc_", "calloc_", "realloc_"};
    static const char *const ends[] = {"alloc",    "allocate",      "strdup",      "strndup",
                                       "memalign", "alloc_aligned", "allocaligned"};
    char name[PLAIN_NAME_BYTES];
    size_t length =
        find_plain_name(catalog_site_name(all, catalog_stack_location(all, stack)->site), name);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i])) return true;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (length >= strlen(ends[i]) && strcmp(name + length - strlen(ends[i]), ends[i]) == 0)
            return true;
    return false;
}

// What a driver allocates for the queries of the hooks is not the doing of the line that swapped.
static uint32_t find_adapter_frame(const catalog *all, uint32_t stack, uint32_t own) {
    for (; stack && stack != own; stack = catalog_get_stack(all, stack)->caller) {
        const char *name = catalog_site_name(all, catalog_stack_location(all, stack)->site);
        if (strstr(name, "judder_gl_") == name || strstr(name, "judder_vk_") == name) return stack;
    }
    return 0;
}

uint32_t telling_frame(const catalog *all, uint32_t stack) {
    uint32_t own = own_part_of_stack(all, stack), found = own ? own : stack;
    uint32_t adapter = find_adapter_frame(all, stack, own);
    if (adapter) return adapter;
    for (size_t depth = 0; found && depth < DEPTH_LIMIT && is_allocator(all, found); depth++) {
        uint32_t caller = catalog_get_stack(all, found)->caller;
        if (own) caller = own_part_of_stack(all, caller);
        if (!caller || !catalog_stack_location(all, caller)->module) break;
        found = caller;
    }
    return found;
}
