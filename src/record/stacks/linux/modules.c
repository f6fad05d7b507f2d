#include "record/stacks/linux/modules.h"

#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/hash.h"
#include "event/stack_copies.h"
#include "record/mappings.h"
#include "record/stacks/linux/proc.h"

// ---- One module

bool is_runtime_library(const char *name) {
    static const char *const starts[] = {"libc.so",  "libc-2",  "libpthread",
                                         "ld-linux", "ld-musl", "libjudder_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

// A 32-bit program has another vDSO than this process, which reads its own.
static bool is_our_vdso(const mapped_file *mapped) {
    return strcmp(mapped->path, "[vdso]") == 0 && mapped->range.start > UINT32_MAX;
}

static bool is_generated(const mapped_file *mapped) {
    return !is_in_file(mapped) && strncmp(mapped->path, "[v", 2) != 0;
}

static char *path_of(const mapped_file *mapped) {
    static const char mark[] = " (deleted)";
    char *path = jd_copy_text(mapped->path);
    char *end = path + strlen(path) - LESSER(strlen(mark), strlen(path));
    if (strcmp(end, mark) == 0) *end = 0;
    return path;
}

static char *build_id_of(const module *code) {
    if (code->image) return jd_copy_text(code_image_build_id(code->image));
    jd_buffer text = {0};
    jd_put_format(&text, "%s", "");
    for (size_t i = 0; i < code->identity.build_id_size; i++)
        jd_put_format(&text, "%02x", code->identity.build_id[i]);
    return (char *)text.items;
}

// Takes over `file`.
static module *add_module(module_list *modules, uint64_t key, const mapped_file *mapped,
                          module_origin origin, int file) {
    module *code = jd_alloc(1, sizeof *code);
    *code = (module){
        (uint32_t)modules->all.count, mapped->pid, path_of(mapped), .origin = origin, .file = file,
        .identity = mapped->identity};
    const char *slash = strrchr(code->path, '/');
    code->name = slash ? slash + 1 : code->path;
    code->is_runtime = is_runtime_library(code->name);
    code->is_hooks = !strcmp(code->name, HOOKS_LIBRARY) || !strcmp(code->name, MARKS_LIBRARY);
    if (origin == MODULE_VDSO) code->image = code_image_of_vdso();
    if (origin == MODULE_GENERATED) code->map = find_perf_map(mapped->pid, mapped->time);
    if (file >= 0) {
        code->version = version_of(file);
        code->image = code_image_read(file);
    }
    code->is_program = code->image && code_image_is_program(code->image) && !code->is_runtime;
    code->build_id = build_id_of(code);
    ARRAY_PUSH(modules->all, code);
    jd_map_put(&modules->places, key, modules->all.count);
    return code;
}

bool module_has_path(const module *code) {
    return code->path[0] == '/' && strncmp(code->path, "/memfd:", strlen("/memfd:")) != 0;
}

bool module_is_current(const module *code) {
    return code->origin != MODULE_IN_FILE || !module_has_path(code) ||
           !is_written_over(code->file, &code->identity, &code->version);
}

unwind_table *module_unwind_table(module *code) {
    unwind_table *table = code->image ? code_image_table(code->image, code->file) : NULL;
    // This comes after the reading, which may have been of what the file holds now.
    if (!code->has_checked_table) code->has_table = table && module_is_current(code);
    code->has_checked_table = true;
    return code->has_table ? table : NULL;
}

// ---- Finding the module of a mapping

// A library that is rebuilt and loaded again is another module under the same path.
static uint64_t key_of(const mapped_file *mapped) {
    const file_identity *file = &mapped->identity;
    uint64_t parts[] = {jd_hash_bytes(mapped->path, strlen(mapped->path)),
                        jd_hash_bytes(file->build_id, file->build_id_size),
                        file->device,
                        file->inode,
                        file->generation,
                        is_our_vdso(mapped)};
    return jd_hash_bytes(parts, sizeof parts);
}

static module *find_module(const module_list *modules, uint64_t key) {
    uint64_t place = jd_map_get(&modules->places, key);
    return place ? modules->all.items[place - 1] : NULL;
}

// A file that is written over keeps its inode, so its key leads to the latest of its modules.
static module *open_module(module_list *modules, uint64_t key, const mapped_file *mapped) {
    module *known = find_module(modules, key);
    if (known && known->file >= 0 && module_is_current(known)) return known;
    int file = open_mapped_file(mapped);
    if (file >= 0) return add_module(modules, key, mapped, MODULE_IN_FILE, file);
    file = copy_mapped_file(mapped);
    if (file >= 0) return add_module(modules, key, mapped, MODULE_IN_MEMORY, file);
    return known && known->file < 0 ? known : add_module(modules, key, mapped, MODULE_MISSING, -1);
}

static module *generated_module(module_list *modules, const mapped_file *mapped) {
    mapped_file anonymous = {.pid = mapped->pid, .path = "[generated code]", .time = mapped->time};
    uint64_t key = jd_hash_word(mapped->pid);
    module *known = find_module(modules, key);
    return known ? known : add_module(modules, key, &anonymous, MODULE_GENERATED, -1);
}

// A compiler may write its code to a memfd, so as to map it twice. That is no ELF file.
module *module_of_file(module_list *modules, const mapped_file *mapped) {
    if (is_generated(mapped)) return generated_module(modules, mapped);
    uint64_t key = key_of(mapped);
    if (is_in_file(mapped)) {
        module *code = open_module(modules, key, mapped);
        if (!code->image && !module_has_path(code)) return generated_module(modules, mapped);
        if (code->origin != MODULE_IN_FILE || !module_has_path(code) ||
            !is_newer_than_mapping(&code->version, mapped))
            return code;
        key = jd_hash_word(key); // of whatever the file held before
    }
    module *known = find_module(modules, key);
    module_origin origin = is_our_vdso(mapped) ? MODULE_VDSO : MODULE_MISSING;
    return known ? known : add_module(modules, key, mapped, origin, -1);
}

void modules_free(module_list *modules) {
    for (size_t i = 0; i < modules->all.count; i++) {
        module *code = modules->all.items[i];
        if (code->file >= 0) close(code->file);
        if (code->origin == MODULE_GENERATED && code->map.folder >= 0) close(code->map.folder);
        if (code->image) code_image_free(code->image);
        free(code->build_id);
        free(code->path);
        free(code);
    }
    ARRAY_FREE(modules->all);
    jd_map_free(&modules->places);
}

// ---- Address spaces

// With no headers to go by, an offset in the file stands in for the linker's address.
static uint64_t bias_of(const module *code, code_range range) {
    if (code->origin == MODULE_GENERATED) return 0;
    uint64_t linked = range.offset;
    if (code->image) code_image_address(code->image, range.offset, &linked);
    return range.start - linked;
}

void map_code(module_list *modules, address_space *space, const mapped_file *mapped) {
    code_range range = mapped->range;
    address_space next = {0};
    for (size_t i = 0; i < space->count; i++) {
        code_mapping below = space->items[i];
        below.end = LESSER(below.end, range.start);
        if (below.start < below.end) ARRAY_PUSH(next, below);
    }
    module *code = module_of_file(modules, mapped);
    ARRAY_PUSH(next, (code_mapping){range.start, range.end, bias_of(code, range), code});
    for (size_t i = 0; i < space->count; i++) {
        code_mapping above = space->items[i];
        above.start = GREATER(above.start, range.end);
        if (above.start < above.end) ARRAY_PUSH(next, above);
    }
    ARRAY_FREE(*space);
    *space = next;
}

// /proc adds to the path of a file that has been deleted, so it may not lead to the same module.
static bool is_mapped_already(const code_mapping *earlier, const mapping *now) {
    return earlier && earlier->start == now->start && earlier->end == now->end && now->inode &&
           earlier->code->file >= 0 && earlier->code->identity.inode == now->inode;
}

// Once its first thread has ended, a process shows them only through the others.
static mapping_array read_mappings_of_any_thread(uint32_t pid) {
    mapping_array all = read_mappings(pid);
    id_list tids = {0};
    if (!all.count) list_threads(pid, &tids);
    for (size_t i = 0; i < tids.count && !all.count; i++) {
        mappings_free(&all);
        all = read_mappings(tids.items[i]);
    }
    ARRAY_FREE(tids);
    return all;
}

void map_present_code(module_list *modules, address_space *space, uint32_t pid) {
    int64_t time = jd_monotonic_ns();
    mapping_array all = read_mappings_of_any_thread(pid);
    address_space present = {0};
    for (size_t i = 0; i < all.count; i++) {
        const mapping *each = &all.items[i];
        if (!each->is_code) continue;
        const code_mapping *earlier = find_mapping(space, each->start);
        mapped_file mapped = {.pid = pid,
                              .range = {each->start, each->end, each->offset},
                              .path = each->path,
                              .identity = {.device = each->device, .inode = each->inode},
                              .time = time};
        module *code =
            is_mapped_already(earlier, each) ? earlier->code : module_of_file(modules, &mapped);
        ARRAY_PUSH(present,
                   (code_mapping){each->start, each->end, bias_of(code, mapped.range), code});
    }
    mappings_free(&all);
    if (!present.count) return;
    ARRAY_FREE(*space);
    *space = present;
}

const code_mapping *find_mapping(const address_space *space, uint64_t address) {
    size_t at;
    BISECT(at, space->count, space->items[at].end <= address);
    return at < space->count && space->items[at].start <= address ? &space->items[at] : NULL;
}
