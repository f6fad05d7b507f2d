// What POSIX leaves open, for a system other than Linux, such as macOS.
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/macros.h"
#include "client/os.h"
#include "client/os/signal_frames.h"

#if defined(__APPLE__)
#include <pthread.h>
#include <stdlib.h>

const char *jd_os_program_name(void) { return getprogname(); }

uint32_t jd_os_thread_id(void) {
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return (uint32_t)id;
}

#else

const char *jd_os_program_name(void) { return "program"; }

uint32_t jd_os_thread_id(void) {
    static _Atomic uint32_t given;
    static THREAD_LOCAL uint32_t own;
    return own ? own : (own = ++given);
}

#endif

const struct runtime *jd_os_resident_runtime(void) { return NULL; }

void jd_os_watch_departures(const departure_watcher *watcher) { (void)watcher; }

void jd_os_watch_jumps(const jump_watcher *watcher) { (void)watcher; }

bool jd_os_watch_exit(void (*on_status)(int status)) {
    (void)on_status;
    return false;
}

void jd_os_start_mappings(void) {}

void jd_os_leave_mappings(segment *shared) { (void)shared; }

void jd_os_note_mapping(void *memory, size_t size) { (void)memory, (void)size; }

void jd_os_forget_mapping(void *memory) { (void)memory; }

bool jd_os_may_continue_run(const char *earlier, const char *own) {
    (void)earlier, (void)own;
    return false;
}

void jd_os_name_run(const char *variable, char *name, size_t size) {
    (void)variable;
    snprintf(name, size, "%ld-%ld", (long)getpid(), (long)getppid());
}

// There is no telling whether another thread is reading the environment.
void jd_os_pass_on(const char *variable, const char *value) { (void)variable, (void)value; }

void jd_os_back_off(int times) {
    nanosleep(&(struct timespec){0, 1000L << LESSER(times, 14)}, NULL);
}

bool jd_os_may_have_signal_frame(uint64_t signals) { return signals != 0; }

bool jd_os_is_last_thread(void) { return false; }

void jd_os_note_process_name(void) {}

void jd_os_thread_name(char name[OS_NAME_SIZE]) { name[0] = 0; }

void jd_os_name_thread(const char *name) { (void)name; }

void jd_os_describe_thread(segment_stream *stream) {
    stream->cpu = -1;
    stream->nice = UNKNOWN_NICE;
}

uint32_t jd_os_stack_kib(void) { return 0; }
