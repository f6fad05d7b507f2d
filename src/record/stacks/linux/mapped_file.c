#include "record/stacks/linux/mapped_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "record/mappings.h"
#include "record/stacks/linux/proc.h"
#include "record/symbols/linux/dynamic_symbols.h"

// Memory that is shared or has huge pages goes by the name of a file that does not exist.
bool is_in_file(const mapped_file *mapped) {
    static const char *const anonymous[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV"};
    for (size_t i = 0; i < COUNT_OF(anonymous); i++)
        if (strncmp(mapped->path, anonymous[i], strlen(anonymous[i])) == 0) return false;
    return mapped->path[0] == '/';
}

static bool has_build_id(int file, const file_identity *wanted) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    GElf_Ehdr header;
    const void *id;
    // libdw asserts that it is given no object file.
    bool matches = gelf_getehdr(elf, &header) && header.e_type != ET_REL &&
                   dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)wanted->build_id_size &&
                   memcmp(id, wanted->build_id, wanted->build_id_size) == 0;
    elf_end(elf);
    return matches;
}

static bool has_generation(int file, uint64_t wanted) {
    // Most file systems write an int here, and some a long.
    uint32_t generation[2] = {0};
    return !wanted || ioctl(file, FS_IOC_GETVERSION, generation) != 0 || generation[0] == wanted;
}

// On btrfs and overlayfs, stat() gives another device than a mapping has. So a file that was
// reached by way of the process itself need only have the inode.
static int open_if_same(const char *path, const file_identity *wanted, bool is_by_process) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return -1;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return -1;
    bool is_same = wanted->build_id_size
                       ? has_build_id(file, wanted)
                       : fstat(file, &status) == 0 && status.st_ino == wanted->inode &&
                             (is_by_process || status.st_dev == wanted->device) &&
                             has_generation(file, wanted->generation);
    if (is_same) return file;
    close(file);
    return -1;
}

int open_mapped_file(const mapped_file *mapped) {
    struct {
        char *path;
        bool is_by_process;
    } places[] = {
        {jd_make_text("/proc/%" PRIu32 "/root%s", mapped->pid, mapped->path), true},
        // The process may have exited.
        {jd_copy_text(mapped->path), false},
        // These two lead to a file that has been deleted. The second takes privileges.
        {jd_make_text("/proc/%" PRIu32 "/exe", mapped->pid), true},
        {jd_make_text("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, mapped->pid,
                      mapped->range.start, mapped->range.end),
         true},
    };
    int file = -1;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (file < 0)
            file = open_if_same(places[i].path, &mapped->identity, places[i].is_by_process);
        free(places[i].path);
    }
    return file;
}

// ---- Copies

static void copy_mapping(uint32_t pid, const mapping *part, int copy) {
    enum { CHUNK_BYTES = 64 << 10, FILE_BYTES_LIMIT = 256 << 20 };
    char chunk[CHUNK_BYTES];
    for (uint64_t at = 0; at < part->end - part->start && part->offset + at < FILE_BYTES_LIMIT;) {
        size_t size = LESSER(sizeof chunk, part->end - part->start - at);
        size = read_memory(pid, part->start + at, chunk, size);
        if (!size || pwrite(copy, chunk, size, (off_t)(part->offset + at)) < 0) return;
        at += size;
    }
}

static bool starts_with_elf_header(uint32_t pid, const mapping *part) {
    char magic[SELFMAG];
    return !part->offset && read_memory(pid, part->start, magic, SELFMAG) == SELFMAG &&
           memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static bool is_of_same_file(const mapping *a, const mapping *b) {
    return a->inode == b->inode && a->device == b->device;
}

int copy_mapped_file(const mapped_file *mapped) {
    mapping_array all = read_mappings(mapped->pid);
    size_t first = 0;
    while (first < all.count && all.items[first].end <= mapped->range.start) first++;
    int copy = -1;
    // Another file may have taken its place in memory since.
    if (first < all.count &&
        strncmp(all.items[first].path, mapped->path, strlen(mapped->path)) == 0) {
        while (first && is_of_same_file(&all.items[first - 1], &all.items[first])) first--;
        if (starts_with_elf_header(mapped->pid, &all.items[first]))
            copy = memfd_create("module", MFD_CLOEXEC);
    }
    // From the last to the first, since the loader writes to pages that a later part shares.
    for (size_t i = all.count; copy >= 0 && i-- > first;)
        if (is_of_same_file(&all.items[i], &all.items[first]))
            copy_mapping(mapped->pid, &all.items[i], copy);
    if (copy >= 0) restore_copied_headers(copy, all.items[first].start);
    mappings_free(&all);
    if (copy < 0 || !mapped->identity.build_id_size || has_build_id(copy, &mapped->identity))
        return copy;
    close(copy);
    return -1;
}

// ---- Versions

static int64_t calendar_ns(struct timespec time) {
    enum { LATEST_YEAR = 2200 - 1970 }; // whatever a file says, it must fit
    int64_t seconds = LESSER(GREATER(time.tv_sec, 0), INT64_C(366) * 86400 * LATEST_YEAR);
    return seconds * SECONDS + time.tv_nsec;
}

file_version version_of(int file) {
    struct stat status;
    if (fstat(file, &status) != 0) return (file_version){0};
    return (file_version){status.st_size, calendar_ns(status.st_mtim), calendar_ns(status.st_ctim)};
}

// `changed` also moves when the file is renamed or deleted, which leaves it as it is.
bool is_written_over(int file, const file_identity *identity, const file_version *had) {
    file_version has = version_of(file);
    if (has.size != had->size) return true;
    if (has.modified == had->modified) return false;
    return !identity->build_id_size || !has_build_id(file, identity);
}

// A time in the future is from another machine's clock, and says nothing.
bool is_newer_than_mapping(const file_version *version, const mapped_file *mapped) {
    if (mapped->identity.build_id_size || !mapped->time) return false;
    int64_t age = jd_monotonic_ns() - mapped->time;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t written = LESSER(version->modified, version->changed);
    return written > calendar_ns(now) - age && written <= calendar_ns(now);
}
