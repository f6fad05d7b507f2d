#include "client/capture/side_rings.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "client/capture/files.h"
#include "client/capture/flight.h"
#include "client/process.h"

enum { LEAST_QUOTA_BYTES = 64 << 20, RINGS_IN_QUOTA = 4 };

// One look at all of them. The sums are of the rings that were closed.
typedef struct {
    const char *path;
    uint64_t closed_bytes;
    int64_t oldest_time;
    uint32_t oldest_pid;
} ring_survey;

// Shrinking leaves only slots that have been taken.
static bool has_unused_slots(const ring_header *header) {
    return header->taken < header->slot_count;
}

// A user's own copy of a ring may have a number behind its name too, but hardly that of its
// process.
static bool read_side_ring_header(const char *path, uint32_t pid, ring_header *header) {
    char bytes[sizeof *header + 1];
    if (jd_read_small_file(path, bytes, sizeof bytes) < sizeof *header) return false;
    memcpy(header, bytes, sizeof *header);
    return memcmp(header->magic, RING_MAGIC, RING_MAGIC_BYTES) == 0 &&
           header->version == RING_VERSION && header->process.pid == pid &&
           jd_ring_bytes(header) <= RING_MOST_BYTES;
}

// Returns false if its process still has it, or another has deleted it meanwhile.
static bool hold_side_ring(const char *path, uint32_t pid, os_handle *file, ring_header *header) {
    if (jd_os_open_file(path, true, file) != FILE_OPENED) return false;
    if (read_side_ring_header(path, pid, header)) return true;
    if (jd_os_file_size(path) == 0) jd_os_remove(path);
    jd_os_close_file(file);
    return false;
}

// ---- Shrinking

typedef struct {
    const os_handle *from; // NULL for this process's own ring
    file_replacement to;
} ring_shrinking;

static bool read_large_ring(void *context, uint64_t offset, void *into, size_t size) {
    const ring_shrinking *job = context;
    return job->from ? jd_os_read_file(job->from, offset, into, size)
                     : jd_flight_read(NULL, offset, into, size);
}

static bool write_small_ring(void *context, uint64_t offset, const void *bytes, size_t size) {
    return jd_os_write_file(&((ring_shrinking *)context)->to.file, offset, bytes, size);
}

// If it fails, the ring stays as it is.
static void shrink_ring(const char *path, const os_handle *from, ring_header *header) {
    ring_shrinking job = {.from = from};
    if (!jd_open_replacement(&job.to, path)) return;
    ring_copier copier = {read_large_ring, write_small_ring, &job};
    jd_finish_replacement(&job.to, jd_ring_copy(&copier, header));
    jd_os_close_file(&job.to.file);
}

void jd_shrink_own_ring(const char *path) {
    ring_header header;
    jd_flight_read(NULL, 0, &header, sizeof header);
    if (has_unused_slots(&header)) shrink_ring(path, NULL, &header);
}

// ---- Tidying

static void visit_side_ring(void *context, uint32_t pid, int64_t modified) {
    ring_survey *survey = context;
    char path[SUFFIXED_PATH_SIZE];
    snprintf(path, sizeof path, "%s.%u", survey->path, pid);
    ring_header header;
    os_handle file;
    if (!read_side_ring_header(path, pid, &header)) return;
    if (has_unused_slots(&header)) {
        if (!hold_side_ring(path, pid, &file, &header)) return;
        shrink_ring(path, &file, &header);
        jd_os_close_file(&file);
    }
    if (header.state != RING_CLOSED) return;
    survey->closed_bytes += jd_ring_bytes(&header);
    if (survey->oldest_pid && survey->oldest_time <= modified) return;
    survey->oldest_pid = pid;
    survey->oldest_time = modified;
}

static bool delete_side_ring(const char *main_path, uint32_t pid) {
    char path[SUFFIXED_PATH_SIZE];
    snprintf(path, sizeof path, "%s.%u", main_path, pid);
    ring_header header;
    os_handle file;
    if (!hold_side_ring(path, pid, &file, &header)) return false;
    if (header.state == RING_CLOSED) jd_os_remove(path);
    jd_os_close_file(&file);
    return jd_os_file_size(path) < 0;
}

void jd_tidy_side_rings(const char *path, uint64_t ring_bytes) {
    uint64_t quota = GREATER(LEAST_QUOTA_BYTES, RINGS_IN_QUOTA * ring_bytes);
    ring_survey survey;
    do {
        survey = (ring_survey){.path = path};
        jd_os_list_numbered_files(path, visit_side_ring, &survey);
    } while (survey.closed_bytes > quota && delete_side_ring(path, survey.oldest_pid));
}
