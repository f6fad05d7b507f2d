// What every system builds on its jd_os_map().
#include <string.h>

#include "base/macros.h"
#include "client/os.h"

// ThreadSanitizer does not follow mremap, and would report races in the program when another thread
// got the same addresses. Sizes only ever double, so copying costs little.
void *jd_os_remap(void *memory, size_t old_size, size_t new_size) {
    void *moved = new_size ? jd_os_map(new_size) : NULL;
    if (memory && moved) memcpy(moved, memory, LESSER(old_size, new_size));
    if (memory && (moved || !new_size)) jd_os_unmap(memory, old_size);
    return moved;
}
