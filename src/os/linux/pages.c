#include "os/pages.h"

#include <sys/mman.h>

#include "base/memory.h"

void *take_fresh_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) jd_out_of_memory();
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

void give_back_pages(void *pages, size_t size) { munmap(pages, size); }
