// base/os.h on Windows.
#include "base/os/windows.h"

#include <io.h>
#include <stdio.h>

#include "base/macros.h"
#include "base/os.h"

const wchar_t *jd_widen(const char *text, wchar_t out[WIDE_PATH_SIZE]) {
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, out, WIDE_PATH_SIZE)) out[0] = 0;
    return out;
}

const char *jd_narrow(const wchar_t *text, char *out, size_t size) {
    if (!WideCharToMultiByte(CP_UTF8, 0, text, -1, out, (int)size, NULL, NULL)) out[0] = 0;
    return out;
}

int64_t jd_monotonic_ns(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return now.QuadPart / rate.QuadPart * 1000000000 +
           now.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}

bool jd_ask_about_tsc(bool *is_trusted) { return *is_trusted = false; }

uint64_t jd_monotonic_clock_id(void) { return 0; }

// getenv() gives the code page's bytes and not UTF-8. The client asks for a dozen variables, once
// each, while it starts.
const char *jd_environment(const char *name) {
    static char values[8 * WIDE_PATH_SIZE];
    static size_t used;
    wchar_t wide_name[WIDE_PATH_SIZE], wide[WIDE_PATH_SIZE];
    DWORD size = GetEnvironmentVariableW(jd_widen(name, wide_name), wide, WIDE_PATH_SIZE);
    if (!size || size >= WIDE_PATH_SIZE || used + 1 >= sizeof values) return NULL;
    const char *value = jd_narrow(wide, values + used, sizeof values - used);
    used += strlen(value) + 1;
    return value;
}

size_t jd_terminal_width(FILE *stream) {
    int file = _fileno(stream);
    CONSOLE_SCREEN_BUFFER_INFO console;
    // A program with no console has no descriptor for stderr.
    if (file < 0 || !GetConsoleScreenBufferInfo((HANDLE)_get_osfhandle(file), &console)) return 0;
    return (size_t)console.srWindow.Right - (size_t)console.srWindow.Left + 1;
}

size_t jd_read_small_file(const char *path, char *text, size_t size) {
    wchar_t wide[WIDE_PATH_SIZE];
    DWORD got = 0, sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file =
        CreateFileW(jd_widen(path, wide), GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    if (file != INVALID_HANDLE_VALUE) {
        ReadFile(file, text, (DWORD)size - 1, &got, NULL);
        CloseHandle(file);
    }
    text[got] = 0;
    return got;
}

// WaitOnAddress() would add a library to every program's link line, and sleepers are few.
static SRWLOCK futex_lock = SRWLOCK_INIT;
static CONDITION_VARIABLE futex_change = CONDITION_VARIABLE_INIT;

void jd_futex_wait(_Atomic uint32_t *word, uint32_t seen, long timeout_ns) {
    AcquireSRWLockExclusive(&futex_lock);
    if (*word == seen)
        SleepConditionVariableSRW(&futex_change, &futex_lock,
                                  (DWORD)GREATER(timeout_ns / 1000000, 1), 0);
    ReleaseSRWLockExclusive(&futex_lock);
}

// At exit a thread may have been ended while it held the lock, so this does not wait for it. At
// worst a sleeper misses the call, and sleeps its time out.
void jd_futex_wake(_Atomic uint32_t *word, int sleepers) {
    (void)word;
    (void)sleepers;
    if (TryAcquireSRWLockExclusive(&futex_lock)) ReleaseSRWLockExclusive(&futex_lock);
    WakeAllConditionVariable(&futex_change);
}
