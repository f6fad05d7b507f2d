#include "record/symbols/linux/dynamic_symbols.h"

#include <gelf.h>

#include "base/macros.h"
#include "os/files.h"

// ---- Reading

// NULL unless the file has that many bytes at the address.
static Elf_Data *data_at(Elf *code, uint64_t address, uint64_t size, Elf_Type type) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(code, i, &segment); i++) {
        uint64_t into = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && into < segment.p_filesz && size <= segment.p_filesz - into)
            return elf_getdata_rawchunk(code, (int64_t)(segment.p_offset + into), size, type);
    }
    return NULL;
}

// 0 if there is none.
static uint64_t value_of_tag(Elf_Data *tags, int64_t wanted) {
    GElf_Dyn tag;
    for (int i = 0; gelf_getdyn(tags, i, &tag) && tag.d_tag != DT_NULL; i++)
        if (tag.d_tag == wanted) return tag.d_un.d_val;
    return 0;
}

static const uint32_t *words_at(Elf *code, uint64_t address, uint64_t count) {
    Elf_Data *data = data_at(code, address, count * sizeof(uint32_t), ELF_T_WORD);
    return data ? data->d_buf : NULL;
}

// The table has a header, a Bloom filter, the first symbol of each bucket, and a word for each
// symbol from the first that is hashed. That is odd for the last symbol of a bucket.
static uint64_t count_by_gnu_hash(Elf *code, uint64_t table) {
    enum { BUCKETS, FIRST_HASHED, FILTER_SIZE, HEADER_WORDS = 4, WORD = sizeof(uint32_t) };
    const uint32_t *header = words_at(code, table, HEADER_WORDS);
    if (!header) return 0;
    uint64_t start = table + (uint64_t)HEADER_WORDS * WORD +
                     gelf_fsize(code, ELF_T_ADDR, header[FILTER_SIZE], EV_CURRENT);
    const uint32_t *buckets = words_at(code, start, header[BUCKETS]);
    uint64_t last = 0;
    for (uint32_t i = 0; buckets && i < header[BUCKETS]; i++) last = GREATER(last, buckets[i]);
    if (last < header[FIRST_HASHED]) return 0;
    for (;; last++) {
        uint64_t place = header[BUCKETS] + last - header[FIRST_HASHED];
        const uint32_t *hash = words_at(code, start + place * WORD, 1);
        if (!hash || *hash % 2) return last + 1;
    }
}

// Only the hash tables tell. The older one has the count as its second word.
static uint64_t count_symbols(Elf *code, Elf_Data *tags) {
    uint64_t table = value_of_tag(tags, DT_GNU_HASH);
    if (table) return count_by_gnu_hash(code, table);
    table = value_of_tag(tags, DT_HASH);
    const uint32_t *header = table ? words_at(code, table, 2) : NULL;
    return header ? header[1] : 0;
}

bool find_dynamic_symbols(Elf *code, dynamic_symbols *found) {
    Elf_Data *tags = NULL;
    GElf_Phdr segment;
    for (int i = 0; !tags && gelf_getphdr(code, i, &segment); i++)
        if (segment.p_type == PT_DYNAMIC)
            tags = data_at(code, segment.p_vaddr, segment.p_filesz, ELF_T_DYN);
    if (!tags) return false;
    uint64_t size = gelf_fsize(code, ELF_T_SYM, count_symbols(code, tags), EV_CURRENT);
    found->symbols = data_at(code, value_of_tag(tags, DT_SYMTAB), size, ELF_T_SYM);
    found->names =
        data_at(code, value_of_tag(tags, DT_STRTAB), value_of_tag(tags, DT_STRSZ), ELF_T_BYTE);
    return found->symbols && found->names;
}

// ---- Copies

// glibc adds the bias to these, and musl does not.
static void restore_tags(int copy, const Elf64_Phdr *dynamic, uint64_t start, uint64_t bias) {
    enum { TAG_LIMIT = 512 };
    Elf64_Dyn tags[TAG_LIMIT];
    size_t size = read_at(copy, tags, LESSER(sizeof tags, dynamic->p_filesz), dynamic->p_offset);
    for (size_t i = 0; i < size / sizeof *tags; i++) {
        int64_t tag = tags[i].d_tag;
        bool is_used = tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH;
        if (is_used && tags[i].d_un.d_ptr >= start) tags[i].d_un.d_ptr -= bias;
    }
    write_at(copy, tags, size, dynamic->p_offset);
}

void restore_copied_headers(int copy, uint64_t start) {
    enum { SEGMENT_LIMIT = 64 };
    Elf64_Ehdr header;
    if (read_at(copy, &header, sizeof header, 0) != sizeof header ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    header.e_shoff = 0;
    header.e_shnum = 0;
    header.e_shstrndx = SHN_UNDEF;
    write_at(copy, &header, sizeof header, 0);

    Elf64_Phdr segments[SEGMENT_LIMIT];
    size_t count = read_at(copy, segments, sizeof segments, header.e_phoff) / sizeof *segments;
    count = LESSER(count, header.e_phnum);
    uint64_t linked = UINT64_MAX; // the address of the file's first byte
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD)
            linked = LESSER(linked, segments[i].p_vaddr - segments[i].p_offset);
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_DYNAMIC)
            restore_tags(copy, &segments[i], start, start - linked);
}
