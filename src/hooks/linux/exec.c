// Starts other programs with the mask that this one believes it has. One that could not reach this
// library, as after a chroot or a change of user, is not asked to load it: its loader would
// complain. One whose launcher has replaced LD_PRELOAD gets the library back.
#include "hooks/linux/exec.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "event/stack_copies.h"
#include "hooks/linux/catch_up.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/masks.h"
#include "hooks/linux/next.h"

typedef enum { BY_PATH, BY_NAME, BY_FILE, BY_DIRECTORY, SPAWN_BY_PATH, SPAWN_BY_NAME } launch_form;

typedef struct {
    launch_form form;
    const char *path;
    char *const *arguments;
    int file, flags;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} launch;

DECLARE_NEXT(execve);
DECLARE_NEXT(execvpe);
DECLARE_NEXT(fexecve);
DECLARE_NEXT(execveat);
DECLARE_NEXT(posix_spawn);
DECLARE_NEXT(posix_spawnp);

static int pass_on(const launch *call, char *const *variables) {
    switch (call->form) {
    case BY_PATH: return NEXT(execve)(call->path, call->arguments, variables);
    case BY_NAME: return NEXT(execvpe)(call->path, call->arguments, variables);
    case BY_FILE: return NEXT(fexecve)(call->file, call->arguments, variables);
    case BY_DIRECTORY:
        return NEXT(execveat)(call->file, call->path, call->arguments, variables, call->flags);
    case SPAWN_BY_PATH:
        return NEXT(posix_spawn)(call->child, call->path, call->actions, call->attributes,
                                 call->arguments, variables);
    default:
        return NEXT(posix_spawnp)(call->child, call->path, call->actions, call->attributes,
                                  call->arguments, variables);
    }
}

// ---- The environment. All of this may run after a vfork, so its memory is on the stack.

static const char preload[] = "LD_PRELOAD=";
static char own_directory[PATH_MAX]; // as LD_PRELOAD had it, or empty

// A sanitizer's wrappers of the functions for strings cannot be called yet.
void exec_start(const char *preloads) {
    static const char ending[] = HOOKS_PRELOAD_ENDING;
    const char *start = preloads;
    for (const char *at = preloads; *at; at++) {
        if (*at == ':' || *at == ' ') start = at + 1;
        size_t same = 0;
        while (ending[same] && ending[same] == at[same]) same++;
        if (ending[same] || at - start >= PATH_MAX) continue;
        for (volatile char *copy = own_directory; start < at; copy++) *copy = *start++;
        return;
    }
}

// access() goes by the real user and without capabilities, as the new program will.
static bool is_reachable(const char *directory, size_t length) {
    static const char name[] = "/" HOOKS_LIBRARY;
    char path[length + sizeof name];
    memcpy(path, directory, length);
    memcpy(path + length, name, sizeof name);
    int saved = errno;
    bool is_readable = access(path, R_OK) == 0;
    errno = saved;
    return is_readable;
}

// Cuts the text from `start` to `end` out of the variable at `index`.
static int pass_on_without(const launch *call, char *const *variables, size_t index,
                           const char *start, const char *end) {
    size_t count = index;
    while (variables[count]) count++;
    size_t kept = (size_t)(start - variables[index]);
    char shorter[kept + strlen(end) + 1];
    memcpy(shorter, variables[index], kept);
    memcpy(shorter + kept, end, strlen(end) + 1);
    char *changed[count + 1];
    memcpy(changed, variables, sizeof changed);
    changed[index] = shorter;
    return pass_on(call, changed);
}

// Puts this library first in the variable at `index`, or adds one if the list ends there.
static int pass_on_with(const launch *call, char *const *variables, size_t index) {
    size_t count = index;
    while (variables[count]) count++;
    const char *others = variables[index] ? variables[index] + strlen(preload) : "";
    char longer[sizeof preload + 2 * strlen(own_directory) + sizeof HOOKS_PRELOAD_ENDING +
                sizeof MARKS_PRELOAD_ENDING + strlen(others)];
    char *end = stpcpy(stpcpy(stpcpy(longer, preload), own_directory), HOOKS_PRELOAD_ENDING);
    if (marking.records_memory)
        end = stpcpy(stpcpy(stpcpy(end, ":"), own_directory), MARKS_PRELOAD_ENDING);
    if (*others) *end++ = ':';
    stpcpy(end, others);
    char *changed[count + 2];
    memcpy(changed, variables, (count + 1) * sizeof *changed);
    changed[count + 1] = NULL;
    changed[index] = longer;
    return pass_on(call, changed);
}

// The place of the NULL at the end, if none has the label.
static size_t find_variable(char *const *variables, const char *label) {
    size_t index = 0;
    while (variables[index] && strncmp(variables[index], label, strlen(label)) != 0) index++;
    return index;
}

// A program that is cut off from the recorder has no use for the library.
static bool wants_library_back(char *const *variables) {
    return *own_directory && variables[find_variable(variables, STACK_COPIES_VARIABLE "=")] &&
           is_reachable(own_directory, strlen(own_directory));
}

static int pass_on_if_reachable(const launch *call, char *const *variables) {
    if (!variables) return pass_on(call, variables);
    size_t index = find_variable(variables, preload);
    const char *ending = variables[index] ? strstr(variables[index], HOOKS_PRELOAD_ENDING) : NULL;
    if (!ending && wants_library_back(variables)) return pass_on_with(call, variables, index);
    if (!ending) return pass_on(call, variables);
    const char *start = ending;
    while (start > variables[index] + strlen(preload) && !strchr(": ", start[-1])) start--;
    if (is_reachable(start, (size_t)(ending - start))) return pass_on(call, variables);
    const char *end = ending + strlen(HOOKS_PRELOAD_ENDING);
    const char *second = strstr(end, MARKS_PRELOAD_ENDING);
    if (second == end + 1 + (ending - start)) end = second + strlen(MARKS_PRELOAD_ENDING);
    return pass_on_without(call, variables, index, start, end);
}

static int start_program(launch call, char *const *variables) {
    if (call.form != SPAWN_BY_PATH && call.form != SPAWN_BY_NAME) catch_up_before_leaving();
    signal_bits revealed = reveal_hidden_signals();
    int result = pass_on_if_reachable(&call, variables);
    hide_again(revealed);
    return result;
}

// ---- Wrappers

WRAPPER int execve(const char *path, char *const arguments[], char *const variables[]) {
    return start_program((launch){BY_PATH, path, .arguments = arguments}, variables);
}

WRAPPER int execv(const char *path, char *const arguments[]) {
    return start_program((launch){BY_PATH, path, .arguments = arguments}, environ);
}

WRAPPER int execvpe(const char *name, char *const arguments[], char *const variables[]) {
    return start_program((launch){BY_NAME, name, .arguments = arguments}, variables);
}

WRAPPER int execvp(const char *name, char *const arguments[]) {
    return start_program((launch){BY_NAME, name, .arguments = arguments}, environ);
}

WRAPPER int fexecve(int file, char *const arguments[], char *const variables[]) {
    return start_program((launch){BY_FILE, .arguments = arguments, .file = file}, variables);
}

WRAPPER int execveat(int directory, const char *path, char *const arguments[],
                     char *const variables[], int flags) {
    return start_program((launch){BY_DIRECTORY, path, arguments, directory, .flags = flags},
                         variables);
}

static int start_with_list(launch call, const char *first, va_list rest, bool has_variables) {
    size_t count = 1; // with the NULL at the end
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *)) count++;
    char *const *variables = has_variables ? va_arg(counted, char *const *) : environ;
    va_end(counted);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++) arguments[i] = va_arg(rest, char *);
    call.arguments = arguments;
    return start_program(call, variables);
}

#define WRAP_LIST_FORM(function, how, has_variables)                                               \
    WRAPPER int function(const char *path, const char *first, ...) {                               \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = start_with_list((launch){how, .path = path}, first, rest, has_variables);     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_LIST_FORM(execl, BY_PATH, false)
WRAP_LIST_FORM(execle, BY_PATH, true)
WRAP_LIST_FORM(execlp, BY_NAME, false)

#define WRAP_SPAWN(function, how)                                                                  \
    WRAPPER int function(                                                                          \
        pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,                 \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[]) {   \
        launch call = {how, path, arguments, 0, 0, child, actions, attributes};                    \
        return start_program(call, variables);                                                     \
    }

WRAP_SPAWN(posix_spawn, SPAWN_BY_PATH)
WRAP_SPAWN(posix_spawnp, SPAWN_BY_NAME)

DECLARE_NEXT(system);
WRAPPER int system(const char *command) {
    signal_bits revealed = reveal_hidden_signals();
    if (!revealed) return NEXT(system)(command);
    int status = NEXT(system)(command);
    hide_again(revealed);
    return status;
}

DECLARE_NEXT(popen);
WRAPPER FILE *popen(const char *command, const char *mode) {
    signal_bits revealed = reveal_hidden_signals();
    FILE *stream = NEXT(popen)(command, mode);
    hide_again(revealed);
    return stream;
}
