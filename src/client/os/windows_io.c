// client/os_io.h on Windows. Programs do not close handles that are not theirs there.
#include <winsock2.h>
#include <ws2tcpip.h>

#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/compiler.h"
#include "base/os/windows.h"
#include "client/os_io.h"

#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#endif

const char *jd_os_last_error(void) {
    static THREAD_LOCAL char text[256];
    wchar_t wide[128] = L"";
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    DWORD size = FormatMessageW(flags, NULL, GetLastError(), 0, wide, 128, NULL);
    while (size && wcschr(L". \r\n", wide[size - 1])) wide[--size] = 0;
    return jd_narrow(wide, text, sizeof text);
}

// ---- Files

bool jd_os_absolute_path(const char *path, char out[OS_PATH_SIZE]) {
    wchar_t wide[WIDE_PATH_SIZE], full[WIDE_PATH_SIZE];
    DWORD size = GetFullPathNameW(jd_widen(path, wide), WIDE_PATH_SIZE, full, NULL);
    return size && size < WIDE_PATH_SIZE && *jd_narrow(full, out, OS_PATH_SIZE);
}

bool jd_os_real_path(const char *path, char out[OS_PATH_SIZE]) {
    return jd_os_absolute_path(path, out);
}

int64_t jd_os_file_size(const char *path) {
    wchar_t wide[WIDE_PATH_SIZE];
    WIN32_FILE_ATTRIBUTE_DATA facts;
    if (!GetFileAttributesExW(jd_widen(path, wide), GetFileExInfoStandard, &facts)) return -1;
    return (int64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
}

bool jd_os_rename(const char *from, const char *to) {
    wchar_t wide_from[WIDE_PATH_SIZE], wide_to[WIDE_PATH_SIZE];
    return MoveFileExW(jd_widen(from, wide_from), jd_widen(to, wide_to), MOVEFILE_REPLACE_EXISTING);
}

void jd_os_remove(const char *path) {
    wchar_t wide[WIDE_PATH_SIZE];
    DeleteFileW(jd_widen(path, wide));
}

void jd_os_list_numbered_files(const char *path, numbered_file_visitor *visit, void *context) {
    char pattern[OS_PATH_SIZE + 2];
    wchar_t wide[WIDE_PATH_SIZE];
    snprintf(pattern, sizeof pattern, "%s.*", path);
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(jd_widen(pattern, wide), &entry);
    if (listing == INVALID_HANDLE_VALUE) return;
    do {
        wchar_t *dot = wcsrchr(entry.cFileName, L'.'), *rest = NULL;
        uint32_t number = dot ? wcstoul(dot + 1, &rest, 10) : 0;
        FILETIME time = entry.ftLastWriteTime;
        if (number && !*rest)
            visit(context, number, (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
    } while (FindNextFileW(listing, &entry));
    FindClose(listing);
}

file_opening jd_os_open_file(const char *path, bool is_for_mapping, os_handle *file) {
    wchar_t wide[WIDE_PATH_SIZE];
    HANDLE opened =
        CreateFileW(jd_widen(path, wide), GENERIC_WRITE | (is_for_mapping ? GENERIC_READ : 0),
                    FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_ALWAYS, 0, NULL);
    *file = (os_handle){.is_open = opened != INVALID_HANDLE_VALUE, .number = (intptr_t)opened};
    if (file->is_open) return FILE_OPENED;
    return GetLastError() == ERROR_SHARING_VIOLATION ? FILE_IN_USE : FILE_FAILED;
}

// Opening a pipe fails if it has no reader.
void jd_os_await_pipe_reader(const char *path, int64_t patience_ns, os_handle *pipe) {
    (void)path;
    (void)patience_ns;
    (void)pipe;
}

bool jd_os_is_device_path(const char *path) { return strncmp(path, "\\\\.\\", 4) == 0; }

bool jd_os_cut_file(const os_handle *file, uint64_t size) {
    HANDLE handle = (HANDLE)file->number;
    LARGE_INTEGER place = {.QuadPart = (LONGLONG)size};
    if (GetFileType(handle) != FILE_TYPE_DISK) return true;
    return SetFilePointerEx(handle, place, NULL, FILE_BEGIN) && SetEndOfFile(handle);
}

// A new file has those of its folder.
void jd_os_copy_permissions(const char *from, const os_handle *to) {
    (void)from;
    (void)to;
}

bool jd_os_seek_to_end(const os_handle *file) {
    return SetFilePointerEx((HANDLE)file->number, (LARGE_INTEGER){0}, NULL, FILE_END);
}

static OVERLAPPED place_at(uint64_t offset) {
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    return place;
}

bool jd_os_read_file(const os_handle *file, uint64_t offset, void *into, size_t size) {
    OVERLAPPED place = place_at(offset);
    DWORD got = 0;
    return ReadFile((HANDLE)file->number, into, (DWORD)size, &got, &place) && got == size;
}

bool jd_os_write_file(const os_handle *file, uint64_t offset, const void *bytes, size_t size) {
    OVERLAPPED place = place_at(offset);
    DWORD written = 0;
    return WriteFile((HANDLE)file->number, bytes, (DWORD)size, &written,
                     offset == AT_THE_END ? NULL : &place) &&
           written == size;
}

// The handle of the file is duplicated for good: a view alone does not keep other writers out.
void *jd_os_map_file(const os_handle *file, size_t size) {
    HANDLE mapping =
        CreateFileMappingW((HANDLE)file->number, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    void *memory = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    HANDLE process = GetCurrentProcess(), kept;
    if (memory)
        DuplicateHandle(process, (HANDLE)file->number, process, &kept, 0, FALSE,
                        DUPLICATE_SAME_ACCESS);
    if (mapping) CloseHandle(mapping);
    return memory;
}

void jd_os_unmap_file(void *memory, size_t size) {
    (void)size;
    UnmapViewOfFile(memory);
}

void jd_os_close_file(os_handle *file) {
    DWORD last = GetLastError();
    if (file->is_open) CloseHandle((HANDLE)file->number);
    file->is_open = false;
    SetLastError(last);
}

// ---- TCP

size_t jd_os_resolve(const char *host, const char *port, os_address out[OS_ADDRESS_LIMIT]) {
    static bool has_sockets;
    WSADATA unused;
    has_sockets = has_sockets || WSAStartup(MAKEWORD(2, 2), &unused) == 0;
    struct addrinfo *all, wanted = {.ai_socktype = SOCK_STREAM};
    if (!has_sockets || getaddrinfo(host, port, &wanted, &all) != 0) return 0;
    size_t count = 0;
    for (const struct addrinfo *at = all; at && count < OS_ADDRESS_LIMIT; at = at->ai_next) {
        if (at->ai_addrlen > sizeof out->bytes) continue;
        out[count].size = (uint32_t)at->ai_addrlen;
        memcpy(out[count++].bytes, at->ai_addr, at->ai_addrlen);
    }
    freeaddrinfo(all);
    return count;
}

bool jd_os_connect(const os_address *to, os_handle *link) {
    struct sockaddr_storage address = {0};
    memcpy(&address, to->bytes, to->size);
    SOCKET opened = WSASocketW(address.ss_family, SOCK_STREAM, 0, NULL, 0,
                               WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    *link = (os_handle){.is_open = opened != INVALID_SOCKET, .number = (intptr_t)opened};
    if (!link->is_open) return false;
    setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
    if (ioctlsocket(opened, (long)FIONBIO, &(u_long){1}) == 0 &&
        (connect(opened, (struct sockaddr *)&address, (int)to->size) == 0 ||
         WSAGetLastError() == WSAEWOULDBLOCK))
        return true;
    jd_os_close_socket(link);
    return false;
}

// WSAPoll() misses a failure to connect on older systems.
bool jd_os_await_socket(const os_handle *link, bool to_receive, bool to_send, int milliseconds) {
    fd_set readable = {1, {(SOCKET)link->number}}, writable = readable, failed = readable;
    return select(0, to_receive ? &readable : NULL, to_send ? &writable : NULL, &failed,
                  &(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000}) != 0;
}

static int64_t progress(int count) {
    return count >= 0 ? count : WSAGetLastError() == WSAEWOULDBLOCK ? 0 : -1;
}

int64_t jd_os_send(const os_handle *link, const void *bytes, size_t size) {
    return progress(send((SOCKET)link->number, bytes, (int)size, 0));
}

int64_t jd_os_receive(const os_handle *link, void *into, size_t size) {
    int count = recv((SOCKET)link->number, into, (int)size, 0);
    return count ? progress(count) : -1;
}

void jd_os_close_socket(os_handle *link) {
    if (link->is_open) closesocket((SOCKET)link->number);
    link->is_open = false;
}
