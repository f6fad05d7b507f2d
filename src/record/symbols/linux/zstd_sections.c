#include "record/symbols/linux/zstd_sections.h"

#include <gelf.h>
#include <zstd.h>

#include "base/memory.h"

enum { COMPRESSED_BY_ZSTD = 2 }; // ELFCOMPRESS_ZSTD

static void expand_section(Elf *file, Elf_Scn *section) {
    GElf_Shdr header;
    GElf_Chdr packing;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &packing) ||
        packing.ch_type != COMPRESSED_BY_ZSTD)
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    size_t lead = gelf_fsize(file, ELF_T_CHDR, 1, EV_CURRENT);
    void *plain = jd_alloc_uncleared(packing.ch_size);
    if (ZSTD_decompress(plain, packing.ch_size, (char *)data->d_buf + lead, data->d_size - lead) !=
        packing.ch_size) {
        free(plain);
        return;
    }
    data->d_buf = plain;
    data->d_size = packing.ch_size;
    data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
}

void expand_zstd_sections(Elf *file) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        expand_section(file, section);
}
