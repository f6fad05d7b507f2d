// The files and sockets of the client, as client/os/*_io.c provide them. Paths are UTF-8.
#ifndef JUDDER_CLIENT_OS_IO_H
#define JUDDER_CLIENT_OS_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OS_PATH_SIZE = 1024, OS_ADDRESS_LIMIT = 4 };

// A program may close descriptors that are not its own, and then get their numbers again. So a
// handle knows what it was opened on, and every use of one that has changed fails.
typedef struct {
    bool is_open;
    intptr_t number;
    uint64_t identity;
} os_handle;

// Why the last of these calls on this thread failed.
const char *jd_os_last_error(void);

// ---- Files

// Returns false if it does not fit.
bool jd_os_absolute_path(const char *path, char out[OS_PATH_SIZE]);
// That of an existing file, past any link.
bool jd_os_real_path(const char *path, char out[OS_PATH_SIZE]);
// -1 if there is no such file.
int64_t jd_os_file_size(const char *path);
// Replaces what is at `to`.
bool jd_os_rename(const char *from, const char *to);
void jd_os_remove(const char *path);
// Calls `visit` for each file that is named PATH.NUMBER, with a time that orders their last
// changes.
typedef void numbered_file_visitor(void *context, uint32_t number, int64_t modified);
void jd_os_list_numbered_files(const char *path, numbered_file_visitor *visit, void *context);

typedef enum { FILE_OPENED, FILE_IN_USE, FILE_FAILED } file_opening;

// Opens or creates a file, with what it holds, and keeps other writers of Judder's out.
file_opening jd_os_open_file(const char *path, bool is_for_mapping, os_handle *file);
// If the path is a named pipe, waits so long for it to have a reader, and keeps it open in `pipe`.
void jd_os_await_pipe_reader(const char *path, int64_t patience_ns, os_handle *pipe);
// Whether it is the name of a device or a descriptor, beside which no file belongs.
bool jd_os_is_device_path(const char *path);
// Also moves to that place. A pipe or a device stays as it is.
bool jd_os_cut_file(const os_handle *file, uint64_t size);
void jd_os_copy_permissions(const char *from, const os_handle *to);
bool jd_os_seek_to_end(const os_handle *file);
// Of a file that was opened for mapping.
bool jd_os_read_file(const os_handle *file, uint64_t offset, void *into, size_t size);
#define AT_THE_END UINT64_MAX
bool jd_os_write_file(const os_handle *file, uint64_t offset, const void *bytes, size_t size);
// Gives an empty file so much room on its disk, and maps it. Other writers stay out for as long as
// it is mapped. Returns NULL if it fails.
void *jd_os_map_file(const os_handle *file, size_t size);
// The same with room for its first page alone, or NULL if the system cannot do that safely.
void *jd_os_map_sparse_file(const os_handle *file, size_t size);
// Gives room to more of such a file. If the disk is full it returns false, and the pages become
// memory of the process.
bool jd_os_reserve_pages(void *memory, size_t size);
void jd_os_unmap_file(void *memory, size_t size);
void jd_os_close_file(os_handle *file);

// ---- TCP. Only resolving and waiting block.

typedef struct {
    uint32_t size;
    uint64_t bytes[4];
} os_address;

// Returns how many it found.
size_t jd_os_resolve(const char *host, const char *port, os_address out[OS_ADDRESS_LIMIT]);
// Starts to connect. The socket becomes ready to send once that has worked or failed.
bool jd_os_connect(const os_address *to, os_handle *link);
// Returns whether it is ready.
bool jd_os_await_socket(const os_handle *link, bool to_receive, bool to_send, int milliseconds);
// These give the count of bytes, which is 0 if they would have to wait, or -1 if the link is gone.
int64_t jd_os_send(const os_handle *link, const void *bytes, size_t size);
int64_t jd_os_receive(const os_handle *link, void *into, size_t size);
void jd_os_close_socket(os_handle *link);

#endif
