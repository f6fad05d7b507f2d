#include "record/symbols/linux/build_files.h"

#include <errno.h>
#include <fts.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/files.h"

typedef struct {
    char build_id[BUILD_ID_TEXT_SIZE], shared_id[BUILD_ID_TEXT_SIZE];
    name_content content;
    bool has_code;
} build_facts;

// ---- One file

// To open a device can have effects, and a trace may name any path.
static int open_regular(const char *path) {
    return path && facts_of_path(path).is_regular ? file_open(path, OPEN_TO_READ_AT_ONCE) : -1;
}

static void spell_id(char text[BUILD_ID_TEXT_SIZE], const char *id, size_t size) {
    for (size_t i = 0; i < size && 2 * size < BUILD_ID_TEXT_SIZE; i++)
        snprintf(text + 2 * i, 3, "%02x", (uint8_t)id[i]);
}

// libdw's own function for this aborts on the kind of file that dwz makes.
static void read_build_id(Elf_Data *notes, build_facts *facts) {
    GElf_Nhdr note;
    for (size_t at = 0, name, id; (at = gelf_getnote(notes, at, &note, &name, &id));) {
        const char *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            memcmp(bytes + name, "GNU", sizeof "GNU") == 0)
            spell_id(facts->build_id, bytes + id, note.n_descsz);
    }
}

// The section has a path, a zero byte and the id.
static void read_shared_id(const Elf_Data *link, build_facts *facts) {
    if (!link || !link->d_buf) return;
    size_t lead = strnlen(link->d_buf, link->d_size) + 1;
    if (lead < link->d_size)
        spell_id(facts->shared_id, (const char *)link->d_buf + lead, link->d_size - lead);
}

static void read_sections(Elf *elf, build_facts *facts) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0) return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0))
            facts->content = HOLDS_DWARF;
        if (name && strcmp(name, ".gnu_debugaltlink") == 0)
            read_shared_id(elf_getdata(section, NULL), facts);
        if (header.sh_type == SHT_NOTE) read_build_id(elf_getdata(section, NULL), facts);
        if (header.sh_type == SHT_SYMTAB) facts->content = GREATER(facts->content, HOLDS_SYMBOLS);
        if (header.sh_flags & SHF_EXECINSTR) facts->has_code = true;
    }
}

// Returns false if it is no ELF file. Its build id may be empty.
static bool read_facts(int file, build_facts *facts) {
    *facts = (build_facts){.content = HOLDS_EXPORTS};
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF;
    if (is_elf) read_sections(elf, facts);
    elf_end(elf);
    return is_elf;
}

int open_build(const char *path, const char *build_id) {
    int file = open_regular(path);
    build_facts facts;
    if (file < 0 || (read_facts(file, &facts) && strcmp(facts.build_id, build_id) == 0))
        return file;
    close(file);
    return -1;
}

// ---- Choosing

static bool is_named_after(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    const char *base = slash ? slash + 1 : path;
    if (strncmp(base, name, strlen(name)) != 0) return false;
    const char *rest = base + strlen(name);
    return !*rest || strcmp(rest, ".debug") == 0;
}

static void offer_file(wanted_build *build, const char *path, const build_facts *facts) {
    if (strcmp(facts->build_id, build->build_id) != 0) {
        if (!build->other_path && is_named_after(path, build->name))
            build->other_path = jd_copy_text(path);
        return;
    }
    if (facts->has_code && !build->code_path) build->code_path = jd_copy_text(path);
    if (facts->content <= build->content) return;
    free(build->names_path);
    build->names_path = jd_copy_text(path);
    build->content = facts->content;
    memcpy(build->shared_id, facts->shared_id, sizeof build->shared_id);
}

void consider_file(wanted_build *builds, size_t count, const char *path) {
    int file = open_regular(path);
    if (file < 0) return;
    build_facts facts;
    bool is_elf = read_facts(file, &facts);
    close(file);
    for (size_t i = 0; is_elf && i < count; i++) offer_file(&builds[i], path, &facts);
}

// So that the choice among equal files is the same each time.
static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool consider_directory(wanted_build *builds, size_t count, const char *path, jd_error *error) {
    if (!path_is_readable(path))
        return jd_fail(error, "cannot read the symbols in %s: %s", path, strerror(errno));
    char *roots[] = {jd_copy_text(path), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk) jd_out_of_memory();
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            consider_file(builds, count, entry->fts_path);
    fts_close(walk);
    free(roots[0]);
    return true;
}

void wanted_build_free(wanted_build *build) {
    free(build->names_path);
    free(build->code_path);
    free(build->other_path);
}
