// Starts other programs with the mask that this one believes it has, and with an environment that
// keeps them in the recording.
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hooks/linux/catch_up.h"
#include "hooks/linux/environment.h"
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

static variable_changes measure_changes(char *const *variables) {
    variable_changes needed = {0};
    list_variable_changes(variables, &needed);
    return needed;
}

// There are none if they no longer fit, as when another thread has set a variable meanwhile.
static variable_changes write_changes(char *const *variables, char *text, size_t room) {
    variable_changes changes = {.room = room};
    changes.text = text;
    list_variable_changes(variables, &changes);
    if (changes.size > room) changes.count = 0;
    return changes;
}

static bool is_among(const char *variable, char *const *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(variable, others[i], strcspn(others[i], "=") + 1) == 0) return true;
    return false;
}

static int pass_on_changed(const launch *call, char *const *variables, size_t room) {
    char text[room], *next = text;
    variable_changes changes = write_changes(variables, text, room);
    size_t given = 0, count = 0;
    while (variables && variables[given]) given++;
    char *changed[changes.count + given + 1];
    for (; count < changes.count; next += strlen(next) + 1) changed[count++] = next;
    for (size_t i = 0; i < given; i++)
        if (!is_among(variables[i], changed, changes.count)) changed[count++] = variables[i];
    changed[count] = NULL;
    return pass_on(call, changed);
}

static int start_program(launch call, char *const *variables) {
    if (call.form != SPAWN_BY_PATH && call.form != SPAWN_BY_NAME) catch_up_before_leaving();
    signal_bits revealed = reveal_hidden_signals();
    size_t room = measure_changes(variables).size;
    int result = room ? pass_on_changed(&call, variables, room) : pass_on(&call, variables);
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

// ---- Commands for the shell
//
// The C library starts the shell past the wrappers above, with the process's own environment. Other
// threads may be reading that, so the command makes the changes itself.

DECLARE_NEXT(system);
DECLARE_NEXT(popen);

typedef struct {
    const char *mode; // NULL for system()
    int status;
    FILE *stream;
} shell_call;

static void pass_on_command(shell_call *call, const char *command) {
    signal_bits revealed = reveal_hidden_signals();
    if (call->mode) call->stream = NEXT(popen)(command, call->mode);
    else call->status = NEXT(system)(command);
    hide_again(revealed);
}

#define EXPORT_START "export '"
#define EXPORT_END "'; "
#define QUOTED_QUOTE "'\\''"

static char *put_export(char *end, const char *variable) {
    end = stpcpy(end, EXPORT_START);
    for (; *variable; variable++) {
        if (*variable == '\'') end = stpcpy(end, QUOTED_QUOTE);
        else *end++ = *variable;
    }
    return stpcpy(end, EXPORT_END);
}

static shell_call run_command(shell_call call, const char *command) {
    variable_changes needed = measure_changes(environ);
    if (!command || !needed.size) {
        pass_on_command(&call, command);
        return call;
    }
    char text[needed.size], *next = text;
    variable_changes changes = write_changes(environ, text, sizeof text);
    char longer[changes.count * sizeof EXPORT_START EXPORT_END + sizeof text * sizeof QUOTED_QUOTE +
                strlen(command)];
    char *end = longer;
    for (size_t i = 0; i < changes.count; i++, next += strlen(next) + 1)
        end = put_export(end, next);
    stpcpy(end, command);
    pass_on_command(&call, longer);
    return call;
}

WRAPPER int system(const char *command) { return run_command((shell_call){0}, command).status; }

WRAPPER FILE *popen(const char *command, const char *mode) {
    return run_command((shell_call){.mode = mode}, command).stream;
}
