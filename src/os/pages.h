// Memory of which little may be used. What the allocator gives may have been used before, and is
// then resident as a whole.
#ifndef JUDDER_OS_PAGES_H
#define JUDDER_OS_PAGES_H

#include <stddef.h>

// They read as zeros. It ends the process if there are none, as jd_alloc() does.
void *take_fresh_pages(size_t size);
void give_back_pages(void *pages, size_t size);

#endif
