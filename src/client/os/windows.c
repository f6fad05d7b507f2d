// client/os.h on Windows.
#include "base/os/windows.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/macros.h"
#include "client/os.h"
#include "client/runtime.h"

// ---- Memory

void *jd_os_map(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void jd_os_unmap(void *memory, size_t size) {
    (void)size;
    VirtualFree(memory, 0, MEM_RELEASE);
}

// The copy that serves a process stays loaded.
void jd_os_start_mappings(void) {}

void jd_os_leave_mappings(segment *shared) { (void)shared; }

// ---- The process

uint32_t jd_os_process_id(void) { return GetCurrentProcessId(); }

const char *jd_os_program_name(void) {
    static char name[MAX_PATH];
    wchar_t path[WIDE_PATH_SIZE] = L"";
    GetModuleFileNameW(NULL, path, WIDE_PATH_SIZE - 1);
    const wchar_t *slash = wcsrchr(path, L'\\');
    return jd_narrow(slash ? slash + 1 : path, name, sizeof name);
}

void jd_os_host_name(char name[OS_HOST_SIZE]) {
    wchar_t wide[OS_HOST_SIZE] = L"";
    GetComputerNameExW(ComputerNameDnsHostname, wide, &(DWORD){OS_HOST_SIZE});
    jd_narrow(wide, name, OS_HOST_SIZE);
}

bool jd_os_may_continue_run(const char *earlier, const char *own) {
    (void)earlier, (void)own;
    return false;
}

void jd_os_name_run(const char *variable, char *name, size_t size) {
    (void)variable;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    snprintf(name, size, "%lu-%lx-%lx", GetCurrentProcessId(), now.dwHighDateTime,
             now.dwLowDateTime);
}

void jd_os_pass_on(const char *variable, const char *value) {
    SetEnvironmentVariableA(variable, value);
}

void jd_os_watch_departures(const departure_watcher *watcher) { (void)watcher; }

void jd_os_watch_jumps(const jump_watcher *watcher) { (void)watcher; }

bool jd_os_watch_exit(void (*on_status)(int status)) {
    (void)on_status;
    return false;
}

bool jd_os_watch_forks(void (*before)(void), void (*in_child)(void)) {
    (void)before, (void)in_child;
    return true;
}

static void (*_Atomic on_thread_exit)(void *);
static DWORD is_watched; // an index of thread-local storage

bool jd_os_watch_threads(void (*on_exit)(void *)) {
    is_watched = TlsAlloc();
    if (is_watched != TLS_OUT_OF_INDEXES) on_thread_exit = on_exit;
    return on_thread_exit != NULL;
}

void jd_os_watch_thread(void) { TlsSetValue(is_watched, &is_watched); }

static void (*_Atomic unload_watcher)(bool is_alone);
static atomic_bool has_finished;

void jd_os_watch_unload(void (*on_unload)(bool is_alone)) { unload_watcher = on_unload; }

static void finish(void) {
    if (!atomic_exchange(&has_finished, true) && unload_watcher) unload_watcher(false);
}

// A callback of the loader, since one of FlsAlloc() would also run whenever a fiber is deleted.
// After a bare ExitProcess() it finds the other threads gone.
static void NTAPI on_loader_event(void *module, DWORD reason, void *reserved) {
    (void)module, (void)reserved;
    if (reason == DLL_THREAD_DETACH && on_thread_exit && TlsGetValue(is_watched))
        on_thread_exit(NULL);
    if (reason == DLL_PROCESS_DETACH && !atomic_exchange(&has_finished, true) && unload_watcher)
        unload_watcher(true);
}

static void (*find_function(const wchar_t *module, const char *name))(void) {
    HMODULE loaded = GetModuleHandleW(module);
    return loaded ? (void (*)(void))GetProcAddress(loaded, name) : NULL;
}

// A DLL's own atexit() runs only once all other threads have been ended, so it goes to the list of
// the C library that the program exits through. What is registered first runs last.
static void finish_at_exit(HMODULE own) {
    typedef int registrar(void (*)(void));
    registrar *lists[] = {(registrar *)find_function(L"ucrtbase", "_crt_atexit"),
                          (registrar *)find_function(L"msvcrt", "atexit")};
    if (own == GetModuleHandleW(NULL)) atexit(finish);
    else
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            if (lists[i]) lists[i](finish);
}

// The runtime's own entries in these tables come later in the alphabet.
#ifdef _MSC_VER
#pragma section(".CRT$XLB", read)
#pragma comment(linker, "/include:_tls_used /include:jd_loader_callback")
__declspec(allocate(".CRT$XLB")) const PIMAGE_TLS_CALLBACK jd_loader_callback = on_loader_event;
#else
__attribute__((section(".CRT$XLB"), used)) const PIMAGE_TLS_CALLBACK jd_loader_callback =
    on_loader_event;
#endif

// Each copy of the library leaves its runtime's address under a name that only this process uses,
// unless one is there already. The module of the first is then kept loaded for good.
const struct runtime *jd_os_resident_runtime(void) {
    wchar_t name[64];
    swprintf(name, 64, L"Local\\judder-runtime-%d-%lu", RUNTIME_VERSION, GetCurrentProcessId());
    HANDLE board =
        CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof(void *), name);
    void *volatile *place = board ? MapViewOfFile(board, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (!place) return NULL;
    const runtime *found = InterlockedCompareExchangePointer(place, (void *)&jd_own_runtime, NULL);
    UnmapViewOfFile((const void *)place);
    HMODULE own;
    if (found) CloseHandle(board);
    else if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                    GET_MODULE_HANDLE_EX_FLAG_PIN,
                                (const void *)&jd_own_runtime, &own))
        finish_at_exit(own);
    return found && jd_can_serve(found) ? found : NULL;
}

// ---- The calling thread

// A handler runs on a thread of its own here.
void jd_os_block_signals(signal_guard *guard) { (void)guard; }

void jd_os_restore_signals(const signal_guard *guard) { (void)guard; }

bool jd_os_may_be_in_handler(const signal_guard *guard) {
    (void)guard;
    return false;
}

bool jd_os_allow_cancellation(bool allows) { return allows; }

os_errors jd_os_save_errors(void) {
    uint64_t last = GetLastError();
    return last << 32 | (uint32_t)errno;
}

void jd_os_restore_errors(os_errors saved) {
    errno = (int)(uint32_t)saved;
    SetLastError((DWORD)(saved >> 32));
}

uint32_t jd_os_thread_id(void) { return GetCurrentThreadId(); }

void jd_os_back_off(int times) {
    if (times < 10) SwitchToThread();
    else Sleep(1);
}

bool jd_os_is_last_thread(void) { return false; }

void jd_os_note_process_name(void) {}

// Threads have names from Windows 10 on.
void jd_os_thread_name(char name[OS_NAME_SIZE]) {
    typedef HRESULT WINAPI getter(HANDLE, wchar_t **);
    getter *get = (getter *)find_function(L"kernel32", "GetThreadDescription");
    wchar_t *wide;
    char whole[256] = "";
    if (get && SUCCEEDED(get(GetCurrentThread(), &wide))) {
        jd_narrow(wide, whole, sizeof whole);
        LocalFree(wide);
    }
    memcpy(name, whole, OS_NAME_SIZE - 1);
    name[OS_NAME_SIZE - 1] = 0;
}

void jd_os_name_thread(const char *name) {
    typedef HRESULT WINAPI setter(HANDLE, const wchar_t *);
    setter *set = (setter *)find_function(L"kernel32", "SetThreadDescription");
    wchar_t wide[WIDE_PATH_SIZE];
    if (set) set(GetCurrentThread(), jd_widen(name, wide));
}

void jd_os_describe_thread(segment_stream *stream) {
    stream->cpu = (int16_t)GetCurrentProcessorNumber();
    stream->nice = UNKNOWN_NICE;
    stream->stack_kib = jd_os_stack_kib();
}

uint32_t jd_os_stack_kib(void) {
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    return (uint32_t)((high - low) >> 10);
}

// ---- Threads of the library's own

static DWORD WINAPI run_thread(void *argument) {
    os_thread *thread = argument;
    thread->run();
    thread->has_ended = true;
    return 0;
}

bool jd_os_start_thread(os_thread *thread, void (*run)(void)) {
    *thread = (os_thread){.run = run};
    thread->handle = (uintptr_t)CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != 0;
}

// The caller may hold the loader's lock, without which the thread cannot finish exiting.
bool jd_os_join_thread(os_thread *thread, int64_t patience_ns) {
    HANDLE handle = (HANDLE)(uintptr_t)thread->handle;
    for (int64_t began = jd_monotonic_ns();
         !thread->has_ended && WaitForSingleObject(handle, 1) == WAIT_TIMEOUT;)
        if (jd_monotonic_ns() - began > patience_ns) return false;
    CloseHandle(handle);
    return true;
}
