#include "record/hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"

enum { ADDED_VARIABLES = 5, PROC_PATH_SIZE = 64 };

static struct {
    stack_copies *area;
    int file, directory;
    char library_directory[2 * PATH_MAX]; // as programs reach it
    char *added[ADDED_VARIABLES];
    char **environment;
    jd_error problem;
} hooks = {.file = -1, .directory = -1};

static bool go_without(const char *what, const char *why) {
    return jd_fail(&hooks.problem,
                   "%.600s: %s; so crashes leave no stacks, and sampling needs perf events", what,
                   why);
}

// /proc may be of another PID namespace than this process.
static void name_descriptor(char path[PROC_PATH_SIZE], int file) {
    char self[16] = "";
    if (readlink("/proc/self", self, sizeof self - 1) < 0) *self = 0;
    snprintf(path, PROC_PATH_SIZE, "/proc/%s/fd/%d", self, file);
}

// ---- The library

static bool holds_library(const char *directory) {
    char path[3 * PATH_MAX];
    const char *platform =
        (const char *)getauxval(AT_PLATFORM); // NOLINT(performance-no-int-to-ptr)
    snprintf(path, sizeof path, "%s/%s/" HOOKS_LIBRARY, directory, platform ? platform : "");
    return access(path, R_OK) == 0;
}

static bool find_library(void) {
    char home[PATH_MAX] = "";
    if (readlink("/proc/self/exe", home, sizeof home - 1) <= 0)
        return go_without("cannot read /proc/self/exe", strerror(errno));
    *strrchr(home, '/') = 0;
    char *directory = hooks.library_directory;
    snprintf(directory, sizeof hooks.library_directory, "%s/hooks", home);
    if (!holds_library(directory))
        snprintf(directory, sizeof hooks.library_directory, "%s/" INSTALLED_HOOKS, home);
    if (!holds_library(directory)) return go_without(directory, HOOKS_LIBRARY " is not there");
    // LD_PRELOAD has no way to quote these.
    if (!strpbrk(directory, " :$")) return true;
    hooks.directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (hooks.directory < 0) return go_without(directory, strerror(errno));
    name_descriptor(directory, hooks.directory);
    return true;
}

// ---- The area

static uint64_t inode_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_ino : 0;
}

static void read_seccomp_state(stack_copies *area) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return;
    for (char line[256]; fgets(line, sizeof line, status);) {
        char *value = strchr(line, '\t');
        if (!value) continue;
        *value++ = 0;
        uint32_t number = (uint32_t)strtoul(value, NULL, 10);
        if (strcmp(line, "Seccomp:") == 0) area->seccomp_mode = number;
        if (strcmp(line, "Seccomp_filters:") == 0) area->seccomp_filters = number;
    }
    fclose(status);
}

// From these versions on, the architecture selects HAVE_POSIX_CPU_TIMERS_TASK_WORK. Earlier kernels
// send a timer's signal from the interrupt, and a call that is about to sleep then fails with
// EINTR.
static bool kernel_has_harmless_timers(void) {
    struct utsname system;
    if (uname(&system) != 0) return false;
    const char *first = strcmp(system.machine, "x86_64") == 0 ? "5.10" : "6.1";
    return strverscmp(system.release, first) >= 0;
}

static bool make_area(void) {
    static const char failure[] = "cannot make the memory for " HOOKS_LIBRARY;
    // Going over the limit would send a signal that kills.
    struct rlimit sizes;
    if (getrlimit(RLIMIT_FSIZE, &sizes) == 0 && sizes.rlim_cur < sizeof(stack_copies))
        return go_without(failure, "the limit on the size of files is too low");
    hooks.file = memfd_create("judder-stack-copies", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (hooks.file < 0 || ftruncate(hooks.file, sizeof(stack_copies)) != 0 ||
        fcntl(hooks.file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return go_without(failure, strerror(errno));
    void *area =
        mmap(NULL, sizeof(stack_copies), PROT_READ | PROT_WRITE, MAP_SHARED, hooks.file, 0);
    if (area == MAP_FAILED) return go_without(failure, strerror(errno));
    hooks.area = area;
    return true;
}

stack_copies *hooks_open(int64_t period) {
    *hooks.problem.message = 0;
    if (!find_library() || !make_area()) {
        hooks_close();
        return NULL;
    }
    stack_copies *area = hooks.area;
    area->magic = STACK_COPIES_MAGIC;
    area->recorder_pid = (uint32_t)getpid();
    area->pid_namespace = inode_of("/proc/self/ns/pid");
    area->time_namespace = inode_of("/proc/self/ns/time");
    area->period = period;
    area->has_timers = period && kernel_has_harmless_timers();
    read_seccomp_state(area);
    return area;
}

const char *hooks_problem(void) { return *hooks.problem.message ? hooks.problem.message : NULL; }

const char *hooks_remark(void) {
    if (!hooks.area || !hooks.area->sanitized_programs) return NULL;
    if (hooks.area->records_memory)
        return "a sanitizer or Valgrind has the program's allocator to itself, so --memory "
               "records nothing of it";
    return "a sanitizer or Valgrind has the program's signals and threads to itself; so a crash "
           "has only its report, and most waits do not name the thread that ended them";
}

uint32_t hooks_frame_function(bool has_clients) {
    const stack_copies *area = hooks.area;
    if (!area) return 0;
    bool is_out_of_reach = has_clients && !area->own_clients && !area->linked_clients;
    return is_out_of_reach ? UINT32_MAX : area->frame_function;
}

// ---- The environment

static void free_environment(void) {
    for (size_t i = 0; i < ADDED_VARIABLES; i++) {
        free(hooks.added[i]);
        hooks.added[i] = NULL;
    }
    free(hooks.environment);
    hooks.environment = NULL;
}

// The variable `name`, with an entry made of `first` and `second` before those in `rest`, if any.
static char *prefixed_variable(const char *name, const char *first, const char *second,
                               const char *rest) {
    if (!rest) rest = "";
    size_t size = strlen(name) + strlen(first) + strlen(second) + strlen(rest) + sizeof "=:";
    char *variable = jd_alloc(size, 1);
    snprintf(variable, size, "%s=%s%s%s%s", name, first, second, *rest ? ":" : "", rest);
    return variable;
}

static void remove_preloaded(char *list, const char *ending) {
    char *start = strstr(list, ending);
    if (!start) return;
    const char *end = start + strlen(ending);
    while (start > list && start[-1] != ':' && start[-1] != ' ') start--;
    if (*end) end++;
    else if (start > list) start--;
    memmove(start, end, strlen(end) + 1);
}

// Under another recorder, its libraries give way to this one's.
static char *preload_variable(void) {
    const char *given = getenv("LD_PRELOAD"), *directory = hooks.library_directory;
    char *users = jd_copy_text(given ? given : "");
    remove_preloaded(users, HOOKS_PRELOAD_ENDING);
    remove_preloaded(users, MARKS_PRELOAD_ENDING);
    char *own = hooks.area->records_memory
                    ? jd_make_text("%s" HOOKS_PRELOAD_ENDING ":%s" MARKS_PRELOAD_ENDING, directory,
                                   directory)
                    : jd_make_text("%s" HOOKS_PRELOAD_ENDING, directory);
    char *variable = prefixed_variable("LD_PRELOAD", own, "", users);
    free(own);
    free(users);
    return variable;
}

// The user's stay first.
static char *layer_roots_variable(void) {
    const char *users = getenv(LAYER_ROOTS_VARIABLE);
    if (!users || !*users) users = DEFAULT_LAYER_ROOTS;
    return prefixed_variable(LAYER_ROOTS_VARIABLE, users, "", hooks.library_directory);
}

// NULL if it is not set.
static char *layer_path_variable(void) {
    const char *users = getenv(LAYER_PATH_VARIABLE);
    if (!users) return NULL;
    return prefixed_variable(LAYER_PATH_VARIABLE, hooks.library_directory, LAYER_PATH_ENDING,
                             users);
}

static bool is_replaced(const char *variable) {
    for (size_t i = 0; i < ADDED_VARIABLES && hooks.added[i]; i++)
        if (strncmp(variable, hooks.added[i], strcspn(hooks.added[i], "=") + 1) == 0) return true;
    return false;
}

char *const *hooks_environment(void) {
    if (!hooks.area) return environ;
    free_environment();
    if (hooks.area->marks_all) setenv(MARKS_ALL_VARIABLE, "1", 1);
    else unsetenv(MARKS_ALL_VARIABLE);
    char area[PROC_PATH_SIZE];
    name_descriptor(area, hooks.file);
    hooks.added[0] = preload_variable();
    hooks.added[1] = prefixed_variable(STACK_COPIES_VARIABLE, area, "", NULL);
    hooks.added[2] =
        prefixed_variable("ASAN_OPTIONS", HOOKS_ASAN_OPTION, "", getenv("ASAN_OPTIONS"));
    hooks.added[3] = layer_roots_variable();
    hooks.added[4] = layer_path_variable();

    size_t count = 0;
    while (environ && environ[count]) count++;
    char **next = hooks.environment = jd_alloc(count + ADDED_VARIABLES + 1, sizeof *next);
    for (size_t i = 0; i < count; i++)
        if (!is_replaced(environ[i])) *next++ = environ[i];
    memcpy(next, hooks.added, sizeof hooks.added);
    return hooks.environment;
}

void hooks_close(void) {
    free_environment();
    if (hooks.area) {
        hooks.area->looked_at = 0;
        munmap(hooks.area, sizeof *hooks.area);
    }
    if (hooks.file >= 0) close(hooks.file);
    if (hooks.directory >= 0) close(hooks.directory);
    hooks.area = NULL;
    hooks.file = hooks.directory = -1;
}
