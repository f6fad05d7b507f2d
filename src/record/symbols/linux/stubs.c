#include "record/symbols/linux/stubs.h"

#include <gelf.h>
#include <string.h>

#include "base/bytes.h"

enum { USUAL_STUB_BYTES = 16 };

// .plt, .plt.sec or .plt.got
static Elf_Scn *find_section(Elf *code, uint64_t address, GElf_Shdr *header) {
    size_t names;
    if (elf_getshdrstrndx(code, &names) != 0) return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(code, section));) {
        if (!gelf_getshdr(section, header) || address - header->sh_addr >= header->sh_size)
            continue;
        const char *name = elf_strptr(code, names, header->sh_name);
        if (name && strncmp(name, ".plt", strlen(".plt")) == 0) return section;
    }
    return NULL;
}

// A stub ends in a jump by way of a slot that the loader fills in. Returns its address, or 0.
static uint64_t find_slot(Elf *code, uint64_t address) {
    static const uint8_t jump[] = {0xff, 0x25}; // and 4 bytes: how far the slot is behind those
    GElf_Shdr header;
    Elf_Scn *section = find_section(code, address, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || data->d_size != header.sh_size) return 0;

    const uint8_t *start = data->d_buf, *at = start + (address - header.sh_addr);
    size_t size = header.sh_entsize ? header.sh_entsize : USUAL_STUB_BYTES;
    size_t first = (size_t)(at - start) / size * size;
    const uint8_t *found =
        memmem(start + first, LESSER(size, data->d_size - first), jump, sizeof jump);
    if (!found || found < at) return 0;
    jd_reader rest = {found + sizeof jump, start + data->d_size, false};
    int32_t distance = (int32_t)jd_get_fixed(&rest, 4);
    return header.sh_addr + (uint64_t)(rest.at - start + distance);
}

static const char *name_of_symbol(Elf *code, size_t table, size_t index) {
    Elf_Scn *section = elf_getscn(code, table);
    GElf_Shdr header;
    GElf_Sym symbol;
    bool exists = gelf_getshdr(section, &header) &&
                  gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol);
    return exists ? elf_strptr(code, header.sh_link, symbol.st_name) : NULL;
}

bool find_stub(Elf *code, uint64_t address, stub_target *target) {
    GElf_Ehdr file;
    uint64_t slot =
        gelf_getehdr(code, &file) && file.e_machine == EM_X86_64 ? find_slot(code, address) : 0;
    for (Elf_Scn *section = NULL; slot && (section = elf_nextscn(code, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA) continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela filling;
        for (int i = 0; gelf_getrela(data, i, &filling); i++) {
            if (filling.r_offset != slot) continue;
            size_t index = GELF_R_SYM(filling.r_info);
            *target = index ? (stub_target){.symbol = name_of_symbol(code, header.sh_link, index)}
                            : (stub_target){.resolver = (uint64_t)filling.r_addend};
            return true;
        }
    }
    return false;
}
