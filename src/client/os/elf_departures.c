// Gives the library a moment before the process calls exec or _exit, which run no handler of any
// kind and would end its thread with events still unwritten.
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/os.h"
#include "client/os/elf_imports.h"

typedef int exec_function(const char *path, char *const *arguments);
typedef int exec_with_environment(const char *path, char *const *arguments, char *const *variables);

static departure_watcher watcher;

// Volatile, or the compiler would call them by name, and so come back here.
static volatile struct {
    exec_function *execv, *execvp;
    exec_with_environment *execve, *execvpe;
    int (*fexecve)(int file, char *const *arguments, char *const *variables);
    void (*exit_at_once)(int status), (*quick_exit)(int status);
    int (*daemon)(int keeps_directory, int keeps_streams);
} original = {execv, execvp, execve, execvpe, fexecve, _exit, quick_exit, daemon};

// ---- What stands in for the functions

static int exec_has_failed(int result) {
    watcher.after_failed_exec();
    return result;
}

static int watched_execv(const char *path, char *const *arguments) {
    watcher.before_exec();
    return exec_has_failed(original.execv(path, arguments));
}

static int watched_execvp(const char *name, char *const *arguments) {
    watcher.before_exec();
    return exec_has_failed(original.execvp(name, arguments));
}

static int watched_execve(const char *path, char *const *arguments, char *const *variables) {
    watcher.before_exec();
    return exec_has_failed(original.execve(path, arguments, variables));
}

static int watched_execvpe(const char *name, char *const *arguments, char *const *variables) {
    watcher.before_exec();
    return exec_has_failed(original.execvpe(name, arguments, variables));
}

static int watched_fexecve(int file, char *const *arguments, char *const *variables) {
    watcher.before_exec();
    return exec_has_failed(original.fexecve(file, arguments, variables));
}

typedef enum { LIKE_EXECL, LIKE_EXECLP, LIKE_EXECLE } list_form;

static int exec_list(list_form form, const char *path, char *first, va_list rest) {
    size_t count = 1; // with the NULL at the end
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, char *)) count++;
    va_end(counted);

    char **arguments = __builtin_alloca(count * sizeof *arguments);
    arguments[0] = first;
    for (size_t i = 1; i < count; i++) arguments[i] = va_arg(rest, char *);
    if (form == LIKE_EXECLE) return watched_execve(path, arguments, va_arg(rest, char **));
    return form == LIKE_EXECLP ? watched_execvp(path, arguments) : watched_execv(path, arguments);
}

#define DEFINE_LIST_FORM(name, form)                                                               \
    static int name(const char *path, char *first, ...) {                                          \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(form, path, first, rest);                                           \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_FORM(watched_execl, LIKE_EXECL)
DEFINE_LIST_FORM(watched_execlp, LIKE_EXECLP)
DEFINE_LIST_FORM(watched_execle, LIKE_EXECLE)

static void watched_exit(int status) {
    watcher.before_exit(status);
    original.exit_at_once(status);
}

static void watched_quick_exit(int status) {
    watcher.before_exit(status);
    original.quick_exit(status);
}

// It forks, and the parent calls _exit from inside the C library.
static int watched_daemon(int keeps_directory, int keeps_streams) {
    watcher.before_exit(0);
    return original.daemon(keeps_directory, keeps_streams);
}

#define IMPORT(name, stand_in, callee)                                                             \
    { name, (any_function *)(stand_in), (any_function *)original.callee }

void jd_os_watch_departures(const departure_watcher *wanted) {
    if (watcher.before_exec || !jd_os_is_single_threaded()) return;
    watcher = *wanted;
    watched_import imports[] = {
        IMPORT("execv", watched_execv, execv),
        IMPORT("execvp", watched_execvp, execvp),
        IMPORT("execve", watched_execve, execve),
        IMPORT("execvpe", watched_execvpe, execvpe),
        IMPORT("fexecve", watched_fexecve, fexecve),
        IMPORT("execl", watched_execl, execv),
        IMPORT("execlp", watched_execlp, execvp),
        IMPORT("execle", watched_execle, execve),
        IMPORT("_exit", watched_exit, exit_at_once),
        IMPORT("_Exit", watched_exit, exit_at_once),
        IMPORT("quick_exit", watched_quick_exit, quick_exit),
        IMPORT("daemon", watched_daemon, daemon),
        {0},
    };
    jd_redirect_imports(imports);
}
