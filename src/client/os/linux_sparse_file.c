// A mapped file that takes room on its disk only as it is used.
#include <sys/mman.h>
#include <unistd.h>

#include "client/os.h"
#include "client/os/posix_io.h"

// From Linux 5.14 on. It fails where a store would raise SIGBUS.
enum { POPULATE_FOR_WRITING = 23 };

void *jd_os_map_sparse_file(const os_handle *file, size_t size) {
    int descriptor = jd_os_descriptor(file);
    if (!jd_os_allows_file_size(size) || ftruncate(descriptor, (off_t)size) != 0) return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) return NULL;
    // A read would otherwise bring in, and a store then allocate, megabytes around it.
    madvise(memory, size, MADV_RANDOM);
    if (madvise(memory, 1, POPULATE_FOR_WRITING) != 0) {
        munmap(memory, size);
        return NULL;
    }
    jd_os_note_mapping(memory, size);
    return memory;
}

bool jd_os_reserve_pages(void *memory, size_t size) {
    os_errors errors = jd_os_save_errors();
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    char *end = (char *)memory + size, *page = (char *)memory - (uintptr_t)memory % page_size;
    bool has_room = madvise(page, (size_t)(end - page), POPULATE_FOR_WRITING) == 0;
    for (; !has_room && page < end; page += page_size)
        if (madvise(page, page_size, POPULATE_FOR_WRITING) != 0)
            (void)mmap(page, page_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    jd_os_restore_errors(errors);
    return has_room;
}
