// For a system on which no recorder runs: the segment is private, and its reader is a thread.
#include "client/os.h"
#include "client/os_io.h"

bool jd_os_find_recorder(jd_clock *clock) {
    *clock = JD_CLOCK_MONOTONIC;
    return false;
}

segment *jd_os_share_segment(void (*prepare)(segment *), segment *replace) {
    (void)prepare;
    (void)replace;
    return NULL;
}

// The child of a fork keeps its copy of the dictionary, and starts afresh with the rest.
segment *jd_os_own_segment(void (*prepare)(segment *), segment *replace) {
    segment *shared = replace ? replace : jd_os_map(sizeof *shared);
    if (replace) {
        segment_header *header = &shared->header;
        *header = (segment_header){.site_count = header->site_count,
                                   .string_bytes = header->string_bytes};
    }
    if (shared) prepare(shared);
    return shared;
}

void jd_os_abandon_segment(segment *shared) { (void)shared; }

attach_area *jd_os_open_attach_area(void) { return NULL; }

void jd_os_renew_attach_area(void) {}

bool jd_os_is_attachable(void) { return false; }

void jd_os_watch_reader(uint32_t id) { (void)id; }

bool jd_os_reader_is_dead(void) { return false; }

bool jd_os_reader_is_runnable(void) { return false; }

void *jd_os_map_sparse_file(const os_handle *file, size_t size) {
    (void)file;
    (void)size;
    return NULL;
}

bool jd_os_reserve_pages(void *memory, size_t size) {
    (void)memory;
    (void)size;
    return true;
}

void jd_os_populate(void *pages, size_t size) {
    (void)pages;
    (void)size;
}
