#include "record/symbols/linux/code_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bytes.h"

// A mapping would fault if a rebuild cut the file, so only files too large to read are mapped.
enum { MAPPED_FILE_BYTES = 32 << 20 };

struct code_file {
    Elf *elf;
    Elf *with_stubs; // the same, unless that is a debug file
    symbols *names;
};

// ---- Files

static Elf *read_elf(int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    return elf_begin(file, status.st_size > MAPPED_FILE_BYTES ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
}

// The kernel gives every process the same code for reading the clock, this one included.
static Elf *read_vdso(void) {
    const ElfW(Ehdr) *header = (void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(*-no-int-to-ptr)
    if (!header) return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_memory(memcpy(jd_alloc_uncleared(size), header, size), size);
}

// ---- Separate debug files

// What a file says of its debug file.
typedef struct {
    const void *id;
    ssize_t id_size;  // not above 0 if it has no build id
    const char *link; // or NULL
    GElf_Word checksum;
} debug_reference;

static bool is_from_same_build(Elf *debug, const debug_reference *wanted) {
    if (wanted->id_size > 0) {
        const void *id;
        return dwelf_elf_gnu_build_id(debug, &id) == wanted->id_size &&
               memcmp(id, wanted->id, (size_t)wanted->id_size) == 0;
    }
    size_t size;
    const char *bytes = elf_rawfile(debug, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == wanted->checksum;
}

// Empties `path`.
static Elf *try_debug_file(jd_buffer *path, const debug_reference *wanted) {
    path->count = 0;
    int file = open((const char *)path->items, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return NULL;
    Elf *debug = read_elf(file);
    if (debug && is_from_same_build(debug, wanted)) return debug;
    elf_end(debug);
    close(file);
    return NULL;
}

// It looks where GDB does.
static Elf *find_debug_file_under(const char *root, const char *code_path,
                                  const debug_reference *wanted) {
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    Elf *debug = NULL;
    jd_buffer path = {0};
    if (wanted->id_size > 0) {
        jd_put_format(&path, "%s/usr/lib/debug/.build-id/", root);
        for (ssize_t i = 0; i < wanted->id_size; i++)
            jd_put_format(&path, "%02x%s", ((const uint8_t *)wanted->id)[i], i ? "" : "/");
        jd_put_format(&path, ".debug");
        debug = try_debug_file(&path, wanted);
    }
    const char *slash = strrchr(code_path, '/');
    for (size_t i = 0; !debug && wanted->link && slash && i < COUNT_OF(places); i++) {
        jd_put_format(&path, "%s%s%.*s/%s%s", root, places[i][0], (int)(slash - code_path),
                      code_path, places[i][1], wanted->link);
        debug = try_debug_file(&path, wanted);
    }
    ARRAY_FREE(path);
    return debug;
}

static Elf *find_debug_file(Elf *code, const char *path, uint32_t pid) {
    debug_reference wanted = {0};
    wanted.id_size = dwelf_elf_gnu_build_id(code, &wanted.id);
    wanted.link = dwelf_elf_gnu_debuglink(code, &wanted.checksum);
    char *root = jd_make_text("/proc/%" PRIu32 "/root", pid);
    Elf *debug = find_debug_file_under(root, path, &wanted);
    free(root);
    return debug ? debug : find_debug_file_under("", path, &wanted);
}

// A debug file has the headers of the sections of code, and not their contents.
static bool lacks_code(Elf *file) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            return header.sh_type == SHT_NOBITS;
    return false;
}

static Elf *find_code_file(Elf *debug, const char *code_path) {
    debug_reference wanted = {0};
    wanted.id_size = dwelf_elf_gnu_build_id(debug, &wanted.id);
    jd_buffer path = {0};
    jd_put_format(&path, "%s", code_path);
    Elf *code = try_debug_file(&path, &wanted);
    ARRAY_FREE(path);
    return code;
}

// ---- Reading

code_file *code_file_open(int file, const char *path, const char *shared_path, uint32_t pid,
                          detail_level detail) {
    code_file *code = jd_alloc(1, sizeof *code);
    elf_version(EV_CURRENT);
    code->elf = file < 0 ? read_vdso() : read_elf(file);
    GElf_Ehdr header;
    if (!gelf_getehdr(code->elf, &header)) return code;

    bool is_raw = detail == DETAIL_RAW_SYMBOLS;
    Elf *debug = is_raw ? NULL : find_debug_file(code->elf, path, pid);
    code->with_stubs = lacks_code(code->elf) ? find_code_file(code->elf, path) : code->elf;
    symbol_options options = {.reads_dwarf = detail == DETAIL_DWARF, .demangles = !is_raw};
    if (*shared_path)
        options.shared = read_elf(open(shared_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    code->names = symbols_load(code->elf, debug, options);
    return code;
}

function_list code_file_describe(code_file *code, uint64_t address) {
    function_list found = {0};
    if (!code->names) return found;
    symbols_find(code->names, address, &found);
    stub_target target;
    if (!found.count && find_stub(code->with_stubs, address, &target))
        symbols_name_stub(code->names, target, &found);
    return found;
}
