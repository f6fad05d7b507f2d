// client/os_io.h on POSIX systems.
#include "client/os/posix_io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "client/os.h"

// ---- Handles

static uint64_t identity_in(const struct stat *status) {
    return jd_hash_word((uint64_t)status->st_dev + 1) ^ status->st_ino;
}

static uint64_t identity_of(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? identity_in(&status) : 0;
}

// In a program that was started without its standard streams, printf would otherwise write to us.
bool jd_os_adopt(int descriptor, int least, os_handle *handle) {
    if (descriptor >= 0 && descriptor < least) {
        int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, least);
        if (moved < 0) moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(descriptor);
        descriptor = moved;
    }
    *handle =
        (os_handle){descriptor >= 0, descriptor, descriptor >= 0 ? identity_of(descriptor) : 0};
    return handle->is_open;
}

int jd_os_descriptor(const os_handle *handle) {
    if (handle->is_open && identity_of((int)handle->number) == handle->identity)
        return (int)handle->number;
    errno = EBADF;
    return -1;
}

const char *jd_os_last_error(void) {
    return errno == EBADF ? "the program has closed its descriptor" : strerror(errno);
}

// ---- Files

bool jd_os_absolute_path(const char *path, char out[OS_PATH_SIZE]) {
    out[0] = 0;
    size_t size = path[0] != '/' && getcwd(out, OS_PATH_SIZE) ? strlen(out) : 0;
    size_t room = OS_PATH_SIZE - size;
    return (size_t)snprintf(out + size, room, "%s%s", size ? "/" : "", path) < room;
}

bool jd_os_real_path(const char *path, char out[OS_PATH_SIZE]) {
    char *real = realpath(path, NULL);
    bool fits = real && snprintf(out, OS_PATH_SIZE, "%s", real) < OS_PATH_SIZE;
    free(real);
    return fits;
}

int64_t jd_os_file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

bool jd_os_rename(const char *from, const char *to) { return rename(from, to) == 0; }

void jd_os_remove(const char *path) { unlink(path); }

void jd_os_list_numbered_files(const char *path, numbered_file_visitor *visit, void *context) {
    char folder[OS_PATH_SIZE];
    const char *slash = strrchr(path, '/'), *stem = slash ? slash + 1 : path;
    snprintf(folder, sizeof folder, "%.*s.", (int)(stem - path), path);
    DIR *listing = opendir(folder);
    if (!listing) return;
    size_t size = strlen(stem);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, stem, size) != 0 || entry->d_name[size] != '.') continue;
        char *rest;
        unsigned long number = strtoul(entry->d_name + size + 1, &rest, 10);
        struct stat status;
        if (!number || *rest || fstatat(dirfd(listing), entry->d_name, &status, 0) != 0) continue;
        if (S_ISREG(status.st_mode)) visit(context, (uint32_t)number, status.st_mtime);
    }
    closedir(listing);
}

static bool is_regular(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_device(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) != 0 || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode);
}

bool jd_os_is_device_path(const char *path) {
    if (strncmp(path, "/proc/", 6) == 0 || strncmp(path, "/dev/fd/", 8) == 0) return true;
    return strncmp(path, "/dev/", 5) == 0 && !strchr(path + 5, '/');
}

void jd_os_await_pipe_reader(const char *path, int64_t patience_ns, os_handle *pipe) {
    enum { LOOK_INTERVAL_MS = 10 };
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) return;
    for (int64_t began = jd_monotonic_ns(); jd_monotonic_ns() - began < patience_ns;) {
        int opened = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        if (jd_os_adopt(opened, STDERR_FILENO + 1, pipe) || errno != ENXIO) return;
        poll(NULL, 0, LOOK_INTERVAL_MS);
    }
}

// See store/file/write_lock.h for the recorder's side.
static bool lock_against_writers(int descriptor) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
#ifdef F_OFD_GETLK
    struct flock reserved = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    if (fcntl(descriptor, F_OFD_GETLK, &reserved) == 0 && reserved.l_type != F_UNLCK) return false;
#endif
    return true;
}

file_opening jd_os_open_file(const char *path, bool is_for_mapping, os_handle *file) {
    for (;;) {
        // Signals are blocked by now, so this must not wait for the reader of a pipe.
        int flags = (is_for_mapping ? O_RDWR : O_WRONLY) | O_CREAT | O_CLOEXEC | O_NONBLOCK;
        if (!jd_os_adopt(open(path, flags, 0666), STDERR_FILENO + 1, file)) return FILE_FAILED;
        fcntl((int)file->number, F_SETFL, fcntl((int)file->number, F_GETFL) & ~O_NONBLOCK);
        if (is_device((int)file->number)) return FILE_OPENED;
        bool is_locked = lock_against_writers((int)file->number);
        // A writer lets go of a file once it has put another in its place.
        struct stat named;
        if (is_locked && stat(path, &named) == 0 && identity_in(&named) == file->identity)
            return FILE_OPENED;
        jd_os_close_file(file);
        if (!is_locked) return FILE_IN_USE;
    }
}

bool jd_os_cut_file(const os_handle *file, uint64_t size) {
    int descriptor = jd_os_descriptor(file);
    if (!is_regular(descriptor)) return true;
    return ftruncate(descriptor, (off_t)size) == 0 && lseek(descriptor, (off_t)size, SEEK_SET) >= 0;
}

void jd_os_copy_permissions(const char *from, const os_handle *to) {
    struct stat status;
    if (stat(from, &status) == 0) fchmod(jd_os_descriptor(to), status.st_mode & 0777);
}

bool jd_os_seek_to_end(const os_handle *file) {
    return lseek(jd_os_descriptor(file), 0, SEEK_END) >= 0;
}

bool jd_os_read_file(const os_handle *file, uint64_t offset, void *into, size_t size) {
    return pread(jd_os_descriptor(file), into, size, (off_t)offset) == (ssize_t)size;
}

// Passing the limit on file size raises a signal, which only the library's own threads block.
bool jd_os_write_file(const os_handle *file, uint64_t offset, const void *bytes, size_t size) {
    if (offset != AT_THE_END && !jd_os_allows_file_size(offset + size)) return false;
    for (size_t done = 0; done < size;) {
        int descriptor = jd_os_descriptor(file);
        const char *rest = (const char *)bytes + done;
        ssize_t written = offset == AT_THE_END
                              ? write(descriptor, rest, size - done)
                              : pwrite(descriptor, rest, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR) return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

// A store to a page for which the disk has no room would kill the program.
static bool reserve_room(const os_handle *file, size_t size) {
    if (!jd_os_allows_file_size(size)) return false;
#ifdef __linux__
    return (errno = posix_fallocate(jd_os_descriptor(file), 0, (off_t)size)) == 0;
#else
    static const char zeros[4096];
    bool has_room = true;
    for (size_t at = 0; has_room && at < size; at += sizeof zeros)
        has_room = jd_os_write_file(file, at, zeros, sizeof zeros);
    return has_room;
#endif
}

void *jd_os_map_file(const os_handle *file, size_t size) {
    if (!reserve_room(file, size)) return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, jd_os_descriptor(file), 0);
    if (memory == MAP_FAILED) return NULL;
    jd_os_note_mapping(memory, size);
    return memory;
}

void jd_os_unmap_file(void *memory, size_t size) { jd_os_unmap(memory, size); }

void jd_os_close_file(os_handle *file) {
    int saved_errno = errno, descriptor = jd_os_descriptor(file);
    if (descriptor >= 0) close(descriptor);
    file->is_open = false;
    errno = saved_errno;
}

// ---- TCP

size_t jd_os_resolve(const char *host, const char *port, os_address out[OS_ADDRESS_LIMIT]) {
    struct addrinfo *all, wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    if (getaddrinfo(host, port, &wanted, &all) != 0) return 0;
    size_t count = 0;
    for (const struct addrinfo *at = all; at && count < OS_ADDRESS_LIMIT; at = at->ai_next) {
        if (at->ai_addrlen > sizeof out->bytes) continue;
        out[count].size = at->ai_addrlen;
        memcpy(out[count++].bytes, at->ai_addr, at->ai_addrlen);
    }
    freeaddrinfo(all);
    return count;
}

#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif

bool jd_os_connect(const os_address *to, os_handle *link) {
    struct sockaddr_storage address = {0};
    memcpy(&address, to->bytes, to->size);
    if (!jd_os_adopt(socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0), STDERR_FILENO + 1,
                     link))
        return false;
    int descriptor = (int)link->number, on = 1;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 &&
        (connect(descriptor, (struct sockaddr *)&address, to->size) == 0 || errno == EINPROGRESS))
        return true;
    jd_os_close_socket(link);
    return false;
}

bool jd_os_await_socket(const os_handle *link, bool to_receive, bool to_send, int milliseconds) {
    struct pollfd awaited = {jd_os_descriptor(link),
                             (short)((to_receive ? POLLIN : 0) | (to_send ? POLLOUT : 0)), 0};
    return awaited.fd < 0 || poll(&awaited, 1, milliseconds) > 0;
}

static int64_t progress(ssize_t count) {
    return count >= 0 ? count : errno == EAGAIN || errno == EINTR ? 0 : -1;
}

// The only thread that sends has SIGPIPE blocked.
int64_t jd_os_send(const os_handle *link, const void *bytes, size_t size) {
    return progress(send(jd_os_descriptor(link), bytes, size, 0));
}

int64_t jd_os_receive(const os_handle *link, void *into, size_t size) {
    ssize_t count = recv(jd_os_descriptor(link), into, size, 0);
    return count ? progress(count) : -1;
}

void jd_os_close_socket(os_handle *link) { jd_os_close_file(link); }
