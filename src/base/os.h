// What both the client and the executable need from the operating system. base/os/ provides it.
#ifndef JUDDER_BASE_OS_H
#define JUDDER_BASE_OS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int64_t jd_monotonic_ns(void);
// Whether the system itself trusts x86's counter. Returns false if it does not say.
bool jd_ask_about_tsc(bool *is_trusted);
// The same for processes whose monotonic clocks are one, or 0 if that cannot be told.
uint64_t jd_monotonic_clock_id(void);

// NULL in a set-uid program.
const char *jd_environment(const char *name);
// The same, and NULL for a variable that is empty.
static inline const char *jd_setting(const char *name) {
    const char *value = jd_environment(name);
    return value && *value ? value : NULL;
}

// 0 if the stream is no terminal.
size_t jd_terminal_width(FILE *stream);
// Reads the start of a small file, as a signal handler may on Linux. Returns the size, without the
// zero byte that it adds.
size_t jd_read_small_file(const char *path, char *text, size_t size);

// Sleeps while `word` is `seen`, for less than a second. It may wake early. Only on Linux does this
// work between processes.
void jd_futex_wait(_Atomic uint32_t *word, uint32_t seen, long timeout_ns);
void jd_futex_wake(_Atomic uint32_t *word, int sleepers);

#endif
