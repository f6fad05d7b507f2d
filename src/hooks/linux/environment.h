// Keeps the programs that this one starts in the recording, whatever a launcher does to their
// environment.
//
// - One that has been emptied gets the recorder's variables back. To remove only some of them is
//   taken for a wish to leave the recording.
// - LD_PRELOAD and the Vulkan loader's paths get the hooks back, beside what they have now.
// - A program that could not reach this library, as after a chroot or a change of user, is not
//   asked to load it. Its loader would complain.
//
// All of this may run after a vfork, so it allocates nothing.
#ifndef JUDDER_HOOKS_LINUX_ENVIRONMENT_H
#define JUDDER_HOOKS_LINUX_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

// It may be called before the C library and a sanitizer have started. Gives "" for a missing one.
const char *value_of_variable(char *const *variables, const char *name);

// Takes the environment that the process began with, which it may overwrite later.
void environment_start(char *const *variables);

// The variables that have to be set, each as "NAME=VALUE" and a zero.
typedef struct {
    char *text;  // or NULL, to measure them only
    size_t room; // of `text`
    size_t size, count;
} variable_changes;

// Set `text` and `room`, and zero the rest. `variables` may be NULL.
void list_variable_changes(char *const *variables, variable_changes *changes);

#endif
