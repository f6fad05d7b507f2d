#include "record/stacks/linux/code_image.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macros.h"
#include "unwind/table.h"

enum {
    SEGMENT_LIMIT = 1024,
    SMALL_SEGMENT_BYTES_LIMIT = 64 << 10, // of notes, or of the dynamic section
    TABLE_BYTES_LIMIT = 256 << 20,
    BUILD_ID_BYTES_LIMIT = 64,
    LEAST_CACHE_SLOTS = 256,
    MOST_CACHE_SLOTS = 16384
};

struct code_image {
    const uint8_t *memory; // of the vDSO, which has no file
    uint64_t size;
    Elf64_Ehdr header;
    Elf64_Phdr *segments;
    char build_id[2 * BUILD_ID_BYTES_LIMIT + 1];
    bool is_program, has_read_table;
    void *frames, *index; // what `table` points into
    unwind_table table;
};

// ---- Bytes

static bool read_exactly(const code_image *image, int file, uint64_t offset, void *into,
                         size_t size) {
    if (offset > image->size || size > image->size - offset) return false;
    if (image->memory) {
        memcpy(into, image->memory + offset, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, (uint8_t *)into + done, size - done, (off_t)(offset + done));
        if (count > 0) done += (size_t)count;
        else if (count == 0 || errno != EINTR) return false;
    }
    return true;
}

// The caller frees the bytes. NULL if there are none, or too many.
static void *read_part(const code_image *image, int file, uint64_t offset, uint64_t size,
                       uint64_t limit) {
    void *bytes = size && size <= limit && size <= image->size ? malloc(size) : NULL;
    if (bytes && read_exactly(image, file, offset, bytes, size)) return bytes;
    free(bytes);
    return NULL;
}

static const Elf64_Phdr *find_segment(const code_image *image, uint32_t type) {
    for (size_t i = 0; i < image->header.e_phnum; i++)
        if (image->segments[i].p_type == type) return &image->segments[i];
    return NULL;
}

// ---- Headers

static uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

static void read_build_id(code_image *image, int file, const Elf64_Phdr *segment) {
    uint64_t size = segment->p_filesz, unit = segment->p_align == 8 ? 8 : 4;
    uint8_t *notes = read_part(image, file, segment->p_offset, size, SMALL_SEGMENT_BYTES_LIMIT);
    Elf64_Nhdr note;
    for (uint64_t at = 0; notes && at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note, content = round_up(name + note.n_namesz, unit);
        if (content + note.n_descsz > size) break;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= BUILD_ID_BYTES_LIMIT &&
            note.n_namesz == sizeof "GNU" && memcmp(notes + name, "GNU", sizeof "GNU") == 0) {
            for (size_t i = 0; i < note.n_descsz; i++)
                snprintf(image->build_id + 2 * i, 3, "%02x", notes[content + i]);
            break;
        }
        at = round_up(content + note.n_descsz, unit);
    }
    free(notes);
}

// Older linkers do not flag a PIE, but they too give only programs the debugger's slot.
static bool is_dynamic_program(const code_image *image, int file) {
    const Elf64_Phdr *segment = find_segment(image, PT_DYNAMIC);
    if (!segment) return false;
    Elf64_Dyn *tags =
        read_part(image, file, segment->p_offset, segment->p_filesz, SMALL_SEGMENT_BYTES_LIMIT);
    size_t count = tags ? segment->p_filesz / sizeof *tags : 0;
    bool is_program = false;
    for (size_t i = 0; i < count && tags[i].d_tag != DT_NULL; i++)
        if (tags[i].d_tag == DT_DEBUG ||
            (tags[i].d_tag == DT_FLAGS_1 && tags[i].d_un.d_val & DF_1_PIE))
            is_program = true;
    free(tags);
    return is_program;
}

static bool is_of_this_machine(const Elf64_Ehdr *header) {
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           header->e_machine == (UNWIND_IS_ARM64 ? EM_AARCH64 : EM_X86_64) &&
           header->e_phentsize == sizeof(Elf64_Phdr);
}

static code_image *read_image(int file, const uint8_t *memory, uint64_t size) {
    code_image *image = calloc(1, sizeof *image);
    if (!image) return NULL;
    image->memory = memory;
    image->size = size;
    Elf64_Ehdr *header = &image->header;
    if (read_exactly(image, file, 0, header, sizeof *header) && is_of_this_machine(header))
        image->segments =
            read_part(image, file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr),
                      SEGMENT_LIMIT * sizeof(Elf64_Phdr));
    if (!image->segments) {
        free(image);
        return NULL;
    }
    for (size_t i = 0; i < header->e_phnum && !image->build_id[0]; i++)
        if (image->segments[i].p_type == PT_NOTE) read_build_id(image, file, &image->segments[i]);
    image->is_program = header->e_type == ET_EXEC || is_dynamic_program(image, file);
    return image;
}

code_image *code_image_read(int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    return read_image(file, NULL, (uint64_t)status.st_size);
}

code_image *code_image_of_vdso(void) {
    const Elf64_Ehdr *header = (void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(*-no-int-to-ptr)
    if (!header) return NULL;
    uint64_t size = header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize;
    return read_image(-1, (const uint8_t *)header, size);
}

void code_image_free(code_image *image) {
    if (!image) return;
    free(image->table.cache);
    free(image->index);
    free(image->frames);
    free(image->segments);
    free(image);
}

const char *code_image_build_id(const code_image *image) { return image->build_id; }

bool code_image_is_program(const code_image *image) { return image->is_program; }

bool code_image_address(const code_image *image, uint64_t offset, uint64_t *address) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    bool is_found = false;
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        uint64_t lead = segment->p_offset % page;
        if (segment->p_type != PT_LOAD ||
            offset - (segment->p_offset - lead) >= lead + segment->p_filesz)
            continue;
        bool has_code = segment->p_flags & PF_X;
        if (has_code || !is_found) *address = segment->p_vaddr + offset - segment->p_offset;
        if (has_code) return true;
        is_found = true;
    }
    return is_found;
}

// ---- Call frame information

typedef struct {
    uint64_t address, offset, size;
} file_range;

// From an address to the end of its segment.
static file_range rest_of_segment(const code_image *image, uint64_t address) {
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        uint64_t into = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && into < segment->p_filesz)
            return (file_range){address, segment->p_offset + into, segment->p_filesz - into};
    }
    return (file_range){0};
}

// Nothing gives the size of .eh_frame, and much else may follow it. It ends with the last entry.
static void cut_after_last_entry(const code_image *image, int file, file_range *frames) {
    const unwind_index *index = &image->table.index;
    uint64_t last = 0;
    for (size_t i = 0; i < index->count; i++) {
        unwind_index_row row;
        memcpy(&row, (const uint8_t *)index->rows + i * sizeof row, sizeof row);
        uint64_t place = index->base + (uint64_t)(int64_t)row.entry - frames->address;
        if (place < frames->size) last = GREATER(last, place);
    }
    uint32_t length;
    if (last && read_exactly(image, file, frames->offset + last, &length, sizeof length))
        frames->size = LESSER(frames->size, last + sizeof length + length);
}

static file_range find_frames_by_header(code_image *image, int file) {
    const Elf64_Phdr *segment = find_segment(image, PT_GNU_EH_FRAME);
    if (!segment) return (file_range){0};
    image->index = read_part(image, file, segment->p_offset, segment->p_filesz, TABLE_BYTES_LIMIT);
    unwind_section header = {image->index, segment->p_filesz, segment->p_vaddr};
    uint64_t address;
    if (!image->index || !jd_unwind_read_header(header, &address, &image->table.index))
        return (file_range){0};
    file_range frames = rest_of_segment(image, address);
    cut_after_last_entry(image, file, &frames);
    return frames;
}

static file_range find_frames_by_name(const code_image *image, int file) {
    static const char wanted[] = ".eh_frame";
    const Elf64_Ehdr *header = &image->header;
    if (header->e_shentsize != sizeof(Elf64_Shdr) || header->e_shstrndx >= header->e_shnum)
        return (file_range){0};
    Elf64_Shdr *sections = read_part(image, file, header->e_shoff,
                                     header->e_shnum * sizeof *sections, TABLE_BYTES_LIMIT);
    file_range frames = {0};
    for (size_t i = 0; sections && i < header->e_shnum && !frames.size; i++) {
        const Elf64_Shdr *section = &sections[i];
        char name[sizeof wanted];
        uint64_t place = sections[header->e_shstrndx].sh_offset + section->sh_name;
        if (section->sh_type != SHT_NOBITS && section->sh_flags & SHF_ALLOC &&
            read_exactly(image, file, place, name, sizeof name) &&
            memcmp(name, wanted, sizeof name) == 0)
            frames = (file_range){section->sh_addr, section->sh_offset, section->sh_size};
    }
    free(sections);
    return frames;
}

static int compare_rows(const void *first, const void *second) {
    const unwind_index_row *a = first, *b = second;
    return ORDER(a->function, b->function);
}

static void build_index(code_image *image) {
    unwind_section frames = image->table.frames;
    size_t count = jd_unwind_list_entries(frames, NULL, 0);
    free(image->index);
    image->index = count ? malloc(count * sizeof(unwind_index_row)) : NULL;
    if (!image->index) return;
    jd_unwind_list_entries(frames, image->index, count);
    qsort(image->index, count, sizeof(unwind_index_row), compare_rows);
    image->table.index = (unwind_index){image->index, count, frames.address};
}

static void read_table(code_image *image, int file) {
    unwind_table *table = &image->table;
    file_range frames = find_frames_by_header(image, file);
    if (!table->index.count) {
        file_range named = find_frames_by_name(image, file);
        if (named.size) frames = named;
    }
    image->frames = read_part(image, file, frames.offset, frames.size, TABLE_BYTES_LIMIT);
    if (!image->frames) return;
    table->frames = (unwind_section){image->frames, frames.size, frames.address};
    if (!table->index.count) build_index(image);
    if (!table->index.count) return;
    table->entry_point = image->header.e_entry;
    table->cache_slots = LEAST_CACHE_SLOTS;
    while (table->cache_slots < LESSER(4 * table->index.count, MOST_CACHE_SLOTS))
        table->cache_slots *= 2;
    table->cache = calloc(table->cache_slots, sizeof *table->cache);
}

unwind_table *code_image_table(code_image *image, int file) {
    if (!image->has_read_table) read_table(image, file);
    image->has_read_table = true;
    return image->table.cache ? &image->table : NULL;
}
