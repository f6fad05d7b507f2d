#include "record/perf/module.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

// A mapping would fault if a rebuild cut the file, so only files too large to read are mapped.
enum { MAPPED_FILE_BYTES = 32 << 20 };
// DWARF's numbers for the registers of x86-64.
enum { REGISTER_FP = 6, REGISTER_SP = 7 };

// ---- Files

static Elf *open_elf(const char *path, int *file) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    *file = open(path, O_RDONLY | O_CLOEXEC);
    return elf_begin(*file, status.st_size > MAPPED_FILE_BYTES ? ELF_C_READ_MMAP : ELF_C_READ,
                     NULL);
}

static void close_elf(Elf **elf, int *file) {
    elf_end(*elf);
    if (*file >= 0) close(*file);
    *elf = NULL;
    *file = -1;
}

// The kernel gives every process the same code for reading the clock, this one included.
static Elf *open_vdso(void **image) {
    const ElfW(Ehdr) *header = (void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(*-no-int-to-ptr)
    if (!header) return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    *image = memcpy(jd_alloc_uncleared(size), header, size);
    return elf_memory(*image, size);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

module *module_open(const char *path) {
    static const char *const runtimes[] = {"libc.so", "libc-2", "libpthread", "ld-linux",
                                           "ld-musl"};
    module *code = jd_alloc(1, sizeof *code);
    bool is_anonymous = !*path || starts_with(path, "//anon");
    code->path = jd_copy_text(is_anonymous ? "generated code" : path);
    code->name = strrchr(code->path, '/') ? strrchr(code->path, '/') + 1 : code->path;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        code->is_runtime |= starts_with(code->name, runtimes[i]);
    code->file = code->debug_file = -1;
    elf_version(EV_CURRENT);
    if (strcmp(path, "[vdso]") == 0) code->elf = open_vdso(&code->image);
    else if (code->path[0] == '/') code->elf = open_elf(path, &code->file);
    return code;
}

// Takes the file at `path`, and empties that, if it comes from the same build.
static void try_debug_file(module *code, jd_buffer *path, const void *id, ssize_t id_size) {
    if (!code->debug) {
        code->debug = open_elf((const char *)path->items, &code->debug_file);
        const void *other;
        if (!code->debug || dwelf_elf_gnu_build_id(code->debug, &other) != id_size ||
            (id_size > 0 && memcmp(id, other, (size_t)id_size) != 0))
            close_elf(&code->debug, &code->debug_file);
    }
    path->count = 0;
}

// It looks where GDB does.
static void find_debug_file(module *code) {
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(code->elf, &id);
    jd_buffer path = {0};
    jd_put_format(&path, "/usr/lib/debug/.build-id/");
    for (ssize_t i = 0; i < id_size; i++)
        jd_put_format(&path, "%02x%s", ((const uint8_t *)id)[i], i ? "" : "/");
    jd_put_format(&path, ".debug");
    try_debug_file(code, &path, id, id_size);

    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(code->elf, &checksum);
    for (size_t i = 0; link && i < COUNT_OF(places); i++) {
        jd_put_format(&path, "%s%.*s%s%s", places[i][0], (int)(code->name - code->path), code->path,
                      places[i][1], link);
        try_debug_file(code, &path, id, id_size);
    }
    ARRAY_FREE(path);
}

// The address that the linker gave to an offset in the file, or 0.
static uint64_t address_of(Elf *elf, uint64_t offset) {
    GElf_Phdr part;
    for (int i = 0; gelf_getphdr(elf, i, &part); i++)
        if (part.p_type == PT_LOAD && offset - part.p_offset < part.p_filesz)
            return part.p_vaddr + offset - part.p_offset;
    return 0;
}

static void *load(void *argument) {
    module *code = argument;
    find_debug_file(code);
    // The C library's DWARF is large and compressed, and its inner workings are nobody's concern.
    code->names = symbols_load(code->elf, code->debug, !code->is_runtime);
    GElf_Ehdr header = {0};
    gelf_getehdr(code->elf, &header);
    if (header.e_machine == EM_X86_64) code->frames = dwarf_getcfi_elf(code->elf);
    GElf_Phdr part;
    code->is_program = header.e_type == ET_EXEC;
    for (int i = 0; !code->is_runtime && gelf_getphdr(code->elf, i, &part); i++)
        code->is_program |= part.p_type == PT_INTERP;
    code->is_loaded = true;
    return NULL;
}

bool module_is_ready(module *code) {
    if (!code->elf) return true;
    if (!code->is_loaded && !code->has_loader) {
        code->has_loader = pthread_create(&code->loader, NULL, load, code) == 0;
        if (!code->has_loader) load(code);
    }
    if (!code->is_loaded) return false;
    if (code->has_loader) pthread_join(code->loader, NULL);
    code->has_loader = false;
    return true;
}

void module_free(module *code) {
    symbols_free(code->names);
    if (code->frames) dwarf_cfi_end(code->frames);
    close_elf(&code->debug, &code->debug_file);
    close_elf(&code->elf, &code->file);
    jd_map_free(&code->point_places);
    ARRAY_FREE(code->points);
    ARRAY_FREE(code->sites);
    free(code->image);
    free(code->path);
    free(code);
}

// ---- Addresses

// Compilers use these few of the rules that .eh_frame can state. Any other stays unknown.
static void read_rule(Dwarf_Frame *frame, code_point *point) {
    Dwarf_Op room[3], *steps;
    size_t count;
    int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
    if (dwarf_frame_register(frame, return_register, room, &steps, &count) == 0 && !count &&
        steps) {
        point->rule = FRAME_OUTERMOST;
        return;
    }
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx)
        return;
    if (steps->number == REGISTER_FP) point->rule = FRAME_FROM_FP;
    if (steps->number != REGISTER_SP) return;
    point->rule = FRAME_FROM_SP;
    point->frame_size = (uint32_t)steps->number2;
    if (dwarf_frame_register(frame, REGISTER_FP, room, &steps, &count) == 0 && count == 2 &&
        steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst)
        point->saved_fp = (uint32_t)-steps[1].number;
}

static uint32_t site_of_unknown_code(const module *code, catalog *all, uint32_t system) {
    uint32_t name = catalog_add_format(all, code->name[0] == '[' ? "%s" : "[%s]", code->name);
    return catalog_add_site(all, (catalog_site){.name = name, .system = system});
}

static code_point look_up(module *code, uint64_t offset, catalog *all) {
    code_point point = {.first_site = (uint32_t)code->sites.count};
    uint32_t system = catalog_add_string(all, code->name);
    uint64_t address = code->elf ? address_of(code->elf, offset) : 0;
    if (address) symbols_find(code->names, address, all, system, &code->sites);
    stub_target target;
    bool is_stub =
        address && code->sites.count == point.first_site && find_stub(code->elf, address, &target);
    if (is_stub) symbols_name_stub(code->names, target, all, system, &code->sites);
    if (code->sites.count == point.first_site)
        ARRAY_PUSH(code->sites, site_of_unknown_code(code, all, system));
    point.site_count = (uint32_t)code->sites.count - point.first_site;

    Dwarf_Frame *frame;
    if (is_stub) {
        point.rule = FRAME_FROM_SP;
        point.frame_size = sizeof(uint64_t);
    } else if (address && code->frames && dwarf_cfi_addrframe(code->frames, address, &frame) == 0) {
        read_rule(frame, &point);
        free(frame);
    }
    return point;
}

code_point module_point(module *code, uint64_t offset, catalog *all) {
    if (!code->elf) offset = 0;
    uint64_t place = jd_map_get(&code->point_places, offset);
    if (!place) {
        ARRAY_PUSH(code->points, look_up(code, offset, all));
        jd_map_put(&code->point_places, offset, place = code->points.count);
    }
    return code->points.items[place - 1];
}
